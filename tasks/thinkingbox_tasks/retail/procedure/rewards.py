"""Points, memberships and gift cards."""

from collections.abc import Iterable
from datetime import date

from thinkingbox_sandboxes.retail.tables import Membership, TicketResolution, Tier
from thinkingbox_sandboxes.retail.tools.accounts import end_membership, upgrade_membership
from thinkingbox_sandboxes.retail.tools.money import block_gift_card, get_gift_card, issue_gift_card
from thinkingbox_sandboxes.retail.tools.orders import list_orders
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.money import charge, credit, points_earned, post_points, refund_payment


def tier_on(memberships: Iterable[Membership], day: date) -> Tier:
    return next((held.plan for held in memberships if held.starts_on <= day <= held.ends_on), "standard")


def points_review(case: Case) -> TicketResolution:
    since = case.ask("since")
    delivered = (order for order in case.all_orders() if order.status == "delivered")
    parts = case.split_by_order(
        order.id for order in delivered if order.placed_at.astimezone(case.desk.now.tzinfo).date() >= since
    )
    return case.combine([missing_points(part) for part in parts])


def missing_points(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    if case.on_trade_terms or not desk.rule(
        "REW-1", case.days_since(case.parcel.delivered_at) >= terms.points_post_days
    ):
        return "explained"
    returned = {other.record.item_id for other in case.returns()}
    gone = [item for item in case.file.items if item.cancelled or item.id in returned]
    cents = sum(map(case.paid, case.file.items))
    if gone and desk.choose("REW-2", "kept_items", "all_items") == "kept_items":
        cents -= sum(map(case.paid, gone))
    if by_gift_card := sum(payment.amount_cents for payment in case.file.payments if payment.gift_card_id):
        cents = desk.value("REW-3", less_gift_card=cents - by_gift_card, all_of_it=cents)
    tier = tier_on(case.account.memberships, case.placed_on)
    points = cents // 100 * case.by_tier("REW-2", terms.points_standard, terms.points_plus, terms.points_premier, tier)
    points *= case.circumstances.parameter("points", None, case.placed_on, 1)
    if posted := points_earned(case):
        points = desk.value("REW-4", the_rest=points - posted, all_again=points, nothing=0)
    if points <= 0:
        return "explained"
    post_points(case, points, "earned")
    return "credited"


def redeem_points(case: Case) -> TicketResolution:
    desk, terms, balance = case.desk, case.terms, case.customer.points
    asked = case.ask("points") or balance
    blocks = desk.value("REW-5", as_asked=min(asked, balance), whole_balance=balance) // terms.points_block
    if not blocks:
        return "not_eligible"
    cents = blocks * terms.block_value
    if desk.rule("REW-6", case.customer.tier == "premier"):
        cents += case.share(cents, terms.premier_bonus_percent)
    post_points(case, -blocks * terms.points_block, "redeemed")
    credit(case, cents, "points")
    return "credited"


def _membership(case: Case) -> Membership:
    [membership] = [held for held in case.account.memberships if held.status == "active"]
    case.subject_id = membership.id
    return membership


def stop_membership(case: Case) -> TicketResolution:
    desk = case.desk
    held = _membership(case)
    new = (desk.today - held.starts_on).days <= case.terms.membership_cooling_days
    orders = desk.call(list_orders, case.customer.id).results if new else []
    cents = held.paid_cents
    if not desk.rule("MEM-1", new and not (orders and case.day_of(orders[0].placed_at) >= held.starts_on)):
        unused = case.unused(cents, held.starts_on, held.ends_on)
        cents = desk.value("MEM-2", unused_part=unused, used_part=cents - unused)
    desk.call(end_membership, held.id)
    refund_payment(case, held.payment_id, cents, "membership")
    desk.call(send_notice, case.customer.id, "membership_ended")
    return "cancelled"


def go_premier(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    held = _membership(case)
    difference = terms.premier_fee - terms.plus_fee
    desk.call(upgrade_membership, held.id)
    cents = desk.value("MEM-3", days_left=case.unused(difference, held.starts_on, held.ends_on), whole_year=difference)
    charge(case, cents, "membership")
    if desk.rule("MEM-4", (held.ends_on - desk.today).days >= terms.welcome_days_left):
        post_points(case, terms.welcome_points, "bonus")
    return "updated"


def lost_gift_card(case: Case) -> TicketResolution:
    desk = case.desk
    card = desk.call(get_gift_card, case.ask("gift_card_id"))
    case.subject_id = card.id
    if not desk.rule("GCD-1", card.purchaser_id == case.customer.id and not card.promotional):
        return "not_eligible"
    desk.call(block_gift_card, card.id)
    if card.balance_cents == 0:
        if desk.choose("GCD-3", "refer", "decline") == "decline":
            return "not_eligible"
        desk.call(refer_to_team, "fraud", card.id, "A lost card has been emptied.")
        return "referred"
    cents = card.balance_cents
    fee = case.terms.reissue_fee
    if desk.rule("GCD-2", case.customer.tier == "standard"):
        cents -= fee
    desk.call(issue_gift_card, case.customer.id, cents)
    desk.call(send_notice, case.customer.id, "gift_card_code")
    desk.state("GEN-3", "Your new gift card holds", cents=cents)
    return "replaced"
