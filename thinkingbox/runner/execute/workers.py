"""Worker processes, and the messages that any worker exchanges with the driver. A worker runs many trials at once."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from thinkingbox.base.errors import InputError
from thinkingbox.base.processes import become_worker, spawn_context, starting_workers
from thinkingbox.base.records.usage import Usage
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.models.interface import Reservation
from thinkingbox.runner.execute.job import Job, OpenMeter, Runner, TrialUsageMeter
from thinkingbox.runner.execute.progress import SECONDS_BETWEEN_LOOKS, Activity
from thinkingbox.runner.execute.trial import open_stored_runner

_SECONDS_TO_CLEAN_UP = 30


class Charge(NamedTuple):
    reservation: Reservation
    usage: Usage


class Provisional(NamedTuple):
    trial: PackedTrial | None


class Approval(NamedTuple):
    """The driver's permission to send the request that a job has reserved under this number."""

    job: Job
    number: int


WorkerMessage = PackedTrial | InputError | Reservation | Charge | Provisional | Activity
"""What a worker reports about a job: its result, a reason to stop the run, or an update from its meter."""
DriverMessage = Job | Approval


def _listen(pipe: Connection, deliver: Callable[[Any], object]) -> threading.Thread:
    """Pass each message from the pipe to `deliver` in the running loop, and then None when the other end has gone."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(EOFError, OSError):
                while True:
                    loop.call_soon_threadsafe(deliver, pipe.recv())
            loop.call_soon_threadsafe(deliver, None)

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread


class DriverLink:
    """A worker's end of its exchange with the driver."""

    def __init__(self, send: Callable[[Job, WorkerMessage], object]) -> None:
        self._send = send
        self._waiting: dict[Approval, Callable[[], object]] = {}
        self._meters: dict[Job, TrialUsageMeter] = {}

    def open_meter(self, job: Job) -> TrialUsageMeter:
        def reserve(reservation: Reservation, go: Callable[[], object]) -> None:
            self._waiting[Approval(job, reservation.number)] = go
            self._send(job, reservation)

        def charge(reservation: Reservation, usage: Usage) -> None:
            self._waiting.pop(Approval(job, reservation.number), None)
            self._send(job, Charge(reservation, usage))

        self._meters[job] = TrialUsageMeter(
            reserve, charge, note_provisional=lambda trial: self._send(job, Provisional(trial))
        )
        return self._meters[job]

    async def serve(self, run: Runner, messages: "asyncio.Queue[DriverMessage | None]") -> None:
        """Start each job as it arrives, until None arrives, which cancels the jobs in flight."""

        async def answer(job: Job) -> None:
            try:
                self._send(job, await run(job))
            except InputError as error:
                self._send(job, error)
            finally:
                self._meters.pop(job, None)

        running: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            running.add(group.create_task(self._report_activity()))
            while message := await messages.get():
                if not isinstance(message, Approval):
                    task = group.create_task(answer(message))
                    running.add(task)
                    task.add_done_callback(running.discard)
                elif message in self._waiting:
                    self._waiting[message]()
            for task in running:
                task.cancel()

    async def _report_activity(self) -> None:
        reported: dict[Job, Activity] = {}
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            before, reported = reported, {job: Activity.of(meter) for job, meter in self._meters.items()}
            for job, activity in reported.items():
                if activity != before.get(job):
                    self._send(job, activity)


class InFlight:
    """The driver's end of the exchange: the jobs that one worker has been given and has not answered."""

    def __init__(self, open_meter: OpenMeter, send: Callable[[DriverMessage], object]) -> None:
        self._open_meter = open_meter
        self._send = send
        self._jobs: dict[Job, tuple[TrialUsageMeter, asyncio.Future[PackedTrial | InputError]]] = {}

    async def run(self, job: Job) -> PackedTrial:
        answer: asyncio.Future[PackedTrial | InputError] = asyncio.get_running_loop().create_future()
        self._jobs[job] = self._open_meter(job), answer
        self._send(job)
        result = await answer
        if isinstance(result, InputError):
            raise result
        return result

    def receive(self, job: Job, message: WorkerMessage) -> None:
        if job not in self._jobs:
            return
        meter, answer = self._jobs[job]
        if isinstance(message, Charge):
            meter.charge(*message)
        elif isinstance(message, Provisional):
            meter.note_provisional(message.trial)
        elif isinstance(message, Activity):
            message.copy_to(meter)
        elif answer.done():  # The driver has dropped the job, so it may send nothing more.
            return
        elif isinstance(message, Reservation):
            assert meter.on_reserve
            meter.on_reserve(message, partial(self._send, Approval(job, message.number)))
        else:
            del self._jobs[job]
            answer.set_result(message)

    def lose_all(self, why: str) -> None:
        for job in list(self._jobs):
            self.receive(job, PackedTrial.of(job.lost(why)))


def _worker_main(pipe: Connection, folder: Path) -> None:
    def send(job: Job, message: WorkerMessage) -> None:
        with suppress(OSError):  # The driver has gone, and `serve` is about to find that out.
            pipe.send((job, message))

    async def serve() -> None:
        messages: asyncio.Queue[DriverMessage | None] = asyncio.Queue()
        _listen(pipe, messages.put_nowait)
        link = DriverLink(send)
        async with open_stored_runner(folder, link.open_meter) as run:
            await link.serve(run, messages)

    become_worker(_SECONDS_TO_CLEAN_UP)
    asyncio.run(serve())


class _WorkerProcess:
    def __init__(self, folder: Path, open_meter: OpenMeter) -> None:
        self._pipe, workers_end = spawn_context().Pipe()
        # The worker is not a daemon, since a daemon cannot start processes.
        self._process = spawn_context().Process(target=_worker_main, args=(workers_end, folder))
        with starting_workers():
            self._process.start()
        workers_end.close()
        self._flight = InFlight(open_meter, self._send)
        self.alive = True
        self._reader = _listen(self._pipe, self._receive)

    async def run(self, job: Job) -> PackedTrial:
        return await self._flight.run(job)

    def dismiss(self) -> None:
        self._send(None)

    def close(self, seconds: float = 0) -> None:
        try:
            self._process.join(seconds)
        finally:
            self._process.kill()
            self._process.join()
            self._reader.join(1)  # A process that the agent forked may hold the pipe open.
            self._pipe.close()

    def _send(self, message: DriverMessage | None) -> None:
        with suppress(OSError):  # If it has just died, `_receive` is about to say so.
            self._pipe.send(message)

    def _receive(self, message: tuple[Job, WorkerMessage] | None) -> None:
        if message:
            self._flight.receive(*message)
        else:
            self.alive = False
            self._flight.lose_all("The worker process died.")


@asynccontextmanager
async def open_process_runners(
    folder: Path, count: int, open_meter: OpenMeter, *, graceful: bool
) -> AsyncIterator[list[Runner]]:
    """Open `count` worker processes. The first starts now, and each of the others with its first job.

    If one dies, its trials in flight are errors, and the next job starts another.
    With `graceful`, each worker is given time at the end to stop the programs that it started.
    """
    workers: dict[int, _WorkerProcess] = {}

    async def run(index: int, job: Job) -> PackedTrial:
        if index in workers and not workers[index].alive:
            workers.pop(index).close()
        if index not in workers:
            workers[index] = _WorkerProcess(folder, open_meter)
        return await workers[index].run(job)

    try:
        workers[0] = _WorkerProcess(folder, open_meter)
        yield [partial(run, index) for index in range(count)]
    finally:
        with ExitStack() as closing:
            for worker in workers.values():  # All are told before any is waited for, since they spend until then.
                worker.dismiss()
                closing.callback(worker.close, _SECONDS_TO_CLEAN_UP if graceful else 0)
        await asyncio.sleep(0)  # Their last charges are waiting in the loop.
