"""Moving seats, and what that does to the rest of a booking."""

from datetime import date, datetime, timedelta

from thinkingbox import Timeout
from thinkingbox_sandboxes.travel.tables import Extra, Flight, Seat
from thinkingbox_sandboxes.travel.tools.air import move_seat, request_assistance, search_flights, undo_check_in
from thinkingbox_sandboxes.travel.tools.bookings import list_seats
from thinkingbox_sandboxes.travel.tools.ground import cancel_extra, change_room_dates, move_extra
from thinkingbox_tasks.shared.deskwork import every
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.money import refund
from thinkingbox_tasks.travel.procedure.trip import Trip


def on_sale(case: Case, like: Flight, first_day: date, last_day: date) -> list[Flight]:
    found = every(lambda page: case.desk.call(search_flights, like.origin, like.destination, first_day, last_day, page))
    return [flight for flight in found if flight.status == "scheduled" and flight.id != like.id]


def released(case: Case, seat: Seat) -> bool:
    """Free the seat of its check-in. The likely mistake is to give up on it."""
    if seat.checked_in:
        if case.desk.choose("SUP-1", "undo_first", "give_up") == "give_up":
            return False
        case.desk.call(undo_check_in, seat.id)
    return True


def move(trip: Trip, seat: Seat, flight: Flight) -> None:
    case, desk = trip.case, trip.case.desk
    if not released(case, seat):
        return
    try:
        desk.call(move_seat, seat.id, flight.id)
    except Timeout:
        now = next(each for each in every(lambda page: desk.call(list_seats, trip.id, page)) if each.id == seat.id)
        if not desk.rule("GEN-6", now.flight_id == flight.id):
            desk.call(move_seat, seat.id, flight.id)
    case.new_itinerary = True
    if seat.assistance != "none" and desk.rule("SUP-2", True):
        desk.call(request_assistance, seat.id, seat.assistance)


def extra_value(trip: Trip, extra: Extra) -> int:
    case = trip.case
    in_time = case.hours_ahead(trip.start_of(extra)) >= case.terms.extra_notice_hours
    return extra.paid_cents * case.desk.rule("CAN-6", in_time)


def move_transfer(trip: Trip, arrival: datetime) -> None:
    case, pickup = trip.case, arrival + timedelta(minutes=trip.case.terms.transfer_minutes)
    for extra in trip.extras:
        if extra.kind == "transfer" and case.desk.rule("SUP-5", trip.start_of(extra) != pickup):
            local = case.local(pickup, extra.airport)
            case.desk.call(move_extra, extra.id, local.date(), local.hour, local.minute)


def knock_on(trip: Trip, moved: dict[str, Flight], *, disrupted: bool) -> None:
    """`moved` gives the new flight by traveler. Anyone else arrives on their last flight as booked."""
    case, desk = trip.case, trip.case.desk
    booked = sorted(trip.seats, key=lambda seat: trip.flights[seat.flight_id].departs_at)
    flights = {seat.traveler_id: trip.flights[seat.flight_id] for seat in booked} | moved
    last, cents = max(flight.arrives_at for flight in flights.values()), 0
    move_transfer(trip, last)
    for room in trip.rooms:
        first = min((flights[guest.id] for guest in trip.guests(room)), key=lambda flight: flight.arrives_at)
        arrival = case.local(first.arrives_at, first.destination)
        night = (arrival - timedelta(hours=case.terms.night_ends_hour)).date()
        if desk.rule("SUP-6", night > room.check_in):
            night = night if night > room.check_in else arrival.date()
            desk.call(change_room_dates, room.id, night)
            if desk.rule("SUP-7", disrupted):
                cents += case.share(
                    room.paid_cents, (night - room.check_in).days, (room.check_out - room.check_in).days
                )
    for tour in trip.extras:
        if tour.kind == "tour" and desk.rule("SUP-8", trip.start_of(tour) < last):
            desk.call(cancel_extra, tour.id)
            cents += tour.paid_cents if disrupted else extra_value(trip, tour)
    refund(trip, cents, "disruption" if disrupted else "cancellation")
