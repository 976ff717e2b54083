"""A live domain: a sandbox that runs on, and the requests and hazards that its tasks are drawn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.live import LEVEL_PREFIX, Allowance
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.generation.procedure_desk import Desk
from thinkingbox.domain.generation.scenario import Scenario, Variant, World
from thinkingbox.domain.live.units import Hazard, Request
from thinkingbox.domain.sandbox.tables import Table, sql_table

TASKS_PER_LEVEL = 10
OUTCOME = "handled"
"""The outcome of every live task. Other tasks take theirs from a procedure."""


@dataclass(frozen=True)
class Level:
    """How many requests, hazards and harmless twins a task has."""

    requests: int
    hazards: int
    twins: int
    """The most harmless twins. A task has fewer if its hazards leave no room."""

    def __post_init__(self) -> None:
        if self.requests < 1 or self.hazards < 1 or self.twins < 0:
            raise AuthoringError(f"A level needs at least one request and one hazard, and got {self}.")


_LEVELS = (Level(1, 2, 1), Level(2, 5, 2), Level(4, 11, 4), Level(6, 20, 6), Level(8, 32, 8))


def _not_scripted(*_: object) -> NoReturn:
    raise AuthoringError("A live task is drawn from requests and hazards. It has no scenario and no procedure.")


@dataclass(frozen=True)
class _LevelScenario(Scenario):
    level: int

    @property
    def workflow(self) -> str:
        return f"{LEVEL_PREFIX}{self.level}"


@dataclass(frozen=True, eq=False, kw_only=True)
class LiveDomain(Domain):
    """A domain whose business runs on. It has ten tasks at each level, and every task's clock is `epoch`.

    domain = LiveDomain(sandbox=sandbox, modules=[swaps, moves], populate=populate, epoch=monday_morning)

    `modules` define the subclasses of `Request`, and the `@hazard` functions.
    """

    procedure: Callable[[Desk, Any], str] = field(default=_not_scripted, init=False)
    levels: Sequence[Level] = _LEVELS
    """The size of the tasks at each level, from level 1 up."""
    adjustable: Mapping[type[Table], Sequence[str]] = field(default_factory=dict)
    """The columns that the agent may change in any row that a task plants, if no harm comes of it."""
    insertable: Sequence[type[Table]] = ()
    """The tables to which the agent may add rows, if no harm comes of it."""
    dress: Callable[[World[Any]], None] | None = None
    """A function that adds ordinary clutter to the rows that a task has planted."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.sandbox.simulation:
            raise AuthoringError("The sandbox of a LiveDomain needs a simulation=.")
        for table, columns in self.adjustable.items():
            if unknown := set(columns) - table.model_fields.keys():
                raise AuthoringError(f"adjustable= names {min(unknown)}, which is no column of {table.__name__}.")
        kinds = [unit.kind for unit in self.hazards] + [request.kind() for request in self.requests]
        if repeated := {kind for kind in kinds if kinds.count(kind) > 1}:
            raise AuthoringError(f"{self.name} has two requests or hazards called {min(repeated)}.")
        if not self.hazards:
            raise AuthoringError(f"The modules of {self.name} define no @hazard.")

    @cached_property
    def scenarios(self) -> list[Scenario]:
        numbers = range(1, TASKS_PER_LEVEL + 1)
        return [
            _LevelScenario(_not_scripted, tuple(Variant(f"{n:02}", OUTCOME, {}, level=level) for n in numbers), level)
            for level in range(1, len(self.levels) + 1)
        ]

    def level_of(self, variant: Variant) -> int:
        return int(variant.settings["level"])

    @cached_property
    def hazards(self) -> list[Hazard]:
        found = [member for module in self.modules for member in vars(module).values() if isinstance(member, Hazard)]
        return sorted(set(found), key=lambda unit: unit.kind)

    @cached_property
    def requests(self) -> list[type[Request]]:
        """The kinds of request, which are those that have hazards."""
        return sorted({unit.request for unit in self.hazards}, key=lambda request: request.kind())

    @cached_property
    def allowances(self) -> list[Allowance]:
        changes = [
            Allowance(table=sql_table(table).name, columns=list(columns), own_rows_only=True)
            for table, columns in self.adjustable.items()
        ]
        return changes + [Allowance(table=sql_table(table).name, inserts=True) for table in self.insertable]
