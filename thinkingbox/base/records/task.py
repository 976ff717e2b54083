"""A task as plain data: its setting, its user's brief, its checks and its reference solution."""

from datetime import UTC, date, datetime, time
from functools import cached_property
from typing import Any

from pydantic import Field

from thinkingbox.base import plugins
from thinkingbox.base.languages import Phrases, phrases_for
from thinkingbox.base.records.brief import Brief
from thinkingbox.base.records.dual_control import Control, user_tool_instructions
from thinkingbox.base.records.effects import Shape, state_digest
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.live import Race
from thinkingbox.base.records.serialization import Json, Record, Rows, digest
from thinkingbox.base.records.solution import Solution, Step

TASK_FORMAT = 1
NO_STEPS = "has no steps yet, so it has no answer. Type them, or record them with `thinkingbox play --record`."
NO_CLOCK = datetime(2000, 1, 1, tzinfo=UTC)
"""The `now` of a task whose setting has no clock."""
FIRST_SAID = "first_said"
"""The outcome of the flipped rule in which the agent ignores the user's correction."""
_HINTS_HEADING = (
    "Here is where to look for each of the user's requests, in their order. "
    "A check may find nothing, so act only on what the records show."
)


def split_clock(instructions: str) -> tuple[str, str]:
    """Split instructions into the part that a domain's tasks share and the last paragraph, with the task's time and hints."""
    shared, _, clock = instructions.rpartition("\n\n")
    return shared, clock


class Rule(Record):
    """One named rule of a policy, with its parameters filled in."""

    id: str
    section: str
    title: str
    text: str


class Closing(Record):
    """The stored form of ThinkingBox-Bench's ending rules."""

    mark: str
    """The text that ends the chat when a message of the agent's ends with it."""
    replies: int
    """The most times that the user answers."""
    tools: list[ToolSpec] = []
    """The tools that end the chat."""


class Setting(Record):
    """What the tasks of one domain share: the policy with its parameters filled in, and the background rows."""

    sandbox: str
    role: str
    """The system prompt, without the task's time."""
    terms: Json
    policy: list[Rule]
    shapes: dict[str, Shape]
    rows: Rows
    tools: list[ToolSpec] = []
    """The tools of an external server. This is empty for a sandbox, whose code defines them."""
    user_tools: list[ToolSpec] = []
    language: str = "en"
    has_clock: bool = True
    """Whether the agent is told a task's `now`. An external server may use the real time instead."""
    closing: Closing | None = None

    @property
    def is_external(self) -> bool:
        return bool(self.tools)

    @property
    def phrases(self) -> Phrases:
        return phrases_for(self.language)

    @cached_property
    def user_actions(self) -> frozenset[str]:
        return frozenset(tool.name for tool in self.user_tools)

    def is_users(self, step: Step) -> bool:
        """Tell whether a step asks the user to act. An external server may have an `ask_user` tool that does not."""
        return step.call[0] in self.user_actions

    @cached_property
    def hash(self) -> str:
        return digest(self.plain())

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return {rule.id: rule for rule in self.policy}


class Fault(Record):
    """A planned timeout. It hits the first call of `tool` that would succeed and whose arguments include `where`."""

    tool: str
    committed: bool
    """Whether the call's changes are kept despite the timeout."""
    where: Json = {}


class Check(Record):
    """The name of a check, and the parameters that it is called with."""

    name: str
    parameters: Json = {}
    code: str = ""
    """The digest of the check's code, if it is in the suite's own file. Any other check is installed."""
    from_suite: bool = False
    """Whether `suite.yaml` gives it to every task."""


class Rubric(Record):
    """A yes-or-no question for the judge about the agent's messages. The right answer is yes."""

    rule: str
    question: str
    required: bool = False
    """Whether a no fails the trial. Only an external benchmark sets this, and the judge then reads only the last message."""
    decides: bool = False
    """Whether a no fails the trial. A user's suite sets this, and the judge reads the whole conversation."""
    fails_on: str = ""
    """A message that must not meet the rubric, which `validate` tries."""
    from_suite: bool = False
    """Whether `suite.yaml` gives it to every task."""

    @property
    def must_be_met(self) -> bool:
        return self.required or self.decides


class Alternative(Record):
    """A further right answer to a task. Its checks and rubrics take the place of the task's."""

    solution: Solution
    checks: list[Check]
    rubrics: list[Rubric] = []


class Task(Record):
    """One problem for an agent: the starting rows, what the user wants, and how the result is checked.

    An agent may see `instructions` and `opening`, and nothing else.
    """

    id: str
    workflow: str
    variant: str
    tags: list[str]
    held_out: bool = False
    """Whether the task has a workflow that training never draws."""
    setting: Setting = Field(exclude=True, repr=False)
    host: Any = Field(default=None, exclude=True, repr=False)
    """The open suite that runs this task, if it brings its own tools. This is never stored."""
    now: datetime
    today: date | None = None
    """The real day on which the task was built, if its dates follow the real day."""
    relative_dates: dict[str, str] = {}
    """Each relative date in such a task's files, such as `next monday`, with what it became."""
    rows: Rows = Field(repr=False)
    """The task's own starting rows, added to those of its setting."""
    given: Json = Field(default={}, repr=False)
    """The data that an external server is started with."""
    brief: Brief
    faults: list[Fault] = []
    races: list[Race] = []
    level: int | None = None
    """The size of a live task, from 1 up. Other tasks have none."""
    checks: list[Check]
    rubrics: list[Rubric] = []
    truth_decides: bool = False
    """Whether a false claim fails a trial."""
    solution: Solution = Field(repr=False)
    alternatives: list[Alternative] = Field(default=[], repr=False)
    wrong_examples: list[list[Step]] = Field(default=[], repr=False)
    """Solutions that must fail. Only `validate` reads them."""

    def right_answers(self) -> list["Task"]:
        """Return the task once for each of its right answers, with that answer as its only one."""
        if not self.alternatives:
            return [self]
        others = [self.replaced(alternatives=[], **dict(answer)) for answer in self.alternatives]
        return [self.replaced(alternatives=[]), *others]

    @property
    def domain(self) -> str:
        return self.setting.sandbox

    @property
    def sandbox(self) -> Any:
        """The `Sandbox` that has the task's tools, or None if they are a server's or are not available here."""
        if self.setting.is_external:
            return None
        if self.host:
            return self.host.find_sandbox(self.domain)
        return plugins.find("sandbox", self.domain)

    @property
    def needs_judge(self) -> bool:
        """Whether a judge's answer can fail a trial."""
        rubrics = [*self.rubrics, *(rubric for answer in self.alternatives for rubric in answer.rubrics)]
        return self.truth_decides or any(rubric.decides for rubric in rubrics)

    @property
    def opening(self) -> str:
        return self.brief.opening.text

    @property
    def instructions(self) -> str:
        """The system prompt."""
        return self.instructions_with("")

    @property
    def hints(self) -> str:
        """Where to look, for each request. Twins' hints are sorted in, so the text does not tell which hazards are real."""
        by_request: dict[int, set[str]] = {}
        for planted in (*self.solution.hazards, *self.solution.twins):
            by_request.setdefault(planted.request_number, set()).add(planted.hint)
        lines = [_HINTS_HEADING] if by_request else []
        for number, hints in sorted(by_request.items()):
            lines += [f"Request {number}:", *(f"- {hint}" for hint in sorted(hints))]
        return "\n".join(lines)

    def instructions_with(self, extra: str, control: Control = "guided", *, hints: bool = False) -> str:
        """Return the system prompt with extra text. The time comes last, so that a domain's tasks share a cacheable prefix."""
        setting = self.setting
        controls = user_tool_instructions(setting.user_tools, control, setting.phrases)
        clock = setting.phrases.clock(self.now) if setting.has_clock else ""
        if clock and self.today and setting.is_external and self.now.time() == time():  # Only the day is known.
            clock = f"Today is {setting.phrases.day(self.now)}, {self.now.year}, that is {self.now.date()}."
        own = "\n".join(filter(None, [self.hints if hints else "", clock]))  # One paragraph, for `split_clock`.
        return "\n\n".join(filter(None, [setting.role, controls, extra, own]))

    @cached_property
    def hash(self) -> str:
        return digest(self.plain())

    @cached_property
    def start(self) -> dict[str, dict[str, Json]]:
        """Every starting row, by table and key."""
        return {
            table: {str(row[shape.key]): row for rows in (self.setting.rows, self.rows) for row in rows.get(table, [])}
            for table, shape in self.setting.shapes.items()
        }

    @cached_property
    def flip_outlines(self) -> list[str]:
        return [state_digest(flip.effects, self.setting.shapes) for flip in self.solution.flips]

    def replaced(self, **changes: Any) -> "Task":
        """Return a copy with other fields. `model_copy` would keep the cached hash and starting rows."""
        return Task.model_validate({name: getattr(self, name) for name in Task.model_fields} | changes)

    def plain(self) -> Json:
        """Return the task as JSON data. The setting is large and shared, so only its hash is included."""
        return {"format": TASK_FORMAT, "setting": self.setting.hash, **super().plain()}

    @classmethod
    def from_plain(cls, data: dict[str, Any], setting: Setting) -> "Task":
        if data["format"] != TASK_FORMAT or data["setting"] != setting.hash:
            raise ValueError(f"task {data['id']} has another format or setting")
        return cls.model_validate(
            {name: value for name, value in data.items() if name != "format"} | {"setting": setting, "host": None}
        )
