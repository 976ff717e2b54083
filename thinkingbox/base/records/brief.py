"""What a task's user knows, wants and says."""

from thinkingbox.base.records.serialization import Json, Record
from thinkingbox.base.text import join_text


class Line(Record):
    """Something that the user says, and the facts that it conveys."""

    text: str
    facts: Json = {}

    def __add__(self, other: "Line") -> "Line":
        return Line(text=join_text([self.text, other.text]), facts=self.facts | other.facts)


class Reply(Record):
    """What the user says whenever the agent's message has one of the phrases in `when`."""

    when: list[str]
    say: str


class Brief(Record):
    """Everything that the user knows and wants."""

    opening: Line
    sheet: list[Line] = []
    """Facts that the user gives when asked."""
    stances: list[Line] = []
    """What the user does on a refusal or an offer, stated as conditions."""
    correction: Line | None = None
    """A line that replaces a fact of the opening."""
    later: list[Line] = []
    """Further requests, one a turn."""
    directions: str = ""
    """An external benchmark's instructions for a model user. The scripted user cannot follow them."""
    script: list[Line] = []
    """The messages after the opening, one a turn. A model user says them word for word too."""
    replies: list[Reply] = []
    standing_reply: str = ""
    """What the scripted user says once its turns have run out, in place of the language's own standing reply."""
    leaves: bool = False
    """Whether the user ends the chat once they have said everything and the agent asks for nothing."""

    def turns(self) -> list[Line]:
        """Return the scripted user's messages, from the opening on."""
        first_reply = [line for line in [*self.sheet, self.correction, *self.stances] if line]
        if not first_reply:
            return [self.opening, *self.script, *self.later]
        return [self.opening, *self.script, sum(first_reply[1:], first_reply[0]), *self.later]
