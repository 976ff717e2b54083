"""Awaits a blocking function that may never return."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def in_daemon_thread(work: Callable[[], T]) -> T:
    """Run `work` in a new thread. Unlike a pool's thread, one that hangs delays neither other work nor the exit."""
    loop = asyncio.get_running_loop()
    # The error travels as a value, because a future refuses to hold `StopIteration`.
    outcome: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

    def deliver(result: object, error: BaseException | None) -> None:
        if not outcome.done():
            outcome.set_result((result, error))

    def run() -> None:
        result = error = None
        try:
            result = work()
        except BaseException as raised:
            error = raised
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(deliver, result, error)

    threading.Thread(target=run, daemon=True).start()
    result: T
    result, error = await outcome
    if error:
        raise error
    return result
