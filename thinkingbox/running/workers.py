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
from thinkingbox.running.trials import Job, Runner, local_runner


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


def _work(pipe: Connection, folder: Path, max_retries: int) -> None:
    async def serve() -> None:
        jobs: asyncio.Queue[Job | None] = asyncio.Queue()
        _listen(pipe, jobs.put_nowait)
        async with local_runner(folder, max_retries) as run, asyncio.TaskGroup() as group:
            while job := await jobs.get():
                group.create_task(answer(run, job))

    async def answer(run: Runner, job: Job) -> None:
        try:
            pipe.send((job, await run(job)))
        except InputError as error:
            pipe.send((job, error))

    become_worker()
    asyncio.run(serve())


class _Worker:
    def __init__(self, folder: Path, max_retries: int) -> None:
        self._pipe, theirs = context().Pipe()
        self._process = context().Process(target=_work, args=(theirs, folder, max_retries), daemon=True)
        with starting_workers():
            self._process.start()
        theirs.close()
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

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._reader.join()
        self._pipe.close()

    def _receive(self, message: tuple[Job, Trial | InputError] | None) -> None:
        self.alive = message is not None
        lost = [(job, job.errored("The worker process died.")) for job in self._waiting if not self.alive]
        for job, result in [message] if message else lost:
            if not (answer := self._waiting.pop(job)).done():
                answer.set_result(result)


@asynccontextmanager
async def process_runner(folder: Path, max_retries: int) -> AsyncIterator[Runner]:
    """If the process dies, its trials in flight are errors, and the next job starts another."""
    worker = _Worker(folder, max_retries)

    async def run(job: Job) -> Trial:
        nonlocal worker
        if not worker.alive:
            worker.close()
            worker = _Worker(folder, max_retries)
        return await worker.run(job)

    try:
        yield run
    finally:
        worker.close()
