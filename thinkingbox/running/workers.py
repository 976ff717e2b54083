"""A runner in a process of its own, which takes many trials at once over a pipe."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from thinkingbox.errors import InputError
from thinkingbox.processes import become_worker, context, starting_workers
from thinkingbox.records.trial import Trial
from thinkingbox.records.usage import Role, Usage
from thinkingbox.running.trials import Job, OnCharge, Runner, local_runner

_SECONDS_TO_CLEAN_UP = 10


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


def _work(pipe: Connection, folder: Path) -> None:
    def send(job: Job, news: Trial | InputError | tuple[Role, Usage]) -> None:
        with suppress(OSError):  # The driver has gone, and `serve` is about to hear so.
            pipe.send((job, news))

    async def serve() -> None:
        jobs: asyncio.Queue[Job | None] = asyncio.Queue()
        running: set[asyncio.Task[None]] = set()
        _listen(pipe, jobs.put_nowait)
        runner = local_runner(folder, lambda job, role, usage: send(job, (role, usage)))
        async with runner as run, asyncio.TaskGroup() as group:
            while job := await jobs.get():
                running.add(task := group.create_task(answer(run, job)))
                task.add_done_callback(running.discard)
            for task in running:
                task.cancel()

    async def answer(run: Runner, job: Job) -> None:
        try:
            send(job, await run(job))
        except InputError as error:
            send(job, error)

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
        self._on_charge = on_charge
        self._waiting: dict[Job, asyncio.Future[Trial | InputError]] = {}
        self.alive = True
        self._reader = _listen(self._pipe, self._receive)

    async def run(self, job: Job) -> Trial:
        answer: asyncio.Future[Trial | InputError] = asyncio.get_running_loop().create_future()
        self._waiting[job] = answer
        with suppress(OSError):  # If it has just died, `_receive` is about to say so.
            self._pipe.send(job)
        if isinstance(result := await answer, InputError):
            raise result
        return result

    def close(self, patience: float = 0) -> None:
        try:
            with suppress(OSError):
                self._pipe.send(None)
            self._process.join(patience)
        finally:
            self._process.kill()
            self._process.join()
            self._reader.join(1)  # A process that the agent forked may hold the pipe open.
            self._pipe.close()

    def _receive(self, message: tuple[Job, Trial | InputError | tuple[Role, Usage]] | None) -> None:
        if message is None:
            self.alive = False
            for job in list(self._waiting):
                self._receive((job, job.errored("The worker process died.")))
            return
        job, news = message
        if isinstance(news, tuple):
            self._on_charge(job, *news)
        elif not (answer := self._waiting.pop(job)).done():
            answer.set_result(news)


@asynccontextmanager
async def process_runner(folder: Path, on_charge: OnCharge, *, gentle: bool) -> AsyncIterator[Runner]:
    """If the process dies, its trials in flight are errors, and the next job starts another.

    A `gentle` end gives it time to stop the programs that it started.
    """
    worker = _Worker(folder, on_charge)

    async def run(job: Job) -> Trial:
        nonlocal worker
        if not worker.alive:
            worker.close()
            worker = _Worker(folder, on_charge)
        return await worker.run(job)

    try:
        yield run
    finally:
        worker.close(_SECONDS_TO_CLEAN_UP * gentle)
        await asyncio.sleep(0)  # Its last charges are waiting in the loop.
