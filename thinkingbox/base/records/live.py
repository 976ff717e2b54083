"""The records of a live task: what others do meanwhile, and how the business must stand after it has run on."""

from functools import partial
from typing import Any, Literal

from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.serialization import Json, Record

HazardResult = Literal["handled", "missed", "unreached"]
"""A hazard is `unreached` if it did no harm and its request was not carried out, so that it was never put to the test."""
LEVEL_PREFIX = "level_"
"""A live task's workflow is this and its level."""
JUST_CHANGED = "has just changed"
"""The words by which the refusal of a write tells of a race."""


class Race(Record):
    """A change that someone else makes while the agent works. The agent's calls decide when it lands."""

    by: str
    """Who makes the change, such as "the customer"."""
    watched: list[str]
    """The rows whose first reading starts the race."""
    guarded: list[str]
    """The rows that the agent cannot write until the change has landed."""
    effects: list[Effect]


class Condition(Record):
    """A test of one value. Every part that is given must hold, and dates are compared as ISO text."""

    one_of: list[Any] | None = None
    none_of: list[Any] = []
    at_least: Any = None
    at_most: Any = None
    includes: list[Any] = []
    excludes: list[Any] = []

    def holds(self, value: Any) -> bool:
        if (self.one_of is not None and value not in self.one_of) or value in self.none_of:
            return False
        if self.at_least is not None and (value is None or value < self.at_least):
            return False
        if self.at_most is not None and (value is None or value > self.at_most):
            return False
        if any(item not in (value or []) for item in self.includes):
            return False
        return not any(item in (value or []) for item in self.excludes)

    def holds_in(self, shape: Shape, column: str, value: Any) -> bool:
        """Test a cell. Loose text and sets equal each other here whenever they do in any other task."""
        if shape.compare.get(column) not in ("text", "set"):
            return self.holds(value)
        form = partial(shape.comparable, column)
        if self.one_of is not None and form(value) not in map(form, self.one_of):
            return False
        if form(value) in map(form, self.none_of):
            return False
        return self.model_copy(update={"one_of": None, "none_of": []}).holds(value)


class Goal(Record):
    """What must be true once the business has run on: of one `row`, or else of how many rows fit."""

    wish: str
    """The goal as a sentence, for findings."""
    owner: str
    """The id of the request, hazard or twin that set the goal."""
    table: str
    row: str | None = None
    fields: dict[str, Condition]
    count: Condition | None = None


class Allowance(Record):
    """Changes that are judged only by what comes of them."""

    table: str
    columns: list[str] = []
    """The columns that may change."""
    inserts: bool = False
    """Whether rows may be added."""
    where: Json = {}
    """The values that a row must have had before the change, or that a new row must have."""
    own_rows_only: bool = False
    """Whether the setting's background rows are left out."""


class Outcomes(Record):
    """All that the check `outcomes` needs, apart from the sandbox's simulation. A *key* names one incident or goal."""

    goals: list[Goal] = []
    allowances: list[Allowance] = []
    owners: dict[str, list[str]] = {}
    """The rows, and the keys of incidents on other rows, for which each request, hazard and twin answers."""
    tolerated: list[str] = []
    """The keys of the incidents that the background has whatever the agent does."""
    if_idle: Json = {}
    """The key of each failure that doing nothing would leave, with the values that a failed goal would then have."""


def incident_key(kind: str, row: str) -> str:
    return f"{kind} {row}"


def row_of_key(key: str) -> str:
    """Return the id of the row in an incident's key. An id is returned as it is."""
    return key.rpartition(" ")[2]


def hazard_kind(hazard_id: str) -> str:
    """Return the kind of a hazard, such as `last_unit` for `last_unit/3`."""
    return hazard_id.rpartition("/")[0]
