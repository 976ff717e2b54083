"""What happens in an episode."""

from collections.abc import Sequence
from typing import Literal

from thinkingbox.base.records.dual_control import unrelayed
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
OUR_FAULTS: tuple[StopReason, ...] = ("provider_error", "harness_error")
"""These make the outcome `error`, unless the agent had already done wrong. Any other but `done` makes it `fail`."""
Slip = Literal["invented_tool", "invalid_arguments", "nested_json_text"]
"""A call of a tool that does not exist; arguments that are no JSON object; a list or object sent as text, and decoded."""
POLICY_SEARCH, HANG_UP, MESSAGE_USER = "search_policy", "end_conversation", "message_user"


class ToolSpec(Record):
    name: str
    description: str
    input_schema: Json
    writes: bool = False


class ToolResult(Record):
    text: str
    error: bool = False
    questions: list[str] = []
    """Each question that an outside server asked during the call, with the answer that it got. No agent is shown them."""


class Event(Record):
    actor: Literal["agent", "user", "harness"]
    kind: Literal["message", "aside", "reasoning", "call", "end"]
    """An `aside` is text that the user sees and does not answer, such as words sent along with a tool call.
    `reasoning` is seen by neither the user nor a check.
    """
    text: str = ""
    """What was said, what the tool answered, or why the episode ended."""
    tool: str | None = None
    arguments: Json | str | None = None
    """Text where the agent sent something other than a JSON object."""
    side: Literal["agent", "user"] = "agent"
    """Whose tool a call used, whoever made it."""
    error: bool = False
    questions: list[str] = []
    """What an outside server asked during a call, as in `ToolResult`."""
    slip: Slip | None = None
    effects: list[Effect] = []
    """What a call changed. The `end` event holds what changed outside any call, such as through a backend's own API."""
    stop_reason: StopReason | None = None
    """On the `end` event."""

    @property
    def call(self) -> tuple[str, Json] | None:
        """The tool that did the work and its arguments, or None if the event is no well-formed call.

        For a call of `ask_user`, this is the user's tool that it names.
        """
        if self.tool and isinstance(self.arguments, dict):
            return unrelayed(self.tool, self.arguments)
        return None

    @property
    def spoken(self) -> bool:
        return self.kind in ("message", "aside")

    @property
    def last_words(self) -> str:
        """Of a traceback, the exception."""
        return next((line for line in reversed(self.text.splitlines()) if any(map(str.isalpha, line))), "").strip("| ")

    @property
    def is_step(self) -> bool:
        """`--max-steps` counts it."""
        return self.actor == "agent" and self.kind in ("message", "call")


def unreported_action(events: Sequence[Event]) -> Event | None:
    """The last write, if the agent has said nothing to the user since. Where nothing was written, the last successful read."""
    calls = [place for place, event in enumerate(events) if event.tool not in (None, HANG_UP)]
    actions = [place for place in calls if events[place].effects]
    if not actions:
        actions = [place for place in calls if not events[place].error]
    if not actions:
        return None
    for event in events[actions[-1] :]:
        if event.actor == "agent" and event.spoken and event.text.strip():
            return None
    return events[actions[-1]]
