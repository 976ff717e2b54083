"""Runs trials on the workers of a Dask cluster, as they come and go.

A trial is not a Dask task: Dask would run a lost one again behind the ledger's back, and give each a thread. The driver
instead hands jobs to each worker, and asks for its news, through `Client.run`. What a worker says after it has been given
up is never read, so no trial is stored twice.
"""

import asyncio
import pickle
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any
from uuid import uuid4

from distributed import Client

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import note
from thinkingbox.runner.dask import worker
from thinkingbox.runner.dask.scheduler import connected
from thinkingbox.runner.execute.trial import Job, OpenTab, Pool, Runner
from thinkingbox.runner.execute.workers import InFlight, Order
from thinkingbox.suites.loading import suite_of

LEASE = 30.0
"""Seconds of silence after which a worker and the driver give each other up."""
SECONDS_WITHOUT_WORKERS = 300.0
_SECONDS_TO_JOIN = 300.0
_SECONDS_TO_MUSTER = 15.0
_SECONDS_BETWEEN_LOOKS = 1.0


class _Unfit(Exception):
    pass


class _Shift:
    """One stretch of work by one worker, and a `Runner`."""

    def __init__(self, cluster: "_Cluster", address: str, name: str) -> None:
        self._cluster, self._address, self._name, self._id = cluster, address, name, uuid4().hex
        self._unsent: asyncio.Queue[Order] = asyncio.Queue()
        self._flight = InFlight(cluster.open_tab, self._unsent.put_nowait)
        self.joined = self._leaving = False

    async def __call__(self, job: Job) -> PackedTrial:
        try:
            return await self._flight.run(job)
        except InputError as error:
            raise InputError(f"On the worker {self._name}: {error}") from None

    async def work(self) -> None:
        """Until the worker is lost or refused, or has left."""
        cluster, ending = self._cluster, "was lost"
        try:
            await self._join()
            self.joined = True
            async with asyncio.TaskGroup() as group:
                group.create_task(self._give())
                group.create_task(self._take())
        except Exception as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            if isinstance(cause, _Unfit):
                ending = "was refused"
                cluster.refuse(self._address, f"The worker {self._name} is refused. {cause}")
            elif self._leaving:
                return
            elif self in cluster.ready:
                note(f"warning: The worker {self._name} was lost. Its trials will be run again.")
            elif not self.joined:
                cluster.warn_once(f"The scheduler cannot reach the worker {self._name}: {str(cause) or 'no answer'}")
        finally:
            self.joined = False
            cluster.set_ready(self, False)
            self._flight.lose(f"The worker {self._name} {ending}.")
        await self.leave()  # No other shift starts on this worker meanwhile.

    async def leave(self) -> None:
        self._leaving = True
        with suppress(Exception):  # Its lease runs out anyway.
            self._read(await self._call(worker.leave, seconds=LEASE))

    async def _join(self) -> None:
        try:
            refusal = await self._call(worker.join, *self._cluster.terms, LEASE, seconds=_SECONDS_TO_JOIN)
        except (ImportError, AttributeError) as error:
            raise _Unfit(f"It lacks this version of thinkingbox ({error}).") from None
        if refusal:
            raise _Unfit(refusal)

    async def _give(self) -> None:
        while True:
            orders = [await self._unsent.get(), *(self._unsent.get_nowait() for _ in range(self._unsent.qsize()))]
            hashes = {order.task: self._cluster.hashes[order.task] for order in orders if isinstance(order, Job)}
            await self._call(worker.give, pickle.dumps(orders), hashes, seconds=LEASE)

    async def _take(self) -> None:
        while True:
            report = self._read(await self._call(worker.take, LEASE / 10, seconds=LEASE))
            if report["unfit"]:
                raise _Unfit(report["unfit"])
            self._cluster.set_ready(self, report["ready"])

    def _read(self, answer: bytes | None) -> Json:
        if answer is None:
            raise ConnectionError("The worker has ended this shift.")
        report: Json = pickle.loads(answer)
        for job, news in report["news"]:
            self._flight.hear(job, news)
        return report

    async def _call(self, function: Callable[..., Any], *arguments: object, seconds: float) -> Any:
        async with asyncio.timeout(seconds):
            answers = await self._cluster.client.run(function, self._id, *arguments, workers=[self._address])
        return answers[self._address]


class _Cluster:
    def __init__(self, client: Client, store: RunStore, open_tab: OpenTab) -> None:
        self.client: Any = client
        self.open_tab, self.hashes = open_tab, {entry.id: entry.hash for entry in store.entries()}
        domains, plan = store.domains(), store.plan.model_copy(update={"tasks": []})
        self.terms = plan.model_dump_json(), domains, worker.versions(suite_of(plan), domains)
        self.ready: list[_Shift] = []
        self._shifts: dict[str, tuple[_Shift, asyncio.Task[None]]] = {}
        self._refused: dict[str, str] = {}
        self._seen: set[str] = set()
        self._warned: set[str] = set()
        self._hopeless: str | None = None
        self._first_ready: float | None = None
        self._under_way = False
        self._changed = asyncio.Event()

    async def runners(self) -> Sequence[Runner]:
        while not (self.ready and self._under_way):
            if self._hopeless:
                raise InputError(self._hopeless)
            await self._changed.wait()
        return self.ready

    def set_ready(self, shift: _Shift, ready: bool) -> None:
        if ready != (shift in self.ready):
            self.ready = [*self.ready, shift] if ready else [other for other in self.ready if other is not shift]
            self._first_ready = self._first_ready or time.monotonic()
            self._muster()

    def refuse(self, address: str, why: str) -> None:
        self._refused[address] = why
        self.warn_once(why)

    def warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            note(f"warning: {warning}")

    async def watch(self) -> None:
        """Start a shift on each worker that has none."""
        staffed, waiting = time.monotonic(), False
        while True:
            present = await self._workers()
            self._seen |= present.keys()
            self._shifts = {address: pair for address, pair in self._shifts.items() if not pair[1].done()}
            for address in present.keys() - self._shifts.keys() - self._refused.keys():
                shift = _Shift(self, address, present[address])
                self._shifts[address] = shift, asyncio.create_task(shift.work())
            self._muster()
            if self.client.status == "closed":
                self._give_up("The scheduler no longer answers.")
            elif present and present.keys() <= self._refused.keys() and not self._lost_a_good_one(present):
                self._give_up(f"No worker can run this plan. {self._refused[next(iter(present))]}")
            elif self.ready or any(shift.joined for address, (shift, _) in self._shifts.items() if address in present):
                staffed, waiting = time.monotonic(), False
            elif time.monotonic() > staffed + SECONDS_WITHOUT_WORKERS:
                self._give_up(f"The cluster has had no worker for {SECONDS_WITHOUT_WORKERS:g} seconds.")
            elif not waiting and present.keys() <= self._refused.keys():
                waiting = True
                note("The cluster has no worker. Waiting for one.")
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def close(self) -> None:
        """A shift's last `take` may hold charges too, so it is read before the shift is dropped."""
        working = {task: shift for shift, task in self._shifts.values() if not task.done()}
        try:
            if joined := [task for task, shift in working.items() if shift.joined]:
                await asyncio.gather(*(working[task].leave() for task in joined))
                await asyncio.wait(joined, timeout=_SECONDS_BETWEEN_LOOKS)
        finally:
            for task in working:
                task.cancel()
            await asyncio.gather(*working, return_exceptions=True)

    def _muster(self) -> None:
        """The first worker to be ready would get all the trials in flight, so the others are briefly waited for."""
        starting = any(shift not in self.ready and not task.done() for shift, task in self._shifts.values())
        if self._first_ready and (not starting or time.monotonic() > self._first_ready + _SECONDS_TO_MUSTER):
            self._under_way = True
        self._wake()

    def _lost_a_good_one(self, present: Mapping[str, str]) -> bool:
        """It may be starting again."""
        return bool(self._seen - present.keys() - self._refused.keys())

    async def _workers(self) -> dict[str, str]:
        """Their names, by address. A scheduler that does not answer has none."""
        with suppress(Exception):
            async with asyncio.timeout(LEASE):
                workers = (await self.client.scheduler.identity(n_workers=-1))["workers"]
            names = {address: str(worker["name"]) for address, worker in workers.items()}
            return {address: name if name == address else f"{name} ({address})" for address, name in names.items()}
        return {}

    def _give_up(self, why: str) -> None:
        self._hopeless = why
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()


@asynccontextmanager
async def cluster_pool(store: RunStore, scheduler: str, workers: int, open_tab: OpenTab) -> AsyncIterator[Pool]:
    """`workers` is the size of a local cluster."""
    async with connected(scheduler, workers) as client:
        cluster = _Cluster(client, store, open_tab)
        watch = asyncio.create_task(cluster.watch())
        try:
            yield cluster.runners
        finally:
            watch.cancel()
            await asyncio.gather(watch, return_exceptions=True)
            await cluster.close()
