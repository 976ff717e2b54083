"""The list of runs: its columns, and their order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.reports.web.run_index import RunListing


@dataclass(frozen=True)
class Column:
    title: str
    value: Callable[[RunListing], Any]
    """Returns what to sort by, or None for a run that has no such value."""
    highest_first: bool = False
    """Whether the first click puts the highest value first."""


COLUMNS = {
    "run": Column("run", lambda run: run.title.casefold()),
    "agent": Column("agent", lambda run: run.plan.agent.label.casefold()),
    "commit": Column("commit", lambda run: run.plan.git and (run.plan.git.branch or "", run.plan.git.commit)),
    "suite": Column("suite", lambda run: run.suite.casefold()),
    "pass_at_1": Column("pass@1", lambda run: run.scores.pass_at_1, highest_first=True),
    "all_k": Column("pass^k", lambda run: run.pass_all, highest_first=True),
    "size": Column(
        "tasks \N{MULTIPLICATION SIGN} k", lambda run: (run.scores.tasks, run.plan.trials), highest_first=True
    ),
    "started": Column("started", lambda run: run.plan.created, highest_first=True),
}


@dataclass(frozen=True)
class Order:
    column: str
    descending: bool

    @classmethod
    def of(cls, text: str) -> Self:
        """Read an order from an address: a column's name, after a minus sign if it descends."""
        name = text.removeprefix("-")
        if name not in COLUMNS:
            raise InputError(unknown_name_message("column", name, COLUMNS, "Click a heading to sort by it."))
        return cls(name, text.startswith("-"))

    def __str__(self) -> str:
        return f"-{self.column}" if self.descending else self.column

    def after_click(self, column: str) -> "Order":
        return Order(column, not self.descending if column == self.column else COLUMNS[column].highest_first)

    def apply(self, runs: Sequence[RunListing]) -> list[RunListing]:
        """Sort the runs. Those with no value come last in either direction, and equal ones keep their order."""
        value = COLUMNS[self.column].value
        known = sorted((run for run in runs if value(run) is not None), key=value, reverse=self.descending)
        return known + [run for run in runs if value(run) is None]
