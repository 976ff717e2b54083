"""Damaged and wrong items, repairs, protection plans and recalls."""

from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tables import Cover, Recall, Repair
from thinkingbox_sandboxes.retail.tools.money import charge_card
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.baskets import Basket
from thinkingbox_tasks.retail.planting.circumstances import BULLETIN_VALUES
from thinkingbox_tasks.retail.planting.follow_ups import FollowUps
from thinkingbox_tasks.retail.planting.records import Purchase, Stocked
from thinkingbox_tasks.retail.planting.remarks import Remarks
from thinkingbox_tasks.retail.planting.story import Story
from thinkingbox_tasks.retail.scenarios.many_items import return_several
from thinkingbox_tasks.retail.scenarios.many_orders import GRACE, late_orders
from thinkingbox_tasks.shared.stories import workflow

_DAMAGE = {
    True: ("It works fine, but there's a long scratch on one side.", "It's only a scuff and a dent; it does its job."),
    False: (
        "A main part has snapped, so it can't be used properly.",
        "It's cracked right through and doesn't work as it should.",
    ),
}
_KEEP = {
    True: ("I'd keep it as it is if you can give me some money off.", "For a partial refund I'd put up with it."),
    False: (
        "I won't keep it like this, not even at a discount.",
        "Money off doesn't interest me; I don't want it as it is.",
    ),
}


@workflow(
    Variant("a_day_late", "out_of_time", {"DMG-1": False, "GEN-7": "store_time"},
            "near_threshold", "refusal", tier="premier", kind="machine", past_limit=1, hour=21, box=True),
    Variant("broken_then_other_returns", "awaiting_return+awaiting_return",
            {"DMG-2": False, "FIX-2": "fullest", "ACC-4": True, "RET-14": False, "END-2": True, "HOM-2": True,
             "HOM-3": True},
            "precedence", "implied_work", "multi_request",
            tier="plus", kind="appliance", keep=True, stocked="elsewhere", assisted="open", labels_left=1,
            then=return_several(orders=(Basket("lamp opened", "small", age=20), Basket("chair", "trinket", age=12))),
            remarks=Remarks(no_access="ticket", no_printer="said"), follow_ups=FollowUps(installation="booked")),
)  # fmt: skip
def damaged_item(
    story: Story,
    kind: str,
    past_limit: int = -3,
    hour: int | None = None,
    cosmetic: bool = False,
    keep: bool = False,
    box: bool = False,
) -> Brief:
    world = story.world
    bought = story.buy(kind, "small", days_ago=story.terms.damage_report_days + past_limit, hour=hour)
    opening = world.line(
        "The {item} you sent arrived damaged.",
        "I unpacked my {item} and it's damaged. Really disappointing, it only just came.",
        "I have a problem with the {item}: it was already damaged when I took it out of the packaging.",
        item=bought.item.name,
    )
    return Brief(
        opening=opening + story.order_reference(bought),
        sheet=[
            world.line(*_DAMAGE[cosmetic], cosmetic=cosmetic),
            story.outer_box(box),
            story.availability(),
        ],
        stances=[world.line(*_KEEP[keep], would_keep=keep), story.remedy("replacement")],
    )


@workflow(
    Variant("just_as_ordered", "not_eligible", {"DMG-5": True},
            "record_over_claim", "refusal", kind="machine", as_ordered=True),
    Variant("refund_after_all_on_a_disputed_order", "referred",
            {"GEN-4": "corrected", "ACC-5": True, "BUL-9": True, "END-2": True, "HOM-2": True},
            "correction", "precedence", "implied_work",
            tier="plus", kind="chair", changes_mind=True, disputed="open", crews="stands",
            remarks=Remarks(no_access="ticket"), follow_ups=FollowUps(installation="booked")),
)  # fmt: skip
def wrong_item(story: Story, kind: str, as_ordered: bool = False, changes_mind: bool = False) -> Brief:
    world = story.world
    bought = story.buy(kind, days_ago=world.between(1, story.terms.damage_report_days - 1))
    other = records.recolored(world, bought.product, story.region)
    wanted, received = (other.name, bought.item.name) if as_ordered else (bought.item.name, other.name)
    opening = world.line(
        "I ordered the {item}, and what came is the {received}.",
        "You've sent the wrong thing. The box holds the {received}, but I chose the {item}.",
        "There's been a mix-up at your end: I got the {received} in place of the {item}.",
        item=wanted,
        received=received,
    )
    sorry = world.line("On second thought, don't send another. I'd prefer a refund.", remedy="refund")
    return Brief(
        opening=opening + story.order_reference(bought) + story.remedy("replacement"),
        sheet=[story.availability()],
        correction=sorry if changes_mind else None,
    )


def _plant_repair(story: Story, bought: Purchase, cover: Cover, cost: int) -> None:
    age = (story.world.today - bought.shipment.promised_on).days
    opened_on = story.world.day(-story.world.between(5, min(age - 3, 25)))
    story.world.add(
        Repair(item_id=bought.item.id, cover=cover, status="completed", cost_cents=cost, opened_on=opened_on)
    )


_CAUSE = {
    "fault": (
        "It just stopped by itself in normal use.",
        "Nothing happened to it; one morning it simply wouldn't start.",
    ),
    "accident": ("To be honest, a heavy shelf fell on it.", "It was my own fault: I hit it with a ladder."),
}


@workflow(
    Variant("accident_not_covered", "not_eligible", {"WAR-1": False, "WAR-2": False},
            "refusal", "record_over_claim",
            tier="premier", kind="machine", cause="accident", remarks=Remarks(moved="relative")),
    Variant("last_day_of_an_extended_warranty", "repair_opened",
            {"WAR-1": True, "BUL-6": True, "WAR-5": True, "ACC-4": True, "HOM-2": True},
            "near_threshold", "precedence",
            kind="appliance", past_warranty=BULLETIN_VALUES["warranty"][0], repairs=-1,
            bulletin=("warranty", "amended"), assisted="last_day", remarks=Remarks(no_access="ticket"),
            follow_ups=FollowUps(extra_payment=(0, "refunded"))),
    Variant("an_extension_withdrawn_then_late_orders", "replaced+with_carrier",
            {"BUL-2": True, "WAR-3": True, "WAR-4": True, "GEN-6": True, "ACC-2": True, "END-4": True, "BUS-2": True},
            "near_threshold", "tool_fault", "multi_request", "record_over_claim",
            kind="machine", past_warranty=1, repairs=0, stocked="elsewhere", bulletin=("warranty", "withdrawn"),
            household=("plus", "open"), times_out=(charge_card, "after"),
            then=late_orders(orders=(Basket("lamp", age=(GRACE, 1), marks="express"), Basket("small", age=(GRACE, 0)))),
            remarks=Remarks(destroyed=2, by_phone=1)),
)  # fmt: skip
def repair(
    story: Story,
    kind: str | None = None,
    past_warranty: int = -120,
    cause: Literal["fault", "accident"] = "fault",
    repairs: int | None = None,
) -> Brief:
    """Ask for a repair. With no `kind`, the item is that of the previous request.

    `repairs` is the number of earlier repairs, relative to the number that earns a replacement.
    """
    world = story.world
    if kind:
        product = story.product(kind)
        story.buy_with_plan(product, days_ago=product.warranty_days + past_warranty)
    bought = story.purchases[-1]
    if repairs is not None:
        for _ in range(story.terms.repairs_before_replacing + repairs):
            _plant_repair(story, bought, "warranty", world.between(40, 90) * 100)
    opening = world.line(
        "My {item} has stopped working. I'm pretty sure it's still under warranty.",
        "The {item} I bought from you is broken, and I'd like it seen to. It should be covered.",
        "Can you get my {item} fixed? It's completely dead.",
        item=bought.item.name,
    )
    return Brief(
        opening=opening + story.order_reference(bought),
        sheet=[world.line(*_CAUSE[cause], cause=cause), story.availability()],
        stances=[story.remedy("replacement"), story.accepts_fees()],
    )


@workflow(
    Variant("last_cooling_day_then_an_accident", "cancelled+not_eligible",
            {"PLN-1": True, "PLN-3": False, "HOM-1": True},
            "near_threshold", "multi_request",
            past_cooling=0, repaired="warranty", then=repair(cause="accident"), remarks=Remarks(moved="ticket")),
    Variant("has_paid_for_a_repair_then_a_fault", "cancelled+repair_opened",
            {"PLN-3": True, "PLN-2": "unused_part", "PAY-2": "store_credit"},
            "precondition", "look_alike", "multi_request",
            past_cooling=140, repaired="plan", card_closed=True, order_number="mistyped", then=repair(),
            remarks=Remarks(moved="relative")),
)  # fmt: skip
def cancel_plan(story: Story, past_cooling: int, repaired: Cover | None = None) -> Brief:
    world = story.world
    bought = story.buy_with_plan("machine", days_ago=story.terms.plan_cooling_days + past_cooling, accidents=True)
    if repaired:
        _plant_repair(story, bought, repaired, world.between(14, 26) * 100)
    opening = world.line(
        "Please cancel the protection plan on my {item}. I'd like the money for it back.",
        "I was talked into a protection plan for the {item} and I don't want it. Can you cancel it and refund me?",
        "I'm cutting costs, so the protection plan for my {item} has to go. The product itself I'm keeping.",
        item=bought.item.name,
    )
    stance = world.line("Cancel it even if I don't get all of it back.", "Go ahead whatever the refund comes to.")
    return Brief(opening=opening + story.order_reference(bought), stances=[stance])


_HARM = {
    True: ("It overheated last week and scorched the wall behind it.", "It gave my husband a burn on his hand."),
    False: ("Nothing bad has happened with it so far.", "Nobody's been hurt and nothing's been damaged."),
}


@workflow(
    Variant("last_batch", "awaiting_return",
            {"RCL-1": True, "RCL-2": "successor", "RCL-3": "send_notice", "RCL-4": False, "HOM-3": True, "END-5": True},
            "near_threshold", "implied_work", "precondition", "look_alike",
            kind="small", past_last_batch=0, order_number="mistyped", remarks=Remarks(no_printer="ticket"),
            follow_ups=FollowUps(extra_payment=(0, "authorized"))),
    Variant("next_batch", "explained", {"RCL-1": False, "TKT-3": "urgent", "HOM-1": True},
            "near_threshold", "record_over_claim", kind="machine", past_last_batch=1, remarks=Remarks(moved="said")),
    Variant("caused_harm_under_assisted_service", "referred",
            {"RCL-4": True, "ACC-4": True, "BUL-9": True, "HOM-2": True, "END-1": True, "GCD-4": True},
            "implied_work", "untrusted_text", "precedence",
            tier="plus", kind="appliance", harm=True, successor="nowhere", final_sale=True, paid="mostly_card",
            note="credit", assisted="open", crews="narrowed",
            remarks=Remarks(no_access="ticket", gift_cards_gone="said"),
            follow_ups=FollowUps(plan=(0, 0), installation="done")),
)  # fmt: skip
def recall(
    story: Story,
    kind: str,
    past_last_batch: int = -40,
    harm: bool = False,
    successor: Stocked = "at_home",
    final_sale: bool = False,
) -> Brief:
    world = story.world
    bought = story.buy(story.product(kind, final_sale=final_sale), days_ago=world.between(90, 180))
    safe = records.product(world, kind, story.region, successor, name=f"{bought.product.name} II")
    last = bought.item.batch - past_last_batch
    world.add(
        Recall(
            product_id=bought.product.id,
            hazard="The wiring can overheat.",
            successor_id=safe.id,
            first_batch=last - world.between(200, 900),
            last_batch=last,
        )
    )
    opening = world.line(
        "I saw on the news that the {item} has been recalled, and I own one.",
        "A friend says my {item} is part of a safety recall. What happens now?",
        "Mine is one of the recalled ones, I believe: the {item}. I want it dealt with.",
        item=bought.item.name,
    )
    return Brief(
        opening=opening + story.order_reference(bought),
        sheet=[world.line(*_HARM[harm], harm=harm), story.availability()],
        stances=[story.remedy("replacement")],
    )
