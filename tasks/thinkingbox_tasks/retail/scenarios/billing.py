"""Price matches, forgotten promotion codes and double charges."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tables import CompetitorOffer, Payment, Promotion
from thinkingbox_sandboxes.retail.tools.money import issue_refund
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.baskets import Basket
from thinkingbox_tasks.retail.planting.follow_ups import FollowUps
from thinkingbox_tasks.retail.planting.records import Purchase
from thinkingbox_tasks.retail.planting.remarks import Remarks
from thinkingbox_tasks.retail.planting.story import Story
from thinkingbox_tasks.retail.procedure.billing import MATCHED_RETAILERS
from thinkingbox_tasks.retail.scenarios.many_items import damaged_delivery
from thinkingbox_tasks.retail.scenarios.returns import return_item
from thinkingbox_tasks.shared.stories import workflow


def _date_order(story: Story, bought: Purchase, days_ago: int, hour: int | None = None) -> None:
    bought.order.placed_at = story.world.moment(-days_ago, hour)
    for payment in bought.payments:
        payment.made_at = bought.order.placed_at


@workflow(
    Variant("matched_under_a_lower_cap_then_returned", "refunded+awaiting_return",
            {"PRC-1": True, "BUL-8": True, "PAY-6": "less_adjustments", "RET-14": False, "HOM-3": True, "HOM-1": True},
            "near_threshold", "multi_request",
            tier="plus", kind="lamp", past_limit=0, theirs=25, bulletin=("price_match", "amended"), labels_left=0,
            then=return_item(opened=True), remarks=Remarks(no_printer="said", moved="ticket")),
    Variant("the_household_has_had_its_limit", "not_eligible", {"PRC-5": True, "ACC-2": True, "END-5": True},
            "refusal", "near_threshold",
            tier="premier", household=("standard", "last_day"), price_match_left=0,
            follow_ups=FollowUps(extra_payment=(0, "authorized"))),
)  # fmt: skip
def price_match(story: Story, kind: str = "machine", past_limit: int = -1, theirs: int = 13) -> Brief:
    """Ask for a price match. `theirs` is the competitor's percentage off the price paid."""
    world, terms = story.world, story.terms
    age = terms.price_match_days + past_limit
    bought = story.buy(kind, days_ago=age - 2)
    _date_order(story, bought, age)
    price = bought.item.paid_cents
    named, *others = world.random.sample(MATCHED_RETAILERS, 2)
    offers = [(named, theirs), (others[0], theirs + 3), ("Bargain Barn", theirs + 9)]
    for retailer, percent in offers:
        world.add(
            CompetitorOffer(
                product_id=bought.product.id,
                retailer=retailer,
                in_stock=True,
                marketplace_seller=False,
                price_cents=price - price * percent // 100,
                shipping_cents=world.pick(499, 650, 799),
            )
        )
    opening = world.line(
        "{retailer} is selling the {item} I just bought from you for about {seen:money}. Will you match that?",
        "I've found my {item} at {retailer} for roughly {seen:money}, so I'd like the difference back.",
        "Do you still do price matching? The {item} is something like {seen:money} at {retailer} right now.",
        item=bought.item.name,
        retailer=named,
        seen=(price - price * (theirs + 2) // 100) // 100 * 100,
    )
    return Brief(opening=opening + story.order_reference(bought))


@workflow(
    Variant("last_evening_of_the_promotion", "refunded",
            {"PRM-1": True, "PRM-2": True, "GEN-7": "store_time", "HOM-1": True},
            "near_threshold", "precedence", hour=21, paid="mostly_gift_card", remarks=Remarks(moved="said")),
    Variant("better_than_the_code_used", "refunded",
            {"PRM-3": "the_better", "PRM-2": False, "GEN-6": True, "HOM-1": True, "END-5": True},
            "precedence", "tool_fault", "already_done",
            tier="plus", used=5, times_out=(issue_refund, "after"), remarks=Remarks(moved="ticket"),
            follow_ups=FollowUps(extra_payment=(0, "captured"))),
)  # fmt: skip
def missed_promotion(story: Story, hour: int | None = None, used: int = 0) -> Brief:
    world, terms = story.world, story.terms
    age = terms.promotion_claim_days
    clearance = story.product("small", final_sale=True)
    bought = story.buy("machine", "lamp", "gadget", clearance, days_ago=age - 2, percent_off=used)
    _date_order(story, bought, age, hour)
    percent = world.pick(15, 20)
    code = f"{world.pick('NEST', 'COZY', 'HEARTH', 'FRESH')}{percent}"
    world.add(
        Promotion(
            code=code,
            percent=percent,
            excluded_department="electronics",
            minimum_cents=40_000,
            cap_cents=20_000,
            first_day=world.day(-age - 12),
            last_day=world.day(-age),
        )
    )
    opening = world.line(
        "I forgot to type in the code {code} when I ordered the {item} and the other things. Can you still apply it?",
        "My order with the {item} should have had {code} on it, but the checkout went through without it.",
        "I had the promo code {code} and it never got applied to the order with my {item}. Please fix that.",
        item=bought.item.name,
        code=code,
    )
    return Brief(opening=opening + story.order_reference(bought))


@workflow(
    Variant("hold_on_its_last_day", "explained", {"BIL-1": True}, "near_threshold", "record_over_claim", past_hold=0),
    Variant("partly_refunded_then_a_damaged_parcel", "refunded+awaiting_return",
            {"BIL-2": "latest", "BIL-3": True, "DMG-4": True, "HOM-3": True, "END-1": True},
            "already_done", "untrusted_text", "multi_request",
            tier="premier", partly=True, note="credit",
            then=damaged_delivery(
                box=True, order=Basket("lamp marked keep", "small broken keep", "trinket broken sold_out", age=2)),
            remarks=Remarks(no_printer="ticket"), follow_ups=FollowUps(plan=(1, 2))),
)  # fmt: skip
def double_charge(story: Story, past_hold: int | None = None, partly: bool = False) -> Brief:
    world = story.world
    age = story.terms.hold_drops_days + (past_hold or 0)
    bought = story.buy("machine", days_ago=age - 2)
    _date_order(story, bought, age)
    again = Payment(**bought.payments[0].model_dump())
    again.id = ""
    again.made_at = bought.order.placed_at + timedelta(minutes=2)
    again.status = "captured" if past_hold is None else "authorized"
    world.add(again)
    if partly:
        records.refund(world, again, bought.order.shipping_cents, "duplicate")
    opening = world.line(
        "You've charged me twice for the {item}. I want the second payment back today.",
        "My bank statement shows two identical payments for one {item}. It pushed me into overdraft.",
        "I only ordered one {item}, yet the amount is on my card two times. Can you look into it?",
        item=bought.item.name,
    )
    return Brief(opening=opening + story.order_reference(bought))
