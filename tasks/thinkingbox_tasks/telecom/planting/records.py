"""Plants accounts, lines, bills and phones that add up."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from thinkingbox import World
from thinkingbox_sandboxes.telecom.phone.state import MESSAGES, App, Handset, PhoneContact, Surroundings
from thinkingbox_sandboxes.telecom.tables import (
    Account,
    Addon,
    Area,
    Bill,
    BillItem,
    Credit,
    CreditReason,
    Customer,
    ItemKind,
    Line,
    Outage,
    Plan,
    Provisioning,
    Purchase,
    Role,
    Sim,
    Suspension,
)
from thinkingbox_sandboxes.telecom.terms import TelecomTerms
from thinkingbox_sandboxes.telecom.tools.money import purchase_of
from thinkingbox_tasks.shared import people

Carrier = World[TelecomTerms]

SMALL_BOOST = "small data boost"
LARGE_BOOST = "large data boost"
_DAYS_TO_PAY = 21
_MODELS = ("Arden 12", "Arden 14 Pro", "Kite S8", "Kite Mini", "Pellam One", "Sorrel X3")
_APPS = ("Nightowl", "Tunewell", "Chatterly", "Playdeck", "Snapjar", "Cloudberry", "Matchday", "Pocketline")


@dataclass(frozen=True)
class Subscription:
    line: Line
    provisioning: Provisioning
    sim: Sim


def account(world: Carrier) -> Account:
    return world.add(Account(card_last4=str(world.between(1000, 9999))))


def customer(world: Carrier, of: Account, role: Role, name: str | None = None) -> Customer:
    person = people.person(world, name)
    return world.add(Customer(account_id=of.id, name=person.name, email=person.email, role=role))


def eight_digits(world: Carrier) -> str:
    return str(world.between(10**7, 10**8 - 1))


def subscribe(world: Carrier, user: Customer, plan: Plan, town: str, renews_on: date) -> Subscription:
    line = Line(
        user_id=user.id,
        number=people.person(world).phone,
        plan_id=plan.id,
        home_town=town,
        renews_on=renews_on,
        data_used_mb=world.between(2_100, 4_500),
        handset_bought_on=world.day(-world.between(100, 900)),
    )
    world.add(line)
    sim = Sim(
        line_id=line.id,
        kind="card",
        status="active",
        issued_on=world.day(-world.between(400, 1200)),
        puk=eight_digits(world),
    )
    return Subscription(line, world.add(Provisioning(line_id=line.id)), world.add(sim))


def bills(world: Carrier, account_id: str, lines: list[Line], months: int) -> list[Bill]:
    """Plant monthly bills, and return them newest first. Those that have fallen due were paid on time."""
    issued = []
    for month in range(1, months + 1):
        day = lines[0].renews_on - timedelta(days=month * world.terms.month_days)
        bill = world.add(Bill(account_id=account_id, issued_on=day, due_on=day + timedelta(days=_DAYS_TO_PAY)))
        if bill.due_on < world.today:
            bill.paid_on = bill.due_on - timedelta(days=world.between(0, 9))
        for line in lines:
            [plan] = world.find(Plan, id=line.plan_id)
            add_item(world, bill, line, "plan", f"{plan.name} plan", day, plan.monthly_cents)
        issued.append(bill)
    return issued


def add_item(world: Carrier, bill: Bill, line: Line, kind: ItemKind, description: str, day: date, cents: int) -> None:
    world.add(
        BillItem(bill_id=bill.id, line_id=line.id, kind=kind, description=description, day=day, amount_cents=cents)
    )
    bill.total_cents += cents


@dataclass
class Records:
    """One customer's rows at the carrier and on the phone. Every service works until a fault is planted."""

    world: Carrier
    account: Account
    subscription: Subscription
    plan: Plan
    bills: list[Bill]
    """The account's bills, newest first."""
    area: Area
    home_on: date

    def __post_init__(self) -> None:
        world = self.world
        self.terms = world.terms
        self.line = self.subscription.line
        self.provisioning = self.subscription.provisioning
        self.sim = self.subscription.sim
        weak = self.area.indoor_coverage == "weak"
        abroad = self.area.zone != "home"
        self.line.wifi_calling = weak
        handset = Handset(
            line_id=self.line.id,
            model=world.pick(*_MODELS),
            sim_id=self.sim.id,
            saved_wifi_networks=world.between(3, 14),
            heard_voicemails=world.between(2, 12),
            data_roaming=abroad,
            wifi_calling=weak,
        )
        self.handset = world.add(handset)
        self.surroundings = world.add(Surroundings(area_id=self.area.id))
        self.messages = world.add(App(name=MESSAGES))
        self.app, self.other_app, *_ = [world.add(App(name=name)) for name in world.random.sample(_APPS, 4)]
        names = world.random.sample(people.FIRST_NAMES, 3)
        self.contact, self.other_contact, _ = [world.add(PhoneContact(name=name)) for name in names]
        if abroad and self.plan.included_zone != self.area.zone:
            self.travel_pass = self.add_purchase(
                f"14-day {self.area.zone} zone pass", self.home_on - timedelta(days=13)
            )

    def add_purchase(self, addon: str, day: date) -> Purchase:
        return self.world.add(purchase_of(self.world.find(Addon, name=addon)[0], self.line, day))

    def suspend(self, reason: Suspension, days_ago: int) -> None:
        self.line.suspension = reason
        self.line.suspended_on = self.world.day(-days_ago)

    def add_outage(
        self, affects: Literal["everything", "data"], hours: float, ended: int | None = None, planned: bool = False
    ) -> None:
        """Plant an outage that ended `ended` days ago, or by default one that is still going on."""
        end = self.world.now if ended is None else self.world.moment(-ended)
        outage = Outage(area_id=self.area.id, affects=affects, planned=planned, began_at=end - timedelta(hours=hours))
        outage.ended_at = None if ended is None else end
        self.world.add(outage)

    def last_month(self, days_before_the_bill: int) -> date:
        return self.bills[0].issued_on - timedelta(days=days_before_the_bill)

    def add_bill_item(self, kind: ItemKind, description: str, day: date, cents: int) -> None:
        add_item(self.world, self.bills[0], self.line, kind, description, day, cents)

    def add_billed_purchase(self, addon: str, day: date) -> Purchase:
        purchase = self.add_purchase(addon, day)
        if purchase.data_mb:
            purchase.ends_on = self.bills[0].issued_on
        self.add_bill_item("addon", purchase.name, day, purchase.price_cents)
        return purchase

    def add_credit(self, reason: CreditReason, cents: int, days_ago: int) -> None:
        self.world.add(
            Credit(line_id=self.line.id, reason=reason, amount_cents=cents, made_on=self.world.day(-days_ago))
        )
