"""Clients and bookings that add up.

A party is written as its fares, with `|` between families and marks after `+`: `standard light+child | flex+wheelchair`.
Rooms are written as their plans, and take the travelers two by two. The first traveler is the client.
"""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal, cast

from thinkingbox_sandboxes.travel.tables import (
    RATE_SCALE,
    Booking,
    Card,
    Client,
    Extra,
    Fare,
    Flight,
    Hotel,
    Payment,
    Plan,
    Refund,
    RefundReason,
    Room,
    Seat,
    SupplierHold,
    Traveler,
    Voucher,
    VoucherReason,
)
from thinkingbox_tasks.shared.people import FIRST_NAMES, LAST_NAMES, person
from thinkingbox_tasks.travel.planting.places import HOMES, Agency, Place, rate_on

Paid = Literal["card", "two_cards", "mostly_voucher"]
Legs = Literal["one", "onward", "return"]

_FARE_PERCENT: dict[Fare, int] = {"light": 70, "standard": 100, "flex": 150}
_HOTEL_NAMES = ("Amberline", "Belvane", "Cindermoor", "Dunlin", "Elderquay", "Fennick", "Gullhaven", "Hollin")


@dataclass
class Itinerary:
    """A planted booking with its rows."""

    booking: Booking
    home: Place
    place: Place
    flight: Flight
    travelers: list[Traveler] = field(default_factory=list)
    marks: list[list[str]] = field(default_factory=list)
    seats: list[Seat] = field(default_factory=list)
    """Every seat. Those on the first flight come first, in the order of the travelers."""
    rooms: list[Room] = field(default_factory=list)
    other_cents: int = 0
    """The cents paid for anything but seats and rooms."""
    refunded_cents: int = 0
    """The cents already refunded for anything but cancelled rooms."""

    def marked(self, mark: str) -> list[tuple[Traveler, Seat]]:
        return [(self.travelers[n], self.seats[n]) for n, marks in enumerate(self.marks) if mark in marks]

    @property
    def day(self) -> date:
        origin = self.home if self.flight.origin == self.home.code else self.place
        return origin.local(self.flight.departs_at).date()


def years_before(day: date, years: int) -> date:
    return day.replace(year=day.year - years, day=min(day.day, 28) if day.month == 2 else day.day)


def client(world: Agency, name: str | None = None, household: str | None = None) -> Client:
    who = person(world, name)
    province = world.pick("Aldermark", "Brevik", "Selwyn", "Tamarin")
    household = household or f"H{world.between(1_000_000, 9_999_999)}"
    row = world.add(Client(name=who.name, email=who.email, phone=who.phone, province=province, household=household))
    for number, days in enumerate(world.random.sample(range(300, 1400, 31), 3)):
        world.add(
            Card(
                client_id=row.id,
                last4=str(world.between(1000, 9999)),
                expires_on=world.day(days),
                is_default=number == 0,
            )
        )
    return row


def duration(km: int) -> timedelta:
    return timedelta(minutes=40 + km // 70 * 5)


def flight(
    world: Agency, origin: str, destination: str, km: int, departs: datetime, fare: int = 0, seats: int = 0
) -> Flight:
    departs = departs.replace(minute=departs.minute // 5 * 5)
    return world.add(
        Flight(
            number=f"{world.pick('Q7', 'Z4', 'X9')} {world.between(100, 999)}", origin=origin, destination=destination,
            distance_km=km, departs_at=departs, arrives_at=departs + duration(km), seats_left=seats,
            fare_cents=fare or 14_000 + km * 6 + world.between(0, 6_000),
        )
    )  # fmt: skip


def alternative(world: Agency, like: Flight, departs: datetime, seats: int, percent: int = 120) -> Flight:
    fare = like.fare_cents * percent // 100 + world.between(0, 300)
    return flight(world, like.origin, like.destination, like.distance_km, departs, fare, seats)


def onward_flights(world: Agency, trip: Itinerary, start: datetime) -> None:
    """Plant two days of flights with free seats on the route of the trip's second leg."""
    [second] = world.find(Flight, id=trip.seats[-1].flight_id)
    for hours in range(0, 50, 7):
        alternative(world, second, start + timedelta(hours=hours, minutes=world.between(0, 50)), 14)


def mark_operated(row: Flight, left_late: int = 0, landed_late: int = 0) -> None:
    row.status = "operated"
    row.seats_left = 0
    row.left_at = row.departs_at + timedelta(minutes=left_late)
    row.landed_at = row.arrives_at + timedelta(minutes=landed_late)


def book(
    world: Agency, owner: Client, home: Place, place: Place, first: Flight, party: str, booked_at: datetime
) -> Itinerary:
    """Plant a booking and seat its party. The first traveler is the client, unless marked `guest`."""
    trip = Itinerary(world.add(Booking(client_id=owner.id, city=place.city, booked_at=booked_at)), home, place, first)
    own_first, own_last = owner.name.split()
    firsts = world.random.sample([name for name in FIRST_NAMES if name != own_first], len(FIRST_NAMES) - 1)
    taken = {traveler.name for traveler in world.find(Traveler)}
    families = [own_last, *world.random.sample([name for name in LAST_NAMES if name != own_last], 6)]
    for family, members in zip(families, party.split("|"), strict=False):
        for fare, *marks in (member.split("+") for member in members.split()):
            is_client = not trip.travelers and "guest" not in marks
            name = owner.name if is_client else f"{firsts.pop()} {family}"
            while name in taken and not is_client:
                name = f"{firsts.pop()} {family}"
            born = _birthday(world, trip, marks)
            if is_client:
                born = date(1965, 1, 1) + timedelta(days=int(owner.id[-6:]) % 9_000)
            trip.travelers.append(
                world.add(
                    Traveler(booking_id=trip.booking.id, name=name, born_on=born, family=family, is_client=is_client)
                )
            )
            trip.marks.append([fare, *marks])
    seat_party(world, trip, first)
    return trip


def _birthday(world: Agency, trip: Itinerary, marks: list[str]) -> date:
    ages = {"infant": (1, 1), "child": (4, 9), "teen": (14, 14)}
    years = world.between(*next((ages[mark] for mark in marks if mark in ages), (27, 70)))
    born = years_before(trip.day, years) - timedelta(days=world.between(20, 300))
    while any(traveler.born_on == born for traveler in trip.travelers):
        born -= timedelta(days=1)
    return born


def seat_party(world: Agency, trip: Itinerary, on: Flight) -> None:
    tax = world.between(3_800, 9_500)
    for traveler, (label, *marks) in zip(trip.travelers, trip.marks, strict=True):
        fare = cast(Fare, label)
        cents = on.fare_cents * _FARE_PERCENT[fare] // 100 + world.between(-15, 15) * 100
        seat = world.add(
            Seat(
                booking_id=trip.booking.id,
                traveler_id=traveler.id,
                flight_id=on.id,
                fare=fare,
                fare_cents=cents,
                tax_cents=tax,
            )
        )
        if "wheelchair" in marks:
            seat.assistance = "wheelchair"
        elif "guide" in marks:
            seat.assistance = "guide"
        seat.checked_in = "checked_in" in marks and on is trip.flight
        seat.cabin = "business" if "upgraded" in marks else "economy"
        if "cheap" in marks:
            seat.fare_cents = world.terms.cancel_fee - world.between(900, 2_500)
        if "held" in marks:
            world.add(SupplierHold(record_id=seat.id))
        trip.seats.append(seat)


def mark_flown(trip: Itinerary) -> None:
    for seat, marks in zip(trip.seats, trip.marks, strict=True):
        seat.status = "no_show" if "no_show" in marks else "flown"


def past_trip(world: Agency, owner: Client, place: Place, party: str, days_ago: int, hour: int = 10) -> Itinerary:
    home = world.pick(*HOMES)
    first = flight(world, home.code, place.code, place.km, home.at(world.day(-days_ago), hour, world.between(0, 59)))
    trip = book(world, owner, home, place, first, party, world.moment(-days_ago - world.between(20, 60)))
    late = world.between(0, 20)
    mark_operated(first, late, late)
    mark_flown(trip)
    return trip


def hotel(world: Agency, place: Place, stars: int = 4, km: int = 1, step_free: bool = True) -> Hotel:
    taken = {each.name for each in world.find(Hotel, airport=place.code)}
    names = [f"The {stem} {place.city}" for stem in _HOTEL_NAMES]
    name = world.pick(*(name for name in names if name not in taken))
    return world.add(
        Hotel(
            name=name, airport=place.code, utc_offset_minutes=place.offset, currency=place.currency, stars=stars,
            km_from_center=km, step_free=step_free, city_tax_minor=world.pick(180, 225, 310, 375),
        )
    )  # fmt: skip


def add_rooms_and_extras(
    world: Agency, trip: Itinerary, arrival: datetime, rooms: str, extras: str, nights: int
) -> None:
    """Add the rooms, and the extras: `transfer`, `tour` on the first morning and `late_tour` on the last evening."""
    place, terms = trip.place, world.terms
    check_in = (place.local(arrival) - timedelta(hours=terms.night_ends_hour)).date()
    if rooms:
        house = hotel(world, place)
        rate = rate_on(world, place.currency, trip.booking.booked_at.date())
        for plan, *marks in (room.split("+") for room in rooms.split()):
            nightly = world.between(9_000, 17_000) // 50 * 50
            room = Room(
                booking_id=trip.booking.id,
                hotel_id=house.id,
                plan=cast(Plan, plan),
                check_in=check_in,
                check_out=check_in + timedelta(days=nights),
                nightly_minor=nightly,
                paid_cents=nightly * nights * rate // RATE_SCALE,
            )
            if "overbooked" in marks:
                room.status = "overbooked"
            elif "cancelled" in marks:
                room.status = "cancelled"
            room.late_arrival = not terms.night_ends_hour <= place.local(arrival).hour < terms.late_arrival_hour
            trip.rooms.append(world.add(room))
            if "held" in marks:
                world.add(SupplierHold(record_id=room.id))
        for number, traveler in enumerate(trip.travelers):
            traveler.room_id = trip.rooms[min(number // 2, len(trip.rooms) - 1)].id
    starts = {
        "transfer": place.local(arrival + timedelta(minutes=terms.transfer_minutes)),
        "tour": place.at(check_in + timedelta(days=1), 10, 30),
        "late_tour": place.at(check_in + timedelta(days=nights - 1), 18),
    }
    for kind in extras.split():
        start = starts[kind]
        cents = world.between(60, 190) * 100
        world.add(
            Extra(
                booking_id=trip.booking.id,
                kind="transfer" if kind == "transfer" else "tour",
                airport=place.code,
                local_day=start.date(),
                local_hour=start.hour,
                local_minute=start.minute,
                paid_cents=cents,
            )
        )
        trip.other_cents += cents


def voucher(world: Agency, client_id: str, reason: str, cents: int, issued_on: date) -> Voucher:
    days = world.terms.fare_voucher_days - 20 if reason == "fare" else world.terms.voucher_days
    return world.add(
        Voucher(
            client_id=client_id,
            reason=cast(VoucherReason, reason),
            amount_cents=cents,
            balance_cents=cents,
            issued_on=issued_on,
            expires_on=issued_on + timedelta(days=days),
        )
    )


def pay(world: Agency, trip: Itinerary, paid: Paid = "card") -> None:
    """Plant the payments, once the booking's prices are final. The first is never made with the default card."""
    booking = trip.booking
    day = trip.booking.booked_at.date()
    total = sum(seat.fare_cents + seat.tax_cents for seat in trip.seats) + sum(room.paid_cents for room in trip.rooms)
    total += trip.other_cents - booking.party_discount_cents
    cards = world.find(Card, client_id=booking.client_id)
    small = total * world.between(8, 9) // 100
    main = {"card": total, "two_cards": total - small, "mostly_voucher": small}[paid]
    latest = world.add(Payment(booking_id=booking.id, card_id=cards[1].id, amount_cents=main, made_on=day))
    if paid == "two_cards":
        latest = world.add(
            Payment(booking_id=booking.id, card_id=cards[2].id, amount_cents=small, made_on=day + timedelta(days=6))
        )
    elif paid == "mostly_voucher":
        spent = voucher(world, booking.client_id, "fare", total - small, day - timedelta(days=40))
        spent.balance_cents = 0
        world.add(Payment(booking_id=booking.id, voucher_id=spent.id, amount_cents=total - small, made_on=day))
    earlier = sum(room.paid_cents for room in trip.rooms if room.status == "cancelled") + trip.refunded_cents
    if earlier:
        latest.refunded_cents = earlier
        reason: RefundReason = "cancellation" if trip.rooms else "taxes"
        if not trip.seats:
            reason = "group_release"
        world.add(Refund(payment_id=latest.id, amount_cents=earlier, reason=reason, made_on=world.day(-3)))
