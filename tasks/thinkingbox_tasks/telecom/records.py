"""The carrier's catalogue and subscribers: those that every task starts with, and the means to plant more."""

from dataclasses import dataclass
from datetime import date, timedelta

from thinkingbox import World
from thinkingbox_sandboxes.telecom.tables import (
    Account,
    Addon,
    Area,
    Bill,
    BillItem,
    Customer,
    ItemKind,
    Line,
    Plan,
    Provisioning,
    Role,
    Sim,
    Zone,
)
from thinkingbox_sandboxes.telecom.terms import TelecomTerms
from thinkingbox_tasks.shared import people

Carrier = World[TelecomTerms]

SMALL_BOOST, LARGE_BOOST = "small data boost", "large data boost"
_DAYS_TO_PAY = 21
_PASS_DOLLARS: dict[Zone, dict[int, int]] = {"near": {3: 9, 7: 18, 14: 30}, "far": {3: 15, 7: 29, 14: 48}}
_COUNTRIES: dict[Zone, list[str]] = {
    "near": ["Canada", "Mexico", "Jamaica", "Costa Rica"],
    "far": ["Portugal", "Japan", "Kenya", "Norway", "Chile", "Vietnam"],
}


@dataclass(frozen=True)
class Subscription:
    line: Line
    provisioning: Provisioning
    sim: Sim


def populate(world: Carrier) -> None:
    _catalogue(world)
    for number, town in enumerate(people.TOWNS):
        world.add(Area(name=town, zone="home", indoor_coverage="good" if number % 4 else "weak"))
    for zone, countries in _COUNTRIES.items():
        for country in countries:
            world.add(Area(name=country, zone=zone))
    for _ in range(20):
        holder = customer(world, account(world), "holder")
        line = subscribe(world, holder, world.pick(*world.find(Plan)), people.town(world), world.day(20)).line
        bills(world, holder.account_id, [line], months=1)[0].paid_on = world.day(-2)


def _catalogue(world: Carrier) -> None:
    def price(dollars: int) -> int:
        return dollars * 100 + world.pick(-51, -1, 49, 95)

    for name, dollars, gigabytes, stops, hotspot in [
        ("Starter", 20, 5, True, False),
        ("Link", 29, 10, True, True),
        ("Everyday", 32, 15, False, False),
        ("Share", 38, 20, True, True),
        ("Plus", 44, 30, True, True),
        ("Voyager", 58, 60, False, True),
    ]:
        plan = Plan(
            name=name,
            monthly_cents=price(dollars),
            data_mb=gigabytes * 1000,
            when_used_up="stops" if stops else "slows",
            hotspot=hotspot,
            included_zone="near" if name == "Voyager" else None,
            on_sale=name != "Share",
        )
        world.add(plan)
    world.add(Addon(name=SMALL_BOOST, price_cents=price(7), data_mb=2_000))
    world.add(Addon(name=LARGE_BOOST, price_cents=price(16), data_mb=10_000))
    for zone, prices in _PASS_DOLLARS.items():
        for days, dollars in prices.items():
            world.add(Addon(name=f"{days}-day {zone} zone pass", price_cents=price(dollars), zone=zone, days=days))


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
    """Newest first. Those that have fallen due were paid in time."""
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
