"""Builds one customer's records, so that the statement adds up and every overdraft draws its fee."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from thinkingbox import World
from thinkingbox_sandboxes.neobank.tables import (
    Account,
    Card,
    Customer,
    Device,
    Dispute,
    DisputeReason,
    Entry,
    EntryKind,
    Holiday,
    Mandate,
    Payee,
    Plan,
    PlanChange,
    Purpose,
    Schedule,
    Transfer,
    TransferStatus,
)
from thinkingbox_sandboxes.neobank.terms import BankTerms
from thinkingbox_sandboxes.shared.dates import (
    is_business_day,
)
from thinkingbox_tasks.shared import people

PHONES = (
    "Corvid 8",
    "Corvid 9 Mini",
    "Halcyon S2",
    "Halcyon S3",
    "Nimbo X",
    "Nimbo Lite",
    "Orla 5",
    "Orla Fold",
    "Tern 12",
)
_NAMES = """
    Ashgrove Bellwick Brackwater Copperlane Dunlin Elderfield Foxhollow Glimmer Harrowmoor Inkberry Jessamy Kittiwake
    Larkspur Mossvale Nettlebed Oxlip Pebblecombe Quillfeather Rushlight Sorrelwood Teasel Umberly Vetchling Wrenfield
    Yarrowby Amberwick Burdock Cinderhill Dapplegate Eiderdown Fennelly Gorsebrook Hazelmere Ivorygate Juneberry
""".split()
_SHOPS = ("Grocers", "Bakery", "Books", "Hardware", "Pharmacy", "Cafe")
_STATEMENT_DAYS = 400
_PAYMENTS = ("card_payment", "cash", "direct_debit", "transfer")
_SECOND = timedelta(seconds=1)


class Records:
    """The rows of one customer. Call `finish_statement` once everything is planted."""

    def __init__(self, world: World[BankTerms], name: str | None = None, age: int | None = None) -> None:
        self.world, self.terms = world, world.terms
        self.holidays = [holiday.day for holiday in world.find(Holiday)]
        self._names = world.random.sample(_NAMES, len(_NAMES))
        self._entries: list[Entry] = []
        self._balance_targets: list[tuple[datetime, int | None]] = []
        self._plans: list[PlanChange] = []
        self.customer = self.person(name)
        self._people = {self.customer.name}
        self.support_code = people.support_code(world, self.customer.id)
        opened = world.day(-(age or world.between(500, 1_800)))
        self.account = world.add(
            Account(kind="checking", owner_id=self.customer.id, opened_on=opened, transfer_limit_cents=250_000)
        )
        self.savings: Account | None = None
        self.device = world.add(
            Device(customer_id=self.customer.id, model=PHONES[0], added_on=opened, approves_payments=True)
        )
        self.card = self.new_card(self.customer)
        self._shops = [self.merchant(world.pick(*_SHOPS)) for _ in range(2)]
        for _ in range(world.between(3, 5)):
            self.spend(world.day(-world.between(1, 50)))

    def person(self, name: str | None = None) -> Customer:
        world = self.world
        who = people.person(world, name)
        address = f"{people.street(world)}, {people.town(world)}"
        born = world.day(-world.between(9_000, 23_000))
        return world.add(Customer(name=who.name, email=who.email, phone=who.phone, address=address, born_on=born))

    def merchant(self, trade: str) -> str:
        return f"{self._names.pop()} {trade}"

    def reference(self) -> str:
        return f"R{self.world.between(1_000_000, 9_999_999)}"

    def moment_on(self, day: date, hour: int | None = None) -> datetime:
        """Draw a moment of that day. Anything that happened today did so before the desk opened."""
        world = self.world
        if hour is None:
            hour = world.between(1, 5) if day == world.today else world.between(9, 17)
        return datetime.combine(day, time(hour, world.between(0, 59), world.between(0, 57)), UTC)

    def new_card(self, holder: Customer, **columns: Any) -> Card:
        taken = {card.last_four for card in self.world.find(Card, account_id=self.account.id)}
        digits = None
        while digits is None or digits in taken:
            digits = str(self.world.between(1_000, 9_999))
        return self.world.add(
            Card(
                account_id=self.account.id,
                holder_id=holder.id,
                last_four=digits,
                issued_on=self.account.opened_on,
                **columns,
            )
        )

    def switch_plan(self, plan: Plan, day: date) -> None:
        self._plans.append(self.world.add(PlanChange(account_id=self.account.id, plan=plan, first_day=day)))
        if plan == "plus" and day > self.world.day(-_STATEMENT_DAYS):
            percent = (day - self.account.opened_on).days // 365 * self.terms.loyalty_percent
            self.fee("joining", self.terms.joining_fee - (self.terms.joining_fee * percent + 50) // 100, day)

    def plus_on(self, day: date) -> bool:
        begun = sorted((row.first_day, row.plan) for row in self._plans if row.first_day <= day)
        return bool(begun) and begun[-1][1] == "plus"

    def entry(self, kind: EntryKind, cents: int, when: date, account: Account | None = None, **columns: Any) -> Entry:
        """Plant a statement entry, on the checking account unless `account` is given."""
        moment = when if isinstance(when, datetime) else self.moment_on(when)
        entry = self.world.add(
            Entry(account_id=(account or self.account).id, posted_at=moment, kind=kind, amount_cents=cents, **columns)
        )
        if account:
            account.balance_cents += cents
        else:
            self._entries.append(entry)
        return entry

    def give_back(self, entry: Entry, kind: EntryKind, cents: int, reason: str | None = None) -> Entry:
        """Plant money that came back on an entry, a day or two after it."""
        day = min(entry.posted_at.date() + timedelta(days=self.world.between(1, 2)), self.world.today)
        return self.entry(kind, cents, day, reason=reason, related_id=entry.id, counterparty=entry.counterparty)

    def fee(self, reason: str, cents: int, cause: Entry | date) -> Entry:
        """Plant a fee, either just after the entry that caused it or on a given day."""
        if isinstance(cause, Entry):
            return self.entry("fee", -cents, cause.posted_at + _SECOND, reason=reason, related_id=cause.id)
        return self.entry("fee", -cents, cause, reason=reason)

    def pay(self, merchant: str, cents: int, when: date, **columns: Any) -> Entry:
        usual: dict[str, Any] = {"approval": "online", "order_ref": self.reference(), "card_id": self.card.id}
        return self.entry("card_payment", -cents, when, counterparty=merchant, **usual | columns)

    def pay_abroad(
        self, merchant: str, cents: int, day: date, extra_bps: int = 0, **columns: Any
    ) -> tuple[Entry, Entry]:
        """Plant a foreign card payment, and return it with its fee. `extra_bps` is an error in the fee's rate."""
        payment = self.pay(merchant, cents, day, abroad=True, **columns)
        return payment, self.fee("foreign", self.foreign_fee(cents, day, extra_bps), payment)

    def foreign_fee(self, cents: int, day: date, extra_bps: int = 0) -> int:
        terms = self.terms
        rate = (terms.foreign_bps_plus if self.plus_on(day) else terms.foreign_bps_basic) + extra_bps
        if not is_business_day(day, self.holidays):
            rate += terms.closed_day_bps
        return (cents * rate + 5_000) // 10_000

    def spend(self, when: date, cents: int | None = None) -> Entry:
        return self.pay(self.world.pick(*self._shops), cents or self.world.between(400, 9_000), when, approval="chip")

    def dispute(
        self, payment: Entry, day: date, advance: int, reason: DisputeReason = "duplicate", **columns: Any
    ) -> Dispute:
        dispute = self.world.add(
            Dispute(
                account_id=self.account.id,
                entry_id=payment.id,
                reason=reason,
                amount_cents=-payment.amount_cents,
                provisional_cents=advance,
                opened_on=day,
                **columns,
            )
        )
        if advance:
            self.entry("dispute", advance, day, reason="provisional", related_id=dispute.id)
        return dispute

    def mandate(self, merchant: str | None = None, idle: int | None = None, **columns: Any) -> Mandate:
        """Plant a card mandate, and the payment that last used it `idle` days ago."""
        world = self.world
        merchant = merchant or self.merchant(world.pick("Music", "Fitness", "Cloud", "News", "Games", "Meals"))
        day = world.day(-(idle or world.between(2, 25)))
        card_id = columns.pop("card_id", self.card.id)
        self.pay(merchant, world.between(5, 30) * 100 - 1, day, card_id=card_id)
        return world.add(
            Mandate(
                account_id=self.account.id, kind="card", merchant=merchant, card_id=card_id, last_used_on=day, **columns
            )
        )

    def payee(self, name: str | None = None, **columns: Any) -> Payee:
        while not name:
            drawn = people.person(self.world).name
            name = None if drawn in self._people else drawn
        self._people.add(name)
        usual: dict[str, Any] = {
            "bank_account": str(self.world.between(10**9, 10**10 - 1)),
            "added_on": self.account.opened_on,
            "added_from": self.device.id,
        }
        return self.world.add(Payee(account_id=self.account.id, name=name, **usual | columns))

    def transfer(self, payee: Payee, cents: int, day: date, status: TransferStatus = "sent", **columns: Any) -> Entry:
        """Plant a transfer, and return its statement entry."""
        made = self.moment_on(day)
        usual: dict[str, Any] = {"made_from": self.device.id}
        transfer = self.world.add(
            Transfer(
                account_id=self.account.id,
                payee_id=payee.id,
                amount_cents=cents,
                made_at=made,
                status=status,
                **usual | columns,
            )
        )
        if status in ("cancelled", "returned"):
            self.entry(
                "transfer",
                cents,
                made + timedelta(minutes=50),
                reason=status,
                related_id=transfer.id,
                counterparty=payee.name,
            )
        debit = self.entry("transfer", -cents, made, related_id=transfer.id, counterparty=payee.name)
        if payee.abroad:
            self.fee("wire", self.terms.wire_fee, debit)
        return debit

    def schedule(self, payee: Payee | None = None, purpose: Purpose = "family", **columns: Any) -> Schedule:
        world = self.world
        usual: dict[str, Any] = {
            "set_up_by": self.customer.id,
            "next_due_on": world.day(world.between(4, 25)),
            "every_days": 28,
        }
        return world.add(
            Schedule(
                account_id=self.account.id,
                payee_id=(payee or self.payee()).id,
                purpose=purpose,
                amount_cents=world.between(4, 90) * 500,
                **usual | columns,
            )
        )

    def open_savings(self, cents: int, day: date | None = None) -> Account:
        """Plant a savings account. Without `day`, it is too new to have earned interest."""
        day = day or self.world.today.replace(day=1)
        self.savings = self.world.add(Account(kind="savings", owner_id=self.customer.id, opened_on=day))
        self.entry("deposit", cents, day, self.savings, reason="opening")
        return self.savings

    def set_balance(self, start: datetime, balance: int, hours: int | None) -> None:
        """Have the balance be `balance` at `start`. It recovers after `hours`, or never if that is None."""
        self._balance_targets.append((start, balance))
        if hours:
            self._balance_targets.append((start + timedelta(hours=hours), None))

    def overdraw(self, day: date) -> Entry:
        """Plant one overdraft, and return its fee."""
        start = self.moment_on(day, 19)
        self.set_balance(start, self.world.between(300, 2_000), 2)
        payment = self.spend(start + timedelta(minutes=20), self.world.between(2_500, 8_000))
        return self.fee("overdraft", self.terms.overdraft_fee, payment)

    def courtesy_waiver(self, cents: int, age: int) -> None:
        """Plant a fee that was reversed as a courtesy `age` days ago."""
        fee = self.fee("stop_payment", cents, self.world.day(-age - 3))
        self.entry("fee_reversal", cents, self.world.day(-age), reason="courtesy", related_id=fee.id)

    def overdraw_after(self, debit: Entry) -> None:
        """Have this debit nearly empty the account, and three payments then overdraw it, the last by far."""
        cents = -debit.amount_cents
        self.set_balance(debit.posted_at - _SECOND, cents + cents // 20, 4)
        for hour, share in enumerate((45, 55, self.world.between(450, 700)), start=1):
            self.spend(debit.posted_at + timedelta(hours=hour), cents * share // 100)

    def finish_statement(self) -> None:
        """Add the opening balance, the entries that `set_balance` calls for, and the overdraft fees."""
        world = self.world
        planted = list(self._entries)
        charged = {entry.related_id for entry in planted if entry.reason == "overdraft"}

        def ample(since: datetime) -> int:
            """Draw a balance that covers every debit from `since` on."""
            debits = sum(min(0, row.amount_cents) for row in planted if row.posted_at >= since)
            return world.between(40_000, 90_000) - debits

        start = self.moment_on(max(self.account.opened_on, world.day(-_STATEMENT_DAYS)), 1)
        balance = self.entry("brought_forward", ample(start), start).amount_cents
        events: list[tuple[datetime, Entry | int | None]] = [
            *((row.posted_at, row) for row in planted),
            *self._balance_targets,
        ]
        for moment, event in sorted(events, key=lambda pair: pair[0]):
            if isinstance(event, Entry):
                balance += event.amount_cents
                if balance < 0 and event.amount_cents < 0 and event.kind in _PAYMENTS and event.id not in charged:
                    balance += self.fee("overdraft", self.terms.overdraft_fee, event).amount_cents
                self._use_card_of_the_day(event)
                continue
            target = ample(moment) if event is None else event
            if change := target - balance:
                kind: EntryKind = "deposit" if change > 0 else "bill_payment"
                party = "Own account elsewhere" if change > 0 else "Credit card bill"
                balance += self.entry(kind, change, moment, counterparty=party).amount_cents
        self.account.balance_cents = balance

    def renumber(self, former: Account, day: date) -> None:
        """Move the entries from before `day` to the account's former number. Finish the statement first."""
        moment = self.moment_on(day, 1)
        carried = 0
        for entry in self.world.find(Entry, account_id=self.account.id):
            if entry.posted_at < moment:
                entry.account_id = former.id
                carried += entry.amount_cents
        former.balance_cents = carried
        self.entry("move", -carried, moment, former, related_id=self.account.id)
        self.entry("brought_forward", carried, moment, related_id=former.id)

    def _use_card_of_the_day(self, entry: Entry) -> None:
        """Move an entry that is older than its card to the card that the holder had then."""
        while entry.card_id:
            [card] = self.world.find(Card, id=entry.card_id)
            if not card.replaces_id or card.issued_on <= entry.posted_at.date():
                return
            entry.card_id = card.replaces_id
