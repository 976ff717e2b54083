"""One attempt at a task. Every front end drives this object, so the same actions always get the same verdict."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AsyncExitStack
from typing import Any, Literal, Self

import anyio

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.events import (
    ERROR_STOP_REASONS,
    Event,
    StopReason,
    ToolResult,
    ToolSpec,
    unreported_action,
)
from thinkingbox.base.records.plan import EXTRA_STEPS, Limits
from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.episode import call_arguments
from thinkingbox.episode.backends.generated_ids import IdReplayBackend
from thinkingbox.episode.backends.interface import AddressableBackend, Backend, OpenBackend
from thinkingbox.episode.conversation import ENDED, Conversation
from thinkingbox.episode.grader import Grader
from thinkingbox.episode.harness_errors import HarnessErrors
from thinkingbox.episode.host import host_of
from thinkingbox.episode.tool_caller import Caller, ToolCaller
from thinkingbox.episode.users.interface import User
from thinkingbox.episode.users.scripted_user import ScriptedUser
from thinkingbox.grading.pending import pending_judge
from thinkingbox.grading.verdict import grade
from thinkingbox.models.wire.reasoning_markup import split_reasoning

MAX_MESSAGE_LENGTH = 100_000


class Episode:
    """One attempt at a task, over its own database and MCP server.

        async with Episode(task) as episode:
            await episode.call("search_policy", {"query": "refunds"})
            await episode.say("Could I have your order number?")
            verdict = await episode.finish()

    Actions are taken one at a time, and change nothing once `ended` is true. Members that the docs do not name belong to
    the harness, and are not public API.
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
        hints: bool = False,
        after_call: Callable[[Sequence[Event]], object] | None = None,
    ) -> None:
        self.task = task
        self.limits = (limits or Limits(extra_steps=EXTRA_STEPS)).for_task(task)
        self.control = control
        self.instructions = task.instructions_with(system_prompt, control, hints=hints)
        self.opening = task.opening
        """The user's first message. A user with no fixed opening writes it when the episode starts."""
        self.steps = 0
        self.server_url: str | None = None
        self._host = host_of(task)
        self.ending_rules = self._host.ending_rules(task)
        self._chat = Conversation(user or ScriptedUser(task.brief, task.setting.phrases))
        self.events = self._chat.events
        self._open_sandbox = backend
        self._after_call = after_call
        self._finished = False
        self._errors = HarnessErrors(self._chat)
        self._server_warnings: set[str] = set()
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        backend = await self._stack.enter_async_context(self._backend_opener()(self.task))
        self._tools = ToolCaller(backend, self.task.setting, self.control, self.ending_rules)
        self._server_warnings = getattr(backend, "warnings", self._server_warnings)
        self._started = time.monotonic()
        self._acting = anyio.Lock(fast_acquire=True)
        self.opening = await self._open_chat()
        return self

    async def __aexit__(self, *exception: Any) -> None:
        await self._stack.__aexit__(*exception)

    @property
    def ended(self) -> bool:
        return self._chat.ended

    @property
    def warnings(self) -> set[str]:
        """Warnings about an external server, for the person who runs the trials."""
        return set(self._server_warnings)

    @property
    def seconds_used(self) -> float:
        """The time on the agent's clock."""
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float:
        return (self.limits.timeout or math.inf) - self.seconds_used

    async def tools(self) -> list[ToolSpec]:
        """Return the tools that the agent may call."""
        return list(await self._tools.agent_tools())

    async def open_server_url(self) -> None:
        """Set `server_url`, if the agent may send requests of its own to the task's backend."""
        if isinstance(self._backend, AddressableBackend):
            address = self._backend.open_address(lambda: self.ended, self._record_requests)
            self.server_url = await self._stack.enter_async_context(address)

    async def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        """Call a tool. `arguments` may be the JSON text that a model wrote."""
        async with self._acting:
            if not self._take_step():
                return ToolResult(text=ENDED, error=True)
            if self.ending_rules.is_ending_tool(tool):
                return self.ending_rules.on_ending_call(self._chat, tool, call_arguments.decode(arguments))
            return await self._call_as("agent", tool, arguments)

    async def call_as_user(self, tool: str, arguments: Json | str | None) -> ToolResult:
        """Call one of the user's own tools. This happens inside the agent's `say`, which already holds the lock."""
        if self.ended:
            return ToolResult(text=ENDED, error=True)
        return await self._call_as("user", tool, arguments)

    async def refuse(self, tool: str, arguments: Json | str | None, reason: str) -> ToolResult:
        """Record a call that a front end cannot take. It counts as a step, so a loop of them meets the limit."""
        async with self._acting:
            if not self._take_step():
                return ToolResult(text=ENDED, error=True)
            result = ToolResult(text=reason, error=True)
            return self._chat.add_harness_call(tool, call_arguments.decode(arguments), result)

    async def say(self, text: str) -> str | None:
        """Send the user a message, and return their answer, or None if the conversation is over."""
        async with self._acting:
            if self._take_step():
                self._add_speech("message", self._without_reasoning(text))
            if self.ended:
                return None
            answer = self.ending_rules.after_agent_message(self._chat)
            if answer is None and not self.ended:
                answer = await self._await_reply()
            return None if self.ended else answer

    def user_would_leave(self, text: str) -> bool:
        return self.ending_rules.user_would_leave(self._chat, text)

    def aside(self, text: str) -> None:
        """Show the user some text without waiting for an answer, as when a model writes and calls in one turn."""
        self._record_requests()
        if self.ended:
            return
        if speech := self._without_reasoning(text):
            self._add_speech("aside", speech)

    def think(self, text: str) -> None:
        """Store the agent's reasoning. Neither the user nor a check sees it."""
        if text.strip() and not self.ended:
            thought = Event(actor="agent", kind="reasoning", text=sanitize_json(text[:MAX_MESSAGE_LENGTH]))
            self.events.append(self._chat.marked(thought))

    def mark_next(self, mark: Literal["parallel", "after_nudge"]) -> None:
        """Set this field of the agent's next event, so that a model's turns can be told from the transcript."""
        self._chat.marks[mark] = True

    def last_words(self, text: str) -> None:
        """Show the user what the agent said as it left. This counts after the end too, until the episode is graded."""
        ending = self._reopen()
        self.aside(text)
        if ending:
            self.stop("done", ending.text)

    def outage(self, detail: str) -> None:
        """Record that the agent's provider failed. After the end, this counts only if it cost the agent its last words."""
        if unreported_action(self.events):
            self._reopen()
        self.stop("provider_error", detail)

    def overspent(self, detail: str) -> None:
        """Record that the agent has passed its limit of cost. It may report that only after the conversation's end."""
        self._reopen()
        self.stop("cost_limit", detail)

    def excuse(self, seconds: float) -> None:
        """Take time that was not the agent's, such as a wait on a rate limit, off its clock."""
        self._started += seconds

    def stop(self, reason: StopReason, detail: str = "") -> None:
        self._record_requests()
        self._chat.stop(reason, detail)

    async def ending(self) -> StopReason:
        """Wait until the episode ends, and end it when the time is up."""
        while self._chat.stop_reason is None:
            with anyio.move_on_after(self.seconds_left):
                await self._chat.stopped.wait()
            async with self._acting:  # The clock is corrected only once the user has answered.
                self._check_clock()
        return self._chat.stop_reason

    async def finish(self) -> Verdict:
        """End the episode if it is still going, and grade it."""
        async with self._acting:
            self._check_clock()
            self.stop("done", "The agent finished.")
            if not self._finished:
                self._finished = True
                await self._errors.settle(self._grader)
        if self._errors.input_error:
            raise self._errors.input_error
        assert self._chat.stop_reason
        try:
            return await self.grade(self.events, self._chat.stop_reason)
        except AuthoringError:  # A suite's own check is at fault.
            raise
        except Exception:
            self._errors.end_in_error()
            return Verdict(outcome="error", stop_reason="harness_error")

    async def grade(self, events: Sequence[Event], stop_reason: StopReason) -> Verdict:
        """Grade a transcript of this episode's calls. A harness error is treated alike in every suite."""
        if stop_reason in ERROR_STOP_REASONS:
            return grade(self.task, events, stop_reason)
        return pending_judge(self.task, await self._grader().grade(events, stop_reason))

    def keep_ids_of(self, events: Sequence[Event]) -> IdReplayBackend | None:
        """Prepare to make these calls again, so that new rows seem to get the ids that they got then."""
        if self.task.setting.is_external and self._host.server_draws_random_ids:
            self._tools.backend = IdReplayBackend(self._backend, events, self.task.setting.shapes)
            return self._tools.backend
        return None

    async def replay(self, events: Iterable[Event]) -> None:
        """Repeat the agent's actions from a transcript, which brings a new episode to where that one was."""
        events = list(events)
        self.keep_ids_of(events)
        if self.ending_rules.greeting:
            events = events[1:]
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
    def _backend(self) -> Backend:
        return self._tools.backend

    def _grader(self) -> Grader:
        return self._host.grader(self.task, self._backend)

    def _backend_opener(self) -> OpenBackend:
        if self.task.setting.is_external:  # A suite's own server is the same under every front end and isolation.
            return self._host.open_server
        if self._open_sandbox:
            return self._open_sandbox
        from thinkingbox.episode.backends.in_memory import open_in_memory  # The MCP SDK takes a second to import.

        return open_in_memory

    async def _open_chat(self) -> str:
        """Say the agent's greeting, if it has one, and return the user's first message."""
        if self.ending_rules.greeting:
            self._take_step()
            self._add_speech("message", self.ending_rules.greeting)
        if not self._chat.user.has_more:  # This user has no fixed opening.
            return await self._await_reply() or ""
        opening = self._chat.user.volunteer()
        self._add_user_message(opening)
        return opening

    def _take_step(self) -> bool:
        """Count one action of the agent's, and return whether the episode still allows it."""
        self._record_requests()
        self.steps += 1
        if self.steps > self.limits.max_steps:
            self._stop_at_step_limit()
        self._check_clock()
        return not self.ended

    def _record_requests(self) -> None:
        """Record the requests that `server_url` has answered, as calls. They come before whatever the agent does next."""
        if not (self.server_url and isinstance(self._backend, AddressableBackend)):
            return
        while not self.ended and (request := self._backend.take_request()):
            call, outage = request
            self.steps += 1
            self.events.append(call)
            self.ending_rules.after_tool_call(self._chat, call)
            with self._errors.catching(self.stop):
                if outage:
                    self._errors.crashed_call = len(self.events) - 1
                    raise outage
                if self._after_call:
                    self._after_call(self.events)
            if self.steps > self.limits.max_steps:
                self._stop_at_step_limit()

    def _stop_at_step_limit(self) -> None:
        self._chat.stop("step_limit", f"The agent went past {self.limits.max_steps} steps.")

    def _check_clock(self) -> None:
        if self.seconds_left <= 0:
            self.stop("timeout", f"The agent went past {self.limits.timeout:g} seconds.")

    async def _call_as(self, actor: Caller, tool: str, sent: Json | str | None) -> ToolResult:
        """Make a call and record it. If the server crashes, the call is recorded before the `end` event."""
        index = len(self.events)
        call, result = await self._tools.call(actor, tool, sent, self._errors.catching(self.stop))
        self.events.insert(index, self._chat.marked(call))
        if self._chat.stop_reason == "harness_error" and not call.effects:
            self._errors.crashed_call = index
        self.ending_rules.after_tool_call(self._chat, call)
        if self._after_call and not self.ended:
            with self._errors.catching(self.stop):
                self._after_call(self.events)
        return result

    def _without_reasoning(self, text: str) -> str:
        """Store any reasoning that a model's server left in the text, and return the rest."""
        reasoning, speech = split_reasoning(text)
        self.think(reasoning)
        return speech

    def _add_speech(self, kind: Literal["message", "aside"], text: str) -> None:
        text = sanitize_json(text)
        if len(text) > MAX_MESSAGE_LENGTH:
            self.stop("output_limit", f"The agent wrote a message of more than {MAX_MESSAGE_LENGTH:,} characters.")
        else:
            self.events.append(self._chat.marked(Event(actor="agent", kind=kind, text=text)))

    def _add_user_message(self, text: str) -> None:
        self._chat.add_user_message(text)
        self.ending_rules.after_user_message(self._chat, text)

    async def _await_reply(self) -> str | None:
        """Have the user answer all that the agent has said since their last message. The agent's clock stands still."""
        seconds_before = self.seconds_used
        with self._errors.catching(self.stop):
            text = await self._chat.user.reply(self._chat.unanswered, self.call_as_user)
            self.excuse(self.seconds_used - seconds_before)
            if not self.ended:
                self._add_user_message(text)
                return text
        return None

    def _reopen(self) -> Event | None:
        """Take back a normal ending that has not been graded, and return its `end` event."""
        if self._chat.stop_reason != "done" or self._finished or not self.ending_rules.accepts_last_words:
            return None
        self._chat.stop_reason = None
        return self.events.pop()
