"""A runner in a process of its own, which takes many trials at once over a pipe."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, cast

from thinkingbox.errors import InputError
from thinkingbox.processes import become_worker, context, starting_workers
from thinkingbox.records.packing import PackedTrial
from thinkingbox.records.usage import Role, Usage
from thinkingbox.running.trials import Job, OnCharge, Runner, stored_runner

_SECONDS_TO_CLEAN_UP = 30

News = PackedTrial | InputError | tuple[Role, Usage]
"""Of a job: its result, a reason to stop the run, or what one of its requests used."""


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


async def serve_jobs(run: Runner, jobs: "asyncio.Queue[Job | None]", send: Callable[[Job, News], object]) -> None:
    """Start each job as it comes. None drops those in flight, and ends this."""

    async def answer(job: Job) -> None:
        try:
            send(job, await run(job))
        except InputError as error:
            send(job, error)

    running: set[asyncio.Task[None]] = set()
    async with asyncio.TaskGroup() as group:
        while job := await jobs.get():
            running.add(task := group.create_task(answer(job)))
            task.add_done_callback(running.discard)
        for task in running:
            task.cancel()


class InFlight:
    """The jobs that one worker has been given, and has not answered."""

    def __init__(self, on_charge: OnCharge) -> None:
        self._on_charge = on_charge
        self._waiting: dict[Job, asyncio.Future[PackedTrial | InputError]] = {}

    async def result(self, job: Job) -> PackedTrial:
        answer = self._waiting[job] = asyncio.get_running_loop().create_future()
        if isinstance(result := await answer, InputError):
            raise result
        return cast(PackedTrial, result)

    def hear(self, job: Job, news: News) -> None:
        if not isinstance(news, PackedTrial | InputError):
            self._on_charge(job, *news)
        elif (answer := self._waiting.pop(job, None)) and not answer.done():
            answer.set_result(news)

    def lose(self, why: str) -> None:
        for job in list(self._waiting):
            self.hear(job, PackedTrial.of(job.errored(why)))


def _work(pipe: Connection, folder: Path) -> None:
    def send(job: Job, news: News) -> None:
        with suppress(OSError):  # The driver has gone, and `serve` is about to hear so.
            pipe.send((job, news))

    async def serve() -> None:
        jobs: asyncio.Queue[Job | None] = asyncio.Queue()
        _listen(pipe, jobs.put_nowait)
        async with stored_runner(folder, lambda job, *charge: send(job, charge)) as run:
            gc.freeze()  # Or each full collection would walk all that has been imported.
            await serve_jobs(run, jobs, send)

    become_worker(_SECONDS_TO_CLEAN_UP)
    asyncio.run(serve())


class _Worker:
    def __init__(self, folder: Path, on_charge: OnCharge) -> None:
        self._pipe, theirs = context().Pipe()
        # Not a daemon, which could start no process of its own.
        self._process = context().Process(target=_work, args=(theirs, folder))
        with starting_workers():
            self._process.start()
        theirs.close()
        self._flight = InFlight(on_charge)
        self.alive = True
        self._reader = _listen(self._pipe, self._receive)

    async def run(self, job: Job) -> PackedTrial:
        with suppress(OSError):  # If it has just died, `_receive` is about to say so.
            self._pipe.send(job)
        return await self._flight.result(job)

    def dismiss(self) -> None:
        with suppress(OSError):
            self._pipe.send(None)

    def close(self, patience: float = 0) -> None:
        try:
            self._process.join(patience)
        finally:
            self._process.kill()
            self._process.join()
            self._reader.join(1)  # A process that the agent forked may hold the pipe open.
            self._pipe.close()

    def _receive(self, message: tuple[Job, News] | None) -> None:
        if message:
            self._flight.hear(*message)
        else:
            self.alive = False
            self._flight.lose("The worker process died.")


@asynccontextmanager
async def process_runners(
    folder: Path, count: int, on_charge: OnCharge, *, gentle: bool
) -> AsyncIterator[list[Runner]]:
    """If a process dies, its trials in flight are errors, and the next job starts another.

    A `gentle` end gives each time to stop the programs that it started.
    """
    workers: list[_Worker] = []

    async def run(place: int, job: Job) -> PackedTrial:
        if not workers[place].alive:
            workers[place].close()
            workers[place] = _Worker(folder, on_charge)
        return await workers[place].run(job)

    try:
        workers.extend(_Worker(folder, on_charge) for _ in range(count))
        yield [partial(run, place) for place in range(count)]
    finally:
        with ExitStack() as closing:
            for worker in workers:  # All are told before any is waited for, since they spend until then.
                worker.dismiss()
                closing.callback(worker.close, _SECONDS_TO_CLEAN_UP * gentle)
        await asyncio.sleep(0)  # Their last charges are waiting in the loop.
