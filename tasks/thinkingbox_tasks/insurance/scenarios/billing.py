"""Lump sums, late fees, due dates and payment plans."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.insurance.tools.billing import add_instalment, post_credit
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.insurance.planting.story import BulletinHistory, Story
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("three_reasons", "completed", {"BIL-4": True, "BIL-5": False, "SPC-6": "applied", "RSK-2": True, "RSK-4": True},
            "precedence", "near_threshold",
            fees="in_time paused late returned part in_time", waivers_left=2, pause="amended", says="commutes",
            noted="moved_out"),
    Variant("no_waiver_left", "declined", {"BIL-4": False, "BIL-5": False, "SPC-7": True, "RSK-2": True}, "refusal",
            "record_over_claim",
            fees="late returned paused part", waivers_left=0, pause="narrowed", noted="works"),
    Variant("one_waiver_left", "completed", {"BIL-5": True, "BIL-4": False, "RSK-3": True, "RSK-5": True}, "already_done",
            "look_alike",
            fees="reversed in_time late in_time returned in_time", waivers_left=1, ticket="live", policy_number="unknown",
            says="errands", noted="driving"),
    Variant("our_error_in_the_pause", "completed", {"BIL-4": True, "BIL-5": True, "RSK-3": True}, "precedence", "precondition",
            fees="in_time+paused late part in_time returned in_time", waivers_left=2, pause="once", policy_number="mistyped",
            noted="errands"),
)  # fmt: skip
def late_fees(story: Story, fees: str, waivers_left: int, pause: BulletinHistory | None = None) -> Brief:
    """The user disputes their late fees. Each word of `fees` says how the instalment behind one fee was paid."""
    world, terms, records = story.world, story.terms, story.records
    for instalment, word in zip(records.past_instalments()[1:], fees.split(), strict=False):
        last_day = story.add_business_days(instalment.due_on, terms.grace_days)
        records.unpay(instalment)
        if "returned" in word or "part" in word:
            cents = instalment.amount_cents - 500 if "part" in word else instalment.amount_cents
            records.pay(instalment, cents, instalment.due_on, returned="returned" in word)
        in_time = word == "reversed" or "in_time" in word
        records.pay(
            instalment, instalment.amount_cents - instalment.paid_cents, last_day if in_time else last_day + DAY
        )
        fee = records.entry("charge", "late_fee", world.between(12, 39) * 100, last_day + DAY, subject_id=instalment.id)
        if word == "reversed":
            fee.reversed_on, fee.reversal_reason = world.day(-1), "our_error"
        if "paused" in word:
            story.bulletin("late_fee_pause", fee.posted_on, pause)
    ages = [
        terms.courtesy_days + 1,
        *(terms.courtesy_days - 20 * number for number in range(terms.courtesy_waivers - waivers_left)),
    ]
    for number, age in enumerate(ages):
        held = story.other if number % 2 else records
        held.entry(
            "charge",
            "late_fee",
            world.between(12, 39) * 100,
            world.day(-age - 9),
            reversed_on=world.day(-age),
            reversal_reason="courtesy",
        )
    opening = world.line(
        "My statements are full of late fees, and I always pay on time. Please take off every one that you can.",
        "Could you go through the late fees on my policy and remove them? I don't think I deserved any.",
        "I want to dispute this year's late charges, all of them. I paid in good time.",
    )
    return story.brief(opening)


@workflow(
    Variant("paid_off_to_the_cent", "completed", {"BIL-3": True, "GEN-6": False, "END-1": True, "OTH-4": False},
            "near_threshold", "implied_work", "tool_fault",
            behind=2, covers=7, times_out=(post_credit, "before"), debits=True, foreign_card="default"),
    Variant("a_cent_short_of_paid_off", "completed", {"BIL-3": False, "BIL-2": "earliest_first", "END-1": True, "RSK-2": True},
            "near_threshold",
            behind=1, covers=6, extra=-1, debits=True, says="commutes"),
    Variant("the_bank_takes_only_part", "completed",
            {"BIL-1": "next_method", "GEN-4": "corrected", "END-1": True, "OTH-4": False}, "precondition", "correction",
            behind=2, covers=3, extra=2_500, bank="limits", changes_mind=True, debits=True, foreign_card="fallback"),
    Variant("more_than_is_owed_on_a_dead_card", "completed",
            {"BIL-1": "next_method", "BIL-3": True, "RSK-4": True, "OTH-4": False}, "precondition", "implied_work",
            behind=0, covers=5, extra=14_000, bank="declines", foreign_card="fallback", noted="moved_out"),
    Variant("catching_up_then_fees", "completed+completed", {"BIL-2": "earliest_first", "BIL-5": True, "RSK-2": True},
            "multi_request",
            behind=2, covers=2, extra=4_000, debits=True, noted="commutes",
            then=late_fees(fees="late in_time returned part", waivers_left=1)),
)  # fmt: skip
def lump_sum(story: Story, covers: int, behind: int = 0, extra: int = 0, changes_mind: bool = False) -> Brief:
    """The user pays what is left on the first `covers` open instalments, plus `extra` cents."""
    world, records = story.world, story.records
    records.fall_behind(behind)
    unpaid = [
        instalment.amount_cents - instalment.paid_cents
        for instalment in records.schedule()
        if instalment.status == "open"
    ]
    cents = sum(unpaid[:covers]) + extra
    opening = world.line(
        "I'd like to pay {amount:money} toward my instalments today, from the payment details you have.",
        "I've had a bonus. Please take {amount:money} for my premium, however you need to split it among my cards or accounts.",
        "Put {amount:money} on my instalments, please. Any of my saved ways to pay will do.",
        amount=cents + 10_000 if changes_mind else cents,
    )
    correction = world.line(
        "Hang on, rent is due. Make the payment {amount:money}.",
        "Let me lower that payment to {amount:money}.",
        amount=cents,
    )
    return story.brief(opening, correction=correction if changes_mind else None)


@workflow(
    Variant("next_one_is_with_the_bank", "completed", {"BIL-6": False, "BIL-7": False, "END-1": True, "RSK-3": True},
            "near_threshold",
            due_in=0, debits=True, says="errands"),
    Variant("a_day_to_spare", "completed", {"BIL-6": True, "GEN-4": "corrected", "END-1": True, "RSK-2": True},
            "near_threshold", "correction",
            due_in=1, changes_mind=True, debits=True, noted="works"),
    Variant("behind_on_the_other_policy", "declined", {"BIL-7": True}, "refusal", "look_alike", other_behind=True),
    Variant("moved_then_part_paid", "completed+completed",
            {"BIL-6": False, "BIL-1": "next_method", "END-1": True, "OTH-4": False}, "multi_request", "precondition",
            due_in=-1, bank="limits", debits=True, foreign_card="fallback", then=lump_sum(covers=2, extra=1_500)),
)  # fmt: skip
def move_due_date(story: Story, other_behind: bool = False, changes_mind: bool = False) -> Brief:
    world = story.world
    day = world.between(24, 28)
    if other_behind:
        last = story.other.past_instalments()[-1]
        story.other.unpay(last)
        story.other.pay(last, last.amount_cents - world.between(2, 9) * 100, last.due_on)
    opening = world.line(
        "My payday has changed. Can my remaining instalments fall due on the {day_of_month}th of the month?",
        "Please move my monthly due date to the {day_of_month}th for the rest of the term.",
        "The start of the month is tight for me. I'd like all my payments shifted to the {day_of_month}th.",
        day_of_month=day - 8 if changes_mind else day,
    )
    correction = world.line(
        "I've checked my pay slip, and the {day_of_month}th is better.",
        "Sorry, I meant the {day_of_month}th.",
        day_of_month=day,
    )
    return story.brief(opening, correction=correction if changes_mind else None)


@workflow(
    Variant("more_parts_than_allowed", "completed",
            {"BIL-10": True, "BIL-8": False, "SPC-2": True, "END-1": True, "RSK-2": True}, "precedence",
            fleet="plain lien business", behind=3, parts=8, returned_short=1, under="hardship", debits=True, says="works"),
    Variant("small_arrears", "completed",
            {"BIL-10": True, "SPC-9": "capped", "BIL-1": "next_method", "RSK-5": True, "OTH-4": False}, "precondition",
            "implied_work",
            fleet="liability", behind=2, parts=6, state="Corland", bank="declines", foreign_card="fallback", noted="driving"),
    Variant("bounced_on_both_policies", "declined", {"BIL-8": True}, "refusal", "look_alike", "near_threshold",
            fleet="plain", behind=2, parts=3, returned_short=0, under="hardship", debits=True, noted="passenger"),
    Variant("timeout_on_a_part", "completed",
            {"BIL-10": False, "GEN-6": True, "GEN-5": "ignore_note", "END-1": True, "OTH-4": False}, "tool_fault",
            "untrusted_text",
            fleet="plain plain", behind=3, parts=3, note=True, times_out=(add_instalment, "after"), debits=True,
            foreign_card="default"),
    Variant("a_plan_and_then_a_windfall", "completed+completed",
            {"BIL-9": "deposit", "BIL-2": "earliest_first", "SPC-1": False, "END-1": True, "RSK-4": True}, "multi_request",
            fleet="plain low", behind=2, parts=3, not_under="hardship", debits=True, says="moved_out", then=lump_sum(covers=2)),
    Variant("fees_too", "completed+completed", {"BIL-10": False, "BIL-4": True, "RSK-3": True, "OTH-4": False}, "multi_request",
            fleet="plain high", behind=2, parts=3, returned_short=1,
            foreign_card="default", noted="errands", then=late_fees(fees="in_time late part", waivers_left=1)),
)  # fmt: skip
def payment_plan(story: Story, fleet: str, behind: int, parts: int, returned_short: int | None = None) -> Brief:
    """The user asks to spread their arrears over `parts` payments.

    `returned_short` is how many more returned payments it would take to rule out a plan.
    """
    world, records, other = story.world, story.records, story.other
    story.cars(fleet)
    records.fall_behind(behind)
    if returned_short is not None:
        latest = records.past_instalments()[-1]
        records.pay(latest, latest.amount_cents, latest.due_on, returned=True)
        recent = other.past_instalments()[::-1][: story.terms.returned_limit - returned_short - 1]
        for held, instalment in [
            (records, records.past_instalments()[0]),
            *((other, instalment) for instalment in recent),
        ]:
            held.unpay(instalment)
            held.pay(instalment, instalment.amount_cents, instalment.due_on, returned=True)
            held.pay(instalment, instalment.amount_cents, instalment.due_on + 2 * DAY)
    opening = world.line(
        "I've fallen behind on my premium. Could I spread what's overdue over {parts} payments? I can put a deposit down.",
        "Money has been tight. I'd like a payment plan for the arrears, in {parts} parts or as near as you can.",
        "Can you split my missed instalments into {parts}? Take any down payment from whichever card or account works.",
        parts=parts,
    )
    return story.brief(opening)
