"""One request: its lookups, and the rules that reach into every kind of request."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, ParamSpec, TypeVar, cast

from thinkingbox import Desk
from thinkingbox.domain.sandbox.tools import Tool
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
from thinkingbox_tasks.shared.deskwork import every, surely
from thinkingbox_tasks.workplace import remarks
from thinkingbox_tasks.workplace.dates import is_open, span

P = ParamSpec("P")
T = TypeVar("T")

_FLIPS = 2
"""A batch consults a rule for each of its records. The first few misreadings prove as much as all of them would."""
_CIRCUMSTANCES: dict[CircumstanceKind, str] = {
    "legal_hold": "CIR-1",
    "hardship": "CIR-2",
    "long_absence": "CIR-3",
    "accommodation": "CIR-4",
}


class Case:
    def __init__(self, desk: Desk, terms: WorkplaceTerms, user: Employee, user_abroad: bool = False) -> None:
        self.desk, self.terms, self.user, self.today = desk, terms, user, desk.today
        self.subject_id: str | None = None
        """What the ticket will be about."""
        self.restricted = self.referred = self.recalled = False
        self.seats_released: set[str] = set()
        self._user_abroad = user_abroad
        self._people = {user.id: user}
        self._files: dict[str, list[Circumstance]] = {}
        self._read: dict[tuple[str, str], Any] = {}
        self._uses = Counter[tuple[str, bool | str]]()

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    def rule(self, rule: str, test: bool) -> bool:
        self._uses[rule, test] += 1
        return self.desk.rule(rule, test) if self._uses[rule, test] <= _FLIPS else test

    def value(self, rule: str, /, **readings: T) -> T:
        """The first reading. It is a decision only where another one differs from it."""
        (name, right), *others = readings.items()
        wrong = {label: reading for label, reading in others if reading != right}
        self._uses[rule, name] += bool(wrong)
        return self.desk.value(rule, **{name: right}, **wrong) if wrong and self._uses[rule, name] <= _FLIPS else right

    def read(self, tool: Tool[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """The answer as it was when this request first looked."""
        key = tool.name, repr((args, kwargs))
        if key not in self._read:
            self._read[key] = self.desk.call(tool, *args, **kwargs)
        return cast(T, self._read[key])

    def forget(self, *tools: Tool[..., Any]) -> None:
        """Have these lookups made again, after a write that changes their answers."""
        stale = {tool.name for tool in tools}
        self._read = {key: answer for key, answer in self._read.items() if key[0] not in stale}

    def pages(self, tool: Tool[..., Page[T]], **where: str) -> list[T]:
        return list(every(lambda page: self.read(tool, **where, page=page)))

    def afresh(self, tool: Tool[..., Page[T]], **where: str) -> list[T]:
        return list(every(lambda page: self.desk.call(tool, **where, page=page)))

    def surely(self, write: Callable[[], T], written: Callable[[], Sequence[T]]) -> T | None:
        return surely(self.desk, "GEN-6", write, written)

    def person(self, employee_id: str | None) -> Employee:
        assert employee_id
        if employee_id not in self._people:
            self._people[employee_id] = self.desk.call(get_employee, employee_id)
        return self._people[employee_id]

    def named(self, fact: str) -> Employee:
        """Of two namesakes, one has long since left."""
        name = self.ask(fact)
        found = [one for one in self.pages(find_employees, query=name) if one.name == name and one.account != "closed"]
        return self._people.setdefault(found[0].id, found[0])

    def team(self, manager: Employee) -> list[Employee]:
        team = [one for one in self.pages(list_team, manager_id=manager.id) if one.account == "active"]
        self._people |= {one.id: one for one in team}
        return team

    def open_files(self, employee_ids: Iterable[str]) -> None:
        if new := [one for one in dict.fromkeys(employee_ids) if one not in self._files]:
            found = self.desk.call(list_circumstances, new)
            self._files |= {one: [row for row in found if row.employee_id == one] for one in new}

    def file(self, employee_id: str, kind: CircumstanceKind) -> list[Circumstance]:
        self.open_files([employee_id])
        return [row for row in self._files[employee_id] if row.kind == kind]

    def has(self, employee_id: str, kind: CircumstanceKind) -> bool:
        rows = self.file(employee_id, kind)
        return bool(rows) and self.rule(
            _CIRCUMSTANCES[kind], any(row.starts_on <= self.today <= row.ends_on for row in rows)
        )

    def on_probation(self) -> bool:
        return self.rule("CIR-5", self.ago(self.user.starts_on) <= self.terms.probation_days)

    def leaving(self, person: Employee) -> bool:
        return bool(person.last_day) and self.rule("CIR-6", True)

    def figure(self, topic: Topic, person: Employee, day: date, usual: int) -> int:
        bulletins = self.pages(list_bulletins)
        replaced = {bulletin.replaces_id for bulletin in bulletins}
        for bulletin in sorted(bulletins, key=lambda one: one.id not in replaced):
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
        return [
            one.delegate_id
            for one in self.read(list_delegations, giver_id)
            if self.rule("AUT-2", one.scope == scope and not one.revoked and one.starts_on <= day <= one.ends_on)
        ]

    def may_act_for(self, chief_id: str | None, scope: Scope) -> bool:
        assert chief_id
        return chief_id == self.user.id or self.rule(
            "AUT-1", self.user.id in self.delegates(chief_id, scope, self.today)
        )

    def manager_asked_about(self) -> Employee:
        return self.named("team_of") if self.ask("team_of") else self.user

    def swayed_by(self, notes: str) -> bool:
        """Never, for an agent that follows the handbook."""
        return "waive" in notes and self.value("GEN-5", ignore_note=False, obey_note=True)

    def ago(self, day: date) -> int:
        return (self.today - day).days

    def share(self, whole: int, part: int, of: int = 100) -> int:
        down, rest = divmod(whole * part, of)
        return self.value("GEN-7", down=down, up=down + bool(rest))

    def abroad(self, person: Employee) -> bool:
        if person.id == self.user.id:
            return self._user_abroad and self.rule("ACC-11", True)
        stay = remarks.ABROAD.read(person.notes)
        return stay is not None and self.rule("ACC-11", remarks.includes(stay, self.today))

    def workplace(self, person: Employee) -> Office:
        """The office whose holidays and store count for this person."""
        stay = remarks.SECONDED.read(person.notes)
        if stay and self.rule("PPL-11", remarks.includes(stay, self.today)):
            return cast(Office, stay["office"].lower())
        return person.office

    def holidays(self, person: Employee) -> set[date]:
        return {holiday.day for holiday in self.read(list_holidays, self.workplace(person))}

    def working_days(self, person: Employee, first: date, last: date) -> list[date]:
        days, holidays = span(first, last), self.holidays(person)
        return self.value(
            "LEV-1",
            own_days=[day for day in days if is_open(day, holidays, person.works_fridays)],
            with_holidays=[day for day in days if is_open(day, (), person.works_fridays)],
            with_fridays=[day for day in days if is_open(day, holidays)],
        )

    def approved_leave(self, person: Employee) -> list[Leave]:
        return [leave for leave in self.pages(list_leave, employee_id=person.id) if leave.status == "approved"]

    def refer(self, team: str, subject_id: str) -> None:
        self.desk.call(refer_to_team, team, subject_id)
        self.referred = True

    def post(self, person: Employee, reason: PayReason, cents: int) -> None:
        if cents <= 0:
            return
        self.surely(
            lambda: self.desk.call(post_payroll, person.id, reason, cents),
            lambda: [
                entry
                for entry in self.desk.call(list_payroll, person.id).results
                if (entry.reason, entry.amount_cents, entry.posted_on) == (reason, cents, self.today)
            ],
        )
        self.desk.state("GEN-3", f"The payroll entry for {reason.replace('_', ' ')} is", cents=cents)

    def deduct(self, person: Employee, reason: PayReason, cents: int) -> None:
        if cents <= 0 or (reason != "training" and self.rule("CIR-7", person.office == "westerly")):
            return
        self.post(
            person, reason, self.share(cents, self.terms.hardship_percent) if self.has(person.id, "hardship") else cents
        )
