"""Moving money and points (the Payments section)."""

from thinkingbox import Refusal
from thinkingbox_sandboxes.retail.tables import ChargeReason, CreditReason, PointsReason, RefundReason
from thinkingbox_sandboxes.retail.tools.money import (
    adjust_points,
    charge_card,
    issue_refund,
    issue_store_credit,
    list_charges,
    list_points,
    list_refunds,
    list_store_credit,
)
from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_tasks.retail import remarks
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.shared.calls import write_once


def refund_order(case: Case, cents: int, reason: RefundReason) -> bool:
    """Refund an order, and return whether that was allowed."""
    desk = case.desk
    left = cents
    if case.circumstances.arrangement("dispute", desk.today, case.order.id):
        if case.order.id not in case.tally.withheld:
            case.tally.withheld.add(case.order.id)
            desk.call(refer_to_team, "payments", case.order.id, "A refund is due on a disputed order.")
        return False
    original = [payment for payment in case.file.payments if payment is not case.extra_payment]
    payments = sorted(original, key=lambda payment: payment.card_id is None)
    if len(payments) > 1 and desk.choose("PAY-1", "card_first", "gift_card_first") == "gift_card_first":
        payments.reverse()
    for payment in payments:
        share = min(left, payment.amount_cents - payment.refunded_cents - case.refunded_now[payment.id])
        if share > 0:
            left -= share
            case.refunded_now[payment.id] += share
            if payment.gift_card_id and case.has_remark(remarks.GIFT_CARDS_GONE):
                credit(case, share, "closed_card")
                continue
            try:
                refund_payment(case, payment.id, share, reason)
            except Refusal:
                if desk.choose("PAY-2", "store_credit", "nothing") == "store_credit":
                    credit(case, share, "closed_card")
    if desk.rule("PAY-3", reason in ("return", "price_adjustment")) and points_earned(case):
        points = cents // 100 * case.terms.points_standard
        balance = case.customer.points + case.tally.points_posted
        if points > balance:
            points = desk.value("PAY-4", whole_balance=balance, nothing=0)
        if points:
            post_points(case, -points, "reversal")
    return True


def _state_amount(case: Case, words: str, cents: int) -> None:
    if case.tally.many_orders:
        case.tally.totals[words] += cents
    else:
        case.desk.state("GEN-3", words, cents=cents)


def refund_payment(case: Case, payment_id: str, cents: int, reason: RefundReason) -> None:
    desk = case.desk
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(issue_refund, payment_id, cents, reason),
        lambda: [
            made
            for made in desk.call(list_refunds, case.order.id)
            if (made.issued_at, made.payment_id, made.reason) == (desk.now, payment_id, reason)
        ],
    )
    _state_amount(case, "I have refunded", cents)


def credit(case: Case, cents: int, reason: CreditReason) -> None:
    desk, customer_id = case.desk, case.customer.id
    order_id = case.order.id if case.has_order else None
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(issue_store_credit, customer_id, cents, reason, order_id),
        lambda: [
            entry
            for entry in desk.call(list_store_credit, customer_id)
            if (entry.issued_at, entry.order_id, entry.reason) == (desk.now, order_id, reason)
        ],
    )
    _state_amount(case, "I have added store credit of", cents)


def charge(case: Case, cents: int, reason: ChargeReason) -> None:
    desk = case.desk
    cards = sorted(case.account.cards, key=lambda card: not card.is_default)
    card = desk.value("PAY-5", default=cards[0], other=cards[-1])
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(charge_card, card.id, cents, reason),
        lambda: [made for made in desk.call(list_charges, case.customer.id) if made.made_at == desk.now],
    )
    desk.state("GEN-3", "I have charged your card", cents=cents)


def post_points(case: Case, points: int, reason: PointsReason) -> None:
    desk, customer_id = case.desk, case.customer.id
    order_id = case.order.id if case.has_order else None
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(adjust_points, customer_id, points, reason, order_id),
        lambda: [
            entry
            for entry in desk.call(list_points, customer_id)
            if (entry.posted_at, entry.order_id, entry.reason) == (desk.now, order_id, reason)
        ],
    )
    case.tally.points_posted += points
    if reason == "reversal":
        return
    if case.tally.many_orders:
        case.tally.points_added += points
    else:
        desk.state("GEN-3", "Points added:" if points > 0 else "Points redeemed:", number=abs(points))


def points_earned(case: Case) -> int:
    ledger = case.read(list_points, case.customer.id)
    return sum(entry.points for entry in ledger if (entry.order_id, entry.reason) == (case.order.id, "earned"))
