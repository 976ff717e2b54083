"""Price matches, forgotten promotion codes and double charges."""

from functools import partial

from thinkingbox_sandboxes.retail.tables import OrderItem, Payment, TicketResolution
from thinkingbox_sandboxes.retail.tools.catalogue import get_promotion, list_competitor_offers
from thinkingbox_sandboxes.retail.tools.money import list_account_refunds
from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.money import credit, refund_order, refund_payment
from thinkingbox_tasks.shared.calls import all_pages

MATCHED_RETAILERS = ("Brindle & Co", "Homestead Direct", "Voltmart")


def price_match(case: Case) -> TicketResolution:
    return _match_prices(case, [case.item])


def price_review(case: Case) -> TicketResolution:
    return case.combine([_match_prices(part, items) for part, items in case.split_by_items(case.ask("items"))])


def _match_prices(case: Case, items: list[OrderItem]) -> TicketResolution:
    desk, terms = case.desk, case.terms
    if case.on_trade_terms:
        return "not_eligible"
    if not desk.rule("PRC-1", (desk.today - case.placed_on).days <= terms.price_match_days):
        for item in items:
            desk.leave_out("PRC-1", item.id)
        return "out_of_time"
    cents = sum(_price_difference(case, item) for item in items)
    left = case.remaining("PRC-5", lambda: max(0, terms.price_match_most - _recent_adjustments(case)))
    if desk.rule("PRC-5", cents > left):
        cents = left
        if not left:
            for item in items:
                desk.leave_out("PRC-5", item.id)
    if not cents:
        return "not_eligible"
    case.tally.remaining["PRC-5"] = max(0, left - cents)
    refund_order(case, cents, "price_adjustment")
    return "refunded"


def _recent_adjustments(case: Case) -> int:
    return sum(
        made.amount_cents
        for account in case.circumstances.household
        for made in all_pages(partial(case.desk.call, list_account_refunds, account))
        if made.reason == "price_adjustment" and case.days_since(made.issued_at) <= case.terms.price_match_history_days
    )


def _price_difference(case: Case, item: OrderItem) -> int:
    desk = case.desk
    case.item = item
    lowest = paid = case.paid(item)
    for offer in desk.call(list_competitor_offers, item.product_id):
        counts = offer.retailer in MATCHED_RETAILERS and offer.in_stock and not offer.marketplace_seller
        if offer.retailer == case.ask("retailer") and desk.rule("PRC-2", counts):
            landed = offer.price_cents + offer.shipping_cents
            lowest = min(lowest, desk.value("PRC-2", with_shipping=landed, without_shipping=offer.price_cents))
    ours = case.listing(item.product_id).product.price_cents
    if desk.rule("PRC-3", ours < lowest):
        lowest = ours
    if lowest >= paid:
        return 0
    cap = case.share(paid, case.parameter("price_match", case.terms.price_match_percent))
    return cap if desk.rule("PRC-4", paid - lowest > cap) else paid - lowest


def missed_promotion(case: Case) -> TicketResolution:
    desk, items = case.desk, case.file.items
    promotion = desk.call(get_promotion, case.ask("code"))
    placed_on = case.day_of(case.order.placed_at)
    asked_in_time = (desk.today - placed_on).days <= case.terms.promotion_claim_days
    if not desk.rule("PRM-1", asked_in_time and promotion.first_day <= placed_on <= promotion.last_day):
        return "out_of_time"
    counted = 0
    for item in items:
        product = case.listing(item.product_id).product
        if not desk.rule("PRM-2", product.final_sale or product.department == promotion.excluded_department):
            counted += item.list_cents
    cents = 0
    if counted >= promotion.minimum_cents:
        cents = min(case.share(counted, promotion.percent), promotion.cap_cents)
    if case.order.promotion_code:
        had = sum(item.list_cents - item.paid_cents for item in items)
        cents = desk.value("PRM-3", the_better=cents - had, both=cents, the_first=0)
    if cents <= 0:
        return "not_eligible"
    refund_order(case, cents, "price_adjustment")
    return "refunded"


def double_charge(case: Case) -> TicketResolution:
    first, latest = sorted(case.file.payments, key=lambda payment: payment.made_at)
    if holds := [payment for payment in (first, latest) if payment.status == "authorized"]:
        return settle_hold(case, holds[0])
    return settle_duplicate(case, case.desk.value("BIL-2", latest=latest, first=first))


def settle_hold(case: Case, hold: Payment) -> TicketResolution:
    if case.desk.rule("BIL-1", case.days_since(hold.made_at) <= case.terms.hold_drops_days):
        return "explained"
    case.desk.call(refer_to_team, "payments", case.order.id, "A hold has not dropped.")
    return "referred"


def settle_duplicate(case: Case, duplicate: Payment) -> TicketResolution:
    desk, terms = case.desk, case.terms
    refund_payment(case, duplicate.id, duplicate.amount_cents - duplicate.refunded_cents, "duplicate")
    if desk.rule("BIL-3", duplicate.amount_cents >= terms.double_charge_from):
        credit(case, terms.double_charge_credit, "double_charge")
    return "refunded"
