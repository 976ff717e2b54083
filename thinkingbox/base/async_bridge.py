"""Runs coroutines from synchronous code: on a loop of their own, or on one background loop that stays open."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_starting_loop = threading.Lock()


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, like `asyncio.run`, but also where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_thread(work)
    results: list[T] = []

    async def keep_result() -> None:
        """The result is not returned, since in Python 3.11 `asyncio.run` would build its whole `repr` as it ends."""
        results.append(await work)

    asyncio.run(keep_result())
    return results[0]


def _run_in_thread(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on a new loop in another thread, and cancel it if this thread is interrupted."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(run)
        try:
            return outcome.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            wait([outcome])
            raise


def run_in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start a coroutine on the process's background loop.

    Use this for clients that must stay on one loop between calls.
    """
    with _starting_loop:
        loop = _background_loop()
    return asyncio.run_coroutine_threadsafe(work, loop)


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="thinkingbox-loop", daemon=True).start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_background_loop.cache_clear)
    return loop
