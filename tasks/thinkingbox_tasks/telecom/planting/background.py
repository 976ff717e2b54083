"""The carrier's plans, areas and other subscribers, which every task starts with."""

from thinkingbox_sandboxes.telecom.tables import Addon, Area, Plan, Zone
from thinkingbox_tasks.shared import people
from thinkingbox_tasks.telecom.planting.records import (
    LARGE_BOOST,
    SMALL_BOOST,
    Carrier,
    account,
    bills,
    customer,
    subscribe,
)

_PASS_DOLLARS: dict[Zone, dict[int, int]] = {"near": {3: 9, 7: 18, 14: 30}, "far": {3: 15, 7: 29, 14: 48}}
_COUNTRIES: dict[Zone, list[str]] = {
    "near": ["Canada", "Mexico", "Jamaica", "Costa Rica"],
    "far": ["Portugal", "Japan", "Kenya", "Norway", "Chile", "Vietnam"],
}


def populate(world: Carrier) -> None:
    _plant_catalogue(world)
    for number, town in enumerate(people.TOWNS):
        world.add(Area(name=town, zone="home", indoor_coverage="good" if number % 4 else "weak"))
    for zone, countries in _COUNTRIES.items():
        for country in countries:
            world.add(Area(name=country, zone=zone))
    for _ in range(20):
        holder = customer(world, account(world), "holder")
        line = subscribe(world, holder, world.pick(*world.find(Plan)), people.town(world), world.day(20)).line
        bills(world, holder.account_id, [line], months=1)[0].paid_on = world.day(-2)


def _plant_catalogue(world: Carrier) -> None:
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
