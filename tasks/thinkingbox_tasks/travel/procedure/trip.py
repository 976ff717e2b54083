"""One booking, and the terms that its standing circumstances give it."""

from collections.abc import Iterable
from datetime import date, datetime, time
from functools import cached_property

from thinkingbox import Refusal
from thinkingbox_sandboxes.travel.tables import Assistance, Contract, Extra, Fare, Flight, Hotel, Room, Seat, Traveler
from thinkingbox_sandboxes.travel.tools.accounts import list_contracts
from thinkingbox_sandboxes.travel.tools.bookings import BookingFile, get_booking, list_bookings, list_seats
from thinkingbox_sandboxes.travel.tools.ground import get_hotel
from thinkingbox_tasks.shared.calls import all_pages
from thinkingbox_tasks.travel.dates import zone
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.remarks import Topic


def youngest_first(travelers: Iterable[Traveler]) -> int:
    """Return a sort key that puts the group with the youngest traveler first."""
    return -max(traveler.born_on for traveler in travelers).toordinal()


class Trip:
    def __init__(self, case: Case, file: BookingFile) -> None:
        self.case = case
        self.file = file
        self.id = file.booking.id
        self.booked_on: date = file.booking.booked_at.date()
        self.travelers = {traveler.id: traveler for traveler in file.travelers}
        self.flights = {flight.id: flight for flight in file.flights}
        self.rooms = [room for room in file.rooms if room.status in ("booked", "overbooked")]
        self.extras = [extra for extra in file.extras if extra.status == "booked"]
        self._under_bulletin: dict[str, bool] = {}

    @classmethod
    def asked_about(cls, case: Case) -> "Trip":
        """Find the booking that the client names, and make it the subject of the case."""
        desk = case.desk
        number = case.ask("booking_id")
        try:
            case.subject = desk.call(get_booking, number) if number else None
        except Refusal:
            case.subject = None
        if not case.subject:
            city = case.ask("city")
            bookings = all_pages(lambda page: desk.call(list_bookings, case.client.id, page))
            case.subject = desk.call(get_booking, next(booking.id for booking in bookings if booking.city == city))
        return cls(case, case.subject)

    @property
    def flight(self) -> Flight:
        """The booking's first flight."""
        return self.file.flights[0]

    @cached_property
    def seats(self) -> list[Seat]:
        return list(all_pages(lambda page: self.case.desk.call(list_seats, self.id, page)))

    @property
    def booked_seats(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.status == "booked"]

    def subjects_of(self, rule: str, topic: Topic) -> list[str]:
        return self.case.subjects_of(rule, topic, self.id, self.file.booking.notes)

    @cached_property
    def parts(self) -> list["Trip"]:
        """This booking, and any other that holds the trip's extras."""
        case, desk = self.case, self.case.desk
        if not self.subjects_of("LNK-1", "split_trip"):
            return [self]
        bookings = all_pages(lambda page: desk.call(list_bookings, case.client.id, page))
        others = [each for each in bookings if each.city == self.file.booking.city and each.id != self.id]
        files = [desk.call(get_booking, other.id) for other in others]
        return [self, *(Trip(case, file) for file in files if not file.flights)]

    def assistance(self, seat: Seat) -> Assistance:
        """Return the assistance that a seat has, or that a remark shows it should have."""
        cannot_walk = self.subjects_of("CAR-1", "cannot_walk")
        return "wheelchair" if self.holder(seat).name in cannot_walk else seat.assistance

    def note_lost_upgrade(self, seat: Seat) -> None:
        if seat.cabin == "business":
            self.case.lost_upgrades.append(self.flights[seat.flight_id])

    def arrivals(self, moved: dict[str, Flight]) -> dict[str, Flight]:
        """Return the flight that brings each traveler to the booking's city. `moved` overrides the booked ones."""
        booked = sorted(self.seats, key=lambda seat: self.flights[seat.flight_id].departs_at)
        outward = [seat for seat in booked if self.flights[seat.flight_id].destination != self.flight.origin]
        return {seat.traveler_id: self.flights[seat.flight_id] for seat in outward} | moved

    @cached_property
    def hotel(self) -> Hotel:
        return self.case.desk.call(get_hotel, self.rooms[0].hotel_id)

    def holder(self, seat: Seat) -> Traveler:
        return self.travelers[seat.traveler_id]

    def holders(self, seats: Iterable[Seat]) -> list[Traveler]:
        return list({seat.traveler_id: self.holder(seat) for seat in seats}.values())

    def guests(self, room: Room) -> list[Traveler]:
        return [traveler for traveler in self.file.travelers if traveler.room_id == room.id]

    def start_of(self, extra: Extra) -> datetime:
        offset = self.case.airports[extra.airport].utc_offset_minutes
        return datetime.combine(extra.local_day, time(extra.local_hour, extra.local_minute), zone(offset))

    @cached_property
    def contract(self) -> Contract | None:
        desk, company = self.case.desk, self.case.client.company
        if not company:
            return None
        contracts = sorted(desk.call(list_contracts, company), key=lambda contract: contract.first_day)
        then = next((each for each in contracts if each.first_day <= self.booked_on <= each.last_day), None)
        if then and self.file.booking.purpose == "business":
            return desk.value("STA-1", when_booked=then, newest=contracts[-1], none=None)
        return desk.value("STA-1", none=None, newest=contracts[-1])

    @cached_property
    def _standard_is_flex(self) -> bool:
        return self.contract is not None and self.case.desk.rule("STA-2", self.contract.standard_as_flex)

    def fare(self, seat: Seat) -> Fare:
        """Return the fare type whose rules apply to a seat, after any bulletin or contract."""
        case = self.case
        flight = self.flights[seat.flight_id]
        if flight.id not in self._under_bulletin:
            day = case.day_of(flight)
            self._under_bulletin[flight.id] = case.under_bulletin(
                "STA-6", "flights", day, flight.origin, flight.destination
            )
        return (
            "flex"
            if self._under_bulletin[flight.id] or (seat.fare == "standard" and self._standard_is_flex)
            else seat.fare
        )

    @cached_property
    def disputed(self) -> bool:
        return self.case.has_flag("STA-5", "chargeback", self.id)
