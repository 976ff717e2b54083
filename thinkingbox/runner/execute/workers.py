"""A runner in a process of its own, which takes many trials at once over a pipe."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from thinkingbox.base.errors import InputError
from thinkingbox.base.processes import become_worker, context, starting_workers
from thinkingbox.base.records.usage import Usage
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.models.interface import Reservation
from thinkingbox.runner.execute.progress import SECONDS_BETWEEN_LOOKS, Activity
from thinkingbox.runner.execute.trial import Job, OpenTab, Runner, TrialUsageMeter, stored_runner

_SECONDS_TO_CLEAN_UP = 30


class Charge(NamedTuple):
    reservation: Reservation
    usage: Usage


class Provisional(NamedTuple):
    trial: PackedTrial | None


class Clearance(NamedTuple):
    """The driver's leave to send the request that a job has reserved under this number."""

    job: Job
    number: int


News = PackedTrial | InputError | Reservation | Charge | Provisional | Activity
"""What a worker says of a job: its result, a reason to stop the run, or what its meter has to tell the driver."""
Order = Job | Clearance
"""What the driver says to a worker."""


def _listen(pipe: Connection, deliver: Callable[[Any], object]) -> threading.Thread:
    """Hand each message to the running loop, then None when the other end has gone."""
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

    def __init__(self, send: Callable[[Job, News], object]) -> None:
        self._send = send
        self._waiting: dict[Clearance, Callable[[], object]] = {}
        self._meters: dict[Job, TrialUsageMeter] = {}

    def open_tab(self, job: Job) -> TrialUsageMeter:
        def reserve(reservation: Reservation, go: Callable[[], object]) -> None:
            self._waiting[Clearance(job, reservation.number)] = go
            self._send(job, reservation)

        def charge(reservation: Reservation, usage: Usage) -> None:
            self._waiting.pop(Clearance(job, reservation.number), None)
            self._send(job, Charge(reservation, usage))

        self._meters[job] = TrialUsageMeter(
            reserve, charge, note_provisional=lambda trial: self._send(job, Provisional(trial))
        )
        return self._meters[job]

    async def serve(self, run: Runner, orders: "asyncio.Queue[Order | None]") -> None:
        """Start each job as it comes. None drops those in flight, and ends this."""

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
            while order := await orders.get():
                if not isinstance(order, Clearance):
                    running.add(task := group.create_task(answer(order)))
                    task.add_done_callback(running.discard)
                elif order in self._waiting:
                    self._waiting[order]()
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
    """The driver's end: the jobs that one worker has been given, and has not answered."""

    def __init__(self, open_tab: OpenTab, send: Callable[[Order], object]) -> None:
        self._open_tab, self._send = open_tab, send
        self._jobs: dict[Job, tuple[TrialUsageMeter, asyncio.Future[PackedTrial | InputError]]] = {}

    async def run(self, job: Job) -> PackedTrial:
        answer: asyncio.Future[PackedTrial | InputError] = asyncio.get_running_loop().create_future()
        self._jobs[job] = self._open_tab(job), answer
        self._send(job)
        if isinstance(result := await answer, InputError):
            raise result
        return result

    def hear(self, job: Job, news: News) -> None:
        if job not in self._jobs:
            return
        meter, answer = self._jobs[job]
        if isinstance(news, Charge):
            meter.charge(*news)
        elif isinstance(news, Provisional):
            meter.note_provisional(news.trial)
        elif isinstance(news, Activity):
            news.put_on(meter)
        elif answer.done():  # The driver has dropped the job, so it may send nothing more.
            return
        elif isinstance(news, Reservation):
            assert meter.on_reserve
            meter.on_reserve(news, partial(self._send, Clearance(job, news.number)))
        else:
            del self._jobs[job]
            answer.set_result(news)

    def lose(self, why: str) -> None:
        for job in list(self._jobs):
            self.hear(job, PackedTrial.of(job.lost(why)))


def _work(pipe: Connection, folder: Path) -> None:
    def send(job: Job, news: News) -> None:
        with suppress(OSError):  # The driver has gone, and `serve` is about to hear so.
            pipe.send((job, news))

    async def serve() -> None:
        orders: asyncio.Queue[Order | None] = asyncio.Queue()
        _listen(pipe, orders.put_nowait)
        link = DriverLink(send)
        async with stored_runner(folder, link.open_tab) as run:
            gc.freeze()  # Or each full collection would walk all that has been imported.
            await link.serve(run, orders)

    become_worker(_SECONDS_TO_CLEAN_UP)
    asyncio.run(serve())


class _Worker:
    def __init__(self, folder: Path, open_tab: OpenTab) -> None:
        self._pipe, theirs = context().Pipe()
        # Not a daemon, which could start no process of its own.
        self._process = context().Process(target=_work, args=(theirs, folder))
        with starting_workers():
            self._process.start()
        theirs.close()
        self._flight = InFlight(open_tab, self._send)
        self.alive = True
        self._reader = _listen(self._pipe, self._receive)

    async def run(self, job: Job) -> PackedTrial:
        return await self._flight.run(job)

    def dismiss(self) -> None:
        self._send(None)

    def close(self, patience: float = 0) -> None:
        try:
            self._process.join(patience)
        finally:
            self._process.kill()
            self._process.join()
            self._reader.join(1)  # A process that the agent forked may hold the pipe open.
            self._pipe.close()

    def _send(self, order: Order | None) -> None:
        with suppress(OSError):  # If it has just died, `_receive` is about to say so.
            self._pipe.send(order)

    def _receive(self, message: tuple[Job, News] | None) -> None:
        if message:
            self._flight.hear(*message)
        else:
            self.alive = False
            self._flight.lose("The worker process died.")


@asynccontextmanager
async def process_runners(folder: Path, count: int, open_tab: OpenTab, *, gentle: bool) -> AsyncIterator[list[Runner]]:
    """If a process dies, its trials in flight are errors, and the next job starts another.

    A `gentle` end gives each time to stop the programs that it started.
    """
    workers: list[_Worker] = []

    async def run(place: int, job: Job) -> PackedTrial:
        if not workers[place].alive:
            workers[place].close()
            workers[place] = _Worker(folder, open_tab)
        return await workers[place].run(job)

    try:
        workers.extend(_Worker(folder, open_tab) for _ in range(count))
        yield [partial(run, place) for place in range(count)]
    finally:
        with ExitStack() as closing:
            for worker in workers:  # All are told before any is waited for, since they spend until then.
                worker.dismiss()
                closing.callback(worker.close, _SECONDS_TO_CLEAN_UP * gentle)
        await asyncio.sleep(0)  # Their last charges are waiting in the loop.
