"""Scenarios: seeded functions that plant a task's records and return the user's brief, one for each workflow."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from random import Random
from typing import Any, Generic, TypeVar

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import ENGLISH, Phrases
from thinkingbox.base.records.brief import Brief, Line
from thinkingbox.base.records.serialization import Rows
from thinkingbox.base.records.task import Check, Fault
from thinkingbox.base.text import fill_template, placeholders
from thinkingbox.domain.sandbox.policy import Terms
from thinkingbox.domain.sandbox.tables import Table, sql_table, to_json_data
from thinkingbox.domain.sandbox.tools import Tool

T = TypeVar("T")
Row = TypeVar("Row", bound=Table)
TermsT = TypeVar("TermsT", bound=Terms)


class World(Generic[TermsT]):
    """The starting state that a scenario builds, with the task's clock, terms and source of randomness.

    A task must follow from its seed alone, so use no other randomness and no other clock.

        loan = world.add(Loan(title=world.pick("Emma", "Dune"), due=world.day(3)))
        opening = world.line("Please renew {loan_id}.", "Can I keep {loan_id} for longer?", loan_id=loan.id)
    """

    def __init__(
        self, seed: str, terms: TermsT, now: datetime, background: Iterable[Table] = (), phrases: Phrases = ENGLISH
    ) -> None:
        self.terms = terms
        """The policy parameters."""
        self._phrases = phrases
        self.now = now
        """The task's clock. A scenario may set it before it plants anything."""
        self.random = Random(f"records/{seed}")
        self._wording = Random(f"wording/{seed}")
        self._background = list(background)
        self._taken = {row.id for row in self._background}
        self.planted: list[Table] = []
        """The rows that have been added, in order."""
        self.faults: list[Fault] = []
        self.checks: list[Check] = []

    @property
    def today(self) -> date:
        return self.now.date()

    def day(self, offset: int) -> date:
        """Return the date `offset` days from today: -1 is yesterday."""
        return self.today + timedelta(days=offset)

    def moment(self, day: int, hour: int | None = None) -> datetime:
        """Return a random local time `day` days from today: within `hour`, or else in working hours."""
        if hour is None:
            hour = self.between(9, 16)
        return (self.now + timedelta(days=day)).replace(hour=hour, minute=self.between(0, 59))

    def between(self, least: int, most: int) -> int:
        """Return a random integer from `least` to `most`, both included."""
        return self.random.randint(least, most)

    def pick(self, *options: T) -> T:
        """Return one of the options at random."""
        return self.random.choice(options)

    def add(self, row: Row) -> Row:
        """Give a row an id, put it in the starting state, and return it.

        It may be changed until the scenario returns.
        """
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
        """Return the background and planted rows whose columns hold these values.

        Every task shares the background rows, so never change one.
        """
        rows = [row for row in (*self._background, *self.planted) if type(row) is table]
        for name, value in equal.items():
            rows = [row for row in rows if getattr(row, name) == value]
        return rows

    def line(self, /, *wordings: str, **facts: Any) -> Line:
        """Return something that the user says, in one of several wordings, with the facts that it conveys.

        A fact that is a `{placeholder}` is said word for word. Any other must be a boolean, None or a lower-case label
        (`reason="changed_mind"`) that every wording plainly means. Wordings are drawn apart from the records.
        """
        for wording in wordings:
            for name in facts.keys() - placeholders(wording):
                value = facts[name]
                if not (value is None or isinstance(value, bool) or re.fullmatch("[a-z_]+", str(value))):
                    raise AuthoringError(f"The fact {name}={value!r} is not said in: {wording}")
        texts = [fill_template(wording, facts, self._phrases) for wording in wordings]
        return Line(text=self._wording.choice(texts), facts=facts)

    def fault(self, tool: Tool[..., Any], /, *, committed: bool, **where: Any) -> None:
        """Make the first valid call of `tool` with these arguments time out.

        `committed` says whether its changes stay.
        """
        self.faults.append(Fault(tool=tool.name, committed=committed, where=to_json_data(where)))

    def check(self, name: str, /, **parameters: Any) -> None:
        """Add a check by its entry-point name. The checks `state` and `stated` are added automatically."""
        self.checks.append(Check(name=name, parameters=to_json_data(parameters)))

    def rows(self) -> Rows:
        """Return the planted rows as JSON data, by table and in order of id."""
        rows: Rows = {}
        for row in sorted(self.planted, key=lambda row: row.id):
            rows.setdefault(sql_table(type(row)).name, []).append(row.plain())
        return rows


class Variant:
    """One task of a workflow. Variants differ in the right outcome, and not only in names and amounts.

        Variant("at_the_limit", "refused", {"REN-1": True}, renewals=2)

    `outcome` is the label that the procedure must return. `about` gives the rules that must decide the task, each
    with the outcome that it must have. `pair` names two rules that decide the task only when both are misread.
    Any other keyword is passed to the scenario.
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
        self.name = name
        self.outcome = outcome
        self.about = dict(about)
        self.tags = sorted(tags)
        self.pair = pair
        self.settings = settings


@dataclass(frozen=True)
class Scenario:
    """A scenario's function, `plant`, with its variants. `@scenario` makes one."""

    plant: Callable[..., Brief]
    variants: tuple[Variant, ...]

    @property
    def workflow(self) -> str:
        """The function's name. It is part of the tasks' seeds, so renaming the function changes them."""
        return self.plant.__name__

    def __call__(self, /, **settings: Any) -> "ScenarioCall":
        return ScenarioCall(self, settings)


@dataclass(frozen=True)
class ScenarioCall:
    """A scenario and its settings, for use in another variant's settings, as in `then=return_item(opened=True)`."""

    scenario: Scenario
    settings: dict[str, Any]


def scenarios_within(settings: Mapping[str, Any]) -> Iterator[Scenario]:
    """Yield each scenario that a variant's settings call, at any depth."""
    for value in settings.values():
        if isinstance(value, ScenarioCall):
            yield value.scenario
            yield from scenarios_within(value.settings)


def scenario(*variants: Variant) -> Callable[[Callable[..., Brief]], Scenario]:
    """Turn a function of a `World` and a variant's settings into a scenario. The function's name is the workflow's.

    @scenario(Variant("first_time", "renewed", {"REN-1": False}, renewals=0))
    def renew(world: World, renewals: int) -> Brief:
        loan = world.add(Loan(renewals=renewals))
        return Brief(opening=world.line("Please renew {loan_id}.", loan_id=loan.id))
    """
    return lambda plant: Scenario(plant, variants)
