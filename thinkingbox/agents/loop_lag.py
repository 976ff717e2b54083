"""Keeps the time for which one async agent blocks the event loop off the clocks of the other trials in that loop.

Each stretch that an agent's coroutine runs between two awaits is timed, in the tasks that it starts too. The time
stays on that agent's own clock, so blocking earns it nothing.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Generator
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

from thinkingbox.episode.clocks import SHORTEST_LAG, excuse_lag
from thinkingbox.episode.episode import Episode

T = TypeVar("T")

BLOCKING_WARNING = (
    "The async agent blocks the event loop, as time.sleep or a client that is not async does, so trials wait for each "
    "other. That wait is not on their clocks. Await such calls, or declare the agent with a plain `def`."
)
_LAG_WORTH_A_WARNING = 1.0
"""Seconds in one trial, or a tenth of its time limit if that is less."""


@dataclass
class _Account:
    """How long one trial's agent has held up the others."""

    episode: Episode
    warnings: set[str]
    seconds: float = 0.0

    def charge(self, seconds: float) -> None:
        if not excuse_lag(seconds, self.episode):
            return
        self.seconds += seconds
        timeout = self.episode.limits.timeout
        if self.seconds >= _LAG_WORTH_A_WARNING or (timeout and self.seconds >= timeout / 10):
            self.warnings.add(BLOCKING_WARNING)


_account: ContextVar[_Account | None] = ContextVar("account", default=None)


class _Timed(Coroutine[Any, Any, T]):
    """A coroutine that behaves as the one that it wraps, and times each of its steps."""

    def __init__(self, coroutine: Coroutine[Any, Any, T], account: _Account) -> None:
        self._coroutine, self._account = coroutine, account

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
            if seconds >= SHORTEST_LAG:
                self._account.charge(seconds)


def _task_factory(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> "asyncio.Task[Any]":
    context = options.get("context")
    account = _account.get() if context is None else context.get(_account)
    return asyncio.Task(_Timed(coroutine, account) if account else coroutine, loop=loop, **options)


def agent_task(coroutine: Coroutine[Any, Any, T], episode: Episode, warnings: set[str]) -> "asyncio.Task[T]":
    """Start an agent's code in a task that is timed."""
    asyncio.get_running_loop().set_task_factory(_task_factory)
    return _task_on(_Account(episode, warnings), coroutine)


def harness_task(coroutine: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """Start our own code in a task that is not timed, though an agent asked for it."""
    return _task_on(None, coroutine)


def _task_on(account: _Account | None, coroutine: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    context = copy_context()
    context.run(_account.set, account)
    return asyncio.create_task(coroutine, context=context)
