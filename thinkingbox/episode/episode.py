"""One attempt at a task. Every door (eval, play, MCP) drives this object, so all give the same verdict."""

import math
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from typing import Any, Literal, Self

import anyio

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.dual_control import Control, offered, relayed, unrelayed
from thinkingbox.base.records.events import (
    HANG_UP,
    OUR_FAULTS,
    Event,
    Slip,
    StopReason,
    ToolResult,
    ToolSpec,
    unreported_action,
)
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json, canonical, storable
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Ruling, Verdict
from thinkingbox.base.text import joined
from thinkingbox.episode import call_arguments
from thinkingbox.episode.backends.generated_ids import SameIds
from thinkingbox.episode.backends.interface import Backend, OpenBackend, Ruler, Settling, Warns
from thinkingbox.episode.conversation_tools import end_conversation
from thinkingbox.episode.users.interface import User
from thinkingbox.episode.users.scripted_user import ScriptedUser
from thinkingbox.grading.verdict import grade
from thinkingbox.models.interface import Stopped
from thinkingbox.models.wire.reasoning_markup import split_reasoning

MOST_USER_TURNS = 12
MOST_IDLE_MESSAGES = 3
LONGEST_MESSAGE = 100_000
ENDED = "The conversation has ended."
_LONGEST_TOOL_NAME = 200


class Episode:
    """Use as `async with Episode(task) as episode`, then `call`, `say` and `finish`.

    Actions are taken one at a time, and once `ended` is true they change nothing. What the docs do not name is the
    harness's, and not public API.
    """

    def __init__(
        self,
        task: Task,
        *,
        limits: Limits | None = None,
        backend: OpenBackend | None = None,
        user: User | None = None,
        system_prompt: str = "",
        control: Control = "guided",
        after_call: Callable[[Sequence[Event]], object] | None = None,
    ) -> None:
        self.task, self.limits = task, limits or Limits()
        self.control, self._phrases = control, task.setting.phrases
        self.instructions = task.instructions_with(system_prompt, control)
        self.events: list[Event] = []
        self._open_backend, self._after_call = backend, after_call
        self._user = user or ScriptedUser(task.brief, self._phrases)
        self._tools: list[ToolSpec] | None = None
        self._stop_reason: StopReason | None = None
        self._fatal: InputError | None = None
        self._steps = self._user_turns = self._idle_messages = 0
        self._calls_made: set[str] = set()
        self._made_progress = self._finished = False
        self._crashed_call: int | None = None
        """The place among the events of the call that the server never answered."""
        self._last_refused_after: Event | None = None
        """The action after which a silent hang-up has been refused."""
        self._unanswered: list[str] = []
        self._warnings: set[str] = set()
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        if self.task.setting.is_external:  # Its server is the same through every door.
            self._open_backend = plugins.load("server", self.task.home)
        elif self._open_backend is None:
            from thinkingbox.episode.backends.in_memory import in_memory  # The MCP SDK takes a second to import.

            self._open_backend = in_memory
        assert self._open_backend
        self._backend: Backend = await self._stack.enter_async_context(self._open_backend(self.task))
        self._ruler = self._backend if self.task.setting.is_external and isinstance(self._backend, Ruler) else None
        if self.task.setting.is_external and isinstance(self._backend, Warns):
            self._warnings = self._backend.warnings
        self._started = time.monotonic()
        self._acting, self._over = anyio.Lock(fast_acquire=True), anyio.Event()
        self._hear(self._user.volunteer())
        return self

    async def __aexit__(self, *exception: Any) -> None:
        await self._stack.__aexit__(*exception)

    @property
    def ended(self) -> bool:
        return self._stop_reason is not None

    @property
    def warnings(self) -> set[str]:
        """What an outside server has done that the person who runs the trials should hear of."""
        return set(self._warnings)

    async def tools(self) -> list[ToolSpec]:
        if self._tools is None:
            setting = self.task.setting
            served = offered(await self._backend.list_tools(), setting.user_tools, self.control)
            if setting.closing:  # The other harness lists its own tools first.
                self._tools = [*setting.closing.tools, *served]
            else:
                self._tools = [*served, end_conversation(self._phrases)]
        return list(self._tools)

    async def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        """Call a tool. `arguments` may be the JSON text that a model wrote."""
        async with self._acting:
            if not self._may_act():
                return ToolResult(text=ENDED, error=True)
            tool, arguments = storable(tool[:_LONGEST_TOOL_NAME]), call_arguments.decode(arguments)
            if (closing := self.task.setting.closing) and any(tool == spec.name for spec in closing.tools):
                self.events.append(Event(actor="agent", kind="call", tool=tool, arguments=arguments, text=ENDED))
                self.stop("done", f"The agent called {tool}.")
                return ToolResult(text=ENDED)
            if tool == HANG_UP and not closing:
                return self._hang_up()
            return await self._use("agent", tool, arguments)

    async def act(self, tool: str, arguments: Json | str | None) -> ToolResult:
        """The user calls one of their own tools. They do so within the agent's `say`, which holds the turn."""
        if self.ended:
            return ToolResult(text=ENDED, error=True)
        return await self._use("user", storable(tool[:_LONGEST_TOOL_NAME]), call_arguments.decode(arguments))

    async def refuse(self, tool: str, arguments: Json | str | None, reason: str) -> ToolResult:
        """A call that a door cannot take. It is a step like any other, so a loop of them meets the limit."""
        async with self._acting:
            if not self._may_act():
                return ToolResult(text=ENDED, error=True)
            result, sent = ToolResult(text=reason, error=True), call_arguments.decode(arguments)
            self.events.append(Event(actor="agent", kind="call", tool=tool, arguments=sent, **vars(result)))
            return result

    async def say(self, text: str) -> str | None:
        """Send the user a message, and return their answer, or None if the conversation is over."""
        async with self._acting:
            if self._may_act():
                text = self._speech_in(text)
                self._write(Event(actor="agent", kind="message", text=storable(text)))
            self._idle_messages = self._idle_messages + 1 if self._user.is_spent else 0
            if closing := self.task.setting.closing:
                if self._last_said().endswith(closing.mark):
                    self.stop("done", "The agent ended the conversation.")
                elif sum(event.actor == "user" for event in self.events) > closing.replies:
                    self.stop("done", f"The user has answered {closing.replies} times.")
            elif self._idle_messages >= MOST_IDLE_MESSAGES:
                self.stop("done", f"The agent sent {MOST_IDLE_MESSAGES} messages in a row with nothing left to hear.")
            elif self._user_turns >= MOST_USER_TURNS and not self._made_progress and not self.ended:
                if self._user.has_more:  # A model user may never find the moment for its next request.
                    self._user_turns = 0
                    return self._hear(self._user.volunteer())
                self.stop("done", f"The user has had {MOST_USER_TURNS} turns.")
            return None if self.ended else await self._await_reply()

    def aside(self, text: str) -> None:
        """Show the user some text without waiting for an answer, as when a model writes and calls in one turn."""
        if not self.ended and (speech := self._speech_in(text)):
            self._write(Event(actor="agent", kind="aside", text=storable(speech)))

    def think(self, text: str) -> None:
        """Store the agent's reasoning. Neither the user nor a check sees it."""
        if text.strip() and not self.ended:
            self.events.append(Event(actor="agent", kind="reasoning", text=storable(text[:LONGEST_MESSAGE])))

    def last_words(self, text: str) -> None:
        """Show the user what the agent said as it left. This counts after a hang-up too, until the episode is graded."""
        ending = self._take_back_ending()
        self.aside(text)
        if ending:
            self.stop("done", ending.text)

    def outage(self, detail: str) -> None:
        """The agent's own provider has failed. After a hang-up, that matters only if it cost the agent its last words."""
        if unreported_action(self.events):
            self._take_back_ending()
        self.stop("provider_error", detail)

    def excuse(self, seconds: float) -> None:
        """Take time that was not the agent's, such as waiting on a rate limit, off the clock."""
        self._started += seconds

    def stop(self, reason: StopReason, detail: str = "") -> None:
        if not self.ended:
            self._stop_reason = reason
            self.events.append(Event(actor="harness", kind="end", text=storable(detail), stop_reason=reason))
            self._over.set()

    async def ending(self) -> StopReason:
        """Wait for the end, and bring it about when the time is up."""
        while self._stop_reason is None:
            with anyio.move_on_after(self.seconds_left):
                await self._over.wait()
            async with self._acting:  # A user who is thinking has stopped the clock.
                self._check_clock()
        return self._stop_reason

    async def finish(self) -> Verdict:
        """End the episode if it is still going, and grade it."""
        async with self._acting:
            self._check_clock()
            self.stop("done", "The agent finished.")
            if not self._finished:
                self._finished = True
                await self._settle()
        if self._fatal:
            raise self._fatal
        assert self._stop_reason
        try:
            ruling = None if self._stop_reason in OUR_FAULTS else await self.ruling()
            return grade(self.task, self.events, self._stop_reason, ruling)
        except Exception:
            self._end_in_error(traceback.format_exc())
            return Verdict(outcome="error", stop_reason="harness_error")

    async def ruling(self) -> Ruling | None:
        return await self._ruler.ruling() if self._ruler else None

    def recall(self, events: Sequence[Event]) -> SameIds | None:
        """These calls are about to be made again. An outside server may give new rows other ids than it did then."""
        if self.task.setting.is_external and not self._ruler:
            self._backend = SameIds(self._backend, events, self.task.setting.shapes)
            return self._backend
        return None

    async def replay(self, events: Iterable[Event]) -> None:
        """Take the agent's actions from an event log, which brings a new episode to where that one was."""
        self.recall(events := list(events))
        for event in events:
            if event.stop_reason:
                self.stop(event.stop_reason, event.text)
            if event.actor != "agent":
                continue
            if event.kind == "aside":
                self.last_words(event.text)
            elif event.kind == "reasoning":
                self.think(event.text)
            elif event.tool is None:
                await self.say(event.text)
            else:
                await self.call(event.tool, event.arguments)

    @property
    def steps(self) -> int:
        return self._steps

    @property
    def seconds_used(self) -> float:
        """The time on the agent's clock."""
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float:
        return (self.limits.timeout or math.inf) - self.seconds_used

    def _take_back_ending(self) -> Event | None:
        """Reopen a chat that ended normally and has not been graded, and return its `end` event."""
        if self._stop_reason != "done" or self._finished or self.task.setting.closing:
            return None
        self._stop_reason = None
        return self.events.pop()

    async def _settle(self) -> None:
        """An outside store is read once more, since it may have changed after the last call or without any."""
        if not self.task.setting.is_external or self._fatal or not isinstance(self._backend, Settling):
            return
        try:
            effects = await self._backend.settle()
        except InputError as error:
            self._fatal = error
        except Exception:
            if self._stop_reason == "done":  # An agent that crashed or met a limit has failed whatever the store holds.
                self._end_in_error(traceback.format_exc())
        else:
            place = -1 if self._crashed_call is None else self._crashed_call
            self.events[place] = self.events[place].model_copy(update={"effects": effects})

    def _end_in_error(self, detail: str) -> None:
        """The episode has ended, and cannot be graded. An earlier fault of ours is the cause, so it stays."""
        if self._stop_reason not in OUR_FAULTS:
            self._stop_reason = "harness_error"
            self.events.append(Event(actor="harness", kind="end", text=storable(detail), stop_reason="harness_error"))

    def _may_act(self) -> bool:
        self._steps += 1
        if self._steps > self.limits.max_steps:
            self.stop("step_limit", f"The agent went past {self.limits.max_steps} steps.")
        self._check_clock()
        return not self.ended

    def _check_clock(self) -> None:
        if self.seconds_left <= 0:
            self.stop("timeout", f"The agent went past {self.limits.timeout:g} seconds.")

    async def _use(self, actor: Literal["agent", "user"], tool: str, arguments: Json | str) -> ToolResult:
        self._idle_messages = 0
        result, effects, position = ToolResult(text=ENDED, error=True), [], len(self.events)
        slip: Slip | None = None
        side = actor
        with self._our_fault():
            if refusal := await self._out_of_reach(actor, tool):
                result, slip = ToolResult(text=refusal, error=True), "invented_tool"
            elif isinstance(arguments, str):
                result = ToolResult(text=call_arguments.refusal(tool, self._phrases), error=True)
                slip = "invalid_arguments"
            else:
                actions = self.task.setting.user_actions
                served = relayed(tool, arguments) if tool in actions else (tool, arguments)
                side = "user" if unrelayed(tool, arguments)[0] in actions else "agent"
                result, effects = await self._backend.call(*served), await self._backend.effects()
                slip = await self._slip_in(tool, arguments, result)
        if not result.error and (made := canonical([tool, arguments])) not in self._calls_made:
            self._calls_made.add(made)
            self._made_progress = True
        slip = slip if actor == "agent" else None
        call = Event(
            actor=actor,
            kind="call",
            tool=tool,
            arguments=arguments,
            side=side,
            slip=slip,
            effects=effects,
            **vars(result),
        )
        self.events.insert(position, call)
        if self._stop_reason == "harness_error" and not effects:
            self._crashed_call = position
        if self._after_call and not self.ended:
            with self._our_fault():
                self._after_call(self.events)
        return result

    async def _out_of_reach(self, actor: str, tool: str) -> str | None:
        """Under dual control the server has tools that this side may not call."""
        actions = self.task.setting.user_actions
        if not actions and actor == "agent":
            return None
        held = [spec.name for spec in await self.tools()] if actor == "agent" else actions
        if tool in held:
            return None
        return self._phrases.users_own.format(tool=tool) if tool in actions else self._phrases.unknown_tool(tool, held)

    async def _slip_in(self, tool: str, arguments: Json, result: ToolResult) -> Slip | None:
        if not (result.error or call_arguments.might_nest_text(arguments)):
            return None
        if not (spec := next((spec for spec in await self.tools() if spec.name == tool), None)):
            return "invented_tool"
        if (actions := self.task.setting.user_actions) and unrelayed(tool, arguments)[0] not in {tool, *actions}:
            return "invented_tool"
        decoded = not result.error and call_arguments.nests_text(arguments, spec.input_schema)
        return "nested_json_text" if decoded else None

    def _last_said(self) -> str:
        """Return the agent's last words that were not blank, which may have come beside a call."""
        said = (event.text.strip() for event in reversed(self.events) if event.actor == "agent" and event.spoken)
        return next(filter(None, said), "")

    def _speech_in(self, text: str) -> str:
        """Store any reasoning that a model's server left in the text, and return the rest."""
        reasoning, speech = split_reasoning(text)
        self.think(reasoning)
        return speech

    def _write(self, message: Event) -> None:
        if len(message.text) > LONGEST_MESSAGE:
            self.stop("output_limit", f"The agent wrote a message of more than {LONGEST_MESSAGE:,} characters.")
        else:
            self.events.append(message)
            self._unanswered.append(message.text)

    def _hang_up(self) -> ToolResult:
        """Some providers drop the text that a model writes beside a call. So a model may believe that it has told the
        user the outcome, and a hang-up with nothing said is refused once.
        """
        unreported = unreported_action(self.events)
        if self._user.has_more:
            reminder = [self._phrases.nothing_said] if unreported else []
            text = joined([*reminder, self._phrases.more_to_say])
            self._record_hang_up(ToolResult(text=text))
            return ToolResult(text=joined([text, self._hear(self._user.volunteer())]))
        if unreported and unreported is not self._last_refused_after:
            self._last_refused_after = unreported
            return self._record_hang_up(ToolResult(text=self._phrases.nothing_said, error=True))
        result = self._record_hang_up(ToolResult(text=ENDED))
        self.stop("done", "The agent ended the conversation.")
        return result

    def _record_hang_up(self, result: ToolResult) -> ToolResult:
        self.events.append(Event(actor="agent", kind="call", tool=HANG_UP, arguments={}, **vars(result)))
        return result

    async def _await_reply(self) -> str | None:
        used, heard, self._unanswered = self.seconds_used, "\n\n".join(self._unanswered), []
        with self._our_fault():
            text = await self._user.reply(heard, self.act)
            self.excuse(self.seconds_used - used)
            return None if self.ended else self._hear(text)
        return None

    def _hear(self, text: str) -> str:
        # An agent that says "one moment" before each step of a long task must not run out of turns.
        self._user_turns += not self._made_progress
        self._made_progress = False
        self.events.append(Event(actor="user", kind="message", text=text))
        return text

    @contextmanager
    def _our_fault(self) -> Iterator[None]:
        try:
            yield
        except Stopped as stopped:
            self.stop(stopped.reason, str(stopped))
        except InputError as error:  # It must stop the run, so it is kept from an agent that might catch it.
            self._fatal = error
            self.stop("harness_error", str(error))
        except Exception:
            self.stop("harness_error", traceback.format_exc())
