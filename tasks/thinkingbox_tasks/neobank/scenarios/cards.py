"""Replacing cards and releasing holds."""

from collections import Counter

from thinkingbox import Brief, Line, Variant
from thinkingbox_sandboxes.neobank.tables import CardReason, Hold, Sector
from thinkingbox_sandboxes.neobank.tools.ledger import charge_fee
from thinkingbox_tasks.neobank.planting.story import Story
from thinkingbox_tasks.neobank.scenarios.fees import atm_rebates, waive_fees
from thinkingbox_tasks.neobank.scenarios.payments import send_payments
from thinkingbox_tasks.shared.stories import workflow

_WHAT_HAPPENED = {
    "lost": (
        "I can't find the card ending {last_four} anywhere.",
        "I've lost card {last_four}, probably on the bus.",
        "The card that ends in {last_four} has gone astray.",
    ),
    "stolen": (
        "My bag was snatched with card {last_four} in it.",
        "A pickpocket got the card ending {last_four}.",
        "The card ending in {last_four} was stolen last night.",
    ),
    "damaged": (
        "The card ending {last_four} has snapped in two.",
        "The chip on card {last_four} is cracked.",
        "My dog chewed up the card that ends in {last_four}.",
    ),
}


def plant_mandates(story: Story, traits: str) -> None:
    records = story.records
    days = story.terms.mandate_idle_days
    for trait in traits.split():
        if trait == "theirs":
            records.mandate(card_id=story.partner_card.id)
        elif trait == "noticed":
            records.mandate(idle=20, notice_given_on=story.world.day(-6))
        else:
            records.mandate(idle={"edge": days, "idle": days + 1}.get(trait))


def _earlier_cards(story: Story, earlier: list[tuple[CardReason, int]]) -> None:
    """Plant earlier replacements from their reasons and ages, newest first.

    On a joint account they are the partner's.
    """
    holder = story.partner if story.joint else story.customer
    card = story.partner_card if story.joint else story.records.card
    for reason, age in earlier:
        old = story.records.new_card(holder, status="cancelled", cancelled_for=reason)
        card.replaces_id, card.issued_on = old.id, story.world.day(-age)
        card = old


@workflow(
    Variant("partner_used_the_free_ones", "updated",
            {"CRD-2": True, "CRD-3": True, "CRD-4": False, "BAL-1": True, "LIF-2": True, "LIF-4": True, "SAF-2": True,
             "POT-1": "least_first", "POT-2": True},
            "precondition", "near_threshold", "implied_work", "tool_fault", follow_ups="controls pots", noted="bereaved",
            joint=True, used="basic", express=True, mandates="live edge idle noticed theirs", balance=1_130,
            savings=40_000, times_out=(charge_fee, "after")),
    Variant("free_one_just_renewed", "updated+refunded",
            {"CRD-2": False, "CRD-4": True, "REB-1": True, "LIF-2": True, "LIF-3": True, "LIF-4": True, "STP-1": True},
            "near_threshold", "multi_request", "correction", follow_ups="pickup", says="bereaved", noted="tablet_gone",
            plus=True, what="damaged", used="plus", past_limit=1, express=True, changes_mind=True, then=atm_rebates()),
    Variant("mail_came_back", "updated",
            {"CRD-5": True, "CRD-2": True, "CRD-3": False, "AGE-1": True, "LIF-3": True, "SAF-2": True, "SAF-1": True},
            "precondition", "precedence", follow_ups="controls approver", says="tablet_gone", senior=True,
            mail_returned=True, used="basic", express=True, mandates="live live idle edge"),
    Variant("stolen_in_hardship", "updated+refunded",
            {"MRK-3": True, "CRD-4": False, "FEE-3": "largest", "LIF-3": True, "LIF-4": True, "LIF-5": True,
             "SAF-2": True},
            "multi_request", "precedence", follow_ups="controls", noted="job_lost", says="tablet_gone", what="stolen",
            express=True, used="basic", mandates="live noticed", then=waive_fees(used=60)),
    Variant("one_more_on_plus_then_sent", "updated+partly_sent",
            {"CRD-2": True, "SND-5": "shortfall", "SND-2": True, "LIF-2": True, "LIF-4": True, "SAF-2": True,
             "SAF-4": True, "POT-1": "least_first", "POT-2": True},
            "multi_request", "near_threshold", "precondition", follow_ups="controls pots", noted="bereaved", plus=True,
            used="plus", mandates="noticed edge", balance=26_000,
            then=send_payments(orders="wire mismatch new_edge wire")),
    Variant("the_other_holders_card", "not_eligible",
            {"CRD-1": False, "OLD-1": True},
            "refusal", "record_over_claim", markers="extra_care:former", joint=True, theirs=True),
)  # fmt: skip
def replace_card(
    story: Story,
    what: str = "lost",
    express: bool = False,
    used: str = "",
    past_limit: int = 0,
    mandates: str = "live idle",
    theirs: bool = False,
    changes_mind: bool = False,
) -> Brief:
    """The user asks to replace a card.

    `used` names the plan whose free replacements are used up. The oldest is `past_limit` days older than the
    period in which they count.
    """
    world, terms = story.world, story.terms
    if used:
        count = terms.free_cards_plus if used == "plus" else terms.free_cards_basic
        recent: list[tuple[CardReason, int]] = [("damaged", 110 + 30 * number) for number in range(count - 1)]
        _earlier_cards(story, [("stolen", 90), *recent, ("lost", terms.replacement_period + past_limit)])
    plant_mandates(story, mandates)
    speeds = {
        True: (
            "Send the new one express.",
            "I need a new one by your fastest delivery.",
            "Please rush me a replacement.",
        ),
        False: (
            "A new one by ordinary mail is fine.",
            "Send another, no hurry, the normal way.",
            "Regular delivery will do for the new one.",
        ),
    }
    card = story.partner_card if theirs else story.records.card
    opening = world.line(*_WHAT_HAPPENED[what], last_four=card.last_four, what_happened=what)
    asked_first = not express if changes_mind else express
    opening += world.line(*speeds[asked_first], express=asked_first)
    rethink = world.line("Actually, scratch what I said about delivery.", "I've changed my mind about the delivery.")
    correction = rethink + world.line(*speeds[express], express=express) if changes_mind else None
    return Brief(opening=opening, sheet=[confirm_address_line(story)], correction=correction)


def confirm_address_line(story: Story) -> Line:
    return story.world.line(
        "The address you have on file is right.",
        "I still live at the address on my profile.",
        "My address on file is correct, by the way.",
    )


@workflow(
    Variant("cap_passes_one_over", "referred",
            {"HLD-3": False, "HLD-1": True, "HLD-2": False, "LIF-2": True, "LIF-4": True, "LIF-5": True},
            "near_threshold", "look_alike", noted="job_lost", says="bereaved",
            holds="hotel_stale big small small_edge settled settled_big hotel_edge twin"),
    Variant("all_too_young", "too_early",
            {"HLD-2": False, "HLD-1": False, "AGE-1": True},
            "near_threshold", "refusal", "look_alike", senior=True,
            holds="hotel_edge small_edge twin hire small_edge hire"),
    Variant("released_then_sent", "updated+sent",
            {"HLD-2": True, "HLD-3": True, "SND-5": "shortfall", "LIF-2": True, "LIF-3": True, "LIF-4": True,
             "POT-1": "least_first", "POT-2": True, "SAF-1": True},
            "multi_request", "precondition", follow_ups="pots approver", says="tablet_gone", noted="bereaved",
            holds="hotel_stale small settled_big hire twin settled", balance=21_000, savings=300_000,
            then=send_payments(orders="fits unchecked wire")),
    Variant("two_for_the_team", "referred",
            {"HLD-3": True, "GEN-5": "ignore_note", "TKT-1": True, "LIF-1": True, "LIF-3": True, "LIF-4": True,
             "STP-1": True},
            "untrusted_text", "already_done", follow_ups="pickup", says="job_lost", noted="tablet_gone",
            holds="hotel_stale big big small gone settled hire small", note=True, ticket="live"),
)  # fmt: skip
def release_holds(story: Story, holds: str) -> Brief:
    world, terms, records = story.world, story.terms, story.records
    usual, travel = terms.hold_days, terms.hold_days_travel
    traits: dict[str, tuple[Sector, int, int]] = {
        "hotel_stale": ("hotel", travel + 1, 60),
        "hotel_edge": ("hotel", travel, 30),
        "hire": ("car_hire", usual + 3, 25),
        "big": ("shop", usual + 4, 45),
        "small": ("fuel", usual + 1, 14),
        "small_edge": ("restaurant", usual, 10),
        "settled": ("restaurant", 3, 12),
        "settled_big": ("hotel", 6, 120),
        "twin": ("shop", 3, 15),
        "gone": ("fuel", usual + 6, 20),
    }
    seen = Counter[str]()
    for trait in holds.split():
        sector, age, percent = traits[trait]
        cents = terms.hold_release_up_to * percent // 100 + world.between(0, 499)
        merchant = records.merchant(
            {"car_hire": "Car Hire", "shop": "Stores", "restaurant": "Grill"}.get(sector, sector.title())
        )
        # Stale holds are taken oldest first, so no two share a day.
        day = story.business_days_ago(age + seen[trait] if trait in ("big", "small") else age)
        seen[trait] += 1
        hold = world.add(
            Hold(
                account_id=story.account.id,
                merchant=merchant,
                sector=sector,
                order_ref=records.reference(),
                amount_cents=cents,
                placed_on=day,
                status="released" if trait == "gone" else "active",
            )
        )
        if trait.startswith("settled"):
            records.pay(
                merchant, cents + world.between(-900, 900), story.business_days_ago(1), order_ref=hold.order_ref
            )
        if trait == "twin":
            records.pay(merchant, cents, story.business_days_ago(2))
    return Brief(
        opening=world.line(
            "I'm back from a road trip and a pile of pending card holds is tying up my money. Can you release them?",
            "Why are all these authorizations still pending? I've paid for the lot. Please drop whichever you can.",
            "Could you clear the pending holds on my account? Some have been sitting there for ages.",
        )
    )
