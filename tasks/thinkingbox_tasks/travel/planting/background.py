"""The airports, rates, holidays and other clients that every task starts with."""

from thinkingbox_sandboxes.travel.tables import Airport, Currency, Holiday, Rate
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.places import FAR, HOMES, NEAR, Agency

_RATES: dict[Currency, int] = {"EUR": 10_900, "GBP": 12_700, "CHF": 11_400}


def populate(world: Agency) -> None:
    for place in (*HOMES, *NEAR, *FAR):
        world.add(
            Airport(
                code=place.code,
                city=place.city,
                utc_offset_minutes=place.offset,
                currency=place.currency,
                connection_minutes=world.pick(40, 45, 55, 60, 75),
            )
        )
    for currency, usual in _RATES.items():
        for week in range(-36, 28):
            world.add(
                Rate(
                    currency=currency,
                    published_on=world.day(week * 7),
                    dollars_per_10000=usual + world.between(-260, 260),
                )
            )
    for week in range(-6, 40, 5):
        world.add(Holiday(day=world.day(week * 7 + world.pick(0, 4))))
    for _ in range(26):
        client = records.client(world)
        party = world.pick("standard", "light light", "flex standard standard+child")
        itinerary = records.past_trip(world, client, world.pick(*NEAR, *FAR), party, world.between(30, 500))
        records.pay(world, itinerary)
