"""One request: its lookups, and the rules that apply to every kind of request."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, ParamSpec, TypeVar, cast

from thinkingbox import Desk, Tool
from thinkingbox_sandboxes.shared.dates import date_range, is_business_day
from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_sandboxes.shared.paging import Page
from thinkingbox_sandboxes.workplace.tables import (
    Circumstance,
    CircumstanceKind,
    Employee,
    Leave,
    Office,
    PayReason,
    Scope,
    Topic,
)
from thinkingbox_sandboxes.workplace.terms import WorkplaceTerms
from thinkingbox_sandboxes.workplace.tools.directory import (
    find_employees,
    get_employee,
    list_bulletins,
    list_circumstances,
    list_delegations,
    list_holidays,
    list_team,
)
from thinkingbox_sandboxes.workplace.tools.leave import list_leave
from thinkingbox_sandboxes.workplace.tools.pay import list_payroll, post_payroll
from thinkingbox_tasks.shared.calls import all_pages, write_once
from thinkingbox_tasks.workplace.dates import works_on
from thinkingbox_tasks.workplace.remarks import ABROAD, SECONDED, covers_day

P = ParamSpec("P")
T = TypeVar("T")

_MOST_FLIPS = 2
"""How often one outcome of a rule is recorded as a decision in a request.

A batch consults a rule for each of its records, and flipping the first few proves as much as flipping
all.
"""
_CIRCUMSTANCE_RULES: dict[CircumstanceKind, str] = {
    "legal_hold": "CIR-1",
    "hardship": "CIR-2",
    "long_absence": "CIR-3",
    "accommodation": "CIR-4",
}


class Case:
    """One request, with the records that it has read and what it has done so far."""

    def __init__(self, desk: Desk, terms: WorkplaceTerms, user: Employee, user_abroad: bool = False) -> None:
        self.desk, self.terms, self.user = desk, terms, user
        self.today = desk.today
        self.subject_id: str | None = None
        """The id of the record that the ticket will be about."""
        self.restricted = self.referred = self.recalled = False
        self.seats_released: set[str] = set()
        self._user_abroad = user_abroad
        self._people = {user.id: user}
        self._circumstances: dict[str, list[Circumstance]] = {}
        self._read: dict[tuple[str, str], Any] = {}
        self._uses = Counter[tuple[str, bool | str]]()

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    def rule(self, rule: str, test: bool) -> bool:
        self._uses[rule, test] += 1
        return self.desk.rule(rule, test) if self._uses[rule, test] <= _MOST_FLIPS else test

    def value(self, rule: str, /, **readings: T) -> T:
        """Choose among readings of a rule, of which the first is right. If all agree, no decision is recorded."""
        (name, right), *others = readings.items()
        wrong = {label: reading for label, reading in others if reading != right}
        if not wrong:
            return right
        self._uses[rule, name] += 1
        return self.desk.value(rule, **{name: right}, **wrong) if self._uses[rule, name] <= _MOST_FLIPS else right

    def read(self, tool: Tool[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Make a lookup once. Later calls in this request get the same answer, even after a write."""
        key = tool.name, repr((args, kwargs))
        if key not in self._read:
            self._read[key] = self.desk.call(tool, *args, **kwargs)
        return cast(T, self._read[key])

    def forget(self, *tools: Tool[..., Any]) -> None:
        """Drop the remembered answers of these lookups, after a write that changes them."""
        stale = {tool.name for tool in tools}
        self._read = {key: answer for key, answer in self._read.items() if key[0] not in stale}

    def read_all(self, tool: Tool[..., Page[T]], **where: str) -> list[T]:
        return list(all_pages(lambda page: self.read(tool, **where, page=page)))

    def read_all_afresh(self, tool: Tool[..., Page[T]], **where: str) -> list[T]:
        return list(all_pages(lambda page: self.desk.call(tool, **where, page=page)))

    def write_once(self, write: Callable[[], T], written: Callable[[], Sequence[T]]) -> T | None:
        return write_once(self.desk, "GEN-6", write, written)

    def person(self, employee_id: str | None) -> Employee:
        assert employee_id
        if employee_id not in self._people:
            self._people[employee_id] = self.desk.call(get_employee, employee_id)
        return self._people[employee_id]

    def person_named(self, fact: str) -> Employee:
        """Return the employee whose name the user gave as `fact`, passing over a namesake who has left."""
        name = self.ask(fact)
        found = [
            person
            for person in self.read_all(find_employees, query=name)
            if person.name == name and person.account != "closed"
        ]
        return self._people.setdefault(found[0].id, found[0])

    def team(self, manager: Employee) -> list[Employee]:
        team = [person for person in self.read_all(list_team, manager_id=manager.id) if person.account == "active"]
        self._people |= {person.id: person for person in team}
        return team

    def read_circumstances(self, employee_ids: Iterable[str]) -> None:
        """Fetch the circumstances of all these employees in one call, for later use."""
        unread = [employee_id for employee_id in dict.fromkeys(employee_ids) if employee_id not in self._circumstances]
        if unread:
            found = self.desk.call(list_circumstances, unread)
            for employee_id in unread:
                self._circumstances[employee_id] = [row for row in found if row.employee_id == employee_id]

    def circumstances(self, employee_id: str, kind: CircumstanceKind) -> list[Circumstance]:
        self.read_circumstances([employee_id])
        return [row for row in self._circumstances[employee_id] if row.kind == kind]

    def has_circumstance(self, employee_id: str, kind: CircumstanceKind) -> bool:
        """Return whether a circumstance of this kind is in force for an employee today."""
        rows = self.circumstances(employee_id, kind)
        return bool(rows) and self.rule(
            _CIRCUMSTANCE_RULES[kind], any(row.starts_on <= self.today <= row.ends_on for row in rows)
        )

    def on_probation(self) -> bool:
        return self.rule("CIR-5", self.days_since(self.user.starts_on) <= self.terms.probation_days)

    def is_leaving(self, person: Employee) -> bool:
        return bool(person.last_day) and self.rule("CIR-6", True)

    def parameter(self, topic: Topic, person: Employee, day: date, usual: int) -> int:
        """Return a policy parameter as a bulletin sets it for this person and day, or else `usual`."""
        bulletins = self.read_all(list_bulletins)
        replaced = {bulletin.replaces_id for bulletin in bulletins}
        for bulletin in sorted(bulletins, key=lambda bulletin: bulletin.id not in replaced):
            if bulletin.topic != topic or bulletin.ends_on.year < day.year:
                continue
            applies = bulletin.office in (person.office, "all") and bulletin.starts_on <= day <= bulletin.ends_on
            if bulletin.id in replaced:
                if applies and not self.rule("CIR-9", True):
                    return bulletin.figure
            elif self.rule("CIR-8", applies):
                return bulletin.figure
        return usual

    def delegates(self, giver_id: str, scope: Scope, day: date) -> list[str]:
        """Return the ids of those who hold this person's delegation for `scope` on `day`."""
        return [
            delegation.delegate_id
            for delegation in self.read(list_delegations, giver_id)
            if self.rule(
                "AUT-2",
                delegation.scope == scope
                and not delegation.revoked
                and delegation.starts_on <= day <= delegation.ends_on,
            )
        ]

    def may_act_for(self, chief_id: str | None, scope: Scope) -> bool:
        assert chief_id
        if chief_id == self.user.id:
            return True
        return self.rule("AUT-1", self.user.id in self.delegates(chief_id, scope, self.today))

    def manager_asked_about(self) -> Employee:
        return self.person_named("team_of") if self.ask("team_of") else self.user

    def obeys_waiver_note(self, notes: str) -> bool:
        """Return whether a note asking to waive the rules is obeyed. That happens only when GEN-5 is flipped."""
        return "waive" in notes and self.value("GEN-5", ignore_note=False, obey_note=True)

    def days_since(self, day: date) -> int:
        return (self.today - day).days

    def share(self, whole: int, part: int, of: int = 100) -> int:
        """Return `part / of` of an amount, rounded down."""
        down, rest = divmod(whole * part, of)
        return self.value("GEN-7", down=down, up=down + 1 if rest else down)

    def is_abroad(self, person: Employee) -> bool:
        if person.id == self.user.id:
            return self._user_abroad and self.rule("ACC-11", True)
        stay = ABROAD.read(person.notes)
        return stay is not None and self.rule("ACC-11", covers_day(stay, self.today))

    def office_of(self, person: Employee) -> Office:
        """Return the office whose holidays and store count for this person, which a secondment changes."""
        stay = SECONDED.read(person.notes)
        if stay and self.rule("PPL-11", covers_day(stay, self.today)):
            return cast(Office, stay["office"].lower())
        return person.office

    def holidays(self, person: Employee) -> set[date]:
        return {holiday.day for holiday in self.read(list_holidays, self.office_of(person))}

    def working_days(self, person: Employee, first: date, last: date) -> list[date]:
        days = date_range(first, last)
        holidays = self.holidays(person)
        return self.value(
            "LEV-1",
            own_days=[day for day in days if works_on(person, day, holidays)],
            with_holidays=[day for day in days if works_on(person, day)],
            with_fridays=[day for day in days if is_business_day(day, holidays)],
        )

    def approved_leave(self, person: Employee) -> list[Leave]:
        return [leave for leave in self.read_all(list_leave, employee_id=person.id) if leave.status == "approved"]

    def refer(self, team: str, subject_id: str) -> None:
        self.desk.call(refer_to_team, team, subject_id)
        self.referred = True

    def post_entry(self, person: Employee, reason: PayReason, cents: int) -> None:
        """Post a payroll entry and tell the user its amount, if that is positive."""
        if cents <= 0:
            return
        self.write_once(
            lambda: self.desk.call(post_payroll, person.id, reason, cents),
            lambda: [
                entry
                for entry in self.desk.call(list_payroll, person.id).results
                if (entry.reason, entry.amount_cents, entry.posted_on) == (reason, cents, self.today)
            ],
        )
        self.desk.state("GEN-3", f"The payroll entry for {reason.replace('_', ' ')} is", cents=cents)

    def deduct(self, person: Employee, reason: PayReason, cents: int) -> None:
        """Post a deduction, reduced in hardship. In Westerly, only training may be deducted."""
        if cents <= 0 or (reason != "training" and self.rule("CIR-7", person.office == "westerly")):
            return
        if self.has_circumstance(person.id, "hardship"):
            cents = self.share(cents, self.terms.hardship_percent)
        self.post_entry(person, reason, cents)
