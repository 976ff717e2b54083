"""Stops an async agent that blocks the event loop from using up the time of other trials.

The agent's code is timed between awaits, in the tasks that it starts too. That time is taken off the other trials'
clocks and stays on its own, so blocking gains it nothing.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Generator
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

from thinkingbox.episode.clocks import MIN_LAG, excuse_lag
from thinkingbox.episode.episode import Episode

T = TypeVar("T")

BLOCKING_WARNING = (
    "The async agent blocks the event loop, as time.sleep or a client that is not async does, so trials wait for each "
    "other. That wait is not on their clocks. Await such calls, or declare the agent with a plain `def`."
)
_WARNING_SECONDS = 1.0
"""The lag in one trial that causes a warning. A tenth of the time limit does too."""


@dataclass
class _LagTotal:
    """How long one trial's agent has held up the others."""

    episode: Episode
    warnings: set[str]
    seconds: float = 0.0

    def add(self, seconds: float) -> None:
        if not excuse_lag(seconds, self.episode):
            return
        self.seconds += seconds
        timeout = self.episode.limits.timeout
        if self.seconds >= _WARNING_SECONDS or (timeout and self.seconds >= timeout / 10):
            self.warnings.add(BLOCKING_WARNING)


_lag_total: ContextVar[_LagTotal | None] = ContextVar("lag_total", default=None)


class _TimedCoroutine(Coroutine[Any, Any, T]):
    """Wraps a coroutine, and times each stretch that it runs between two awaits."""

    def __init__(self, coroutine: Coroutine[Any, Any, T], total: _LagTotal) -> None:
        self._coroutine = coroutine
        self._lag_total = total

    def __getattr__(self, name: str) -> Any:
        return getattr(self._coroutine, name)  # anyio and asyncio read a task's state from `cr_frame` and the like.

    def __await__(self) -> Generator[Any, None, T]:
        return self._coroutine.__await__()

    def send(self, value: Any) -> Any:
        return self._step(self._coroutine.send, value)

    def throw(self, *error: Any) -> Any:
        return self._step(self._coroutine.throw, *error)

    def close(self) -> None:
        self._coroutine.close()

    def _step(self, resume: Callable[..., Any], *arguments: Any) -> Any:
        began = time.monotonic()
        try:
            return resume(*arguments)
        finally:
            seconds = time.monotonic() - began
            if seconds >= MIN_LAG:
                self._lag_total.add(seconds)


def _task_factory(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> "asyncio.Task[Any]":
    context = options.get("context")
    total = _lag_total.get() if context is None else context.get(_lag_total)
    return asyncio.Task(_TimedCoroutine(coroutine, total) if total else coroutine, loop=loop, **options)


def agent_task(coroutine: Coroutine[Any, Any, T], episode: Episode, warnings: set[str]) -> "asyncio.Task[T]":
    """Start an agent's code in a task that is timed."""
    asyncio.get_running_loop().set_task_factory(_task_factory)
    return _start_task(_LagTotal(episode, warnings), coroutine)


def harness_task(coroutine: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """Start the harness's code in a task that is not timed, even if an agent's task asks for it."""
    return _start_task(None, coroutine)


def _start_task(total: _LagTotal | None, coroutine: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    context = copy_context()
    context.run(_lag_total.set, total)
    return asyncio.create_task(coroutine, context=context)
