"""Flights that were cancelled, retimed, missed or oversold."""

from datetime import timedelta

from thinkingbox_sandboxes.travel.tables import Flight, Seat, TicketResolution
from thinkingbox_sandboxes.travel.tools.air import list_retimings
from thinkingbox_sandboxes.travel.tools.claims import list_gate_records
from thinkingbox_tasks.travel.procedure.cancellations import cancel_everything
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.claims import BEYOND_CONTROL, claim_from_airline
from thinkingbox_tasks.travel.procedure.money import give_voucher, less_paid_directly, pay_out
from thinkingbox_tasks.travel.procedure.rebooking import (
    adjust_rest_of_trip,
    flights_on_sale,
    move_transfer,
    rebook_seat,
)
from thinkingbox_tasks.travel.procedure.trip import Trip, youngest_first

WEEK = timedelta(weeks=1)


def _rebook(trip: Trip, lost: Flight, seats: list[Seat]) -> dict[str, Flight]:
    """Move the seats of a lost flight family by family, and return each traveler's new flight."""
    case, desk = trip.case, trip.case.desk
    soonest = desk.now + timedelta(minutes=case.terms.rebook_lead_minutes)
    offered = flights_on_sale(case, lost, desk.today, desk.today + WEEK)
    in_reach = [flight for flight in offered if flight.departs_at >= soonest]
    by_arrival = sorted(in_reach, key=lambda flight: flight.arrives_at)
    flights = desk.value("DIS-2", first_to_arrive=by_arrival, first_to_leave=in_reach, too_soon=offered)
    left = {flight.id: flight.seats_left for flight in flights}
    families: dict[str, list[Seat]] = {}
    for seat in seats:
        families.setdefault(trip.holder(seat).family, []).append(seat)
    by_age = sorted(families.values(), key=lambda family: youngest_first(trip.holders(family)))
    queue = sorted(by_age, key=lambda family: all(trip.assistance(seat) == "none" for seat in family))
    moved = {}
    for family in desk.value("DIS-3", by_need=queue, by_age_alone=by_age, backward=queue[::-1]):
        flight = next(flight for flight in flights if left[flight.id] >= len(family))
        left[flight.id] -= len(family)
        for seat in family:
            rebook_seat(trip, seat, flight)
            moved[seat.traveler_id] = flight
    adjust_rest_of_trip(trip, seats, moved, disrupted=True)
    return moved


def cancelled_flight(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    lost = trip.flight
    if not desk.rule("DIS-1", lost.status == "cancelled"):
        return "not_eligible"
    moved = _rebook(trip, lost, [seat for seat in trip.booked_seats if seat.flight_id == lost.id])
    long_wait = lost.arrives_at + timedelta(hours=terms.stranded_hours)
    stranded = sum(flight.arrives_at > long_wait for flight in moved.values())
    if lost.cause in BEYOND_CONTROL:
        stranded = desk.value("DIS-4", nobody=0, long_waits=stranded)
    else:
        stranded = desk.value("DIS-4", long_waits=stranded, everyone=len(moved), nobody=0)
    give_voucher(trip, stranded * terms.stranded_voucher, "disruption")
    return "rebooked"


def retimed_flight(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    retimings = sorted(desk.call(list_retimings, trip.flight.id), key=lambda retiming: retiming.announced_on)
    as_booked = next(each.old_departs_at for each in retimings if each.announced_on > trip.booked_on)
    large = desk.rule("DIS-5", abs(trip.flight.departs_at - as_booked) >= timedelta(minutes=terms.retiming_minutes))
    if large and desk.rule(
        "DIS-6", case.business_days(retimings[-1].announced_on, desk.today) <= terms.retiming_business_days
    ):
        cancel_everything(trip, "disruption", trip.travelers)
        return "cancelled"
    move_transfer(trip, trip.flight.arrives_at)
    return "out_of_time" if large else "not_eligible"


def missed_connection(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    first, second = trip.file.flights
    hub = case.airports[second.origin]
    landed = first.landed_at
    assert landed and second.left_at
    if not desk.rule("DIS-7", second.left_at - landed < timedelta(minutes=hub.connection_minutes)):
        return "not_eligible"
    moved = _rebook(trip, second, trip.booked_seats)
    long_wait = landed + timedelta(hours=terms.layover_hours)
    waiting = [trip.travelers[key].family for key, flight in moved.items() if flight.departs_at > long_wait]
    allowances = desk.value("DIS-8", each_family=len(set(waiting)), each_traveler=len(waiting))
    cents = case.dollars(allowances * terms.layover_allowance, hub.currency, desk.today)
    pay_out(trip, less_paid_directly(trip, cents, "paid_wait"), "layover")
    return "rebooked"


def oversold_flight(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    gate = {record.seat_id: record for record in desk.call(list_gate_records, trip.id)}
    closed = trip.flight.departs_at - timedelta(minutes=terms.check_in_minutes)
    seats = [seat for seat in trip.booked_seats if desk.rule("DIS-9", gate[seat.id].checked_in_at <= closed)]
    if not seats:
        return "not_eligible"
    _rebook(trip, trip.flight, seats)
    credit = cents = 0
    for seat in seats:
        if desk.rule("DIS-10", gate[seat.id].outcome == "volunteered"):
            credit += terms.volunteer_voucher
        else:
            due = case.share(seat.fare_cents, terms.bumped_percent)
            if desk.rule("DIS-11", due > terms.bumped_cap):
                due = terms.bumped_cap
            cents += claim_from_airline(trip, seat, "denied_boarding", due)
    give_voucher(trip, credit, "disruption")
    pay_out(trip, less_paid_directly(trip, cents, "paid_compensation"), "compensation")
    return "rebooked"
