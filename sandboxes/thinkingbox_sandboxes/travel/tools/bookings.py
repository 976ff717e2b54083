"""Bookings and the people on them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from thinkingbox import Db, LooseText, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.travel.tables import (
    Assistance,
    Booking,
    Client,
    Document,
    Extra,
    Flight,
    Payment,
    Room,
    Seat,
    Traveler,
)


@dataclass(frozen=True)
class BookingFile:
    booking: Booking
    travelers: list[Traveler]
    flights: list[Flight]
    rooms: list[Room]
    extras: list[Extra]
    payments: list[Payment]


@dataclass(frozen=True)
class PastSeat:
    seat: Seat
    traveler: Traveler
    origin: str
    departs_at: datetime


@dataclass(frozen=True)
class Reissue:
    traveler: Traveler
    requests_dropped: list[Assistance]


@tool()
def list_bookings(db: Db, client_id: str, page: PageNumber = 1) -> Page[Booking]:
    """A client's bookings, the most recently made first."""
    bookings = db.find(Booking, client_id=db.require(Client, client_id).id)
    return page_of(sorted(bookings, key=lambda booking: booking.booked_at, reverse=True), page)


@tool()
def get_booking(db: Db, booking_id: str) -> BookingFile:
    """A booking with its travelers, flights, rooms, extras and payments. Seats are in list_seats.
    A flight's departs_at and arrives_at are its schedule; left_at and landed_at are what happened."""
    booking = db.require(Booking, booking_id)
    flights = [db.require(Flight, key) for key in sorted({s.flight_id for s in db.find(Seat, booking_id=booking.id)})]
    return BookingFile(
        booking,
        db.find(Traveler, booking_id=booking.id),
        sorted(flights, key=lambda flight: flight.departs_at),
        db.find(Room, booking_id=booking.id),
        db.find(Extra, booking_id=booking.id),
        db.find(Payment, booking_id=booking.id),
    )


@tool()
def list_seats(db: Db, booking_id: str, page: PageNumber = 1) -> Page[Seat]:
    """A booking's seats: one for each traveler on each flight, with the fare and the taxes that were paid for it."""
    return page_of(db.find(Seat, booking_id=db.require(Booking, booking_id).id), page)


@tool()
def list_past_seats(
    db: Db, client_id: str, status: Literal["flown", "no_show", "taxes_claimed", "taxes_queried"], page: PageNumber = 1
) -> Page[PastSeat]:
    """The seats with this status on all of a client's bookings, whoever they were for, the latest flight first."""
    found = []
    for seat in db.among(Seat, "booking_id", db.find(Booking, client_id=db.require(Client, client_id).id)):
        if seat.status == status:
            flight = db.require(Flight, seat.flight_id)
            found.append(PastSeat(seat, db.require(Traveler, seat.traveler_id), flight.origin, flight.departs_at))
    return page_of(sorted(found, key=lambda past: past.departs_at, reverse=True), page)


@tool()
def list_documents(db: Db, booking_id: str, page: PageNumber = 1) -> Page[Document]:
    """The passports and certificates uploaded for a booking's travelers."""
    travelers = db.find(Traveler, booking_id=db.require(Booking, booking_id).id)
    return page_of(db.among(Document, "traveler_id", travelers), page)


@tool(writes=True)
def rename_traveler(db: Db, traveler_id: str, name: LooseText) -> Reissue:
    """Set a traveler's full name. The airline reissues all their seats, without special requests. This charges nothing."""
    if not name:
        raise Refusal("The name must not be empty.")
    traveler = db.require(Traveler, traveler_id)
    traveler.name = name
    dropped: set[Assistance] = set()
    for seat in db.find(Seat, traveler_id=traveler.id, status="booked"):
        dropped.add(seat.assistance)
        seat.assistance = "none"
    return Reissue(traveler, sorted(kind for kind in dropped if kind != "none"))
