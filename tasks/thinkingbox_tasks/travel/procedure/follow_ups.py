"""Follow-ups that travelers need without asking: assistance, escorts, passports and late arrival at a hotel."""

from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.travel.tables import Flight, Room, Seat
from thinkingbox_sandboxes.travel.tools.air import request_assistance
from thinkingbox_sandboxes.travel.tools.ground import guarantee_room
from thinkingbox_tasks.travel.dates import age
from thinkingbox_tasks.travel.procedure.trip import Trip


def do_follow_ups(trip: Trip) -> None:
    """Act on remarks about walking and passports.

    `trip` must not have read its seats yet, so that it sees them as the request left them.
    """
    case, desk = trip.case, trip.case.desk
    if trip.subjects_of("CAR-1", "cannot_walk"):
        for seat in trip.booked_seats:
            if trip.assistance(seat) != seat.assistance:
                desk.call(request_assistance, seat.id, "wheelchair")
    without_passport = trip.subjects_of("CAR-3", "no_passport")
    if without_passport and any(trip.holder(seat).name in without_passport for seat in trip.booked_seats):
        case.needs_passport = True
    if case.needs_passport:
        desk.call(send_notice, case.client.id, "passport_needed")


def escort_minors(trip: Trip, seats: list[Seat], moved: dict[str, Flight]) -> None:
    case = trip.case
    for seat in seats:
        flight = moved[seat.traveler_id]
        aboard = [trip.travelers[key] for key, other in moved.items() if other.id == flight.id]
        aboard += trip.holders(each for each in trip.booked_seats if each.flight_id == flight.id)
        if age(trip.holder(seat), case.desk.today) >= case.terms.adult_age:
            continue
        if case.desk.rule("CAR-2", all(age(each, case.day_of(flight)) < case.terms.adult_age for each in aboard)):
            case.desk.call(request_assistance, seat.id, "escort")


def first_to_land(trip: Trip, room: Room, arrivals: dict[str, Flight]) -> Flight:
    return min((arrivals[guest.id] for guest in trip.guests(room)), key=lambda flight: flight.arrives_at)


def guarantee_if_late(trip: Trip, room: Room, arrivals: dict[str, Flight]) -> None:
    case = trip.case
    flight = first_to_land(trip, room, arrivals)
    hour = case.local(flight.arrives_at, flight.destination).hour
    late = not case.terms.night_ends_hour <= hour < case.terms.late_arrival_hour
    if not room.late_arrival and case.desk.rule("HTL-13", late):
        case.desk.call(guarantee_room, room.id)
