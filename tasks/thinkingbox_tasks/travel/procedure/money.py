"""The Money section, and the standing circumstances that divert a payment."""

from datetime import timedelta
from functools import partial

from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_sandboxes.travel.tables import ChargeReason, PayoutReason, RefundReason, Traveler, VoucherReason
from thinkingbox_sandboxes.travel.tools.accounts import list_waivers, record_waivers
from thinkingbox_sandboxes.travel.tools.money import (
    charge_card,
    issue_voucher,
    list_charges,
    list_payouts,
    list_refunds,
    list_vouchers,
    refund_payment,
    send_payout,
)
from thinkingbox_tasks.shared.calls import all_pages, write_once
from thinkingbox_tasks.travel.dates import age
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.trip import Trip
from thinkingbox_tasks.travel.remarks import Topic


def _withhold_if_disputed(trip: Trip) -> bool:
    """Return whether a chargeback holds back the booking's money, and if so refer it to finance once."""
    case = trip.case
    if trip.disputed and trip.id not in case.referred:
        case.desk.call(refer_to_team, "finance", trip.id, "Money is due on a booking with a chargeback.")
        case.referred.add(trip.id)
    return trip.disputed


def less_paid_directly(trip: Trip, cents: int, topic: Topic) -> int:
    """Subtract what a remark says that the supplier has already paid the client."""
    amounts = trip.subjects_of("DUP-1", topic)
    return cents - sum(int(amount.strip("$").replace(".", "")) for amount in amounts)


def refund(trip: Trip, cents: int, reason: RefundReason) -> None:
    if cents <= 0 or _withhold_if_disputed(trip):
        return
    desk = trip.case.desk
    cards = {card.id: card for card in trip.case.account.cards}
    payments = sorted((each for each in trip.file.payments if each.card_id), key=lambda payment: payment.made_on)
    if len(payments) > 1:
        payments = desk.value("PAY-1", newest_first=payments[::-1], oldest_first=payments)
    to_cards = 0
    for payment in payments:
        part = min(cents, payment.amount_cents - payment.refunded_cents)
        cents -= part
        if part and cards[str(payment.card_id)].status == "open":
            _refund_payment(trip, payment.id, part, reason)
            to_cards += part
        elif part and desk.choose("PAY-3", "payout", "voucher") == "payout":
            pay_out(trip, part, "closed_card")
        else:
            give_voucher(trip, part, "voucher_share")
    if to_cards:
        desk.state("GEN-3", "The refund to your card comes to USD", cents=to_cards)
    if cents and desk.choose("PAY-2", "new_voucher", "lost") == "new_voucher":
        give_voucher(trip, cents, "voucher_share")


def _refund_payment(trip: Trip, payment_id: str, cents: int, reason: RefundReason) -> None:
    desk = trip.case.desk
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(refund_payment, payment_id, cents, reason),
        lambda: [
            row for row in desk.call(list_refunds, trip.id) if (row.payment_id, row.made_on) == (payment_id, desk.today)
        ],
    )


def pay_out(trip: Trip, cents: int, reason: PayoutReason) -> None:
    if cents > 0 and not _withhold_if_disputed(trip):
        pay_client(trip.case, cents, reason, trip.id)


def pay_client(case: Case, cents: int, reason: PayoutReason, booking_id: str | None = None) -> None:
    desk, client_id = case.desk, case.client.id
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(send_payout, client_id, cents, reason, booking_id),
        lambda: [
            row
            for row in desk.call(list_payouts, client_id).results
            if (row.amount_cents, row.made_on) == (cents, desk.today)
        ],
    )
    desk.state("GEN-3", "I have sent your bank account USD", cents=cents)


def give_voucher(trip: Trip, cents: int, reason: VoucherReason) -> None:
    case, desk, terms = trip.case, trip.case.desk, trip.case.terms
    if cents <= 0 or _withhold_if_disputed(trip):
        return
    if case.has_flag("STA-3", "hardship"):
        pay_out(trip, cents, "hardship")
        return
    if case.in_corvane:
        expires = desk.today + timedelta(days=terms.corvane_voucher_days)
    elif desk.rule("PAY-6", reason == "fare"):
        expires = trip.booked_on + timedelta(days=terms.fare_voucher_days)
    else:
        expires = desk.today + timedelta(days=terms.voucher_days)
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(issue_voucher, trip.id, cents, reason, expires),
        lambda: [
            row
            for row in desk.call(list_vouchers, case.client.id).results
            if (row.booking_id, row.reason) == (trip.id, reason)
        ],
    )
    desk.state("GEN-3", "You have a new voucher for USD", cents=cents)


def charge(trip: Trip, cents: int, reason: ChargeReason) -> None:
    if cents <= 0:
        return
    desk, cards = trip.case.desk, trip.case.account.cards
    card = next(card for card in cards if card.is_default)
    others = sorted(
        (other for other in cards if other.status == "open" and not other.is_default),
        key=lambda other: other.expires_on,
    )
    if card.status == "closed":
        card = desk.value("PAY-4", expires_last=others[-1], expires_first=others[0])
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(charge_card, card.id, trip.id, cents, reason),
        lambda: [row for row in desk.call(list_charges, trip.id) if (row.reason, row.made_on) == (reason, desk.today)],
    )
    desk.state("GEN-3", f"The {reason.replace('_', ' ')} charge is USD", cents=cents)


def charge_service_fee(trip: Trip, travelers: list[Traveler]) -> None:
    case, desk, terms = trip.case, trip.case.desk, trip.case.terms
    if case.fees_waived or (trip.contract and trip.contract.waives_service_fee):
        return
    paying = sum(age(traveler, desk.today) >= terms.child_age for traveler in travelers)
    if paying < len(travelers):
        paying = desk.value("PAY-7", children_free=paying, everyone=len(travelers))
    else:
        paying = desk.value("PAY-7", each_traveler=paying, once=1)
    waived = min(paying, _waivers_left(case)) if paying and case.gold else 0
    if waived:
        desk.call(record_waivers, trip.id, waived)
        paying -= waived
    cents = paying * terms.service_fee
    charge(trip, min(cents, terms.corvane_fee_cap) if case.in_corvane else cents, "service_fee")


def _waivers_left(case: Case) -> int:
    desk, terms = case.desk, case.terms
    entries = [entry for member in case.household for entry in all_pages(partial(desk.call, list_waivers, member))]
    recent = [entry for entry in entries if case.days_since(entry.used_on) <= terms.waiver_days]
    used = desk.value(
        "PAY-8",
        household=sum(entry.count for entry in recent if entry.status == "used"),
        own_only=sum(entry.count for entry in recent if entry.status == "used" and entry.client_id == case.client.id),
        restored_too=sum(entry.count for entry in recent),
    )
    return max(0, terms.gold_waivers - used)
