"""Reinstating a lapsed policy, and cancelling one."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.insurance.tables import Lapse
from thinkingbox_sandboxes.insurance.tools.billing import post_charge
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.insurance.planting.story import Story
from thinkingbox_tasks.insurance.scenarios.losses import report_loss, storm_damage
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("no_gap_so_the_storm_is_covered", "completed+completed",
            {"LAP-4": False, "CLM-2": False, "LAP-3": True, "OWN-1": True, "END-1": True}, "multi_request", "near_threshold",
            fleet="lease high liability high", limit="gapless", debits=True, then=storm_damage(ago=4, relief="amended")),
    Variant("a_gap_so_the_crash_is_not", "completed+declined",
            {"LAP-4": True, "CLM-2": True, "LAP-3": False, "RSK-4": True, "OTH-4": False}, "multi_request", "near_threshold",
            "precondition",
            fleet="lien released", limit="gapless", over=1, bank="limits", foreign_card="fallback", noted="moved_out",
            then=report_loss(ago=4)),
    Variant("a_day_too_late", "declined", {"LAP-1": False, "TKT-3": "urgent", "RSK-1": False}, "refusal", "near_threshold",
            over=1, not_under="military", noted="commutes", debits=True),
    Variant("lapses_on_both_policies", "referred", {"LAP-2": True}, "refusal", "look_alike", lapses_short=0),
    Variant("hardship_but_not_the_first_lapse", "completed",
            {"SPC-2": False, "LAP-2": False, "LAP-1": True, "END-1": True, "OTH-4": False}, "precedence", "precondition",
            fleet="lien low+lease", lapses_short=1, under="hardship", bank="declines", debits=True, foreign_card="fallback"),
    Variant("home_from_deployment", "completed", {"SPC-5": "longer", "SPC-9": "capped", "END-1": True, "RSK-4": True},
            "precedence", "implied_work",
            fleet="lien released", over=14, under="military", state="Corland", bank="limits", debits=True, says="moved_out"),
)  # fmt: skip
def reinstate(
    story: Story, fleet: str = "lien", limit: str = "reinstate", over: int = 0, lapses_short: int | None = None
) -> Brief:
    """The user asks to reinstate a lapsed policy.

    `over` is how many days older the lapse is than the `limit`. `lapses_short` is how many more earlier
    lapses it would take to need a referral.
    """
    world, terms, records = story.world, story.terms, story.records
    story.cars(fleet)
    lapsed_on = world.day(-(terms.gapless_days if limit == "gapless" else terms.reinstate_days) - over)
    records.fall_behind(sum(instalment.due_on > lapsed_on - 50 * DAY for instalment in records.past_instalments()))
    records.policy.status = "lapsed"
    world.add(Lapse(policy_id=records.policy.id, cause="nonpayment", lapsed_on=lapsed_on))
    if lapses_short is not None:
        oldest = terms.lapse_history_days
        ages = [oldest + 1, *(oldest - 110 * number for number in range(terms.earlier_lapses - lapses_short))]
        for number, age in enumerate(ages):
            held = story.other if number % 2 else records
            world.add(
                Lapse(
                    policy_id=held.policy.id,
                    cause="nonpayment",
                    lapsed_on=world.day(-age),
                    reinstated_on=world.day(5 - age),
                    gap=False,
                )
            )
        world.add(
            Lapse(
                policy_id=records.policy.id,
                cause="bank_error",
                lapsed_on=world.day(-280),
                reinstated_on=world.day(-277),
                gap=False,
            )
        )
    opening = world.line(
        "I've just found a letter saying that my policy lapsed. Please put it back in force; I'll pay what I owe today.",
        "My insurance has lapsed and I need it back. Take the missed payments from any card or account on file.",
        "Can you reinstate my policy? I don't remember this ever happening before. Collect whatever is overdue.",
    )
    return story.brief(opening)


@workflow(
    Variant("backdated_with_lenders", "completed", {"LAP-5": True, "LAP-7": True, "LAP-6": False, "LAP-8": True, "END-1": True},
            "near_threshold", "implied_work", "untrusted_text",
            fleet="lien+booked released closed_claim", note=True, debits=True),
    Variant("in_arrears_and_too_long_ago", "completed",
            {"LAP-5": False, "LAP-7": False, "SPC-2": False, "GEN-6": True, "RSK-1": False, "END-1": True}, "near_threshold",
            "precedence", "tool_fault",
            fleet="lien", over=1, behind=2, under="hardship", times_out=(post_charge, "after"), noted="works"),
    Variant("posted_overseas", "completed", {"SPC-5": "longer", "LAP-8": False, "END-1": True}, "precedence",
            fleet="lien low+lease+booked", over=17, behind=1, under="military"),
    Variant("a_forgotten_claim", "declined", {"LAP-6": True, "RSK-2": True}, "refusal", "look_alike",
            fleet="closed_claim open_claim+removed closed_claim", noted="commutes"),
    Variant("corland_with_a_new_date", "completed", {"SPC-9": "capped", "GEN-4": "corrected", "END-1": True}, "correction",
            "precondition",
            fleet="released business", over=-5, state="Corland", changes_mind=True, policy_number="mistyped", debits=True),
)  # fmt: skip
def cancel(story: Story, fleet: str, over: int = 0, behind: int = 0, changes_mind: bool = False) -> Brief:
    """The user cancels from a past date, which is `over` days older than the limit on backdating."""
    world = story.world
    ago = story.terms.backdate_days + over
    story.cars(fleet)
    story.records.fall_behind(behind)
    opening = world.line(
        "Please cancel my policy from {cancel_from:day}, when my new insurer took over. I've nothing outstanding with you.",
        "I've moved my cars to another company, so end the policy as of {cancel_from:day} and settle up.",
        "I want to cancel, backdated to {cancel_from:day}. If you can't go back that far, cancel it anyway.",
        cancel_from=world.day(-ago - 4 if changes_mind else -ago),
    )
    correction = world.line(
        "The new certificate says {cancel_from:day}, so cancel from then instead.",
        "Correction: cancel from {cancel_from:day}.",
        cancel_from=world.day(-ago),
    )
    return story.brief(opening, correction=correction if changes_mind else None)
