"""A custom agent's view of an episode. It holds what an agent may see, and nothing of the reference solution."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError
from typing import Any, TypedDict, TypeVar, Unpack

import anyio

from thinkingbox.agents.loop_lag import harness_task
from thinkingbox.agents.self_report import Report, SelfReport
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.episode import Episode

T = TypeVar("T")

GRACE_SECONDS = 30.0
"""How long an agent has after a normal ending, to write its last message and clean up."""
_MAX_ACTIONS_AFTER_END = 5
"""An agent that acts this often after the end is stuck in a loop, and loses the rest of its grace period."""


class ReportFields(TypedDict, total=False):
    """The arguments of `Session.report`."""

    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int
    requests: int
    model: str | None
    cost: float | None
    trace_url: str | None


class Session:
    """One trial, as an `async def` agent sees it. A plain function gets a `SyncSession` instead.

        async def agent(session: Session) -> str:
            email = await session.say("What is your email address?")
            result = await session.call("find_customer", {"email": email})
            return f"I found this: {result.text}"

    Any text that the agent returns is its last message to the user.
    """

    def __init__(self, episode: Episode, tools: list[ToolSpec], reports: SelfReport | None = None) -> None:
        self._reports = reports
        self.trial_id = reports.trial_id if reports else ""
        """An id that no other attempt has. It is stored with the trial, so it can tag the agent's own logs."""
        self.instructions = episode.instructions
        """The system prompt for the agent's model."""
        self.opening = episode.opening
        """The user's first message."""
        self.server_url = episode.server_url
        """This trial's address of the suite's REST API, for the agent's own tools. It is None in any other suite."""
        self.tools = tools
        """The tools that the agent may call, each with a `name`, a `description` and an `input_schema`."""
        self._episode = episode
        self._actions_after_end = 0
        self._looping = asyncio.Event()

    @property
    def ended(self) -> bool:
        """Whether the conversation is over. After that, calls and messages change nothing."""
        return self._episode.ended

    async def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        """Call a tool, and return its result. `arguments` is a dict, or the JSON text that a model wrote.

        A call that fails does not raise: the result has `error` set, and its `text` says why.
        """
        if not isinstance(tool, str):
            raise TypeError(f"call() takes a tool's name, and got {type(tool).__name__}.")
        return await self._act(self._episode.call(tool, arguments))

    async def say(self, text: str) -> str | None:
        """Send the user a message, and return their reply, or None if the conversation is over."""
        if not isinstance(text, str):
            raise TypeError(f"say() takes text, and got {type(text).__name__}.")
        return await self._act(self._episode.say(text))

    def report(self, **fields: Unpack[ReportFields]) -> None:
        """Report tokens, a cost or a link to a trace. Counts add up over a trial. Any thread may call this.

        `input_tokens` includes cached tokens. With no `cost` in US dollars, the tokens are priced by `model`.
        """
        report = Report.read(fields)
        if self._reports:
            self._reports.add(report)

    async def _act(self, action: Coroutine[Any, Any, T]) -> T:
        if self.ended:
            self._actions_after_end += 1
        if self._actions_after_end >= _MAX_ACTIONS_AFTER_END:
            self._looping.set()
        # An agent that gives up waiting must not leave a write without its event.
        return await asyncio.shield(harness_task(action))


def phrases_of(session: Session) -> Phrases:
    """Return the task's fixed phrases. This and `refuse` are not methods, since they are not for agents."""
    return session._episode.task.setting.phrases


async def refuse(session: Session, tool: str, arguments: Json, reason: str) -> ToolResult:
    """Record a call that cannot be made as a failed step, with `reason` as its error."""
    return await session._act(session._episode.refuse(tool, arguments, reason))


async def supervise(session: Session, work: "asyncio.Future[Any]") -> None:
    """Wait until the agent's work is done, or until the episode has ended and the grace period is over."""

    async def wait_for_grace_period() -> None:
        episode = session._episode
        if await episode.ending() != "done":
            return
        deadline = episode.seconds_used + GRACE_SECONDS
        while episode.seconds_used < deadline and not session._looping.is_set():
            with anyio.move_on_after(deadline - episode.seconds_used):
                await session._looping.wait()

    watch = asyncio.create_task(wait_for_grace_period())
    try:
        await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watch.cancel()
        await asyncio.gather(watch, return_exceptions=True)


class TrialOver(BaseException):
    """Raised in a plain function that acts after its trial is over, since a thread cannot be stopped from outside."""


class SyncSession:
    """One trial, as a plain `def` agent sees it: a `Session` whose `call` and `say` block.

    The function runs in a thread of its own, so it may block without holding up other trials.
    """

    def __init__(self, session: Session, is_over: Callable[[], bool]) -> None:
        self.trial_id = session.trial_id
        self.instructions = session.instructions
        self.opening = session.opening
        self.server_url = session.server_url
        self.tools = session.tools
        self._session = session
        self._is_over = is_over
        self._loop = asyncio.get_running_loop()

    @property
    def ended(self) -> bool:
        """Whether the conversation is over."""
        return self._session.ended

    def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        """Call a tool, and return its result. See `Session.call`."""
        return self._wait(self._session.call(tool, arguments))

    def say(self, text: str) -> str | None:
        """Send the user a message, and return their reply, or None if the conversation is over."""
        return self._wait(self._session.say(text))

    def report(self, **fields: Unpack[ReportFields]) -> None:
        """Report tokens, a cost or a link to a trace. See `Session.report`."""
        self._session.report(**fields)

    def _wait(self, action: Coroutine[Any, Any, T]) -> T:
        if self._is_over():
            action.close()
            raise TrialOver
        try:
            return asyncio.run_coroutine_threadsafe(action, self._loop).result()
        except CancelledError:
            raise TrialOver from None
