"""The state of an episode's chat: what has happened so far, who the user is, and whether it has ended."""

import anyio

from thinkingbox.base.records.events import Event, StopReason, ToolResult
from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.episode.users.interface import User

ENDED = "The conversation has ended."


class Conversation:
    """The transcript of one episode. `Episode` and its `EndingRules` both write to it."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.events: list[Event] = []
        self.stop_reason: StopReason | None = None
        self.stopped = anyio.Event()
        self.marks: dict[str, bool] = {}
        """The fields of the agent's next event that say where it stands in a model's turns, such as `parallel`."""

    @property
    def ended(self) -> bool:
        return self.stop_reason is not None

    @property
    def unanswered(self) -> str:
        """All that the agent has said since the user last spoke."""
        said = []
        for event in reversed(self.events):
            if event.spoken and event.actor == "user":
                break
            if event.spoken:
                said.append(event.text)
        return "\n\n".join(reversed(said))

    def stop(self, reason: StopReason, detail: str = "") -> None:
        """End the chat, unless it has already ended. Any reason but `done` keeps the trial from passing."""
        if not self.ended:
            self.stop_reason = reason
            self.events.append(Event(actor="harness", kind="end", text=sanitize_json(detail), stop_reason=reason))
            self.stopped.set()

    def marked(self, event: Event) -> Event:
        """Return an event that is about to be added, with any marks that wait for it."""
        if not self.marks or event.actor != "agent":
            return event
        marks, self.marks = self.marks, {}
        return event.model_copy(update=marks)

    def add_user_message(self, text: str) -> None:
        self.events.append(Event(actor="user", kind="message", text=text))

    def add_harness_call(self, tool: str, arguments: Json | str, result: ToolResult) -> ToolResult:
        """Record a call of the agent's that the harness answers itself, and return the result."""
        call = Event(actor="agent", kind="call", tool=tool, arguments=arguments, **vars(result))
        self.events.append(self.marked(call))
        return result
