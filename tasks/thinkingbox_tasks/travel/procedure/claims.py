"""Compensation, expenses and taxes."""

from collections import Counter
from datetime import timedelta

from thinkingbox_sandboxes.travel.tables import ClaimKind, Receipt, Seat, TicketResolution
from thinkingbox_sandboxes.travel.tools.air import claim_taxes
from thinkingbox_sandboxes.travel.tools.bookings import get_booking, list_past_seats
from thinkingbox_sandboxes.travel.tools.claims import decide_receipt, file_claim, list_claims, list_receipts
from thinkingbox_tasks.shared.calls import all_pages, write_once
from thinkingbox_tasks.travel.dates import age
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.money import less_paid_directly, pay_out, refund
from thinkingbox_tasks.travel.procedure.trip import Trip

BEYOND_CONTROL = ("weather", "air_traffic")


def claim_from_airline(trip: Trip, seat: Seat, kind: ClaimKind, cents: int) -> int:
    """File a claim, and return `cents`, or 0 if the airline queries it."""
    desk = trip.case.desk
    filed = write_once(
        desk,
        "GEN-6",
        lambda: desk.call(file_claim, seat.id, kind, cents),
        lambda: [
            row for row in desk.call(list_claims, trip.id) if row.seat_id == seat.id and row.status != "withdrawn"
        ],
    )
    return 0 if filed and _is_queried(trip.case, filed.status) else cents


def _is_queried(case: Case, status: str) -> bool:
    if status.endswith("queried") and case.desk.rule("PRT-1", True):
        case.unconfirmed = True
        return True
    return False


def delay_compensation(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    flight = trip.flight
    day = case.day_of(trip.flight)
    assert flight.landed_at
    minutes = (flight.landed_at - flight.arrives_at) / timedelta(minutes=1)
    if not desk.rule("CLM-1", case.days_since(day) <= terms.claim_days):
        return "out_of_time"
    if not desk.rule("CLM-1", minutes >= terms.delay_minutes) or desk.rule("CLM-2", flight.cause in BEYOND_CONTROL):
        return "not_eligible"
    euros = {
        "short": terms.short_compensation,
        "long": terms.long_compensation,
        "reduced": case.share(terms.long_compensation, terms.reduced_percent),
    }
    if flight.distance_km <= terms.long_haul_km:
        band = "short"
    elif minutes < terms.full_delay_minutes:
        band = "reduced"
    else:
        band = "long"
    per_seat = case.dollars(euros[desk.choose("CLM-3", band, *euros)], "EUR", day)
    claimed = {row.seat_id for row in desk.call(list_claims, trip.id) if row.status != "withdrawn"}
    cents = 0
    for seat in trip.seats:
        earns = seat.status == "flown" and age(trip.holder(seat), day) >= terms.infant_age and seat.id not in claimed
        if desk.rule("CLM-4", earns):
            cents += claim_from_airline(trip, seat, "delay", per_seat)
    if not cents:
        return "not_eligible"
    if not case.fees_waived and desk.rule("CLM-5", not case.gold):
        cents -= case.share(cents, terms.commission_percent)
    pay_out(trip, less_paid_directly(trip, cents, "paid_compensation"), "compensation")
    return "paid"


def expense_claim(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    flight = trip.flight
    assert flight.left_at
    if not desk.rule("CLM-6", flight.left_at - flight.departs_at >= timedelta(hours=terms.expense_delay_hours)):
        return "not_eligible"
    receipts = sorted(all_pages(lambda page: desk.call(list_receipts, trip.id, page)), key=lambda each: each.spent_at)
    flew = sum(seat.status == "flown" for seat in trip.seats)
    used = Counter[str]()
    total = 0
    caps = {"meal": ("CLM-9", terms.meal_cap * flew), "lodging": ("CLM-10", terms.lodging_cap * flew)}
    for position, receipt in enumerate(receipts):
        pot = str(case.local_day(receipt.spent_at, flight.origin)) if receipt.kind == "meal" else receipt.kind
        cents = receipt.approved_cents
        if cents is None:
            cents = _receipt_value(trip, receipt, receipts[:position])
            if cents and receipt.kind in caps:
                rule, cap = caps[receipt.kind]
                if desk.rule(rule, cents > cap - used[pot]):
                    cents = cap - used[pot]
            desk.call(decide_receipt, receipt.id, cents)
            total += cents
        used[pot] += cents
    pay_out(trip, less_paid_directly(trip, total, "paid_wait"), "expenses")
    return "paid"


def _receipt_value(trip: Trip, receipt: Receipt, earlier: list[Receipt]) -> int:
    case, flight = trip.case, trip.flight
    assert flight.left_at
    if any(each.number == receipt.number for each in earlier) and case.desk.rule("CLM-8", True):
        case.desk.leave_out("CLM-8", receipt.id)
        return 0
    during_wait = flight.departs_at <= receipt.spent_at <= flight.left_at
    if not case.desk.rule("CLM-7", receipt.kind != "shopping" and during_wait):
        case.desk.leave_out("CLM-7", receipt.id)
        return 0
    day = case.local_day(receipt.spent_at, flight.origin)
    return case.dollars(receipt.total_minor - receipt.alcohol_minor, receipt.currency, day)


def unused_taxes(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    due = Counter[str]()
    for past in list(all_pages(lambda page: desk.call(list_past_seats, case.client.id, "no_show", page))):
        seat = past.seat
        day = case.local_day(past.departs_at, past.origin)
        if not desk.rule("CLM-11", case.days_since(day) <= terms.tax_claim_days):
            continue
        cents = seat.tax_cents
        fee = terms.tax_fee
        if desk.rule("CLM-12", seat.fare != "flex"):
            cents -= fee
        if cents > 0 and not _is_queried(case, desk.call(claim_taxes, seat.id).status):
            due[seat.booking_id] += cents
    for booking_id, cents in due.items():
        trip = Trip(case, desk.call(get_booking, booking_id))
        refund(trip, less_paid_directly(trip, cents, "paid_taxes"), "taxes")
    return "paid" if due else "not_eligible"
