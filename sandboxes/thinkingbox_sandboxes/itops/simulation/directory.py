"""People as the days pass: the sync from HR, their access, their seats, and who stands in for whom."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.itops.tables import (
    Absence,
    HrEvent,
    Membership,
    Person,
    Pool,
    Row,
    ServiceAccount,
    Work,
    ids_within,
    seat_holders,
)


class Directory:
    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._indexes: defaultdict[type[Table], dict[str, Any]] = defaultdict(dict)
        self._peaks: defaultdict[str, int] = defaultdict(int)
        self._borrowers: defaultdict[str, list[tuple[Table, int]]] = defaultdict(list)
        """For each pool, today's work that borrows from it, with its seats."""

    def find(self, table: type[Row], /, **equal: Any) -> Sequence[Row]:
        """Return the rows that have a value in one column."""
        [(column, value)] = equal.items()
        indexes = self._indexes[table]
        if column not in indexes:
            indexes[column] = self._future.grouped(table, column)
        rows: list[Row] = indexes[column][value]
        return rows

    def sync(self) -> None:
        for event in self.find(HrEvent, effective_on=self._future.today):
            person = self._future.get(Person, event.person_id)
            person.team_id = event.team_id
            if person.status == "starting":
                person.status = "active"
            self._indexes[Person].pop("team_id", None)

    def lend_seats(self, work: Work) -> None:
        pool_id = work.pool_id
        while pool_id:
            self._borrowers[pool_id].append((work, work.seats))
            pool_id = self._future.get(Pool, pool_id).base_id

    def count_seats(self) -> None:
        today = self._future.today
        for pool in self._future.all(Pool):
            holders = seat_holders(self.find, pool, today) + self._borrowers.pop(pool.id, [])
            taken = sum(seats for _, seats in holders)
            self._peaks[pool.id] = max(self._peaks[pool.id], taken)
            if taken > pool.seats:
                rows = [holder for holder, _ in holders]
                events = [event for row in rows for event in self.find(HrEvent, person_id=row.id)]
                text = f"{pool.id} was asked for {taken} seats, and had {pool.seats}"
                self._future.incident("short_of_seats", pool, text, because=[*rows, *events])

    def check_purchases(self) -> None:
        for pool in self._future.all(Pool):
            if pool.bought and self._peaks[pool.id] <= pool.seats - pool.bought:
                self._future.incident("seats_unused", pool, f"none of the seats bought for {pool.id} had been needed")

    def person_behind(self, login_id: str) -> Person:
        if login_id.startswith(ServiceAccount.prefix):
            login_id = self._future.get(ServiceAccount, login_id).owner_id
        return self._future.get(Person, login_id)

    def require_access(self, login_id: str, group_id: str | None, needy: Table) -> None:
        person = self.person_behind(login_id)
        if group_id and not {login_id, person.team_id} & set(ids_within(self.find, group_id, self._future.today)):
            because = [*self.find(HrEvent, person_id=person.id), *self.find(Membership, member_id=login_id)]
            text = f"{needy.id} failed, because {login_id} was not in {group_id}"
            self._future.incident("no_access", needy, text, because=because)

    def on_duty(self, person_id: str, needy: Table, via: Sequence[Table] = ()) -> tuple[Person, list[Table]] | None:
        """Return who does a person's duties today, with the rows that led to them, or report that nobody does."""
        person = self._future.get(Person, person_id)
        absence = self._absence_of(person)
        rows = [*via, absence] if absence else list(via)
        if absence and absence.cover_id:
            person = self._future.get(Person, absence.cover_id)
        if person.status == "active" and not self._absence_of(person):
            return person, rows
        text = f"{needy.id} had nobody to handle it, because {person.name} was away or had left"
        self._future.incident("unattended", needy, text, because=[*rows, person])
        return None

    def _absence_of(self, person: Person) -> Absence | None:
        absences = self.find(Absence, person_id=person.id)
        return next((each for each in absences if each.first_day <= self._future.today <= each.last_day), None)
