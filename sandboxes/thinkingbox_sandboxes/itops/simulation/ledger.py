"""Claims on things that are limited and shared, and the days on which recurring claims fall."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import TypeVar

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.itops.tables import Recurring

R = TypeVar("R", bound=Recurring)


def occurrences(row: Recurring, last: date) -> list[date]:
    return [row.next_on + timedelta(days=n) for n in range(0, (last - row.next_on).days + 1, row.every_days)]


def by_day(future: Future[Terms], table: type[R]) -> defaultdict[date, list[R]]:
    rows_on: defaultdict[date, list[R]] = defaultdict(list)
    for row in future.all(table):
        for day in occurrences(row, future.end):
            rows_on[day].append(row)
    return rows_on


class Ledger:
    """Adds up the claims on each limit in each period, and reports every claim that does not fit."""

    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._totals: defaultdict[tuple[str, str, object], int] = defaultdict(int)
        self._involved: defaultdict[tuple[str, str, object], list[Table]] = defaultdict(list)
        self._peaks: defaultdict[tuple[str, str], int] = defaultdict(int)

    def claim(
        self,
        what: str,
        source: Table,
        limit: int,
        claimant: Table,
        amount: int = 1,
        *,
        per: object = None,
        via: Sequence[Table] = (),
        report_on: Table | None = None,
    ) -> None:
        """Take an amount of `what` from a source. `per` names the period, and `via` the rows that led the claim here."""
        if not amount:
            return
        key = (what, source.id, per)
        self._totals[key] += amount
        self._involved[key] += [claimant, *via]
        self._peaks[what, source.id] = max(self._peaks[what, source.id], self._totals[key])
        if self._totals[key] > limit:
            text = f"{claimant.id} did not fit: {source.id} was asked for {self._totals[key]} {what}, and had {limit}"
            kind = f"short_of_{what.replace(' ', '_')}"
            self._future.incident(kind, report_on or claimant, text, because=[source, *self._involved[key]])

    def peak(self, what: str, source: Table) -> int:
        """Return the most that has been asked of a source in one period."""
        return self._peaks[what, source.id]
