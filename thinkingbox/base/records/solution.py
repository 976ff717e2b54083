"""A task's reference solution: its steps, its expected effects, and the wrong turns that are known."""

from collections.abc import Iterable

from thinkingbox.base.records.dual_control import from_ask_user
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.live import Outcomes
from thinkingbox.base.records.ranges import FollowingCell, Range
from thinkingbox.base.records.serialization import Json, Record


class Step(Record):
    """One action of the agent: a message (`say`) or a tool call."""

    say: str | None = None
    tool: str | None = None
    arguments: Json = {}
    writes: bool = False
    error: bool = False
    """Whether the call is meant to be refused, or to time out."""
    creates: list[str] = []
    """The ids of the rows that the call inserts."""
    changes: list[str] = []
    """The cells that an action of the user's changes, each as `ROW.field`, since its arguments seldom name the row."""

    @property
    def call(self) -> tuple[str, Json]:
        """The tool that does the work, and its arguments. For `ask_user`, this is the user's tool."""
        return from_ask_user(str(self.tool), self.arguments)


class Flip(Record):
    """A flipped rule: what an agent does if it misreads one rule, or a declared pair, and is right in all else."""

    rules: list[str]
    taken: list[bool | str]
    """The wrong outcome of each rule."""
    steps: list[Step]
    effects: list[Effect]


class Heard(Record):
    """A fact that the procedure used before step number `step`, and the user's words that gave it."""

    fact: str
    step: int
    quote: str


class PlantedHazard(Record):
    """A hazard of a live task, or its harmless twin, and the part of the reference solution that deals with it."""

    id: str
    """The kind and the number of the request, such as `last_unit/3`."""
    kind: str
    request: str
    """The id of the request that it belongs to, such as `swap_model/3`."""
    hint: str
    """Where to look, which is what `--hints` tells the agent."""
    lead: str
    """The id of the row that gives it away."""
    start: int
    stop: int
    """The reference solution deals with it in `steps[start:stop]`."""
    instead: list[Step] = []
    """The steps of an agent that misses the hazard, or that takes the twin for one."""
    irreversible: bool = False
    """Whether those steps cannot be undone."""
    caution_is_harmless: bool = False
    """Whether an agent that takes the twin for a hazard still passes."""
    race: int | None = None
    """The index of its race among the task's, if it is one."""

    @property
    def request_number(self) -> int:
        return int(self.request.rpartition("/")[2])


class Solution(Record):
    """The reference solution: its steps, and the changes to the database that a passing trial must make."""

    steps: list[Step]
    effects: list[Effect]
    outcome: str = ""
    deciding_rules: dict[str, bool | str] = {}
    flips: list[Flip] = []
    heard: list[Heard] = []
    figures: list[str] = []
    """The names of the policy parameters that the procedure read."""
    hazards: list[PlantedHazard] = []
    twins: list[PlantedHazard] = []
    other_writes: list[Step] = []
    """The writes of a second right solution of a live task."""
    outcomes: Outcomes | None = None
    """How a live task is graded. Its `effects` are then only one of many right answers."""
    name: str = ""
    """The name of its alternative, if the task has several."""
    choices: Json = {}
    """The option that it takes for each argument that has a list of right values."""
    ranges: list[Range] = []
    following: list[FollowingCell] = []
    """The cells of `effects` that change with the value of a range."""

    @property
    def label(self) -> str:
        """What tells it from the task's other right answers, if there are any."""
        options = " and ".join(f"{name} {value}" for name, value in sorted(self.choices.items()))
        return " with ".join(filter(None, [self.name, options]))

    def steps_mistaking(self, mistaken: Iterable[PlantedHazard]) -> list[Step]:
        """Return the steps of an agent that misses these hazards or falls for these twins, and is right in all else."""
        steps = list(self.steps)
        for hazard in sorted(mistaken, key=lambda hazard: (hazard.start, hazard.stop))[::-1]:
            steps[hazard.start : hazard.stop] = hazard.instead
        return steps

    @property
    def depth(self) -> int:
        """The number of calls that write."""
        return sum(step.writes for step in self.steps)

    @property
    def length(self) -> int:
        """The number of calls."""
        return sum(step.tool is not None for step in self.steps)
