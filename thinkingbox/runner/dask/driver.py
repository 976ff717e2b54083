"""Runs trials on the workers of a Dask cluster, which may come and go.

A trial is not a Dask task, since Dask would give each a thread, and would run a lost one again without telling the
ledger. Instead the driver sends jobs to each worker, and polls for its messages, through `Client.run`. Messages from a
worker that has been given up are never read, so no trial is stored twice.
"""

import asyncio
import pickle
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any
from uuid import uuid4

from distributed import Client

from thinkingbox.base.errors import ExpiredTask, InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import print_note
from thinkingbox.runner.dask import worker
from thinkingbox.runner.dask.scheduler import connected
from thinkingbox.runner.execute.job import Job, OpenMeter, Pool, Runner
from thinkingbox.runner.execute.workers import DriverMessage, InFlight
from thinkingbox.suites.loading import suite_of

LEASE = 30.0
"""Seconds of silence after which a worker and the driver give each other up."""
SECONDS_WITHOUT_WORKERS = 300.0
_SECONDS_TO_JOIN = 300.0
_SECONDS_TO_WAIT_FOR_OTHERS = 15.0
_SECONDS_BETWEEN_LOOKS = 1.0


class _Unfit(Exception):
    """The worker cannot run this plan."""


class _WorkerConnection:
    """The driver's use of one worker, from joining until it leaves or is lost. It is a `Runner`."""

    def __init__(self, cluster: "_Cluster", address: str, name: str) -> None:
        self._cluster = cluster
        self._address = address
        self._name = name
        self._id = uuid4().hex
        self._outbox: asyncio.Queue[DriverMessage] = asyncio.Queue()
        self._flight = InFlight(cluster.open_meter, self._outbox.put_nowait)
        self.joined = self._leaving = False

    async def __call__(self, job: Job) -> PackedTrial:
        try:
            return await self._flight.run(job)
        except ExpiredTask:
            raise
        except InputError as error:
            raise InputError(f"On the worker {self._name}: {error}") from None

    async def work(self) -> None:
        """Exchange messages with the worker until it is lost or refused, or has left."""
        cluster = self._cluster
        ending = "was lost"
        try:
            await self._join()
            self.joined = True
            async with asyncio.TaskGroup() as group:
                group.create_task(self._send_messages())
                group.create_task(self._receive_messages())
        except Exception as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            if isinstance(cause, _Unfit):
                ending = "was refused"
                cluster.refuse(self._address, f"The worker {self._name} is refused. {cause}")
            elif self._leaving:
                return
            elif self in cluster.ready:
                print_note(f"warning: The worker {self._name} was lost. Its trials will be run again.")
            elif not self.joined:
                cluster.warn_once(f"The scheduler cannot reach the worker {self._name}: {str(cause) or 'no answer'}")
        finally:
            self.joined = False
            cluster.set_ready(self, False)
            self._flight.lose_all(f"The worker {self._name} {ending}.")
        await self.leave()  # No other connection starts on this worker meanwhile.

    async def leave(self) -> None:
        self._leaving = True
        with suppress(Exception):  # Its lease runs out anyway.
            self._read(await self._call(worker.leave, seconds=LEASE))

    async def _join(self) -> None:
        try:
            refusal = await self._call(worker.join, *self._cluster.join_arguments, LEASE, seconds=_SECONDS_TO_JOIN)
        except (ImportError, AttributeError) as error:
            raise _Unfit(f"It lacks this version of thinkingbox ({error}).") from None
        if refusal:
            raise _Unfit(refusal)

    async def _send_messages(self) -> None:
        while True:
            messages = [await self._outbox.get()]
            while not self._outbox.empty():
                messages.append(self._outbox.get_nowait())
            hashes = {job.task: self._cluster.hash_of(job.task) for job in messages if isinstance(job, Job)}
            await self._call(worker.give, pickle.dumps(messages), hashes, seconds=LEASE)

    async def _receive_messages(self) -> None:
        while True:
            report = self._read(await self._call(worker.take, LEASE / 10, seconds=LEASE))
            if report["unfit"]:
                raise _Unfit(report["unfit"])
            self._cluster.set_ready(self, report["ready"])

    def _read(self, answer: bytes | None) -> Json:
        if answer is None:
            raise ConnectionError("The worker has closed this connection.")
        report: Json = pickle.loads(answer)
        for job, message in report["messages"]:
            self._flight.receive(job, message)
        return report

    async def _call(self, function: Callable[..., Any], *arguments: object, seconds: float) -> Any:
        async with asyncio.timeout(seconds):
            answers = await self._cluster.client.run(function, self._id, *arguments, workers=[self._address])
        return answers[self._address]


class _Cluster:
    """The cluster's workers, with a connection to each that can run the plan."""

    def __init__(self, client: Client, store: RunStore, open_meter: OpenMeter) -> None:
        self.client: Any = client
        self.open_meter = open_meter
        self.hash_of = cache(store.task_hash)
        domains = store.domains()
        plan = store.plan.model_copy(update={"tasks": []})
        self.join_arguments = plan.model_dump_json(), domains, worker.versions(suite_of(plan), domains)
        self.ready: list[_WorkerConnection] = []
        self._connections: dict[str, tuple[_WorkerConnection, asyncio.Task[None]]] = {}
        self._refused: dict[str, str] = {}
        self._seen: set[str] = set()
        self.warn_once = cache(lambda warning: print_note(f"warning: {warning}"))
        self._why_given_up: str | None = None
        self._first_ready: float | None = None
        self._under_way = False
        self._changed = asyncio.Event()

    async def runners(self) -> Sequence[Runner]:
        while not (self.ready and self._under_way):
            if self._why_given_up:
                raise InputError(self._why_given_up)
            await self._changed.wait()
        return self.ready

    def set_ready(self, connection: _WorkerConnection, ready: bool) -> None:
        if ready != (connection in self.ready):
            self.ready = (
                [*self.ready, connection] if ready else [other for other in self.ready if other is not connection]
            )
            if self._first_ready is None:
                self._first_ready = time.monotonic()
            self._start_when_ready()

    def refuse(self, address: str, why: str) -> None:
        self._refused[address] = why
        self.warn_once(why)

    async def watch(self) -> None:
        """Keep connecting to new workers, and give up if the cluster cannot run the plan."""
        last_had_worker = time.monotonic()
        waiting = False
        while True:
            present = await self._workers()
            self._seen |= present.keys()
            self._connections = {address: pair for address, pair in self._connections.items() if not pair[1].done()}
            for address in present.keys() - self._connections.keys() - self._refused.keys():
                connection = _WorkerConnection(self, address, present[address])
                self._connections[address] = connection, asyncio.create_task(connection.work())
            self._start_when_ready()
            has_joined = any(
                self._connections[address][0].joined for address in present.keys() & self._connections.keys()
            )
            all_refused = present.keys() <= self._refused.keys()
            if self.client.status == "closed":
                self._give_up("The scheduler no longer answers.")
            elif present and all_refused and not self._has_lost_a_fit_worker(present):
                self._give_up(f"No worker can run this plan. {self._refused[next(iter(present))]}")
            elif self.ready or has_joined:
                last_had_worker = time.monotonic()
                waiting = False
            elif time.monotonic() > last_had_worker + SECONDS_WITHOUT_WORKERS:
                self._give_up(f"The cluster has had no worker for {SECONDS_WITHOUT_WORKERS:g} seconds.")
            elif not waiting and all_refused:
                waiting = True
                print_note("The cluster has no worker. Waiting for one.")
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def close(self) -> None:
        """Leave every worker. Its last messages may hold charges, so they are read before the connection is dropped."""
        working = {task: connection for connection, task in self._connections.values() if not task.done()}
        try:
            if joined := [task for task, connection in working.items() if connection.joined]:
                await asyncio.gather(*(working[task].leave() for task in joined))
                await asyncio.wait(joined, timeout=_SECONDS_BETWEEN_LOOKS)
        finally:
            for task in working:
                task.cancel()
            await asyncio.gather(*working, return_exceptions=True)

    def _start_when_ready(self) -> None:
        """Start the trials once every worker is ready, or after a short wait. Otherwise the first would get them all."""
        starting = any(
            connection not in self.ready and not task.done() for connection, task in self._connections.values()
        )
        if self._first_ready and (not starting or time.monotonic() > self._first_ready + _SECONDS_TO_WAIT_FOR_OTHERS):
            self._under_way = True
        self._wake()

    def _has_lost_a_fit_worker(self, present: Mapping[str, str]) -> bool:
        """Return whether a worker that was not refused has gone, and so may be restarting."""
        return bool(self._seen - present.keys() - self._refused.keys())

    async def _workers(self) -> dict[str, str]:
        """Return the workers' names by address, or nothing if the scheduler does not answer."""
        with suppress(Exception):
            async with asyncio.timeout(LEASE):
                workers = (await self.client.scheduler.identity(n_workers=-1))["workers"]
            names = {address: str(worker["name"]) for address, worker in workers.items()}
            return {address: name if name == address else f"{name} ({address})" for address, name in names.items()}
        return {}

    def _give_up(self, why: str) -> None:
        self._why_given_up = why
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()


@asynccontextmanager
async def open_cluster_pool(
    store: RunStore, scheduler: str, workers: int, open_meter: OpenMeter
) -> AsyncIterator[Pool]:
    """Open a pool of the cluster's workers. `workers` is the size of a local cluster."""
    async with connected(scheduler, workers) as client:
        cluster = _Cluster(client, store, open_meter)
        watch = asyncio.create_task(cluster.watch())
        try:
            yield cluster.runners
        finally:
            watch.cancel()
            await asyncio.gather(watch, return_exceptions=True)
            await cluster.close()
