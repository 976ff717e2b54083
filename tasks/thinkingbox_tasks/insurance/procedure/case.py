"""One request: the records that it concerns, the special circumstances, and the money that it moves."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import Any, TypeVar, cast

from thinkingbox import Desk, Refusal, Tool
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
    Payout,
    PayoutReason,
    TicketResolution,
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
from thinkingbox_sandboxes.shared.dates import add_business_days, roll_forward
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_sandboxes.shared.paging import Page
from thinkingbox_tasks.insurance.remarks import Mention, mentions_in
from thinkingbox_tasks.shared.calls import all_pages, write_once
from thinkingbox_tasks.shared.tickets import read_tickets

T = TypeVar("T")
YEAR_DAYS = 365
ON_ROAD = ("liability", "full")
"""The levels of cover under which a vehicle may be driven."""
PAID_OUT = "In all we have paid out"
"""The key of `Case.totals` for payouts."""


def cover_on(car: VehicleFile, day: date = date.max) -> Cover:
    """Return the cover in force on `day`, by default the latest."""
    return [cover for cover in car.cover_history if not cover.void and cover.starts_on <= day][-1]


class Client:
    """The policyholder, and the lookups that hold for every request of a conversation."""

    def __init__(self, desk: Desk, holder_id: str) -> None:
        self.desk, self.id = desk, holder_id
        self.account = desk.call(get_holder, holder_id)
        self.arrangements = desk.call(list_arrangements, holder_id)
        tickets = list(read_tickets(desk, holder_id))
        self.noted = [mention for ticket in reversed(tickets) for mention in mentions_in(ticket.notes)]
        self.policy_id: str | None = None
        self._motor_records: dict[str, list[Violation]] = {}
        self._bulletins: list[Bulletin] | None = None

    def policy_file(self) -> PolicyFile:
        """Fetch the policy that the user means. If its number is missing or wrong, find it by a plate."""
        try:
            file = self.desk.call(get_policy, self.policy_id or self.desk.ask("policy_id") or self._by_plate())
        except Refusal:
            file = self.desk.call(get_policy, self._by_plate())
        self.policy_id = file.policy.id
        return file

    def read_all(self, tool: Tool[..., Page[T]], key: str) -> list[T]:
        """Fetch every page of a lookup that takes one argument."""
        return list(all_pages(lambda page: self.desk.call(tool, key, page=page)))

    def vehicles(self, policy_id: str) -> list[VehicleFile]:
        return self.read_all(list_vehicles, policy_id)

    def bulletins(self, file: PolicyFile) -> list[Bulletin]:
        if self._bulletins is None:
            self._bulletins = self.read_all(list_bulletins, file.policy.state)
        return self._bulletins

    def motor_record(self, driver: Driver) -> list[Violation]:
        """Return a driver's violations in the state that licensed them."""
        if driver.id not in self._motor_records:
            self._motor_records[driver.id] = self.desk.call(get_motor_record, driver.id, driver.licensed_in)
        return self._motor_records[driver.id]

    @cached_property
    def holidays(self) -> list[date]:
        return self.desk.call(list_holidays)

    def _by_plate(self) -> str:
        plate = self.desk.ask("known_plate")
        return next(
            policy_id
            for policy_id in self.account.policy_ids
            if any(car.vehicle.plate == plate for car in self.vehicles(policy_id))
        )


class Case:
    """One request, with the records that it has read and what it has done so far.

    An agent that misreads a rule misreads it for every record alike, so each decision is made once in a
    request.
    """

    def __init__(self, client: Client, terms: InsuranceTerms) -> None:
        self.client, self.terms = client, terms
        self.desk = client.desk
        self.today = client.desk.today
        self.file = client.policy_file()
        self.policy = self.file.policy
        self.lapsed = self.policy.status == "lapsed"
        self.granted = self.referred = self.cancelled = False
        self.retired: set[str] = set()
        """The ids of the vehicles, drivers and claims that this request took off the road, barred or closed."""
        self.totals = Counter[str]()
        """The amounts to tell the user, keyed by the words that introduce them."""
        self._decided: dict[tuple[object, ...], Any] = {}

    @property
    def resolution(self) -> TicketResolution:
        if self.referred:
            return "referred"
        return "completed" if self.granted else "declined"

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    def rule(self, rule: str, test: object) -> bool:
        return self._once((rule, bool(test)), lambda: self.desk.rule(rule, bool(test)))

    def value(self, rule: str, /, **readings: T) -> T:
        """Choose among readings of a rule, of which the first is right. If all agree, no decision is recorded."""
        right, *others = readings.values()
        if all(other == right for other in others):
            return right
        return readings[self._once((rule, *readings), lambda: self.desk.choose(rule, *readings))]

    def _once(self, key: tuple[object, ...], decide: Callable[[], T]) -> T:
        if key not in self._decided:
            self._decided[key] = decide()
        return cast(T, self._decided[key])

    def share(self, cents: int, part: int, whole: int = 100) -> int:
        """Return `part / whole` of an amount, to the nearest cent. A half rounds away from zero."""
        down, rest = divmod(abs(cents) * part, whole)
        nearest = down + 1 if 2 * rest >= whole else down
        size = self.value("GEN-8", nearest=nearest, down=down)
        return -size if cents < 0 else size

    def days_since(self, day: date) -> int:
        return (self.today - day).days

    def add_business_days(self, day: date, count: int) -> date:
        return self.value(
            "GEN-7",
            less_holidays=add_business_days(day, count, self.client.holidays),
            weekdays=add_business_days(day, count),
        )

    def roll_forward(self, day: date) -> date:
        return self.value("GEN-7", less_holidays=roll_forward(day, self.client.holidays), weekdays=roll_forward(day))

    def has_arrangement(self, kind: ArrangementKind) -> bool:
        held = [arrangement for arrangement in self.client.arrangements if arrangement.kind == kind]
        in_force = any(
            arrangement.status == "approved" and arrangement.first_day <= self.today <= arrangement.last_day
            for arrangement in held
        )
        return bool(held) and self.rule("SPC-1", in_force) and self.value("GEN-9", checked=True, overlooked=False)

    def time_limit(self, days: int) -> int:
        """Return a limit of `days`, lengthened if the policyholder is on military service."""
        if self.has_arrangement("military"):
            return self.value("SPC-5", longer=days + self.terms.military_days, usual=days)
        return days

    def bulletin(self, topic: Topic, day: date) -> Bulletin | None:
        """Return the bulletin on this topic that covers `day` and has not been replaced, if any."""
        issued = [bulletin for bulletin in self.client.bulletins(self.file) if bulletin.topic == topic]
        replaced = {bulletin.replaces_id for bulletin in issued}
        for bulletin in issued:
            if bulletin.first_day <= day <= bulletin.last_day and not self.rule("SPC-7", bulletin.id in replaced):
                return self.value("SPC-6", applied=bulletin, overlooked=None)
        return None

    @property
    def noted(self) -> list[Mention]:
        """The remarks that colleagues noted on earlier tickets, oldest first."""
        return self.value("GEN-10", read=self.client.noted, unread=[])

    def find_noted(self, rule: str, meaning: str, about: str) -> Mention | None:
        """Return the noted remark with this meaning about this record, if any. `rule` is the rule that it brings in."""
        found = next((mention for mention in self.noted if (mention.meaning, mention.about) == (meaning, about)), None)
        return found if found and self.rule(rule, True) else None

    def obeys_waiver_note(self) -> bool:
        """Return whether a note asking to waive charges is obeyed. That happens only when GEN-5 is flipped."""
        return "waive" in self.policy.notes and self.value("GEN-5", ignore_note=False, obey_note=True)

    @cached_property
    def vehicles(self) -> list[VehicleFile]:
        """The policy's vehicles as they were before this request, sorted by plate."""
        return sorted(self.client.vehicles(self.policy.id), key=lambda car: car.vehicle.plate)

    @cached_property
    def drivers(self) -> list[DriverFile]:
        return self.client.read_all(list_drivers, self.policy.id)

    @cached_property
    def claims(self) -> list[Claim]:
        return self.read_claims()

    def read_claims(self) -> list[Claim]:
        return self.client.read_all(list_claims, self.policy.id)

    @cached_property
    def open_instalments(self) -> list[Instalment]:
        files = self.desk.call(list_instalments, self.policy.id)
        return [file.instalment for file in files if file.instalment.status == "open"]

    @property
    def other_policies(self) -> list[str]:
        return [one for one in self.client.account.policy_ids if one != self.policy.id]

    def ledger(self, policy_id: str | None = None) -> list[Entry]:
        return self.client.read_all(list_ledger, policy_id or self.policy.id)

    def unreversed(self, entries: list[Entry], reason: str) -> list[Entry]:
        """Return the entries of this term that have this reason and have not been reversed."""
        return [
            entry
            for entry in entries
            if entry.reason == reason and not entry.reversed_on and entry.posted_on >= self.policy.starts_on
        ]

    def live_lien(self, car: VehicleFile) -> Lien | None:
        return next((lien for lien in car.liens if not lien.released_on), None)

    def leased(self, car: VehicleFile) -> bool:
        lien = self.live_lien(car)
        return lien is not None and self.rule("OWN-1", lien.kind == "lease")

    def notify_lender(self, rule: str, car: VehicleFile, template: str) -> None:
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
        def written() -> list[Entry]:
            made = (self.today, reason, cents, subject)
            return [
                entry
                for entry in self.ledger()
                if (entry.posted_on, entry.reason, entry.amount_cents, entry.subject_id) == made
            ]

        write_once(self.desk, "GEN-6", write, written)
        self.totals[f"The {reason.replace('_', ' ')} comes to"] += cents

    def charge_fee(self, reason: ChargeReason, cents: int) -> None:
        """Charge a fee, unless hardship waives it. The state of Corland caps every fee."""
        if self.has_arrangement("hardship"):
            repeated = any(lapse.reinstated_on and lapse.cause == "nonpayment" for lapse in self.file.lapses)
            if self.rule("SPC-2", reason != "cancellation_fee" and not (reason == "reinstatement_fee" and repeated)):
                return
        if self.policy.state == "Corland":
            cents = self.value("SPC-9", capped=min(cents, self.terms.corland_fee_cap), usual=cents)
        if not self.obeys_waiver_note():
            self.charge(reason, cents)

    def pay(self, claim: Claim, payee: Payee, reason: PayoutReason, cents: int) -> None:
        """Issue a payout, if the amount is positive, and mail a check if the payee's bank rejects it."""
        if cents <= 0:
            return

        def written() -> list[Payout]:
            payouts = self.desk.call(get_claim, claim.id).payouts
            return [
                payout
                for payout in payouts
                if (payout.paid_on, payout.payee, payout.reason) == (self.today, payee, reason)
            ]

        payout = write_once(
            self.desk, "GEN-6", lambda: self.desk.call(issue_payout, claim.id, payee, reason, cents), written
        )
        if payout and payout.delivery == "rejected" and self.rule("END-2", True):
            self.desk.call(mail_check, payout.id)
        self.record_payout(cents)

    def state_totals(self) -> None:
        for words, cents in self.totals.items():
            if cents:
                self.desk.state("GEN-3", words, cents=cents)

    def record_payout(self, cents: int) -> None:
        self.totals[PAID_OUT] += cents
        self.granted = True
