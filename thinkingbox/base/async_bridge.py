"""Waits for a coroutine from plain code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

T = TypeVar("T")


def blocking(work: Coroutine[Any, Any, T]) -> T:
    """Run to the end. Inside a running loop, as in a notebook, that takes a thread, and an interrupt is passed on to it."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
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
    return asyncio.run(work)
