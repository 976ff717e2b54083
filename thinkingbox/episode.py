"""One attempt at a task. Every door (eval, play, MCP) drives this object, so all give the same verdict."""

import json
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from typing import Any, Self

from anyio.from_thread import start_blocking_portal

from thinkingbox.grading import grade
from thinkingbox.records.data import Json, canonical, storable
from thinkingbox.records.events import Event, StopReason, ToolResult, ToolSpec
from thinkingbox.records.run import Limits
from thinkingbox.records.task import Task
from thinkingbox.records.trial import Verdict
from thinkingbox.serving.backend import OpenBackend
from thinkingbox.users.scripted import ScriptedUser

END_CONVERSATION = ToolSpec(
    name="end_conversation",
    description="End the chat, once all that the user has asked for is done and they have been told. "
    "If they have a request that they have not made yet, you hear it and the chat goes on.",
    input_schema={"type": "object", "properties": {}},
)
MOST_USER_TURNS = 12
MOST_IDLE_MESSAGES = 3
DEEPEST_ARGUMENTS = 32
_ENDED = "The conversation has ended."


class Episode:
    """Use as `async with Episode(task) as episode`, then `call`, `say` and `finish`.

    Once `ended` is true, further actions change nothing. `limits`, `backend`, `excuse` and `stop` are the harness's,
    and not public API.
    """

    def __init__(self, task: Task, *, limits: Limits | None = None, backend: OpenBackend | None = None) -> None:
        self.task = task
        self.events: list[Event] = []
        self._limits = limits or Limits()
        self._open_backend = backend
        self._user = ScriptedUser(task.brief)
        self._stop_reason: StopReason | None = None
        self._steps = self._user_turns = self._idle_messages = 0
        self._calls_made: set[str] = set()
        self._made_progress = False
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        if self._open_backend is None:
            from thinkingbox.serving.memory import in_memory  # The MCP SDK takes a second to import.

            self._open_backend = in_memory
        self._backend = await self._stack.enter_async_context(self._open_backend(self.task))
        self._started = time.monotonic()
        await self._hear_user("")
        return self

    async def __aexit__(self, *exception: Any) -> None:
        await self._stack.__aexit__(*exception)

    @property
    def ended(self) -> bool:
        return self._stop_reason is not None

    async def tools(self) -> list[ToolSpec]:
        return [*await self._backend.list_tools(), END_CONVERSATION]

    async def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        """Call a tool. `arguments` may be the JSON text that a model wrote."""
        if not self._may_act():
            return ToolResult(text=_ENDED, error=True)
        tool, arguments = storable(tool), _decode(arguments)
        if tool == END_CONVERSATION.name:
            return await self._hang_up()
        self._idle_messages = 0
        result, effects = ToolResult(text=_ENDED, error=True), []
        if isinstance(arguments, str):
            result = ToolResult(text=f"The arguments for {tool} must be one JSON object; nothing was done.", error=True)
        else:
            with self._our_fault():
                result, effects = await self._backend.call(tool, arguments), await self._backend.effects()
        call = Event(actor="agent", kind="call", tool=tool, arguments=arguments, effects=effects, **vars(result))
        if not result.error and (made := canonical([tool, arguments])) not in self._calls_made:
            self._calls_made.add(made)
            self._made_progress = True
        self.events.insert(len(self.events) - self.ended, call)
        return result

    async def say(self, text: str) -> str | None:
        """Send the user a message, and return their answer, or None if the conversation is over."""
        if not self._may_act():
            return None
        self.events.append(Event(actor="agent", kind="message", text=storable(text)))
        self._idle_messages = 0 if self._user.has_more else self._idle_messages + 1
        if self._idle_messages >= MOST_IDLE_MESSAGES:
            self.stop("done", f"The agent sent {MOST_IDLE_MESSAGES} messages in a row with nothing left to hear.")
        elif self._user_turns >= MOST_USER_TURNS and not self._made_progress:
            self.stop("done", f"The user has had {MOST_USER_TURNS} turns.")
        return None if self.ended else await self._hear_user(text)

    def aside(self, text: str) -> None:
        """Show the user some text without waiting for an answer, as when a model writes and calls in one turn."""
        if not self.ended:
            self.events.append(Event(actor="agent", kind="aside", text=storable(text)))

    def excuse(self, seconds: float) -> None:
        """Take time that was not the agent's, such as waiting on a rate limit, off the clock."""
        self._started += seconds

    def stop(self, reason: StopReason, detail: str = "") -> None:
        if not self.ended:
            self._stop_reason = reason
            self.events.append(Event(actor="harness", kind="end", text=storable(detail), stop_reason=reason))

    async def finish(self) -> Verdict:
        """End the episode if it is still going, and grade it."""
        self._check_clock()
        self.stop("done", "The agent finished.")
        assert self._stop_reason
        try:
            return grade(self.task, self.events, self._stop_reason)
        except Exception:
            self.events.append(
                Event(actor="harness", kind="end", text=traceback.format_exc(), stop_reason="harness_error")
            )
            return Verdict(outcome="error", stop_reason="harness_error")

    async def replay(self, events: Iterable[Event]) -> None:
        """Take the agent's actions from an event log, which brings a new episode to where that one was."""
        for event in events:
            if event.stop_reason:
                self.stop(event.stop_reason, event.text)
            if event.actor != "agent":
                continue
            if event.kind == "aside":
                self.aside(event.text)
            elif event.tool is None:
                await self.say(event.text)
            else:
                await self.call(event.tool, event.arguments)

    def _may_act(self) -> bool:
        self._steps += 1
        if self._steps > self._limits.max_steps:
            self.stop("step_limit", f"The agent went past {self._limits.max_steps} steps.")
        self._check_clock()
        return not self.ended

    def _check_clock(self) -> None:
        if self._limits.timeout and time.monotonic() - self._started > self._limits.timeout:
            self.stop("timeout", f"The agent went past {self._limits.timeout:g} seconds.")

    async def _hang_up(self) -> ToolResult:
        waiting = self._user.has_more and self._user_turns < MOST_USER_TURNS
        text = "The user has more to say:" if waiting else _ENDED
        self.events.append(Event(actor="agent", kind="call", tool=END_CONVERSATION.name, arguments={}, text=text))
        if waiting:
            return ToolResult(text=f"{text} {await self._hear_user('')}")
        self.stop("done", "The agent ended the conversation.")
        return ToolResult(text=text)

    async def _hear_user(self, said: str) -> str | None:
        with self._our_fault():
            text = await self._user.reply(said)
            # An agent that says "one moment" before each step of a long task must not run out of turns.
            self._user_turns += not self._made_progress
            self._made_progress = False
            self.events.append(Event(actor="user", kind="message", text=text))
            return text
        return None

    @contextmanager
    def _our_fault(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self.stop("harness_error", traceback.format_exc())


def _decode(arguments: Json | str | None) -> Json | str:
    """A JSON object that can be stored, or else the text that was sent in place of one."""
    if arguments is None or (isinstance(arguments, str) and not arguments.strip()):
        return {}
    try:
        decoded = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        decoded = None
    if isinstance(decoded, dict) and _shallow(decoded, DEEPEST_ARGUMENTS):
        usable: Json = storable(decoded)
        return usable
    text: str = storable(arguments) if isinstance(arguments, str) else f"<{type(arguments).__name__}>"
    return text


def _shallow(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list | tuple):
        return True
    items = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_shallow(item, depth - 1) for item in items)


class SyncEpisode:
    """An `Episode` for plain code, as `with SyncEpisode(task) as episode`. It works inside a running loop too."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._episode = Episode(task)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            stack.enter_context(self._portal.wrap_async_context_manager(self._episode))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def events(self) -> list[Event]:
        return self._episode.events

    @property
    def ended(self) -> bool:
        return self._episode.ended

    def tools(self) -> list[ToolSpec]:
        return self._portal.call(self._episode.tools)

    def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        return self._portal.call(self._episode.call, tool, arguments)

    def say(self, text: str) -> str | None:
        return self._portal.call(self._episode.say, text)

    def finish(self) -> Verdict:
        return self._portal.call(self._episode.finish)

    def replay(self, events: Iterable[Event]) -> None:
        self._portal.call(self._episode.replay, events)
