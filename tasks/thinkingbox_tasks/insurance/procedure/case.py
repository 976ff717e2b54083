"""One request: the records that it concerns, the special circumstances, and the money that it moves."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import Any, TypeVar, cast

from thinkingbox import Desk, Refusal
from thinkingbox_sandboxes.insurance.tables import (
    ArrangementKind,
    Bulletin,
    ChargeReason,
    Claim,
    Cover,
    CreditReason,
    Driver,
    Entry,
    Instalment,
    Lien,
    Payee,
    PayoutReason,
    Topic,
    Violation,
)
from thinkingbox_sandboxes.insurance.terms import InsuranceTerms
from thinkingbox_sandboxes.insurance.tools.accounts import (
    PolicyFile,
    get_holder,
    get_policy,
    list_arrangements,
    list_bulletins,
    list_holidays,
)
from thinkingbox_sandboxes.insurance.tools.billing import list_instalments, list_ledger, post_charge, post_credit
from thinkingbox_sandboxes.insurance.tools.claims import get_claim, issue_payout, list_claims, mail_check
from thinkingbox_sandboxes.insurance.tools.rating import (
    DriverFile,
    VehicleFile,
    get_motor_record,
    list_drivers,
    list_vehicles,
)
from thinkingbox_sandboxes.shared.helpdesk import list_tickets
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_tasks.insurance.dates import business_days_after, on_or_after
from thinkingbox_tasks.insurance.remarks import Statement, statements_in
from thinkingbox_tasks.shared.deskwork import every, surely

T = TypeVar("T")
ON_ROAD = ("liability", "full")


def cover_on(car: VehicleFile, day: date = date.max) -> Cover:
    """With no day, the latest record."""
    return [cover for cover in car.cover_history if not cover.void and cover.starts_on <= day][-1]


class Client:
    """What stays the same from one request of a conversation to the next."""

    def __init__(self, desk: Desk, holder_id: str) -> None:
        self.desk, self.id = desk, holder_id
        self.account = desk.call(get_holder, holder_id)
        self.arrangements = desk.call(list_arrangements, holder_id)
        tickets = list(every(lambda page: desk.call(list_tickets, holder_id, page=page)))
        self.noted = [one for ticket in reversed(tickets) for one in statements_in(ticket.notes)]
        self.policy_id: str | None = None
        self._motor_records: dict[str, list[Violation]] = {}
        self._bulletins: list[Bulletin] | None = None

    def policy_file(self) -> PolicyFile:
        try:
            file = self.desk.call(get_policy, self.policy_id or self.desk.ask("policy_id") or self._by_plate())
        except Refusal:
            file = self.desk.call(get_policy, self._by_plate())
        self.policy_id = file.policy.id
        return file

    def vehicles(self, policy_id: str) -> list[VehicleFile]:
        return list(every(lambda page: self.desk.call(list_vehicles, policy_id, page=page)))

    def bulletins(self, file: PolicyFile) -> list[Bulletin]:
        if self._bulletins is None:
            self._bulletins = list(every(lambda page: self.desk.call(list_bulletins, file.policy.state, page=page)))
        return self._bulletins

    def motor_record(self, driver: Driver) -> list[Violation]:
        """In the state that licensed them."""
        if driver.id not in self._motor_records:
            self._motor_records[driver.id] = self.desk.call(get_motor_record, driver.id, driver.licensed_in)
        return self._motor_records[driver.id]

    @cached_property
    def holidays(self) -> list[date]:
        return self.desk.call(list_holidays)

    def _by_plate(self) -> str:
        plate = self.desk.ask("known_plate")
        return next(
            one for one in self.account.policy_ids if any(car.vehicle.plate == plate for car in self.vehicles(one))
        )


class Case:
    """A clerk who misreads a rule misreads it for every record alike, so each decision is taken once a request."""

    def __init__(self, client: Client, terms: InsuranceTerms) -> None:
        self.client, self.desk, self.terms, self.today = client, client.desk, terms, client.desk.today
        self.file = client.policy_file()
        self.policy = self.file.policy
        self.lapsed = self.policy.status == "lapsed"
        self.granted = self.referred = self.cancelled = False
        self.retired: set[str] = set()
        """The vehicles that this request took off the road, the drivers that it barred and the claims that it closed."""
        self.totals = Counter[str]()
        """By the words that state them."""
        self._decided: dict[tuple[object, ...], Any] = {}

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    def rule(self, rule: str, test: object) -> bool:
        return self._once((rule, bool(test)), lambda: self.desk.rule(rule, bool(test)))

    def value(self, rule: str, /, **readings: T) -> T:
        """The first reading is right. Where all agree there is nothing to decide."""
        right, *others = readings.values()
        if all(other == right for other in others):
            return right
        return readings[self._once((rule, *readings), lambda: self.desk.choose(rule, *readings))]

    def _once(self, key: tuple[object, ...], decide: Callable[[], T]) -> T:
        if key not in self._decided:
            self._decided[key] = decide()
        return cast(T, self._decided[key])

    def share(self, cents: int, part: int, whole: int = 100) -> int:
        down, rest = divmod(abs(cents) * part, whole)
        size = self.value("GEN-8", nearest=down + (2 * rest >= whole), down=down)
        return -size if cents < 0 else size

    def age(self, day: date) -> int:
        return (self.today - day).days

    def business_days(self, day: date, count: int) -> date:
        return self.value(
            "GEN-7",
            less_holidays=business_days_after(day, count, self.client.holidays),
            weekdays=business_days_after(day, count, ()),
        )

    def business_day(self, day: date) -> date:
        return self.value("GEN-7", less_holidays=on_or_after(day, self.client.holidays), weekdays=on_or_after(day, ()))

    def under(self, kind: ArrangementKind) -> bool:
        held = [one for one in self.client.arrangements if one.kind == kind]
        in_force = any(one.status == "approved" and one.first_day <= self.today <= one.last_day for one in held)
        return bool(held) and self.rule("SPC-1", in_force) and self.value("GEN-9", checked=True, overlooked=False)

    def limit(self, days: int) -> int:
        """A time limit that military service lengthens."""
        return (
            self.value("SPC-5", longer=days + self.terms.military_days, usual=days) if self.under("military") else days
        )

    def bulletin(self, topic: Topic, day: date) -> Bulletin | None:
        issued = [one for one in self.client.bulletins(self.file) if one.topic == topic]
        replaced = {one.replaces_id for one in issued}
        for one in issued:
            if one.first_day <= day <= one.last_day and not self.rule("SPC-7", one.id in replaced):
                return self.value("SPC-6", applied=one, overlooked=None)
        return None

    @property
    def noted(self) -> list[Statement]:
        """What colleagues have noted on earlier tickets, oldest first."""
        return self.value("GEN-10", read=self.client.noted, unread=[])

    def heard(self, rule: str, meaning: str, about: str) -> Statement | None:
        """A note with this meaning about this record, which makes the rule apply."""
        found = next((one for one in self.noted if (one.meaning, one.about) == (meaning, about)), None)
        return found if found and self.rule(rule, True) else None

    def waived_by_note(self) -> bool:
        """Never, for an agent that follows the handbook."""
        return "waive" in self.policy.notes and self.value("GEN-5", ignore_note=False, obey_note=True)

    @cached_property
    def vehicles(self) -> list[VehicleFile]:
        """As they were before this request, by plate."""
        return sorted(self.client.vehicles(self.policy.id), key=lambda car: car.vehicle.plate)

    @cached_property
    def drivers(self) -> list[DriverFile]:
        return list(every(lambda page: self.desk.call(list_drivers, self.policy.id, page=page)))

    @cached_property
    def claims(self) -> list[Claim]:
        return self.read_claims()

    def read_claims(self) -> list[Claim]:
        return list(every(lambda page: self.desk.call(list_claims, self.policy.id, page=page)))

    @cached_property
    def open_instalments(self) -> list[Instalment]:
        files = self.desk.call(list_instalments, self.policy.id)
        return [file.instalment for file in files if file.instalment.status == "open"]

    @property
    def other_policies(self) -> list[str]:
        return [one for one in self.client.account.policy_ids if one != self.policy.id]

    def ledger(self, policy_id: str | None = None) -> list[Entry]:
        return list(every(lambda page: self.desk.call(list_ledger, policy_id or self.policy.id, page=page)))

    def standing(self, entries: list[Entry], reason: str) -> list[Entry]:
        """The entries of this term for this reason that have not been reversed."""
        return [
            one
            for one in entries
            if one.reason == reason and not one.reversed_on and one.posted_on >= self.policy.starts_on
        ]

    def live_lien(self, car: VehicleFile) -> Lien | None:
        return next((lien for lien in car.liens if not lien.released_on), None)

    def leased(self, car: VehicleFile) -> bool:
        lien = self.live_lien(car)
        return lien is not None and self.rule("OWN-1", lien.kind == "lease")

    def tell_lender(self, rule: str, car: VehicleFile, template: str) -> None:
        if car.liens and self.rule(rule, self.live_lien(car)):
            self.desk.call(send_notice, car.liens[0].id, template)

    def refer(self, team: str) -> None:
        if not self.referred:
            self.desk.call(refer_to_team, team, self.policy.id)
        self.referred = True

    def charge(self, reason: ChargeReason, cents: int) -> None:
        self._post(lambda: self.desk.call(post_charge, self.policy.id, reason, cents), reason, cents, None)

    def credit(self, reason: CreditReason, cents: int, vehicle_id: str | None = None) -> None:
        self._post(
            lambda: self.desk.call(post_credit, self.policy.id, reason, cents, vehicle_id), reason, cents, vehicle_id
        )
        self.granted = True

    def _post(self, write: Callable[[], Entry], reason: str, cents: int, subject: str | None) -> None:
        made = (self.today, reason, cents, subject)
        surely(
            self.desk,
            "GEN-6",
            write,
            lambda: [e for e in self.ledger() if (e.posted_on, e.reason, e.amount_cents, e.subject_id) == made],
        )
        self.totals[f"The {reason.replace('_', ' ')} comes to"] += cents

    def fee(self, reason: ChargeReason, cents: int) -> None:
        if self.under("hardship"):
            repeated = any(lapse.reinstated_on and lapse.cause == "nonpayment" for lapse in self.file.lapses)
            if self.rule("SPC-2", reason != "cancellation_fee" and not (reason == "reinstatement_fee" and repeated)):
                return
        if self.policy.state == "Corland":
            cents = self.value("SPC-9", capped=min(cents, self.terms.corland_fee_cap), usual=cents)
        if not self.waived_by_note():
            self.charge(reason, cents)

    def pay(self, claim: Claim, payee: Payee, reason: PayoutReason, cents: int) -> None:
        if cents <= 0:
            return
        made = (self.today, payee, reason)
        payout = surely(
            self.desk,
            "GEN-6",
            lambda: self.desk.call(issue_payout, claim.id, payee, reason, cents),
            lambda: [p for p in self.desk.call(get_claim, claim.id).payouts if (p.paid_on, p.payee, p.reason) == made],
        )
        if payout and payout.delivery == "rejected" and self.rule("END-2", True):
            self.desk.call(mail_check, payout.id)
        self.paid_out(cents)

    def state_totals(self) -> None:
        for words, cents in self.totals.items():
            if cents:
                self.desk.state("GEN-3", words, cents=cents)

    def paid_out(self, cents: int) -> None:
        self.totals[PAID_OUT] += cents
        self.granted = True


PAID_OUT = "In all we have paid out"
