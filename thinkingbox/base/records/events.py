"""The events of an episode: messages, tool calls and the end."""

from collections.abc import Sequence
from typing import Literal

from thinkingbox.base.records.dual_control import from_ask_user
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.serialization import Json, Record

StopReason = Literal[
    "done",
    "step_limit",
    "timeout",
    "cost_limit",
    "agent_crash",
    "context_overflow",
    "output_limit",
    "empty_turns",
    "malformed_call",
    "content_filter",
    "provider_error",
    "harness_error",
]
ERROR_STOP_REASONS: tuple[StopReason, ...] = ("provider_error", "harness_error")
"""The stop reasons that make the outcome `error`, unless the agent had already failed.

Any other but `done` gives `fail`.
"""
MalformedCallKind = Literal["invented_tool", "invalid_arguments", "nested_json_text"]
"""A malformed call: an unknown tool, arguments that are no JSON object, or a list or object sent as text."""
SEARCH_POLICY = "search_policy"
END_CONVERSATION = "end_conversation"
MESSAGE_USER = "message_user"
NOT_SENT = "[The rest of this turn, which was not sent]"
"""The start of a `reasoning` event that holds what a model wrote in a turn that was not carried out."""


class ToolSpec(Record):
    name: str
    description: str
    input_schema: Json
    writes: bool = False


class ToolResult(Record):
    text: str
    error: bool = False
    questions: list[str] = []
    """Each question that an external server asked during the call, with the answer that it got. No agent sees them."""


class Event(Record):
    """One entry in an episode's transcript."""

    actor: Literal["agent", "user", "harness"]
    kind: Literal["message", "aside", "reasoning", "call", "end"]
    """An `aside` is text that the user sees and does not answer, such as words sent along with a tool call.
    `reasoning` is seen by neither the user nor a check.
    """
    text: str = ""
    """What was said, what the tool answered, or why the episode ended."""
    tool: str | None = None
    arguments: Json | str | None = None
    """The call's arguments. They are text if the agent sent something other than a JSON object."""
    side: Literal["agent", "user"] = "agent"
    """Whose tool a call used, whoever made the call."""
    error: bool = False
    questions: list[str] = []
    """What an external server asked during a call, as in `ToolResult`."""
    slip: MalformedCallKind | None = None
    effects: list[Effect] = []
    """What a call changed. The `end` event holds what changed outside any call, such as through a backend's own API."""
    stop_reason: StopReason | None = None
    """Why the episode ended. Only the `end` event has one."""
    parallel: bool = False
    """Whether a model made this call in the same turn as the call before it, and so had not seen that one's result."""
    after_nudge: bool = False
    """Whether this is the first event of a model's since the harness answered an empty turn with a nudge."""

    @property
    def call(self) -> tuple[str, Json] | None:
        """The tool that did the work and its arguments, or None if the event is no well-formed call.

        For a call of `ask_user`, this is the user's tool that it names.
        """
        if self.tool and isinstance(self.arguments, dict):
            return from_ask_user(self.tool, self.arguments)
        return None

    @property
    def spoken(self) -> bool:
        """Whether this is text that the other side sees: a message or an aside."""
        return self.kind in ("message", "aside")

    @property
    def last_words(self) -> str:
        """The last line of the text that has a letter in it. For a traceback, that is the exception."""
        return next((line for line in reversed(self.text.splitlines()) if any(map(str.isalpha, line))), "").strip("| ")

    @property
    def is_step(self) -> bool:
        """Whether `--max-steps` counts this event."""
        return self.actor == "agent" and self.kind in ("message", "call")


def unreported_action(events: Sequence[Event]) -> Event | None:
    """Return the last write, or with no write the last successful read, if the agent has told the user nothing since."""
    calls = [place for place, event in enumerate(events) if event.tool not in (None, END_CONVERSATION)]
    actions = [place for place in calls if events[place].effects]
    if not actions:
        actions = [place for place in calls if not events[place].error]
    if not actions:
        return None
    for event in events[actions[-1] :]:
        if event.actor == "agent" and event.spoken and event.text.strip():
            return None
    return events[actions[-1]]
