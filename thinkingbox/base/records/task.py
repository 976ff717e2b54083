"""A task: one frozen draw of a scenario, as plain data."""

from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from pydantic import Field

from thinkingbox.base import plugins
from thinkingbox.base.languages import Phrases, phrases_in
from thinkingbox.base.records.dual_control import Control, guidance, unrelayed
from thinkingbox.base.records.effects import Effect, Shape, outline_of
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json, Record, Rows, digest
from thinkingbox.base.text import joined

TASK_FORMAT = 1
NO_STEPS = "has no steps yet, so it has no answer. Type them, or record them with `thinkingbox play --record`."
NO_CLOCK = datetime(2000, 1, 1, tzinfo=UTC)
"""The `now` of a task whose setting has no clock."""
FIRST_SAID = "first_said"
"""The outcome of the flip that ignores a user's correction."""


def split_clock(instructions: str) -> tuple[str, str]:
    """What a domain's tasks share of their instructions, and the last paragraph, which is a task's own."""
    shared, _, clock = instructions.rpartition("\n\n")
    return shared, clock


class Rule(Record):
    id: str
    section: str
    title: str
    text: str


class Closing(Record):
    """How an outside suite ends a chat, in place of our own rules."""

    mark: str
    """A message of the agent's that ends in this is its last."""
    replies: int
    """How often the user answers at most."""
    tools: list[ToolSpec] = []
    """Calling one of these ends the chat."""


class Setting(Record):
    """What the tasks of one domain share: the policy with its figures filled in, and the background rows."""

    sandbox: str
    role: str
    """The system prompt, less the clock."""
    terms: Json
    policy: list[Rule]
    shapes: dict[str, Shape]
    rows: Rows
    tools: list[ToolSpec] = []
    """Those of an outside server. A sandbox has its own."""
    user_tools: list[ToolSpec] = []
    language: str = "en"
    has_clock: bool = True
    """Whether the agent is told a task's `now`. An outside server may go by the real time."""
    closing: Closing | None = None

    @property
    def is_external(self) -> bool:
        return bool(self.tools)

    @property
    def phrases(self) -> Phrases:
        return phrases_in(self.language)

    @cached_property
    def user_actions(self) -> frozenset[str]:
        return frozenset(tool.name for tool in self.user_tools)

    def is_users(self, step: "Step") -> bool:
        """Whether it asks the user to act. An outside server may have an `ask_user` of its own."""
        return step.call[0] in self.user_actions

    @cached_property
    def hash(self) -> str:
        return digest(self.plain())

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return {rule.id: rule for rule in self.policy}


class Line(Record):
    """Something that the user says, and the facts that it conveys."""

    text: str
    facts: Json = {}

    def __add__(self, other: "Line") -> "Line":
        return Line(text=joined([self.text, other.text]), facts=self.facts | other.facts)


class Brief(Record):
    """All that the user knows and wants."""

    opening: Line
    sheet: list[Line] = []
    """Facts that the user gives when asked."""
    stances: list[Line] = []
    """What the user does on a refusal or an offer, stated as conditions."""
    correction: Line | None = None
    """Replaces a fact of the opening."""
    later: list[Line] = []
    """Further requests, one a turn."""
    directions: str = ""
    """An outside suite's part for a model to play. No script can."""

    def turns(self) -> list[Line]:
        """The scripted user's messages, from the opening on."""
        first_reply = [*self.sheet, *([self.correction] if self.correction else []), *self.stances]
        return [self.opening, *([sum(first_reply[1:], first_reply[0])] if first_reply else []), *self.later]


class Fault(Record):
    """The first call of `tool` that would succeed, among those whose arguments include `where`, times out."""

    tool: str
    committed: bool
    """Whether its changes stay."""
    where: Json = {}


class Step(Record):
    """One action of the agent: a message (`say`) or a tool call."""

    say: str | None = None
    tool: str | None = None
    arguments: Json = {}
    writes: bool = False
    error: bool = False
    """The call is meant to be refused, or to time out."""
    creates: list[str] = []
    """The ids of the rows that it inserts."""
    changes: list[str] = []
    """`ROW.field` for each cell that an action of the user's changes, since its arguments seldom name the row."""

    @property
    def call(self) -> tuple[str, Json]:
        """The tool that does the work, and its arguments."""
        return unrelayed(str(self.tool), self.arguments)


class Check(Record):
    name: str
    parameters: Json = {}


class Rubric(Record):
    """A yes-or-no question on the agent's messages, for what no typed check can see. The right answer is yes."""

    rule: str
    question: str
    required: bool = False
    """It is an outside suite's, is asked of the last message alone, and fails the trial if it is not met."""


class Flip(Record):
    """What an agent does that misreads one rule (or a declared pair) and is right in all else."""

    rules: list[str]
    taken: list[bool | str]
    """The wrong outcome of each rule."""
    steps: list[Step]
    effects: list[Effect]


class Heard(Record):
    """The procedure used a fact before its step number `step`, and had it from these words of the user."""

    fact: str
    step: int
    quote: str


class Solution(Record):
    steps: list[Step]
    effects: list[Effect]
    outcome: str = ""
    deciding_rules: dict[str, bool | str] = {}
    flips: list[Flip] = []
    heard: list[Heard] = []
    figures: list[str] = []
    """The names of the policy figures that the procedure read."""

    @property
    def depth(self) -> int:
        """How many of its calls write."""
        return sum(step.writes for step in self.steps)

    @property
    def length(self) -> int:
        """How many calls it makes."""
        return sum(step.tool is not None for step in self.steps)


class Task(Record):
    id: str
    workflow: str
    variant: str
    tags: list[str]
    held_out: bool = False
    """Whether it holds a workflow that training never draws."""
    setting: Setting = Field(exclude=True, repr=False)
    host: Any = Field(default=None, exclude=True, repr=False)
    """The open suite that runs this task, if it brings its own tools. This is never stored."""
    now: datetime
    rows: Rows = Field(repr=False)
    """The task's own starting rows, added to those of its setting."""
    given: Json = Field(default={}, repr=False)
    """What an outside server is started from."""
    brief: Brief
    faults: list[Fault] = []
    checks: list[Check]
    rubrics: list[Rubric] = []
    solution: Solution = Field(repr=False)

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
    def opening(self) -> str:
        return self.brief.opening.text

    @property
    def instructions(self) -> str:
        """The system prompt."""
        return self.instructions_with("")

    def instructions_with(self, extra: str, control: Control = "guided") -> str:
        """The clock is the last paragraph, so that a domain's tasks share a prefix for prompt caching."""
        setting = self.setting
        controls, clock = guidance(setting.user_tools, control, setting.phrases), setting.phrases.clock(self.now)
        return "\n\n".join(filter(None, [setting.role, controls, extra, clock * setting.has_clock]))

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
        return [outline_of(flip.effects, self.setting.shapes) for flip in self.solution.flips]

    def replaced(self, **changes: Any) -> "Task":
        """`model_copy` would keep the hash and the starting rows that are cached."""
        return Task.model_validate({name: getattr(self, name) for name in Task.model_fields} | changes)

    def plain(self) -> Json:
        """The setting is large and shared, so only its hash is here."""
        return {"format": TASK_FORMAT, "setting": self.setting.hash, **super().plain()}

    @classmethod
    def from_plain(cls, data: dict[str, Any], setting: Setting) -> "Task":
        if data["format"] != TASK_FORMAT or data["setting"] != setting.hash:
            raise ValueError(f"task {data['id']} has another format or setting")
        return cls.model_validate(
            {name: value for name, value in data.items() if name != "format"} | {"setting": setting, "host": None}
        )
