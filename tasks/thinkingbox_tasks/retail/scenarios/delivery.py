"""Late and missing parcels."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tables import CarrierCase, CreditEntry
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.circumstances import BULLETIN_VALUES
from thinkingbox_tasks.retail.planting.follow_ups import FollowUps
from thinkingbox_tasks.retail.planting.story import Story
from thinkingbox_tasks.shared import people
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("stuck_with_nothing_due", "with_carrier", {"DEL-2": False, "TKT-2": "hold"},
            "near_threshold", "refusal", past_grace=0),
    Variant("due_today_after_a_backlog", "explained", {"DEL-1": False, "BUL-5": True},
            "record_over_claim", "refusal", "near_threshold",
            past_grace=None, express=True, ticket="other_matter", bulletin=("carrier_delay", "stands")),
)  # fmt: skip
def late_parcel(story: Story, past_grace: int | None, express: bool = False) -> Brief:
    """Chase a late parcel. With no `past_grace`, it is exactly as late as a carrier's backlog allows."""
    world, terms = story.world, story.terms
    overdue = (BULLETIN_VALUES["carrier_delay"][0] or 0) if past_grace is None else terms.late_grace_days + past_grace
    silent = world.between(2, 4)
    sold_out = records.product(world, "lamp", story.region, "nowhere")
    bought = story.buy("machine", sold_out, stage="shipped", days_ago=max(overdue + 4, silent + 2), express=express)
    parcel = bought.shipment
    parcel.promised_on = world.day(-overdue)
    parcel.last_scan_at = world.moment(-silent)
    parcel.delay_cause = "carrier"
    # An earlier order was late too, so there is always a trace and a credit that are not this order's.
    old = story.history[0]
    world.add(CarrierCase(order_id=old.order.id, kind="trace", opened_on=old.shipment.promised_on))
    world.add(
        CreditEntry(
            amount_cents=terms.late_credit_standard,
            reason="late_delivery",
            customer_id=story.customer.id,
            order_id=old.order.id,
            issued_at=old.shipment.last_scan_at,
        )
    )
    opening = world.line(
        "My {item} should have been here ages ago and the tracking isn't moving. What are you going to do about it?",
        "I'm still waiting for the parcel with my {item} in it. It's way overdue, and I think I'm owed something.",
        "Where is my {item}? I needed it for my daughter's birthday and it's late. Please sort this out.",
        "The delivery with the {item} seems to be stuck somewhere. Could you chase it, and is there any compensation?",
        item=bought.item.name,
    )
    return Brief(opening=opening + story.order_reference(bought), stances=[story.remedy("replacement")])


@workflow(
    Variant("a_day_too_soon", "awaiting_customer", {"DEL-8": True, "TKT-2": "pending"},
            "near_threshold", "refusal", tier="premier", past_wait=-1),
    Variant("scanned_late_in_the_evening", "replaced",
            {"GEN-7": "store_time", "DEL-8": False, "DEL-10": False, "DEL-11": "always_signed", "END-5": True},
            "near_threshold", "implied_work",
            past_wait=0, hour=22, claims=-1, basket=("lamp", "small"), stocked="elsewhere",
            follow_ups=FollowUps(extra_payment=(0, "captured"), plan=(0, 0))),
    Variant("signed_for", "not_eligible", {"DEL-9": True},
            "record_over_claim", "refusal", "untrusted_text", tier="plus", signed=True, note="credit"),
    Variant("one_claim_too_many_in_the_household", "referred", {"DEL-10": True, "ACC-2": True},
            "near_threshold", "refusal", claims=0, ticket="closed", household=("plus", "open")),
)  # fmt: skip
def missing_parcel(
    story: Story,
    past_wait: int = 2,
    hour: int | None = None,
    signed: bool = False,
    claims: int = -2,
    basket: tuple[str, ...] = ("gadget",),
) -> Brief:
    """Report a parcel that is marked delivered. `claims` is relative to the number that brings a review."""
    world, terms = story.world, story.terms
    bought = story.buy(*basket, days_ago=terms.doorstep_wait_days + past_wait, hour=hour)
    bought.shipment.signed_by = people.person(world).name if signed else None
    ages = [world.between(30, terms.claim_history_days - 5) for _ in range(terms.claims_before_review + claims)]
    for age in [*ages, terms.claim_history_days + world.between(2, 30)]:
        buyer = story.people[age % len(story.people)]
        earlier = records.purchase(world, buyer, [story.product("gadget")], "delivered", age + 3)
        value = min(earlier.item.paid_cents, terms.carrier_liability)
        world.add(CarrierCase(order_id=earlier.order.id, kind="claim", claim_cents=value, opened_on=world.day(-age)))
    world.add(CarrierCase(order_id=story.other_order(22).order.id, kind="trace", opened_on=world.day(-24)))
    opening = world.line(
        "Your site says the parcel with my {item} was delivered, but it isn't here. Nobody signed for anything.",
        "I never got the delivery with the {item}, although tracking shows it as delivered. None of it came.",
        "The box with my {item} is marked delivered and there was nothing on the porch. I think it was stolen.",
        item=bought.item.name,
    )
    return Brief(
        opening=opening + story.order_reference(bought) + story.remedy("replacement"),
        sheet=[world.line("I've looked around the house.", "I checked the mailbox and the garage.")],
    )
