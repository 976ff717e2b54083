"""One request: the records that it concerns, and the rules that all requests share."""

from collections import Counter
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from thinkingbox import Desk, Tool
from thinkingbox_sandboxes.neobank.tables import (
    Bulletin,
    Dispute,
    Entry,
    EntryKind,
    Hold,
    Mandate,
    Marker,
    MarkerKind,
    Payee,
    Plan,
    Topic,
    Transfer,
)
from thinkingbox_sandboxes.neobank.terms import BankTerms
from thinkingbox_sandboxes.neobank.tools.accounts import get_customer, list_bulletins, list_holidays, list_markers
from thinkingbox_sandboxes.neobank.tools.cards import list_disputes, list_holds, list_mandates
from thinkingbox_sandboxes.neobank.tools.ledger import StatementLine, list_statement
from thinkingbox_sandboxes.neobank.tools.payments import ScheduleFile, list_payees, list_schedules, list_transfers
from thinkingbox_sandboxes.shared.dates import (
    count_business_days,
    full_years,
    month_name,
)
from thinkingbox_sandboxes.shared.paging import Page
from thinkingbox_tasks.neobank.dates import month_before
from thinkingbox_tasks.shared.calls import all_pages

T = TypeVar("T")

BASIS_POINTS = 10_000
_MARKER_RULES = {"hardship": "MRK-3", "extra_care": "MRK-4", "legal_hold": "MRK-5", "claims_watch": "MRK-6"}


class Case:
    """One request. Each list of records is read when it is first needed, and does not show later writes."""

    def __init__(self, desk: Desk, terms: BankTerms, customer_id: str) -> None:
        self.desk, self.terms = desk, terms
        self.profile = desk.call(get_customer, customer_id)
        self.customer = self.profile.customer
        accounts = {account.kind: account for account in self.profile.accounts}
        self.account, self.savings = accounts["checking"], accounts.get("savings")
        self._marked: dict[MarkerKind, bool] = {}
        self.paid = Counter[str]()
        """The cents that this request has paid back, by reason."""
        self.charged = 0

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    def month_asked(self) -> list[date]:
        """Return the days of the latest past month with the name that the user gave."""
        days = month_before(self.desk.today)
        while month_name(days[0]) != self.ask("month"):
            days = month_before(days[0])
        return days

    def exception_applies(self, rule: str, test: bool) -> bool:
        """Decide a rule that is an exception.

        A decision is recorded only where the exception applies, because only there can it be overlooked.
        """
        return test and self.desk.rule(rule, True)

    @cached_property
    def _former_id(self) -> str | None:
        return self.account.replaces_id if self.exception_applies("OLD-1", bool(self.account.replaces_id)) else None

    @cached_property
    def _markers(self) -> list[Marker]:
        subjects = filter(None, [self.customer.id, self.account.id, self.account.joint_holder_id, self._former_id])
        return [marker for subject in subjects for marker in self.desk.call(list_markers, subject)]

    def _cared_for_by_age(self) -> bool:
        senior = full_years(self.customer.born_on, self.desk.today) >= self.terms.senior_age
        return self.exception_applies("AGE-1", senior) and self.desk.rule("MRK-4", True)

    def has_marker(self, kind: MarkerKind) -> bool:
        """Return whether such a marker applies to the customer. Seniors get extra care without one."""
        if kind not in self._marked:
            marked = any(self._marker_applies(marker) for marker in self._markers if marker.kind == kind)
            by_age = kind == "extra_care" and self._cared_for_by_age()
            self._marked[kind] = marked or by_age
        return self._marked[kind]

    def _marker_applies(self, marker: Marker) -> bool:
        desk = self.desk
        if not desk.rule("MRK-1", marker.first_day <= desk.today <= (marker.last_day or desk.today)):
            return False
        if marker.subject_id == self.account.joint_holder_id and not desk.rule("MRK-2", True):
            return False
        looked_up = desk.choose("GEN-9", "looked_up", "overlooked") == "looked_up"
        return looked_up and desk.rule(_MARKER_RULES[marker.kind], True)

    def bulletins(self, topic: Topic) -> list[Bulletin]:
        """Return the bulletins on a topic that have not been replaced."""
        found = list(all_pages(lambda page: self.desk.call(list_bulletins, topic, page=page)))
        replaced = {bulletin.replaces_id for bulletin in found}
        if not any(replaced):
            return found
        latest = [row for row in found if row.id not in replaced]
        first = [row for row in found if not row.replaces_id]
        return self.desk.value("BUL-1", latest=latest, first=first, every_one=found)

    def plan_on(self, day: date) -> Plan:
        plans: list[Plan] = [change.plan for change in self.profile.plan_changes if change.first_day <= day]
        return plans[-1] if plans else "basic"

    @property
    def plus(self) -> bool:
        return self.plan_on(self.desk.today) == "plus"

    def plus_on(self, day: date) -> bool:
        """Return whether the account was on the Plus plan on `day`."""
        then = self.plan_on(day) == "plus"
        return then if then == self.plus or self._plans_are_dated else self.plus

    @cached_property
    def _plans_are_dated(self) -> bool:
        return self.desk.choose("PLN-1", "plan_then", "plan_now") == "plan_then"

    def by_plan(self, rule: str, basic: int, plus: int) -> int:
        """Return the value for the account's plan today."""
        return plus if self.desk.choose(rule, "plus" if self.plus else "basic", "basic", "plus") == "plus" else basic

    @cached_property
    def holidays(self) -> list[date]:
        return self.desk.call(list_holidays)

    @cached_property
    def _holidays_counted(self) -> list[date]:
        return self.desk.value("GEN-7", with_holidays=self.holidays, weekdays_only=[])

    def days_since(self, day: date) -> int:
        return (self.desk.today - day).days

    def business_days_since(self, day: date, on: date | None = None) -> int:
        """Count the business days after `day`, through today or `on`."""
        return count_business_days(day, on or self.desk.today, self._holidays_counted)

    def share(self, cents: int, part: int, whole: int = 100) -> int:
        """Return `part / whole` of an amount, to the nearest cent. A half rounds up."""
        down, rest = divmod(cents * part, whole)
        return down + 1 if 2 * rest >= whole and self._rounds_to_nearest else down

    @cached_property
    def _rounds_to_nearest(self) -> bool:
        return self.desk.choose("GEN-8", "nearest", "down") == "nearest"

    def statement_of(self, account_id: str) -> list[StatementLine]:
        """Fetch an account's statement, oldest first."""
        return list(all_pages(lambda page: self.desk.call(list_statement, account_id, page=page)))[::-1]

    @cached_property
    def statement(self) -> list[StatementLine]:
        """The checking account's statement, including its former number's, oldest first."""
        numbers = filter(None, [self._former_id, self.account.id])
        return [line for number in numbers for line in self.statement_of(number)]

    def entries(self, kind: EntryKind, reason: str | None = None) -> list[Entry]:
        found = (line.entry for line in self.statement if line.entry.kind == kind)
        return [entry for entry in found if reason in (None, entry.reason)]

    def line(self, entry_id: str | None) -> StatementLine:
        return next(line for line in self.statement if line.entry.id == entry_id)

    def debit_of(self, transfer: Transfer) -> Entry:
        return next(entry for entry in self.entries("transfer") if entry.related_id == transfer.id)

    def returned_on(self, entry: Entry, kind: EntryKind, reason: str | None = None) -> int:
        """Return the cents that entries of this kind have given back on `entry`."""
        return sum(other.amount_cents for other in self.entries(kind, reason) if other.related_id == entry.id)

    def unreversed_cents(self, fee: Entry) -> int:
        return -fee.amount_cents - self.returned_on(fee, "fee_reversal")

    def recent(self, entries: list[Entry], days: int) -> list[Entry]:
        return [entry for entry in entries if self.days_since(entry.posted_at.date()) <= days]

    def read_all(self, tool: Tool[..., Page[T]]) -> list[T]:
        """Fetch every page of a lookup on the checking account."""
        return list(all_pages(lambda page: self.desk.call(tool, self.account.id, page=page)))

    @cached_property
    def disputes(self) -> list[Dispute]:
        return self.read_all(list_disputes)

    @property
    def live_disputes(self) -> list[Dispute]:
        return [dispute for dispute in self.disputes if dispute.status in ("open", "awaiting_evidence")]

    @cached_property
    def mandates(self) -> list[Mandate]:
        return self.read_all(list_mandates)

    @cached_property
    def holds(self) -> list[Hold]:
        """The active holds, oldest first."""
        return [hold for hold in reversed(self.read_all(list_holds)) if hold.status == "active"]

    @cached_property
    def transfers(self) -> list[Transfer]:
        """The account's transfers, oldest first."""
        return self.read_all(list_transfers)[::-1]

    @cached_property
    def schedules(self) -> list[ScheduleFile]:
        """The active scheduled payments."""
        return [file for file in self.read_all(list_schedules) if file.schedule.status == "active"]

    @cached_property
    def payees(self) -> dict[str, Payee]:
        return {payee.id: payee for payee in self.desk.call(list_payees, self.account.id)}

    def payee_named(self, name: str) -> Payee:
        [payee] = [payee for payee in self.payees.values() if payee.name == name]
        return payee
