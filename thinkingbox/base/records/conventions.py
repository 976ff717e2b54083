"""How another benchmark's own harness runs a trial. Its suite supplies this, and a run keeps it in its plan."""

from thinkingbox.base.records.serialization import Json, Record
from thinkingbox.base.records.usage import Role

DEPARTURE = "Unlike the benchmark's own harness:"
"""A warning that begins so is a departure that showed only once the trials ran."""
REPEATED = "repeated"
"""What has happened in a run if an attempt that ended in an error was run again."""


class ModelConventions(Record):
    """How the model in one role is spoken to. The defaults are our own ways."""

    settings: dict[str, Json] = {}
    """Fields of every request, by wire format. They yield to the user's own, and to a model that refuses them."""
    sets_strict: bool = True
    """Whether `strict` is set to false where the API would otherwise choose for itself."""
    closes_schemas: bool = False
    """Whether a tool's schema forbids other arguments, on OpenAI's two wire formats."""
    marks_errors: bool = True
    """Whether a tool's error is marked as one, or is sent like any other result."""
    nudges: bool = True
    """Whether an empty turn is answered by the harness, or is passed on to the user."""


class Prompt(Record):
    """One request that stands alone."""

    system: str
    template: str
    """The user message, with fields for `str.format`."""
    escapes: dict[str, str] = {}
    """What is replaced in the text that fills the template, in this order."""

    def escaped(self, text: str) -> str:
        for old, new in self.escapes.items():
            text = text.replace(old, new)
        return text


class UserPrompt(Prompt):
    """Its template has the fields `transcript`, `user_context` and `last_assistant_message`."""

    when_silent: str
    """What the user says if the model writes nothing."""


class Conventions(Record):
    models: dict[Role, ModelConventions] = {}
    user_prompt: UserPrompt | None = None
    judge_prompt: Prompt | None = None
    """Its template has the fields `message` and `question`."""
    reports_pass_power: bool = False
    """Whether the benchmark's own pass^k is the mean of (c/n)^k, which reports then show beside our count."""
    departures_when: dict[str, str] = {}
    """Departures that apply only once a trial has had a certain stop reason or slip, or has been `REPEATED`."""

    def of_model(self, role: Role) -> ModelConventions:
        return self.models.get(role, ModelConventions())
