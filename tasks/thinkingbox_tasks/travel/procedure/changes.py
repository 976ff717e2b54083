"""Another flight at the client's wish, and corrected names."""

from datetime import timedelta

from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.travel.tables import Flight, Seat, TicketResolution, Traveler
from thinkingbox_sandboxes.travel.tools.air import request_assistance
from thinkingbox_sandboxes.travel.tools.bookings import list_documents, rename_traveler
from thinkingbox_tasks.shared.calls import all_pages
from thinkingbox_tasks.travel.dates import age
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.money import charge, charge_service_fee
from thinkingbox_tasks.travel.procedure.rebooking import adjust_rest_of_trip, flights_on_sale, rebook_seat
from thinkingbox_tasks.travel.procedure.trip import Trip


def change_flight(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    day = case.ask("day")
    hours = case.hours_ahead(trip.flight.departs_at)
    seats = [seat for seat in trip.booked_seats if seat.flight_id == trip.flight.id]
    if not desk.rule("CHG-1", hours >= terms.change_cutoff_hours):
        return "out_of_time"
    nearby = flights_on_sale(case, trip.flight, day - timedelta(days=1), day + timedelta(days=1))
    roomy = [flight for flight in nearby if flight.seats_left >= len(seats)]
    fitting = sorted((flight for flight in roomy if case.day_of(flight) == day), key=lambda flight: flight.fare_cents)
    if fitting:
        flight = desk.value("CHG-2", cheapest=fitting[0], dearest=fitting[-1])
    elif desk.choose("CHG-2", "none", "another_day") == "none":
        return "unavailable"
    else:
        flight = roomy[0]
    fee = terms.late_change_fee if desk.rule("CHG-4", hours < terms.late_change_hours) else terms.change_fee
    cents = sum(_price_of_moving(trip, seat, flight, fee) for seat in seats)
    for seat in seats:
        rebook_seat(trip, seat, flight)
    charge(trip, cents, "change")
    charge_service_fee(trip, trip.holders(seats))
    adjust_rest_of_trip(trip, seats, {seat.traveler_id: flight for seat in seats}, disrupted=False)
    return "rebooked"


def _price_of_moving(trip: Trip, seat: Seat, flight: Flight, fee: int) -> int:
    case, desk, terms = trip.case, trip.case.desk, trip.case.terms
    fare = trip.fare(seat)
    if fare == "light" and desk.rule("CHG-3", True):
        return flight.fare_cents
    difference = flight.fare_cents - seat.fare_cents
    if difference < 0:
        difference = desk.value("CHG-6", lost=0, credited=difference)
    if fare == "flex":
        return difference
    traveler = trip.holder(seat)
    is_child = age(traveler, desk.today) < terms.child_age
    if is_child and desk.rule("CHG-5", age(traveler, case.day_of(flight)) < terms.child_age):
        fee = case.share(fee, terms.child_fee_percent)
    return difference + fee


def _letters_wrong(booked: str, right: str) -> int:
    """Return the edit distance between the letters of two names."""
    ours, theirs = ([letter for letter in name.lower() if letter.isalpha()] for name in (booked, right))
    row = list(range(len(theirs) + 1))
    for done, letter in enumerate(ours, start=1):
        above, row = row, [done]
        for spot, other in enumerate(theirs):
            row.append(min(above[spot] + (letter != other), above[spot + 1] + 1, row[spot] + 1))
    return row[-1]


def _rename(trip: Trip, traveler: Traveler, name: str) -> None:
    desk = trip.case.desk
    trip.case.new_itinerary = True
    for kind in desk.call(rename_traveler, traveler.id, name).requests_dropped:
        for seat in trip.booked_seats:
            if seat.traveler_id == traveler.id and desk.rule("SUP-2", True):
                desk.call(request_assistance, seat.id, kind)


def correct_names(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    if not desk.rule("NAM-1", case.hours_ahead(trip.flight.departs_at) >= terms.name_cutoff_hours):
        return "out_of_time"
    documents = list(all_pages(lambda page: desk.call(list_documents, trip.id, page)))
    cents = 0
    unmatched = False
    needed_until = case.day_of(trip.file.flights[-1]) + timedelta(days=terms.passport_days)
    for traveler in trip.file.travelers:
        theirs = [document for document in documents if document.traveler_id == traveler.id]
        passport = max((each for each in theirs if each.kind == "passport"), key=lambda each: each.issued_on)
        if passport.valid_until and passport.valid_until <= needed_until + timedelta(days=terms.passport_days):
            case.needs_passport |= desk.rule("CAR-4", passport.valid_until < needed_until)
        wrong = _letters_wrong(traveler.name, passport.name)
        if not wrong and passport.born_on == traveler.born_on:
            continue
        allowed = not desk.rule("NAM-4", passport.born_on != traveler.born_on)
        if allowed and not desk.rule("NAM-2", wrong <= terms.typo_letters):
            certified = any(each.kind == "name_certificate" and each.name == passport.name for each in theirs)
            allowed = desk.rule("NAM-3", certified)
            fee = terms.name_fee
            if allowed:
                cents += fee
        if allowed:
            _rename(trip, traveler, passport.name)
        else:
            unmatched = True
    charge(trip, cents, "name_change")
    if unmatched:
        desk.call(send_notice, case.client.id, "documents_needed")
    return "awaiting_customer" if unmatched else "updated"
