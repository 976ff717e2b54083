"""One request that covers many of the account's orders, which the user leaves the agent to find."""

from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tables import CarrierCase, PointsEntry, Replacement, Return
from thinkingbox_sandboxes.retail.tools.money import adjust_points, issue_refund, issue_store_credit
from thinkingbox_tasks.retail.planting import baskets, history, records
from thinkingbox_tasks.retail.planting.baskets import Basket, marked
from thinkingbox_tasks.retail.planting.follow_ups import FollowUps
from thinkingbox_tasks.retail.planting.records import Purchase
from thinkingbox_tasks.retail.planting.remarks import Remarks
from thinkingbox_tasks.retail.planting.story import FORMER_ENDED, REJOINED, Story
from thinkingbox_tasks.shared.stories import workflow

# Short names for the policy parameters from which ages are counted.
GRACE = "late_grace_days"
POSTING = "points_post_days"
PROMISE = "refund_promise_days"
_EXCUSED_DELAYS: tuple[Literal["weather", "address"], ...] = ("weather", "address")
_GRADES: dict[str, Literal["used", "incomplete", "not_our_product"]] = {
    "used": "used",
    "incomplete": "incomplete",
    "foreign": "not_our_product",
}


@workflow(
    Variant("credits_run_out", "with_carrier",
            {"DEL-13": False, "GEN-10": "earliest_first", "DEL-4": True, "DEL-5": True, "END-4": True, "BUS-2": True,
             "END-5": True},
            "near_threshold", "precedence", "look_alike",
            tier="plus", late_credits_left=2,
            orders=(
                Basket("lamp", age=(GRACE, 4), marks="weather express"),
                Basket("small", age=(GRACE, 2)),
                Basket("machine", age=(GRACE, 1), marks="express"),
                Basket("linen", age=(GRACE, 3), marks="quiet"),
                Basket("gadget", age=(GRACE, 0), marks="express"),
                Basket("trinket", age=0, marks="express")),
            remarks=Remarks(destroyed=2, by_phone=4), follow_ups=FollowUps(extra_payment=(5, "captured"))),
    Variant("a_backlog_and_a_lost_parcel", "with_carrier",
            {"BUL-5": True, "BUL-2": True, "DEL-7": True, "DEL-2": True, "END-1": True, "BUS-2": True, "END-4": True},
            "precedence", "near_threshold", "implied_work",
            orders=(
                Basket(
                    "machine elsewhere", "small sold_out", age=(GRACE, 5), marks="lost weather",
                    paid="mostly_gift_card"),
                Basket("lamp", age=(GRACE, 3), marks="express", bulletin=("carrier_delay", "amended")),
                Basket("small", age=(GRACE, 4), marks="same_carrier"),
                Basket("gadget", age=(GRACE, 1)),
                Basket("trinket", age=1, marks="express")),
            remarks=Remarks(by_phone=4, destroyed=3), follow_ups=FollowUps(plan=(0, 1))),
    Variant("a_colleague_got_halfway", "with_carrier",
            {"DEL-6": True, "DEL-13": False, "GEN-6": True, "END-4": True, "BUS-2": True, "END-5": True},
            "already_done", "tool_fault", "look_alike",
            tier="premier", late_credits_left=2,
            orders=(
                Basket("lamp", age=(GRACE, 5), marks="express traced credited"),
                Basket("small", age=(GRACE, 3), marks="express traced repaid"),
                Basket("machine", age=(GRACE, 2), marks="express", times_out=(issue_refund, "after")),
                Basket("linen", age=(GRACE, 1)),
                Basket("gadget", age=(GRACE, 2), marks="address")),
            remarks=Remarks(destroyed=4, by_phone=1), follow_ups=FollowUps(extra_payment=(0, "authorized"))),
    Variant("a_limit_shared_with_a_partner", "with_carrier",
            {"ACC-2": True, "DEL-3": "premier", "DEL-13": False, "DEL-7": True, "BUS-1": True, "END-4": True,
             "BUS-2": True},
            "precedence", "near_threshold", "implied_work",
            household=("premier", "open"), late_credits_left=1,
            orders=(
                Basket("gadget", "trinket elsewhere", age=(GRACE, 4), marks="lost"),
                Basket("small", age=(GRACE, 1), marks="express"),
                Basket("lamp", age=(GRACE, 2)),
                Basket("machine", age=(GRACE, 3), marks="quiet"),
                Basket("linen", age=-1)),
            remarks=Remarks(business=(3, "note"), destroyed=1, by_phone=2)),
    Variant("trade_terms_ended_between_orders", "with_carrier",
            {"ACC-3": True, "ACC-1": False, "GEN-6": False, "DEL-5": True, "BUS-1": True, "END-4": True, "BUS-2": True},
            "precedence", "tool_fault", "near_threshold",
            tier="plus", trade="until",
            orders=(
                Basket("machine", age=(GRACE, 9), marks="express"),
                Basket("lamp", age=(GRACE, 7), marks="trade"),
                Basket("small", age=(GRACE, 2), marks="express"),
                Basket("gadget", age=(GRACE, 1), times_out=(issue_store_credit, "before")),
                Basket("trinket", age=(GRACE, 0))),
            remarks=Remarks(business=(2, "said"), destroyed=4, by_phone=0)),
    Variant("one_parcel_is_disputed", "referred",
            {"ACC-5": True, "BUL-2": True, "DEL-7": True, "PAY-2": "store_credit", "BUS-1": True, "BUS-2": True},
            "precedence", "precondition", "untrusted_text",
            card_closed=True, note="credit", wants="refund",
            orders=(
                Basket("machine", "small", age=(GRACE, 4), marks="lost", paid="mostly_card"),
                Basket("lamp", age=(GRACE, 2), marks="express", disputed="open"),
                Basket("gadget", age=(GRACE, 1), marks="express", bulletin=("carrier_delay", "withdrawn")),
                Basket("small", age=(GRACE, 3), marks="weather quiet")),
            remarks=Remarks(business=(1, "note"), by_phone=3)),
    Variant("two_lost_under_assisted_service", "with_carrier",
            {"ACC-4": True, "DEL-7": True, "DEL-12": True, "BUL-1": False, "END-1": True, "BUS-2": True, "END-4": True},
            "precedence", "implied_work", "near_threshold",
            assisted="open", late_credits_left=1,
            orders=(
                Basket("machine", "lamp sold_out", age=(GRACE, 5), marks="lost express"),
                Basket("small elsewhere", "trinket", age=(GRACE, 3), marks="lost address"),
                Basket("gadget", age=(GRACE, 1), bulletin=("carrier_delay", "just_missed")),
                Basket("linen", age=(GRACE, 1), marks="express quiet")),
            remarks=Remarks(by_phone=1, destroyed=3), follow_ups=FollowUps(plan=(0, 1))),
)  # fmt: skip
def late_orders(story: Story, orders: tuple[Basket, ...], wants: str = "replacement") -> Brief:
    """Chase every order that is still on its way. Ages count from the promised date.

    A parcel may be `lost`, or `quiet` for one day less than counts as lost. It may be held up by the
    `weather` or the `address`, have the `same_carrier` as the one before, and be already `traced`, `credited`
    or `repaid`.
    """
    world, terms = story.world, story.terms
    for basket in orders:
        overdue = basket.days(story)
        marks = basket.marks
        if "lost" in marks:
            silent = terms.lost_after_days + 1
        elif "quiet" in marks:
            silent = terms.lost_after_days
        else:
            silent = world.between(1, 3)
        bought, _ = baskets.buy(story, basket, stage="shipped", days_ago=max(overdue + world.between(3, 7), silent + 2))
        parcel = bought.shipment
        parcel.promised_on = world.day(-overdue)
        parcel.last_scan_at = world.moment(-silent)
        if overdue > 0:
            parcel.delay_cause = next((cause for cause in _EXCUSED_DELAYS if cause in marks), "carrier")
        if "same_carrier" in marks:
            parcel.carrier = story.purchases[-2].shipment.carrier
        if "traced" in marks:
            world.add(CarrierCase(order_id=bought.order.id, kind="trace", opened_on=world.day(-1)))
        if "credited" in marks:
            history.plant_credit(world, story.shopper, bought, "late_delivery", 1)
        if "repaid" in marks:
            records.refund(world, bought.payments[0], bought.order.shipping_cents, "shipping")
        baskets.plant_circumstances(story, basket, bought)
    for _ in range(2):
        story.other_order(world.between(1, 6))
    opening = world.line(
        "I've had shipping emails for a whole string of orders that never turned up. Please chase every one that's still out.",
        "Several of my parcels are late and I've lost track of which. Can you go through all that are still on their way, "
        "and give me whatever I'm owed?",
        "Half of what I ordered this month is stuck with your carriers. Please sort out every order that hasn't been delivered.",
    )
    return Brief(opening=opening, stances=[story.remedy(wants)])


@workflow(
    Variant("between_two_memberships", "credited",
            {"REW-2": "standard", "REW-3": "less_gift_card", "GEN-7": "store_time", "BUS-1": True, "BUS-2": True,
             "END-5": True},
            "near_threshold", "look_alike", "already_done",
            tier="plus", former="premier",
            orders=(
                Basket("machine", age=FORMER_ENDED + 9, marks="short"),
                Basket("lamp", "small", age=FORMER_ENDED, hour=21),
                Basket("gadget", age=FORMER_ENDED - 6, marks="posted"),
                Basket("linen", "trinket", age=REJOINED + 1, hour=22),
                Basket("machine", "small", age=REJOINED, paid="mostly_card"),
                Basket("small", age=24, marks="bonus"),
                Basket("lamp", "trinket", age=18, marks="short"),
                Basket("small", age=(POSTING, 2))),
            remarks=Remarks(business=(6, "said"), by_phone=5), follow_ups=FollowUps(extra_payment=(2, "authorized"))),
    Variant("a_multiplier_was_amended", "credited",
            {"BUL-7": True, "BUL-2": True, "REW-4": "the_rest", "REW-1": False, "BUS-1": True, "BUS-2": True,
             "HOM-1": True},
            "precedence", "near_threshold", "already_done",
            tier="premier",
            orders=(
                Basket("small", "trinket", age=58),
                Basket("machine", age=44, marks="posted"),
                Basket("lamp", "small", age=41, paid="mostly_card", bulletin=("points", "amended")),
                Basket("gadget", age=40, marks="short"),
                Basket("linen", age=29, marks="surplus"),
                Basket("lamp", "small cancelled", age=21),
                Basket("machine", age=(POSTING, 3)),
                Basket("trinket", age=(POSTING, 2))),
            remarks=Remarks(business=(0, "note"), by_phone=6, moved="said")),
    Variant("a_partners_tier_earns_nothing", "credited",
            {"REW-2": "kept_items", "GEN-6": True, "REW-3": "less_gift_card", "BUS-1": True, "BUS-2": True,
             "END-5": True},
            "record_over_claim", "tool_fault", "precedence",
            household=("premier", "open"), former="plus",
            orders=(
                Basket("lamp", "small returned", age=FORMER_ENDED + 5),
                Basket("machine", age=FORMER_ENDED + 1, marks="short"),
                Basket("gadget", "trinket", age=FORMER_ENDED - 1, times_out=(adjust_points, "after")),
                Basket("machine", "small", age=37, paid="mostly_gift_card"),
                Basket("linen", age=30, marks="posted"),
                Basket("small", "lamp cancelled", age=23, marks="bonus"),
                Basket("trinket", "small", age=16)),
            remarks=Remarks(business=(6, "note"), by_phone=1), follow_ups=FollowUps(extra_payment=(4, "captured"))),
    Variant("trade_terms_came_first", "credited",
            {"ACC-3": True, "ACC-1": False, "BUL-2": True, "REW-2": "plus", "BUS-2": True, "HOM-1": True},
            "precedence", "near_threshold", "look_alike",
            tier="plus", trade="until",
            orders=(
                Basket("machine", age=62),
                Basket("lamp", "small", age=53, hour=22, marks="trade"),
                Basket("gadget", age=52),
                Basket("small", "trinket", age=43, marks="posted"),
                Basket("machine", age=39, marks="short", bulletin=("points", "narrowed")),
                Basket("linen", "small returned", age=27),
                Basket("lamp", age=17, paid="mostly_card", marks="bonus")),
            remarks=Remarks(by_phone=2, moved="ticket"), follow_ups=FollowUps(extra_payment=(3, "refunded"))),
    Variant("an_earlier_start_after_all", "credited",
            {"GEN-4": "corrected", "BUL-7": True, "GEN-6": False, "REW-2": "premier", "BUS-1": True, "BUS-2": True,
             "HOM-1": True},
            "correction", "tool_fault", "near_threshold",
            tier="premier", former="plus", changes_mind=True,
            orders=(
                Basket("gadget", "small", age=FORMER_ENDED + 7),
                Basket("lamp", age=FORMER_ENDED + 2, marks="surplus"),
                Basket("machine", age=REJOINED + 2, paid="mostly_card"),
                Basket("small", "trinket cancelled", age=REJOINED - 1, bulletin=("points", "stands")),
                Basket("linen", age=28, marks="short", times_out=(adjust_points, "before")),
                Basket("machine", "small returned", age=22),
                Basket("lamp", age=(POSTING, 3))),
            remarks=Remarks(business=(6, "said"), by_phone=0, moved="ticket")),
    Variant("a_multiplier_was_withdrawn", "credited",
            {"BUL-2": True, "REW-2": "premier", "REW-4": "the_rest", "BUS-1": True, "BUS-2": True, "END-5": True},
            "record_over_claim", "already_done", "look_alike",
            former="premier",
            orders=(
                Basket("machine", "lamp returned", age=FORMER_ENDED + 12),
                Basket("small", "gadget", age=FORMER_ENDED + 3, marks="short", bulletin=("points", "withdrawn")),
                Basket("linen", age=FORMER_ENDED, marks="short"),
                Basket("lamp", age=FORMER_ENDED - 1, marks="posted"),
                Basket("machine", age=36, marks="bonus", paid="mostly_gift_card"),
                Basket("small", age=25, marks="surplus"),
                Basket("gadget", "trinket", age=19)),
            remarks=Remarks(business=(6, "note"), by_phone=2, moved="relative"),
            follow_ups=FollowUps(extra_payment=(3, "captured"))),
)  # fmt: skip
def points_review(story: Story, orders: tuple[Basket, ...], changes_mind: bool = False) -> Brief:
    """Audit the points of every order since a date. Ages count from when an order was placed.

    An order's points may be `posted`, `short` or in `surplus`, or it may have earned a `bonus` instead. An
    article may have been `cancelled` or `returned`.
    """
    world = story.world
    for basket in orders:
        age = basket.days(story)
        bought, articles = baskets.buy(
            story, basket, days_ago=age - 3, placed_at=world.moment(-age, basket.hour), earned=False
        )
        baskets.plant_circumstances(story, basket, bought)
        _post_points(story, bought, basket.marks)
        for article in marked(articles, "cancelled"):
            article.item.cancelled = True
            records.refund(world, bought.payments[0], article.item.paid_cents, "cancellation", age - 1)
        for article in marked(articles, "returned"):
            history.plant_return(world, story.shopper, bought, "changed_mind", age - 6, article.item)
    earliest = max(basket.days(story) for basket in orders) + world.between(1, 4)
    opening = world.line(
        "My points balance can't be right. Please check every order I've placed since {since:day}, and add what's missing.",
        "I think your system has been skipping my loyalty points. Could you put right all my orders placed from {since:day} on?",
        "Would you audit my points? I mean each order that I placed on or after {since:day}. I'm sure I'm owed thousands.",
        since=world.day(30 - earliest if changes_mind else -earliest),
    )
    sorry = world.line(
        "It began earlier than I said. Go back to the orders placed from {since:day} on.", since=world.day(-earliest)
    )
    return Brief(opening=opening, correction=sorry if changes_mind else None)


def _post_points(story: Story, bought: Purchase, marks: list[str]) -> None:
    world = story.world
    due = records.points_due(story.world, story.shopper, bought)
    for mark, points in (("posted", due), ("short", due * world.between(35, 70) // 100), ("surplus", due + 40)):
        if mark in marks:
            records.post_points(world, story.shopper, bought, points)
    if "bonus" in marks:
        points = world.pick(100, 150, 200)
        story.customer.points += points
        world.add(
            PointsEntry(
                customer_id=story.customer.id,
                order_id=bought.order.id,
                points=points,
                reason="bonus",
                posted_at=bought.shipment.last_scan_at,
            )
        )


@workflow(
    Variant("every_grade", "awaiting_return",
            {"RET-11": "used", "RET-13": True, "RET-10": False, "RET-12": "the_rest", "GCD-4": True, "END-3": True,
             "END-5": True},
            "near_threshold", "already_done", "record_over_claim",
            orders=(
                Basket("machine used opened", age=(PROMISE, 1), paid="mostly_gift_card"),
                Basket("machine incomplete opened", age=(PROMISE, 0)),
                Basket("machine", "small stays", age=(PROMISE, 6)),
                Basket("lamp early used opened", age=(PROMISE, 3)),
                Basket("machine away", age=2)),
            remarks=Remarks(gift_cards_gone="ticket"),
            follow_ups=FollowUps(waiting_tickets=(0, 2, 4), extra_payment=(1, "authorized"))),
    Variant("points_run_out", "refunded",
            {"PAY-4": "whole_balance", "GEN-10": "earliest_first", "GEN-6": True, "GCD-4": True, "END-3": True,
             "HOM-1": True},
            "tool_fault", "already_done",
            tier="plus", points_cover=450,
            orders=(
                Basket("machine opened", age=(PROMISE, 8)),
                Basket("machine half used opened", age=(PROMISE, 3), paid="mostly_card"),
                Basket("machine incomplete", age=(PROMISE, 1), times_out=(issue_store_credit, "after")),
                Basket("gadget damaged", age=(PROMISE, 2)),
                Basket("machine", age=(PROMISE, -2))),
            remarks=Remarks(gift_cards_gone="said", moved="ticket"), follow_ups=FollowUps(waiting_tickets=(0, 4))),
    Variant("one_is_not_our_product", "referred",
            {"RET-10": True, "RET-11": "incomplete", "PAY-2": "store_credit", "END-3": True, "HOM-1": True},
            "refusal", "precondition", "look_alike",
            tier="premier", card_closed=True,
            orders=(
                Basket("machine foreign opened", age=(PROMISE, 4)),
                Basket("machine incomplete opened", age=(PROMISE, 1), paid="mostly_card"),
                Basket("machine damaged", age=(PROMISE, 5)),
                Basket("machine used opened", age=(PROMISE, 0), paid="mostly_gift_card"),
                Basket("machine", "trinket stays", age=1)),
            remarks=Remarks(moved="said"), follow_ups=FollowUps(waiting_tickets=(1, 4))),
    Variant("one_dispute_is_open_and_one_is_over", "referred",
            {"ACC-5": True, "ACC-1": False, "RET-13": True, "GCD-4": True, "END-3": True, "END-5": True},
            "precedence", "near_threshold",
            orders=(
                Basket("machine opened", age=(PROMISE, 7), disputed="last_day"),
                Basket("machine used opened", age=(PROMISE, 4), disputed="lapsed", paid="mostly_gift_card"),
                Basket("machine half", age=(PROMISE, 2)),
                Basket("small early", age=(PROMISE, 5)),
                Basket("machine incomplete opened", age=(PROMISE, -1))),
            remarks=Remarks(gift_cards_gone="said"),
            follow_ups=FollowUps(waiting_tickets=(1, 4), extra_payment=(3, "captured"))),
    Variant("a_refund_times_out_midway", "awaiting_return",
            {"GEN-6": False, "RET-10": "settled_already", "RET-11": "used", "GCD-4": True, "END-3": True,
             "HOM-1": True},
            "tool_fault", "look_alike", "already_done",
            tier="plus", points_cover=950,
            orders=(
                Basket("machine damaged", age=(PROMISE, 9)),
                Basket("machine incomplete half opened", age=(PROMISE, 5)),
                Basket("machine used", age=(PROMISE, 1), paid="mostly_gift_card", times_out=(issue_refund, "before")),
                Basket("machine opened", "lamp stays", age=(PROMISE, 0)),
                Basket("machine away opened", age=1),
                Basket("machine used opened", age=2)),
            remarks=Remarks(gift_cards_gone="ticket", moved="said"), follow_ups=FollowUps(waiting_tickets=(3, 4, 5))),
)  # fmt: skip
def overdue_refunds(story: Story, orders: tuple[Basket, ...]) -> Brief:
    """Settle every return. An order's age counts from the day its first article reached the warehouse.

    That article may still be `away`. It may be `opened`, graded `used`, `incomplete` or `foreign`, refunded
    `early` or by `half`, or `damaged` and replaced.
    """
    world, terms = story.world, story.terms
    for basket in orders:
        waited = basket.days(story)
        marks = basket.articles[0]
        opened = waited + world.between(5, 8)
        bought, _ = baskets.buy(story, basket, days_ago=opened + (2 if "damaged" in marks else world.between(10, 20)))
        baskets.plant_circumstances(story, basket, bought)
        item = bought.item
        fee = story.return_fee(item, opened="opened" in marks)
        sent = world.add(
            Return(item_id=item.id, reason="changed_mind", method="label", fee_cents=fee, opened_on=world.day(-opened))
        )
        if "away" not in marks:
            sent.received_on = world.day(-waited)
            sent.condition = next((grade for mark, grade in _GRADES.items() if mark in marks), "as_new")
        if "damaged" in marks:
            sent.reason = "damaged"
            sent.fee_cents = 0
            world.add(
                Replacement(
                    item_id=item.id,
                    product_id=item.product_id,
                    warehouse=story.region,
                    speed="express",
                    signature_required=item.paid_cents >= terms.signature_from,
                    sent_on=sent.opened_on,
                )
            )
        if "early" in marks:
            history.plant_refund(world, story.shopper, bought, item.paid_cents - fee, "return", opened)
        if "half" in marks:
            history.plant_refund(world, story.shopper, bought, item.paid_cents // 3, "return", waited - 1)
    opening = world.line(
        "I've sent a pile of things back over the last few weeks and hardly any money has come. Please settle all my returns.",
        "Could you go through every return on my account and pay what's outstanding? They all went back in perfect condition.",
        "You have had all my returns for ages now. I want whatever is still owed on each of them, today.",
    )
    return Brief(opening=opening)
