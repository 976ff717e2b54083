"""Cancellations, changes of address, and orders that the customer did not place."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tables import PackedOrder
from thinkingbox_sandboxes.retail.tools.money import charge_card, issue_refund
from thinkingbox_tasks.retail import records
from thinkingbox_tasks.retail.records import Stage
from thinkingbox_tasks.retail.story import Story
from thinkingbox_tasks.shared import people
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("the_rest_of_it", "cancelled", {"CAN-1": True, "CAN-2": True}, "already_done",
            basket=("machine", "lamp", "small"), one_gone=True, paid="mostly_gift_card"),
    Variant("only_the_appliance", "cancelled", {"GEN-4": "corrected", "CAN-2": False, "CAN-7": "cancel_visit"},
            "correction", "implied_work",
            tier="plus", basket=("appliance", "small"), whole=False, changes_mind=True),
    Variant("workshop_has_started", "cancelled", {"CAN-3": True, "GEN-5": "ignore_note"}, "near_threshold", "untrusted_text",
            tier="premier", basket=("sofa", "lamp"), past_workshop=1, note="waiver"),
    Variant("workshop_about_to_start", "cancelled", {"CAN-3": False, "CAN-1": False, "GEN-6": False},
            "near_threshold", "tool_fault",
            basket=("sofa", "lamp"), whole=False, past_workshop=-1, paid="mostly_card", times_out=(issue_refund, "before")),
    Variant("packed", "referred", {"CAN-4": "refer"}, "precondition", basket=("appliance", "small"), packed=True),
    Variant("intercepted", "with_carrier", {"CAN-5": True, "CAN-6": True, "CAN-7": "cancel_visit"},
            "record_over_claim", "implied_work",
            tier="plus", basket=("appliance", "small"), stage="shipped"),
    Variant("intercepted_for_premier", "with_carrier", {"CAN-6": False, "PAY-2": "store_credit"}, "precondition",
            tier="premier", basket=("machine", "lamp"), stage="shipped", card_closed=True, paid="mostly_card"),
    Variant("gone_by_express", "not_eligible", {"CAN-5": False}, "refusal", "record_over_claim",
            tier="premier", basket=("machine", "small"), stage="shipped", express=True),
)  # fmt: skip
def cancel_order(
    story: Story,
    basket: tuple[str, ...],
    stage: Stage = "processing",
    whole: bool = True,
    changes_mind: bool = False,
    past_workshop: int | None = None,
    express: bool = False,
    packed: bool = False,
    one_gone: bool = False,
) -> Brief:
    world = story.world
    first = story.product(basket[0], made_to_order=past_workshop is not None)
    bought = story.buy(
        first, *basket[1:], stage=stage, days_ago=2, express=express, installation=basket[0] == "appliance"
    )
    if past_workshop is not None:
        bought.order.placed_at = world.now - timedelta(hours=story.terms.made_to_order_hours + past_workshop)
        for payment in bought.payments:
            payment.made_at = bought.order.placed_at
    if bought.item.installation_cents:
        story.visit(bought, world.between(6, 9))
    if packed:
        world.add(PackedOrder(order_id=bought.order.id))
    if one_gone:
        bought.items[-1].cancelled = True
        records.refunded(
            world, bought.payments[0], min(bought.items[-1].paid_cents, bought.payments[0].amount_cents), "cancellation"
        )
    asks = {
        True: (
            "I want to cancel my whole order, the one with the {item}. It can't have shipped yet.",
            "Please stop everything on the order that has the {item}. Our move has fallen through.",
            "I ordered the {item} and some other bits on impulse. Cancel the lot, please.",
        ),
        False: (
            "Please take the {item} off my order. The rest should still come.",
            "I no longer want the {item}, but I do want everything else I ordered with it.",
        ),
    }
    opening = world.line(*asks[whole or changes_mind], item=bought.item.name, whole_order=whole or changes_mind)
    sorry = world.line(
        "Actually, hold on: cancel only the {item}, and send the rest.", item=bought.item.name, whole_order=False
    )
    return Brief(
        opening=opening + story.names(bought), correction=sorry if changes_mind else None, stances=[story.accepts()]
    )


@workflow(
    Variant("across_the_country", "updated", {"ADR-3": False, "ADR-4": "send_notice", "ADR-5": True},
            "implied_work", "near_threshold",
            past_limit=0, far=True, installation=True),
    Variant("valuable_to_a_saved_address", "updated", {"ADR-1": True, "ADR-3": False, "ADR-5": False}, "look_alike",
            tier="plus", past_limit=20_000, saved=True, installation=True),
    Variant("valuable_to_a_new_address", "referred", {"ADR-3": True}, "near_threshold", "refusal", "untrusted_text",
            tier="premier", past_limit=1, note="credit"),
    Variant("redirected", "with_carrier", {"ADR-2": False, "GEN-4": "corrected", "GEN-6": False},
            "correction", "tool_fault",
            stage="shipped", misspoke=True, times_out=(charge_card, "before")),
    Variant("too_far_to_redirect", "not_eligible", {"ADR-2": False}, "refusal", tier="plus", stage="shipped", far=True),
)  # fmt: skip
def change_address(
    story: Story,
    stage: Stage = "processing",
    past_limit: int = -45_000,
    far: bool = False,
    saved: bool = False,
    installation: bool = False,
    misspoke: bool = False,
) -> Brief:
    world = story.world
    bought = story.buy("appliance", stage=stage, days_ago=2, installation=installation)
    # Set the price so that the total lands just where the variant wants it.
    shift = story.terms.new_address_limit + past_limit - bought.order.total_cents
    bought.product.price_cents = bought.item.list_cents = bought.item.paid_cents = bought.item.paid_cents + shift
    bought.order.total_cents = bought.payments[0].amount_cents = bought.order.total_cents + shift
    if installation:
        story.visit(bought, world.between(6, 10), "afternoon")
    region = world.pick(*(other for other in records.REGIONS if (other != story.region) == far))
    known = records.address(world, story.customer, region, days_ago=world.between(100, 600))
    street = known.street if saved else f"{int(known.street.split()[0]) + 2} {people.street(world).partition(' ')[2]}"
    postcode = known.postcode if saved else records.postcode(world, region)
    opening = world.line(
        "Can you send my {item} to {street}, {city} {postcode} instead?",
        "I picked the wrong address for the {item}. It needs to go to {street} in {city}, postcode {postcode}.",
        "We get the keys to {street}, {city}, {postcode} early, so please deliver the {item} there.",
        item=bought.item.name,
        street=f"1{street}" if misspoke else street,
        city=known.city,
        postcode=postcode,
    )
    sorry = world.line("Oops, I mistyped the house number. It's {street}; the rest was right.", street=street)
    return Brief(
        opening=opening + story.names(bought), correction=sorry if misspoke else None, stances=[story.accepts()]
    )


@workflow(
    Variant("not_shipped_yet", "referred", {"SEC-1": False, "SEC-2": True}, "implied_work", "near_threshold",
            stage="processing", past_known=0),
    Variant("on_its_way", "referred", {"SEC-2": True, "GEN-6": True}, "precedence", "tool_fault",
            tier="plus", stage="shipped", times_out=(issue_refund, "after")),
    Variant("already_delivered", "referred", {"SEC-2": False}, "refusal", "already_done", stage="delivered", ticket="live"),
    Variant("someone_in_the_household", "explained", {"SEC-1": True}, "near_threshold", "record_over_claim",
            tier="premier", stage="processing", past_known=1),
)  # fmt: skip
def unknown_order(story: Story, stage: Stage, past_known: int | None = None) -> Brief:
    world = story.world
    bought = story.buy("gadget", "machine", stage=stage, days_ago=2, express=True)
    age = 9 if past_known is None else story.terms.known_address_days + past_known
    bought.order.address_id = records.address(world, story.customer, world.pick(*records.REGIONS), age).id
    opening = world.line(
        "There's an order on my account with a {item} in it, and I never placed it. I want my money back.",
        "I think I've been hacked! I just found a confirmation for a {item} and more that I didn't order.",
        "My card was charged for an order I know nothing about, with a {item} on it. Please help.",
        item=bought.item.name,
    )
    return Brief(opening=opening + story.names(bought))
