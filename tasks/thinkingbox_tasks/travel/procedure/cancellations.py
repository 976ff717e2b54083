"""Cancelling a trip, some of its travelers or its rooms."""

from collections.abc import Collection
from datetime import datetime, time, timedelta

from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.travel.tables import RefundReason, Room, Seat, TicketResolution
from thinkingbox_sandboxes.travel.tools.air import cancel_seat
from thinkingbox_sandboxes.travel.tools.bookings import list_documents
from thinkingbox_sandboxes.travel.tools.ground import cancel_extra, cancel_room
from thinkingbox_tasks.shared.calls import all_pages
from thinkingbox_tasks.travel.dates import age, zone
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.money import (
    charge,
    charge_service_fee,
    give_voucher,
    less_paid_directly,
    refund,
)
from thinkingbox_tasks.travel.procedure.rebooking import refund_for_extra, release_check_in
from thinkingbox_tasks.travel.procedure.trip import Trip


def _cancel_seats(trip: Trip, seats: list[Seat], in_full: Collection[str] = ()) -> tuple[int, int]:
    """Cancel seats, and return the cents to refund and the cents to put into a voucher.

    `in_full` holds the ids of the travelers who lose nothing.
    """
    desk = trip.case.desk
    cents = credit = 0
    for seat in seats:
        fare = None if seat.traveler_id in in_full else trip.fare(seat)
        if not release_check_in(trip.case, seat):
            continue
        desk.call(cancel_seat, seat.id)
        trip.note_lost_upgrade(seat)
        cents += seat.tax_cents
        if fare == "light":
            cents += desk.value("CAN-3", taxes_only=0, nothing=-seat.tax_cents)
        elif fare == "standard":
            rest = seat.fare_cents - trip.case.terms.cancel_fee
            if rest > 0:
                credit += desk.value("CAN-4", less_fee=rest, whole=seat.fare_cents)
            else:
                credit += desk.value("CAN-4", nothing=0, netted=rest)
        elif fare == "flex":
            cents += desk.value("CAN-5", in_full=seat.fare_cents, taxes_only=0)
        else:
            cents += seat.fare_cents
    return cents, credit


def _refund_for_room(trip: Trip, room: Room) -> int:
    case, desk, terms, hotel = trip.case, trip.case.desk, trip.case.terms, trip.hotel
    there = desk.now.astimezone(zone(hotel.utc_offset_minutes))
    if case.under_bulletin("STA-7", "hotels", room.check_in, hotel.airport):
        return room.paid_cents
    if room.plan == "prepaid":
        return desk.value("HTL-4", nothing=0, in_full=room.paid_cents)
    if room.plan == "flexible":
        last_day = room.check_in - timedelta(days=terms.free_cancel_days)
        if desk.rule("HTL-2", there <= datetime.combine(last_day, time(terms.free_cancel_hour), there.tzinfo)):
            return room.paid_cents
        penalty = room.nightly_minor
    else:
        early = desk.rule("HTL-3", (room.check_in - there.date()).days >= terms.saver_days)
        price = room.nightly_minor * (room.check_out - room.check_in).days
        penalty = case.share(price, terms.saver_early_percent if early else terms.saver_late_percent)
    day = desk.value("HTL-5", today=desk.today, when_booked=trip.booked_on)
    return room.paid_cents - case.dollars(penalty, hotel.currency, day)


def _cancel_room(trip: Trip, room: Room, cents: int) -> int:
    """Cancel a room, and return `cents`, or 0 if the hotel has yet to confirm."""
    case = trip.case
    if case.desk.call(cancel_room, room.id).room.status != "cancelled" and case.desk.rule("SUP-3", True):
        case.unconfirmed = True
        return 0
    return cents


def cancel_everything(trip: Trip, reason: RefundReason, in_full: Collection[str] = (), *, void: bool = False) -> None:
    cents, credit = _cancel_seats(trip, trip.booked_seats, trip.travelers if void else in_full)
    for room in trip.rooms:
        cents += _cancel_room(trip, room, room.paid_cents if void else _refund_for_room(trip, room))
    for part in trip.parts:
        due = cents if part is trip else 0
        for extra in part.extras:
            due += extra.paid_cents if void else refund_for_extra(trip, extra)
            trip.case.desk.call(cancel_extra, extra.id)
        refund(part, due, reason)
    give_voucher(trip, credit, "fare")


def cancel_trip(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    if desk.rule("CAN-2", trip.flight.departs_at <= desk.now):
        return "out_of_time"
    void_hours = terms.corvane_void_hours if case.in_corvane else terms.void_hours
    fresh = -case.hours_ahead(trip.file.booking.booked_at) <= void_hours
    void = desk.rule("CAN-1", fresh and (case.day_of(trip.flight) - desk.today).days >= terms.void_lead_days)
    cancel_everything(trip, "cancellation", void=void)
    if not void:
        charge_service_fee(trip, trip.holders(trip.booked_seats))
    return "cancelled"


def drop_travelers(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    names = case.ask("names")
    party = trip.holders(trip.booked_seats)
    day = case.day_of(trip.flight)
    staying = [traveler for traveler in party if traveler.name not in names]
    escorted = {traveler.family for traveler in staying if age(traveler, day) >= terms.adult_age}
    if desk.rule("CAN-8", any(traveler.family not in escorted for traveler in staying)):
        return "not_eligible"
    seats = [seat for seat in trip.booked_seats if trip.holder(seat).name in names]
    cents, credit = _cancel_seats(trip, seats)
    for room in trip.rooms:
        leaving = [guest.name in names for guest in trip.guests(room)]
        if any(leaving) and desk.rule("CAN-7", all(leaving)):
            cents += _cancel_room(trip, room, _refund_for_room(trip, room))
    refund(trip, cents, "cancellation")
    give_voucher(trip, credit, "fare")
    charge_service_fee(trip, trip.holders(seats))
    if trip.file.booking.party_discount_cents and desk.rule("CAN-9", len(staying) < terms.party_size):
        charge(trip, len(staying) * terms.party_discount, "discount_lost")
    return "cancelled"


def medical_cancellation(case: Case) -> TicketResolution:
    desk = case.desk
    trip = Trip.asked_about(case)
    name = case.ask("patient")
    party = trip.holders(trip.booked_seats)
    day = case.day_of(trip.flight)
    patient = next(traveler for traveler in party if traveler.name == name)
    documents = all_pages(lambda page: desk.call(list_documents, trip.id, page))
    notes = [each for each in documents if (each.traveler_id, each.kind) == (patient.id, "medical_certificate")]
    certified = any(note.issued_on > trip.booked_on and (note.valid_until or day) >= day for note in notes)
    if not desk.rule("CAN-10", certified):
        desk.call(send_notice, case.client.id, "documents_needed")
        return "awaiting_customer"
    kin = sorted(
        (each for each in party if each.family == patient.family and each.id != patient.id),
        key=lambda each: each.born_on,
    )
    most = case.terms.medical_companions
    companions = desk.value("CAN-11", youngest=kin[-most:], oldest=kin[:most], everyone=party)
    covered = {traveler.id for traveler in (patient, *companions)}
    cancel_everything(trip, "medical", covered)
    charge_service_fee(trip, [traveler for traveler in party if traveler.id not in covered])
    return "cancelled"


def cancel_rooms(case: Case) -> TicketResolution:
    trip = Trip.asked_about(case)
    values = [(room, _refund_for_room(trip, room)) for room in trip.rooms]
    worthwhile = [(room, cents) for room, cents in values if case.desk.rule("HTL-1", cents > 0)]
    total = sum(_cancel_room(trip, room, cents) for room, cents in worthwhile)
    refund(trip, less_paid_directly(trip, total, "paid_rooms"), "cancellation")
    return "cancelled" if worthwhile else "not_eligible"
