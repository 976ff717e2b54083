"""Cancellations, changes of address, and orders that the customer did not place."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tools.money import charge_card
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.baskets import Basket
from thinkingbox_tasks.retail.planting.follow_ups import FollowUps
from thinkingbox_tasks.retail.planting.records import Stage
from thinkingbox_tasks.retail.planting.remarks import Remarks
from thinkingbox_tasks.retail.planting.story import Story
from thinkingbox_tasks.retail.scenarios.many_items import MATCH, price_review
from thinkingbox_tasks.retail.scenarios.many_orders import PROMISE, overdue_refunds
from thinkingbox_tasks.shared import people
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("gone_by_express", "not_eligible", {"CAN-5": False, "END-5": True},
            "refusal", "record_over_claim",
            tier="premier", basket=("machine", "small"), stage="shipped", express=True,
            follow_ups=FollowUps(extra_payment=(0, "captured"), plan=(0, 0))),
    Variant("only_the_appliance_then_a_price_match", "cancelled+refunded",
            {"GEN-4": "corrected", "CAN-1": False, "CAN-7": "cancel_visit", "PRC-5": True, "END-1": True,
             "GCD-4": True},
            "correction", "implied_work", "multi_request",
            tier="plus", basket=("appliance", "small"), whole=False, changes_mind=True, paid="mostly_gift_card",
            price_match_left=6_000,
            then=price_review(orders=(Basket("lamp far", "small", age=(MATCH, 0)), Basket("machine far", age=6))),
            remarks=Remarks(gift_cards_gone="ticket"), follow_ups=FollowUps(plan=(0, 0))),
    Variant("intercepted_then_refunds_owed", "with_carrier+refunded",
            {"CAN-5": True, "CAN-6": False, "ACC-2": True, "END-1": True, "END-3": True},
            "record_over_claim", "implied_work", "multi_request",
            household=("premier", "open"), basket=("appliance", "small"), stage="shipped",
            then=overdue_refunds(
                orders=(Basket("machine used", age=(PROMISE, 1)), Basket("machine half", age=(PROMISE, 0)))),
            follow_ups=FollowUps(plan=(0, 0), waiting_tickets=(1, 2))),
)  # fmt: skip
def cancel_order(
    story: Story,
    basket: tuple[str, ...],
    stage: Stage = "processing",
    whole: bool = True,
    changes_mind: bool = False,
    express: bool = False,
) -> Brief:
    world = story.world
    bought = story.buy(*basket, stage=stage, days_ago=2, express=express, installation=basket[0] == "appliance")
    if bought.item.installation_cents:
        story.visit(bought, world.between(6, 9))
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
        opening=opening + story.order_reference(bought),
        correction=sorry if changes_mind else None,
        stances=[story.accepts_fees()],
    )


@workflow(
    Variant("valuable_to_a_new_address", "referred", {"ADR-3": True},
            "near_threshold", "refusal", "untrusted_text", tier="premier", past_limit=1, note="credit"),
    Variant("valuable_and_redirected_to_a_saved_address", "with_carrier",
            {"ADR-1": True, "ADR-2": False, "ADR-3": False, "ACC-1": False, "GEN-4": "corrected", "GEN-6": False},
            "correction", "tool_fault",
            stage="shipped", past_limit=20_000, saved=True, misspoke=True, household=("plus", "lapsed"),
            times_out=(charge_card, "before")),
    Variant("across_the_country_under_assisted_service", "updated",
            {"ADR-3": False, "ADR-4": "send_notice", "ADR-5": True, "ACC-4": True, "END-5": True},
            "implied_work", "near_threshold",
            past_limit=0, far=True, installation=True, assisted="open",
            follow_ups=FollowUps(extra_payment=(0, "captured"))),
)  # fmt: skip
def change_address(
    story: Story,
    stage: Stage = "processing",
    past_limit: int = 0,
    saved: bool = False,
    far: bool = False,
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
        opening=opening + story.order_reference(bought),
        correction=sorry if misspoke else None,
        stances=[story.accepts_fees()],
    )


@workflow(
    Variant("not_shipped_yet", "referred", {"SEC-1": False, "SEC-2": True},
            "implied_work", "near_threshold", stage="processing", past_known=0),
    Variant("someone_in_the_household", "explained", {"SEC-1": True},
            "near_threshold", "record_over_claim", tier="premier", stage="processing", past_known=1),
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
    return Brief(opening=opening + story.order_reference(bought))
