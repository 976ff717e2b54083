"""What somebody's own agent is handed: all that it may see of an episode, and nothing of the answer."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import anyio

from thinkingbox.agents.loop_lag import harness_task
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.episode import Episode

T = TypeVar("T")

SECONDS_TO_LEAVE = 30.0
"""After a normal ending, for the agent to write its last words and clean up."""
_MOST_LATE_ACTIONS = 5


class Session:
    """For an async function: await `call` and `say`."""

    def __init__(self, episode: Episode, tools: list[ToolSpec]) -> None:
        self.instructions, self.opening, self.tools = episode.instructions, episode.task.opening, tools
        self._episode = episode
        self._late_actions = 0
        self._looping = asyncio.Event()

    @property
    def ended(self) -> bool:
        return self._episode.ended

    async def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        """Call a tool. `arguments` may be the JSON text that a model wrote."""
        if not isinstance(tool, str):
            raise TypeError(f"call() takes a tool's name, and got {type(tool).__name__}.")
        return await self._act(self._episode.call(tool, arguments))

    async def say(self, text: str) -> str | None:
        """Send the user a message, and return their answer, or None if the conversation is over."""
        if not isinstance(text, str):
            raise TypeError(f"say() takes text, and got {type(text).__name__}.")
        return await self._act(self._episode.say(text))

    async def _act(self, action: Coroutine[Any, Any, T]) -> T:
        self._late_actions += self.ended
        if self._late_actions >= _MOST_LATE_ACTIONS:
            self._looping.set()
        # An agent that gives up waiting must not leave a write without its event.
        return await asyncio.shield(harness_task(action))


def phrases_of(session: Session) -> Phrases:
    return session._episode.task.setting.phrases


async def refuse(session: Session, tool: str, arguments: Json, reason: str) -> ToolResult:
    return await session._act(session._episode.refuse(tool, arguments, reason))


async def supervise(session: Session, work: "asyncio.Future[Any]") -> None:
    """Return once the agent's work is done, or the episode is over and it has had its time to leave."""

    async def overstay() -> None:
        episode = session._episode
        if await episode.ending() != "done":
            return
        deadline = episode.seconds_used + SECONDS_TO_LEAVE
        while episode.seconds_used < deadline and not session._looping.is_set():
            with anyio.move_on_after(deadline - episode.seconds_used):
                await session._looping.wait()

    watch = asyncio.create_task(overstay())
    try:
        await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watch.cancel()
        await asyncio.gather(watch, return_exceptions=True)


class TrialOver(BaseException):
    """Unwinds a function that acts after its trial has been graded. A thread cannot be stopped from outside."""


class SyncSession:
    """For a plain function, which runs in a thread of its own."""

    def __init__(self, session: Session, is_over: Callable[[], bool]) -> None:
        self.instructions, self.opening, self.tools = session.instructions, session.opening, session.tools
        self._session, self._is_over, self._loop = session, is_over, asyncio.get_running_loop()

    @property
    def ended(self) -> bool:
        return self._session.ended

    def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        """Call a tool. `arguments` may be the JSON text that a model wrote."""
        return self._wait(self._session.call(tool, arguments))

    def say(self, text: str) -> str | None:
        """Send the user a message, and return their answer, or None if the conversation is over."""
        return self._wait(self._session.say(text))

    def _wait(self, action: Coroutine[Any, Any, T]) -> T:
        if self._is_over():
            action.close()
            raise TrialOver
        try:
            return asyncio.run_coroutine_threadsafe(action, self._loop).result()
        except CancelledError:
            raise TrialOver from None
