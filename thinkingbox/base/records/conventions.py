"""How an external benchmark's own harness runs a trial. Its suite supplies these, and a run keeps them in its plan."""

from thinkingbox.base.records.serialization import Json, Record
from thinkingbox.base.records.usage import Role

DEPARTURE = "Unlike the benchmark's own harness:"
"""The start of a warning about a departure from that harness that showed only once the trials ran."""
REPEATED = "repeated"
"""The key in `departures_when` for a run in which an attempt that ended in an error was run again."""


class ModelConventions(Record):
    """How requests are made to the model in one role. The defaults are thinkingbox's own."""

    settings: dict[str, Json] = {}
    """Fields for every request, by wire format. The user's settings override them, and a model may refuse them."""
    sets_strict: bool = True
    """Whether `strict` is set to false where the API would otherwise choose for itself."""
    closes_schemas: bool = False
    """Whether a tool's schema forbids other arguments, on OpenAI's two wire formats."""
    marks_errors: bool = True
    """Whether a tool's error is marked as one, or is sent like any other result."""
    nudges: bool = True
    """Whether an empty turn is answered by the harness, or is passed on to the user."""


class Prompt(Record):
    """The template of a single request with no history."""

    system: str
    template: str
    """The user message, with fields for `str.format`."""
    escapes: dict[str, str] = {}
    """The replacements that are made, in this order, in any text that fills the template."""

    def escaped(self, text: str) -> str:
        for old, new in self.escapes.items():
            text = text.replace(old, new)
        return text


class UserPrompt(Prompt):
    """A model user's prompt, whose template has the fields `transcript`, `user_context` and `last_assistant_message`."""

    when_silent: str
    """What the user says if the model writes nothing."""


class Conventions(Record):
    models: dict[Role, ModelConventions] = {}
    user_prompt: UserPrompt | None = None
    judge_prompt: Prompt | None = None
    """The judge's prompt, whose template has the fields `message` and `question`."""
    reports_pass_power: bool = False
    """Whether the benchmark's own pass^k is the mean of (c/n)^k, which reports then show beside ours."""
    departures_when: dict[str, str] = {}
    """Departures that apply only once a trial has had a certain stop reason or slip, or has been `REPEATED`."""

    def of_model(self, role: Role) -> ModelConventions:
        return self.models.get(role, ModelConventions())
