"""One event loop in a thread of its own, for callers that do not await and for clients that belong to one loop."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="thinkingbox-loop", daemon=True).start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_loop.cache_clear)
    return loop


_starting = threading.Lock()


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(work, loop)
