"""Moving seats, and what that does to the rest of a booking."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta

from thinkingbox import Timeout
from thinkingbox_sandboxes.travel.tables import Extra, Flight, Seat
from thinkingbox_sandboxes.travel.tools.air import move_seat, request_assistance, search_flights, undo_check_in
from thinkingbox_sandboxes.travel.tools.bookings import list_seats
from thinkingbox_sandboxes.travel.tools.ground import cancel_extra, change_room_dates, move_extra
from thinkingbox_tasks.shared.calls import all_pages
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.follow_ups import escort_minors, first_to_land, guarantee_if_late
from thinkingbox_tasks.travel.procedure.money import refund
from thinkingbox_tasks.travel.procedure.trip import Trip


def flights_on_sale(case: Case, like: Flight, first_day: date, last_day: date) -> list[Flight]:
    found = all_pages(
        lambda page: case.desk.call(search_flights, like.origin, like.destination, first_day, last_day, page)
    )
    return [flight for flight in found if flight.status == "scheduled" and flight.id != like.id]


def release_check_in(case: Case, seat: Seat) -> bool:
    """Undo a seat's check-in, if any. Return False only when SUP-1 is flipped, so that the agent gives up."""
    if seat.checked_in:
        if case.desk.choose("SUP-1", "undo_first", "give_up") == "give_up":
            return False
        case.desk.call(undo_check_in, seat.id)
    return True


def rebook_seat(trip: Trip, seat: Seat, flight: Flight) -> None:
    case, desk = trip.case, trip.case.desk
    if not release_check_in(case, seat):
        return
    try:
        desk.call(move_seat, seat.id, flight.id)
    except Timeout:
        now = next(each for each in all_pages(lambda page: desk.call(list_seats, trip.id, page)) if each.id == seat.id)
        if not desk.rule("GEN-6", now.flight_id == flight.id):
            desk.call(move_seat, seat.id, flight.id)
    case.new_itinerary = True
    trip.note_lost_upgrade(seat)
    if seat.assistance != "none" and desk.rule("SUP-2", True):
        desk.call(request_assistance, seat.id, seat.assistance)


def refund_for_extra(trip: Trip, extra: Extra) -> int:
    case = trip.case
    in_time = case.hours_ahead(trip.start_of(extra)) >= case.terms.extra_notice_hours
    return extra.paid_cents if case.desk.rule("CAN-6", in_time) else 0


def move_transfer(trip: Trip, arrival: datetime) -> None:
    case = trip.case
    pickup = arrival + timedelta(minutes=trip.case.terms.transfer_minutes)
    for extra in (extra for part in trip.parts for extra in part.extras):
        if extra.kind == "transfer" and case.desk.rule("SUP-5", trip.start_of(extra) != pickup):
            local = case.local(pickup, extra.airport)
            case.desk.call(move_extra, extra.id, local.date(), local.hour, local.minute)


def _keep_connections(trip: Trip, moved: dict[str, Flight]) -> dict[str, Flight]:
    """Move the onward seats that can no longer be reached, and return each traveler's last outward flight."""
    case = trip.case
    last = dict(moved)
    offered: dict[str, list[Flight]] = {}
    reseated = []
    for seat in trip.booked_seats:
        inbound = moved.get(seat.traveler_id)
        onward = trip.flights[seat.flight_id]
        if not inbound or onward.origin != inbound.destination or onward.destination == trip.flight.origin:
            continue
        ready = inbound.arrives_at + timedelta(minutes=case.airports[onward.origin].connection_minutes)
        if case.desk.rule("SUP-9", onward.departs_at < ready):
            if inbound.id not in offered:
                day = ready.astimezone(UTC).date()
                offered[inbound.id] = flights_on_sale(case, onward, day, day + timedelta(days=1))
            in_reach = (flight for flight in offered[inbound.id] if flight.departs_at >= ready and flight.seats_left)
            onward = min(in_reach, key=lambda flight: flight.arrives_at)
            rebook_seat(trip, seat, onward)
            reseated.append(seat)
        last[seat.traveler_id] = onward
    escort_minors(trip, reseated, last)
    return last


def adjust_rest_of_trip(trip: Trip, seats: list[Seat], moved: dict[str, Flight], *, disrupted: bool) -> None:
    """Adjust connections, transfers, rooms and tours after `seats` have moved to the flights in `moved`."""
    case, desk = trip.case, trip.case.desk
    escort_minors(trip, seats, moved)
    arrivals = trip.arrivals(_keep_connections(trip, moved))
    last = max(flight.arrives_at for flight in arrivals.values())
    due = Counter[str]()
    move_transfer(trip, last)
    for room in trip.rooms:
        first = first_to_land(trip, room, arrivals)
        arrival = case.local(first.arrives_at, first.destination)
        night = (arrival - timedelta(hours=case.terms.night_ends_hour)).date()
        if desk.rule("SUP-6", night > room.check_in):
            if night <= room.check_in:  # This happens only when SUP-6 is flipped.
                night = arrival.date()
            desk.call(change_room_dates, room.id, night)
            if desk.rule("SUP-7", disrupted):
                due[trip.id] += case.share(
                    room.paid_cents, (night - room.check_in).days, (room.check_out - room.check_in).days
                )
        guarantee_if_late(trip, room, arrivals)
    for part in trip.parts:
        for tour in part.extras:
            if tour.kind == "tour" and desk.rule("SUP-8", trip.start_of(tour) < last):
                desk.call(cancel_extra, tour.id)
                due[part.id] += tour.paid_cents if disrupted else refund_for_extra(trip, tour)
        refund(part, due[part.id], "disruption" if disrupted else "cancellation")
