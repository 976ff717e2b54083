"""Company contracts and bulletins, planted around a booking."""

from datetime import timedelta
from typing import Literal

from thinkingbox_sandboxes.travel.tables import Booking, Bulletin, Client, Contract
from thinkingbox_tasks.travel.planting.places import Agency
from thinkingbox_tasks.travel.planting.records import Itinerary

ContractCase = Literal["since_lapsed", "signed_later", "fee_only", "flex_only", "leisure"]
BulletinCase = Literal["last_day", "extended", "shortened", "withdrawn", "hotels_only"]
Cover = Literal["flights", "hotels", "flights_and_hotels", "nothing"]

_CONTRACTS: dict[ContractCase, list[tuple[int, int, bool, bool]]] = {
    # A contract is its first and last day, counted from the day of booking, then whether it waives the service fee
    # and whether it treats standard fares as flex.
    "since_lapsed": [(-364, 0, True, True), (1, 365, False, False)],
    "signed_later": [(-380, -15, True, False), (1, 365, True, True)],
    "fee_only": [(-500, -136, False, True), (-135, 230, True, False)],
    "flex_only": [(-350, 14, False, True), (15, 380, True, False)],
    "leisure": [(-100, 265, True, True)],
}
_BULLETINS: dict[BulletinCase, list[tuple[Cover, int]]] = {
    # Each replaces the one before. The number is the last day, counted from the day of the flight.
    "last_day": [("flights", 0)],
    "extended": [("flights", -1), ("flights_and_hotels", 2)],
    "shortened": [("flights_and_hotels", 1), ("flights_and_hotels", 3), ("flights_and_hotels", -1)],
    "withdrawn": [("flights_and_hotels", 2), ("nothing", 2)],
    "hotels_only": [("flights", 2), ("hotels", 2)],
}


def plant_contracts(world: Agency, client: Client, booking: Booking, case: ContractCase) -> None:
    client.company = world.pick("Quillfeather Surveying", "Ormolu Freightworks", "Pellam Gasket Works")
    booking.purpose = "leisure" if case == "leisure" else "business"
    day = booking.booked_at.date()
    for first, last, waives, as_flex in _CONTRACTS[case]:
        world.add(
            Contract(
                company=client.company,
                first_day=day + timedelta(days=first),
                last_day=day + timedelta(days=last),
                waives_service_fee=waives,
                standard_as_flex=as_flex,
            )
        )


def plant_bulletins(world: Agency, trip: Itinerary, case: BulletinCase) -> None:
    trouble = world.pick("Storm warning", "Ground staff strike", "Flood alert")
    replaced = None
    airport = trip.home if case == "last_day" else trip.place
    for number, (covers, last) in enumerate(_BULLETINS[case]):
        replaced = world.add(
            Bulletin(
                airport=airport.code,
                issued_on=world.day(2 * number - 6),
                covers=covers,
                first_day=trip.day - timedelta(days=3),
                last_day=trip.day + timedelta(days=last),
                replaces_id=replaced,
                headline=f"{trouble}, {airport.city}",
            )
        ).id
