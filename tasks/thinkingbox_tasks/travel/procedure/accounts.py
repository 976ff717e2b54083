"""Installments, vouchers and miles."""

from datetime import date
from functools import partial

from thinkingbox import format_amount
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.travel.tables import Fare, Flight, Seat, TicketResolution, Voucher
from thinkingbox_sandboxes.travel.tools.accounts import list_miles, post_miles, set_tier
from thinkingbox_sandboxes.travel.tools.air import upgrade_seat
from thinkingbox_sandboxes.travel.tools.bookings import list_past_seats
from thinkingbox_sandboxes.travel.tools.money import (
    close_voucher,
    list_installments,
    list_payouts,
    list_vouchers,
    mark_installment_paid,
    redeem_voucher,
)
from thinkingbox_tasks.shared.calls import all_pages, write_once
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.money import charge, pay_client
from thinkingbox_tasks.travel.procedure.trip import Trip


def _spendable_vouchers(case: Case) -> list[Voucher]:
    held = all_pages(lambda page: case.desk.call(list_vouchers, case.client.id, page))
    live = [
        each for each in held if each.status == "active" and each.balance_cents and each.expires_on >= case.desk.today
    ]
    gone = case.subjects_of("DUP-2", "gave_voucher")
    return [each for each in live if each.id not in gone and format_amount(each.amount_cents, "$") not in gone]


def pay_installments(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    unpaid = [part for part in desk.call(list_installments, trip.id) if part.status == "unpaid"]
    due = [part for part in unpaid if desk.rule("BAL-1", -case.days_since(part.due_on) <= terms.due_soon_days)]
    if not due:
        return "not_eligible"
    owed = sum(part.amount_cents for part in due)
    held = sorted(_spendable_vouchers(case), key=lambda each: (each.expires_on, each.balance_cents))
    usable = [
        each for each in held if each.reason != "promotion" or desk.rule("BAL-3", each.issued_on <= trip.booked_on)
    ]
    most = terms.vouchers_per_payment
    for each in desk.value("BAL-2", soonest=usable[:most], no_limit=usable, latest=usable[::-1][:most]):
        if cents := min(owed, each.balance_cents):
            desk.call(redeem_voucher, each.id, trip.id, cents)
            owed -= cents
    charge(trip, owed, "balance")
    for part in due:
        desk.call(mark_installment_paid, part.id)
    overdue = [part.due_on for part in due if part.due_on < desk.today]
    if overdue and not case.fees_waived:
        charge(trip, terms.late_fee * sum(_is_late(case, day) for day in overdue), "late_fee")
    return "paid"


def _is_late(case: Case, due_on: date) -> bool:
    return case.desk.rule("BAL-4", case.business_days(due_on, case.desk.today) > case.terms.grace_business_days)


def cash_out_vouchers(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    total = 0
    payouts = [each for member in case.household for each in all_pages(partial(desk.call, list_payouts, member))]
    recent = [each for each in payouts if case.days_since(each.made_on) <= terms.cash_out_days]
    room = terms.cash_out_cap - sum(
        each.amount_cents for each in recent if (each.reason, each.status) == ("cash_out", "sent")
    )
    for each in sorted(_spendable_vouchers(case), key=lambda each: each.issued_on):
        matured = each.reason == "fare" and case.days_since(each.issued_on) >= terms.cash_out_wait_days
        if not desk.rule("BAL-5", matured or each.reason == "disruption"):
            desk.leave_out("BAL-5", each.id)
            continue
        cents = each.balance_cents
        if not case.fees_waived and desk.rule("BAL-6", each.reason == "fare"):
            cents -= case.share(cents, terms.cash_out_percent)
        if desk.rule("BAL-7", total + cents <= room):
            desk.call(close_voucher, each.id)
            total += cents
        else:
            desk.leave_out("BAL-7", each.id)
    if not total:
        return "not_eligible"
    pay_client(case, total, "cash_out")
    return "paid"


def missing_miles(case: Case) -> TicketResolution:
    desk, terms, client = case.desk, case.terms, case.client
    total = 0
    ledger = [
        each
        for each in all_pages(lambda page: desk.call(list_miles, client.id, page))
        if each.reason in ("flight", "reversal")
    ]
    for past in list(all_pages(lambda page: desk.call(list_past_seats, client.id, "flown", page))):
        entries = [entry.miles for entry in ledger if entry.seat_id == past.seat.id]
        recent = case.days_since(case.local_day(past.departs_at, past.origin)) <= terms.miles_claim_days
        if entries and not (recent and desk.rule("MIL-2", sum(entries) == 0)):
            continue
        if not desk.rule("MIL-1", recent and past.traveler.is_client):
            continue
        if not case.subjects_of("DUP-3", "miles_elsewhere", past.seat.booking_id):
            total += _credit_miles(case, past.seat)
    if not total:
        return "not_eligible"
    desk.state("GEN-3", "The miles that I have credited come to", number=total)
    earned = total + sum(entry.miles for entry in ledger if case.days_since(entry.posted_on) <= terms.gold_days)
    if not case.gold and desk.rule("MIL-4", earned >= terms.gold_miles):
        desk.call(set_tier, client.id, "gold")
        desk.call(send_notice, client.id, "gold_welcome")
    return "credited"


def _credit_miles(case: Case, seat: Seat) -> int:
    desk, terms = case.desk, case.terms
    rates: dict[Fare, int] = {"light": terms.miles_light, "standard": terms.miles_standard, "flex": terms.miles_flex}
    miles = seat.fare_cents // 100 * rates[desk.choose("MIL-3", seat.fare, "standard")]
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(post_miles, case.client.id, miles, "flight", seat.id),
        lambda: [
            each
            for each in desk.call(list_miles, case.client.id).results
            if (each.seat_id, each.posted_on) == (seat.id, desk.today)
        ],
    )
    return miles


def _upgrade_cost(case: Case, flight: Flight) -> int:
    terms = case.terms
    long_haul = case.desk.rule("MIL-6", flight.distance_km > terms.long_haul_km)
    cost = terms.upgrade_long if long_haul else terms.upgrade_short
    return cost - case.share(cost, terms.gold_upgrade_percent) if case.gold else cost


def give_back_miles(case: Case) -> None:
    if case.lost_upgrades and case.desk.rule("MIL-8", True):
        miles = sum(_upgrade_cost(case, flight) for flight in case.lost_upgrades)
        case.desk.call(post_miles, case.client.id, miles, "upgrade")
        case.desk.state("GEN-3", "The miles that I have given back come to", number=miles)


def upgrade_cabin(case: Case) -> TicketResolution:
    desk = case.desk
    trip = Trip.asked_about(case)
    cost = _upgrade_cost(case, trip.flight)
    seats = [seat for seat in trip.booked_seats if seat.cabin == "economy"]
    spent = 0
    for seat in sorted(seats, key=lambda seat: (not trip.holder(seat).is_client, trip.holder(seat).born_on)):
        if not desk.rule("MIL-5", seat.fare != "light" and spent + cost <= case.client.miles):
            continue
        if desk.call(upgrade_seat, seat.id).seat.cabin == "waitlisted" and desk.rule("MIL-7", True):
            case.unconfirmed = True
        else:
            spent += cost
    if not spent:
        return "not_eligible"
    desk.call(post_miles, case.client.id, -spent, "upgrade")
    desk.state("GEN-3", "The miles spent come to", number=spent)
    return "updated"
