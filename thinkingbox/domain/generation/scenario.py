"""A scenario is a seeded function for one workflow. It plants records and returns the user's brief."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from random import Random
from typing import Any, Generic, TypeVar

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import ENGLISH, Phrases
from thinkingbox.base.records.serialization import Rows
from thinkingbox.base.records.task import Brief, Check, Fault, Line
from thinkingbox.base.text import fill, placeholders
from thinkingbox.domain.sandbox.policy import Terms
from thinkingbox.domain.sandbox.tables import Table, plain, sql_table
from thinkingbox.domain.sandbox.tools import Tool

T = TypeVar("T")
Row = TypeVar("Row", bound=Table)
TermsT = TypeVar("TermsT", bound=Terms)


class World(Generic[TermsT]):
    """Where a scenario plants its records. Every draw comes from the seed, so use no other randomness and no clock."""

    def __init__(
        self, seed: str, terms: TermsT, now: datetime, background: Iterable[Table] = (), phrases: Phrases = ENGLISH
    ) -> None:
        self.terms, self._phrases = terms, phrases
        self.now = now
        """The task's clock. A scenario may set it before it plants anything."""
        self.random = Random(f"records/{seed}")
        self._wording = Random(f"wording/{seed}")
        self._background = list(background)
        self._taken = {row.id for row in self._background}
        self.planted: list[Table] = []
        self.faults: list[Fault] = []
        self.checks: list[Check] = []

    @property
    def today(self) -> date:
        return self.now.date()

    def day(self, offset: int) -> date:
        """Today for 0, yesterday for -1."""
        return self.today + timedelta(days=offset)

    def moment(self, day: int, hour: int | None = None) -> datetime:
        """A time on that day, in the business's own zone: within the given hour, or else in working hours."""
        hour = self.between(9, 16) if hour is None else hour
        return (self.now + timedelta(days=day)).replace(hour=hour, minute=self.between(0, 59))

    def between(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def add(self, row: Row) -> Row:
        """Give the row an id and put it in the starting state. It may still be changed until the scenario returns."""
        while not row.id or row.id in self._taken:
            row.id = f"{row.prefix}-{self.between(100_000, 999_999)}"
        self._taken.add(row.id)
        self.planted.append(row)
        return row

    def remove(self, *rows: Table) -> None:
        """Take planted rows out of the starting state again."""
        ids = {row.id for row in rows}
        self.planted[:] = [row for row in self.planted if row.id not in ids]

    def find(self, table: type[Row], /, **equal: Any) -> list[Row]:
        """Background and planted rows. Background rows are shared by every task: read them, never change them."""
        rows = (row for row in (*self._background, *self.planted) if type(row) is table)
        return [row for row in rows if all(getattr(row, name) == value for name, value in equal.items())]

    def line(self, /, *wordings: str, **facts: Any) -> Line:
        """One of several ways to say the same thing, drawn apart from the records.

        A fact that is a `{placeholder}` is said word for word. Any other must be a boolean, None or a lower-case label
        (`reason="changed_mind"`) that every wording plainly means.
        """
        for wording in wordings:
            for name in facts.keys() - placeholders(wording):
                value = facts[name]
                if not (value is None or isinstance(value, bool) or re.fullmatch("[a-z_]+", str(value))):
                    raise AuthoringError(f"The fact {name}={value!r} is not said in: {wording}")
        texts = [fill(wording, facts, self._phrases) for wording in wordings]
        return Line(text=self._wording.choice(texts), facts=facts)

    def fault(self, tool: Tool[..., Any], /, *, committed: bool, **where: Any) -> None:
        """Make the first good call of `tool` with these arguments time out, after or before it commits."""
        self.faults.append(Fault(tool=tool.name, committed=committed, where=plain(where)))

    def check(self, name: str, /, **parameters: Any) -> None:
        """Add a check by its entry-point name. The checks of state and reply are added for you."""
        self.checks.append(Check(name=name, parameters=plain(parameters)))

    def rows(self) -> Rows:
        rows: Rows = {}
        for row in sorted(self.planted, key=lambda row: row.id):
            rows.setdefault(sql_table(type(row)).name, []).append(row.plain())
        return rows


class Variant:
    """One task of a workflow. Variants change the right answer, and not only the names.

    `outcome` is what the procedure must return. `about` gives the rules that must decide the task, each with the
    outcome that it must have. `pair` names two rules that decide only when both are misread. Any other keyword is
    passed to the scenario.
    """

    def __init__(
        self,
        name: str,
        outcome: str,
        about: Mapping[str, bool | str],
        /,
        *tags: str,
        pair: tuple[str, str] | None = None,
        **settings: Any,
    ) -> None:
        self.name, self.outcome, self.about = name, outcome, dict(about)
        self.tags, self.pair, self.settings = sorted(tags), pair, settings


@dataclass(frozen=True)
class Scenario:
    plant: Callable[..., Brief]
    variants: tuple[Variant, ...]

    @property
    def workflow(self) -> str:
        return self.plant.__name__

    def __call__(self, /, **settings: Any) -> "ScenarioCall":
        return ScenarioCall(self, settings)


@dataclass(frozen=True)
class ScenarioCall:
    """Another workflow within a variant's settings, as in `then=return_item(opened=True)`."""

    scenario: Scenario
    settings: dict[str, Any]


Request = ScenarioCall


def scenarios_within(settings: Mapping[str, Any]) -> Iterator[Scenario]:
    for value in settings.values():
        if isinstance(value, ScenarioCall):
            yield value.scenario
            yield from scenarios_within(value.settings)


def scenario(*variants: Variant) -> Callable[[Callable[..., Brief]], Scenario]:
    """Make a scenario of a function of a `World` and the variants' settings. Its name is the workflow's."""
    return lambda plant: Scenario(plant, variants)
