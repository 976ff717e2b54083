"""Flights and seats. None of these tools moves money or miles."""

from dataclasses import dataclass
from datetime import date

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.travel.tables import Assistance, Flight, Retiming, Seat, SupplierHold


@dataclass(frozen=True)
class Reply:
    seat: Seat
    airline_message: str


def _open_seat(db: Db, seat_id: str) -> Seat:
    seat = db.require(Seat, seat_id)
    if seat.status != "booked":
        raise Refusal(f"This seat's status is {seat.status}, so it cannot be changed.")
    return seat


def _released_seat(db: Db, seat_id: str) -> Seat:
    seat = _open_seat(db, seat_id)
    if seat.checked_in:
        raise Refusal("The traveler is checked in, and the airport controls this seat.")
    return seat


@tool()
def search_flights(
    db: Db, origin: str, destination: str, first_day: date, last_day: date, page: PageNumber = 1
) -> Page[Flight]:
    """Flights between two airport codes, in order of departure. The two days are UTC dates, and both are included.
    fare_cents is today's fare for one seat of any fare type, without taxes."""
    flights = db.find(Flight, origin=origin.upper(), destination=destination.upper())
    within = [flight for flight in flights if first_day <= flight.departs_at.date() <= last_day]
    return page_of(sorted(within, key=lambda flight: flight.departs_at), page)


@tool()
def list_retimings(db: Db, flight_id: str) -> list[Retiming]:
    """Every change that the airline has made to a flight's schedule."""
    return db.find(Retiming, flight_id=db.require(Flight, flight_id).id)


@tool(writes=True)
def move_seat(db: Db, seat_id: str, flight_id: str) -> Reply:
    """Move one seat to the economy cabin of another flight on the same route. This charges nothing, and the old place
    is lost for good."""
    seat = _released_seat(db, seat_id)
    flight = db.require(Flight, flight_id)
    old = db.require(Flight, seat.flight_id)
    if flight.id == old.id or (flight.origin, flight.destination) != (old.origin, old.destination):
        raise Refusal("The new flight must be another flight on the same route.")
    if flight.status != "scheduled" or flight.departs_at <= db.now or not flight.seats_left:
        raise Refusal("That flight has no seat on sale.")
    dropped = "" if seat.assistance == "none" else f" The {seat.assistance} request was not carried over."
    flight.seats_left -= 1
    seat.flight_id = flight.id
    seat.assistance = "none"
    seat.cabin = "economy"
    return Reply(seat, f"Confirmed on {flight.number}.{dropped}")


@tool(writes=True)
def cancel_seat(db: Db, seat_id: str) -> Seat:
    """Cancel one seat. This refunds nothing, and cannot be undone."""
    seat = _released_seat(db, seat_id)
    seat.status = "cancelled"
    return seat


@tool(writes=True)
def undo_check_in(db: Db, seat_id: str) -> Seat:
    """Take back a traveler's check-in for one seat. Only the traveler can check in again."""
    seat = _open_seat(db, seat_id)
    seat.checked_in = False
    return seat


@tool(writes=True)
def request_assistance(db: Db, seat_id: str, assistance: Assistance) -> Seat:
    """Ask the airline for assistance for one seat."""
    seat = _open_seat(db, seat_id)
    seat.assistance = assistance
    return seat


@tool(writes=True)
def upgrade_seat(db: Db, seat_id: str) -> Reply:
    """Ask the airline to move a seat to the business cabin. This takes no miles, and cannot be undone."""
    seat = _open_seat(db, seat_id)
    if seat.cabin != "economy":
        raise Refusal("An upgrade has already been asked for on this seat.")
    if db.find(SupplierHold, record_id=seat.id):
        seat.cabin = "waitlisted"
        return Reply(seat, "Request received and placed on the waitlist.")
    seat.cabin = "business"
    return Reply(seat, "Request received and confirmed.")


@tool(writes=True)
def claim_taxes(db: Db, seat_id: str) -> Seat:
    """Reclaim the taxes on a missed seat from the airline. This pays the client nothing, and cannot be undone."""
    seat = db.require(Seat, seat_id)
    if seat.status != "no_show":
        raise Refusal(f"This seat's status is {seat.status}, not no_show.")
    seat.status = "taxes_queried" if db.find(SupplierHold, record_id=seat.id) else "taxes_claimed"
    return seat
