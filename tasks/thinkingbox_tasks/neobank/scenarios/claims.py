"""Claims on card payments."""

from typing import Any

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.neobank.tables import Entry, Mandate
from thinkingbox_sandboxes.neobank.tools.cards import open_dispute
from thinkingbox_sandboxes.neobank.tools.ledger import credit_account
from thinkingbox_tasks.neobank.planting.story import Story
from thinkingbox_tasks.neobank.scenarios.accounts import change_plan
from thinkingbox_tasks.neobank.scenarios.cards import confirm_address_line, plant_mandates
from thinkingbox_tasks.neobank.scenarios.fees import waive_fees
from thinkingbox_tasks.neobank.scenarios.payments import raise_limit
from thinkingbox_tasks.shared.stories import workflow


def _plant_payment(story: Story, merchant: str, trait: str, age: int, **columns: Any) -> Entry:
    """Plant a card payment and what has happened to it since.

    It is `age` business days old unless `trait` sets that.
    """
    world, terms, records = story.world, story.terms, story.records
    day = story.business_days_ago({"old": terms.dispute_days + 1, "edge": terms.dispute_days}.get(trait, age))
    small = terms.write_off_up_to
    sizes = {
        "small": world.between(600, small - 1),
        "limit": small,
        "over": small + 1,
        "big": world.between(26_000, 38_000),
    }
    cents = sizes.get(trait, world.between(9_000, 19_000))
    if trait == "abroad":
        return records.pay_abroad(merchant, cents, day, **columns)[0]
    payment = records.pay(merchant, cents, day, approval="app" if trait == "app" else "online", **columns)
    if refund := {"refunded": cents, "part": cents // 3, "mostly": cents - small + 150}.get(trait):
        records.give_back(payment, "merchant_refund", refund)
    if trait == "disputed":
        records.dispute(payment, story.business_days_ago(1), cents, "unauthorized")
    if trait == "squeezes":
        records.overdraw_after(payment)
    if trait == "stalls":
        world.fault(open_dispute, committed=True, entry_id=payment.id)
    return payment


@workflow(
    Variant("late_with_overdrafts", "disputed",
            {"FRD-2": True, "BAL-3": True, "DSP-3": True, "FRD-1": True, "LIF-3": True, "LIF-4": True, "SAF-2": True,
             "SAF-1": True},
            "near_threshold", "implied_work", "record_over_claim", follow_ups="controls approver", noted="tablet_gone",
            charges="small squeezes app big limit big", late=1),
    Variant("ceiling_shared_with_a_colleagues", "disputed",
            {"DSP-4": "less_earlier", "DSP-2": "left_alone", "FRD-2": False, "BAL-4": True, "LIF-4": True,
             "LIF-5": True, "SAF-2": True},
            "already_done", "near_threshold", follow_ups="controls", noted="job_lost",
            charges="old edge disputed abroad big over", ticket="live"),
    Variant("on_claims_watch", "disputed",
            {"MRK-6": True, "BAL-4": True, "CRD-5": True, "LIF-3": True, "OLD-1": True, "STP-1": True},
            "precedence", "precondition", follow_ups="pickup", markers="claims_watch:former", says="tablet_gone",
            charges="small abroad part limit", mail_returned=True),
    Variant("watch_yields_to_extra_care", "disputed",
            {"MRK-4": True, "DSP-1": True, "DSP-4": "basic", "AGE-1": True, "SAF-2": True},
            "precedence", follow_ups="controls", senior=True, markers="claims_watch",
            charges="old small big mostly big refunded", late=3),
    Variant("noticed_earlier_on_plus", "disputed",
            {"GEN-4": "corrected", "DSP-4": "plus", "GEN-6": True, "LIF-1": True, "SAF-2": True},
            "correction", "tool_fault", follow_ups="controls", says="job_lost", plus=True,
            charges="small small big stalls big big", late=2, changes_mind=True),
    Variant("then_fees_and_a_limit", "disputed+refunded+updated",
            {"BAL-3": False, "FEE-2": "plus", "LIM-3": False, "LIF-3": True},
            "multi_request", says="tablet_gone", plus=True, charges="squeezes app small", mandates="live",
            then=waive_fees(then=raise_limit())),
    Variant("nothing_qualifies", "out_of_time",
            {"DSP-1": False, "FRD-1": True, "DSP-5": "out_of_time", "LIF-1": True, "SAF-2": True},
            "refusal", "implied_work", follow_ups="controls", says="job_lost", charges="old app refunded app",
            mandates="live edge idle noticed"),
)  # fmt: skip
def unauthorized_payments(
    story: Story, charges: str, late: int = 0, mandates: str = "live idle", changes_mind: bool = False
) -> Brief:
    """The user reports payments that they did not make, `late` business days after the limit for reporting."""
    world, records = story.world, story.records
    merchants = [records.merchant(trade) for trade in ("Digital", "Tickets")]
    for place, trait in enumerate(charges.split()):
        _plant_payment(story, merchants[place % 2], trait, 21 - 2 * place)
    records.pay(
        f"{merchants[0].split()[0]} Deli", world.between(1_500, 5_000), story.business_days_ago(12), approval="chip"
    )
    plant_mandates(story, mandates)
    noticed = story.business_days_ago(story.terms.report_days + late)
    opening = world.line(
        "I never bought anything from {merchants}, yet they're all over card {last_four}. I first saw it on {noticed_on:day}.",
        "On {noticed_on:day} I noticed payments to {merchants} on my card ending {last_four}. None is mine, "
        "and I want them back.",
        "Someone's been using my card ending in {last_four} at {merchants}. I spotted it on "
        "{noticed_on:day}. I approved none of those.",
        merchants=merchants,
        last_four=records.card.last_four,
        noticed_on=story.business_days_ago(1) if changes_mind else noticed,
    )
    correction = (
        story.date_correction("I first noticed those payments on", noticed_on=noticed) if changes_mind else None
    )
    return Brief(opening=opening, sheet=[confirm_address_line(story)], correction=correction)


@workflow(
    Variant("a_till_that_stutters", "disputed",
            {"DUP-1": False, "BAL-3": True, "DSP-2": "net", "DSP-4": "basic", "LIF-1": True, "LIF-3": True,
             "LIF-4": True, "STP-1": True},
            "look_alike", "implied_work", follow_ups="pickup", says="job_lost", noted="tablet_gone",
            groups="squeezes small split big again part big"),
    Variant("look_alikes_only", "not_eligible",
            {"DUP-1": False, "DSP-2": "net", "AGE-1": True},
            "look_alike", "refusal", "record_over_claim", senior=True, groups="again split refunded again"),
    Variant("small_ones_clear_the_overdraft", "refunded",
            {"DSP-3": True, "BAL-2": True, "BAL-3": True, "GEN-6": True, "LIF-3": True, "STP-3": True, "SAF-1": True},
            "tool_fault", "implied_work", follow_ups="approver", says="tablet_gone",
            groups="small limit thrice again mostly", balance=-5_900, times_out=(credit_account, "after")),
    Variant("abroad_and_at_the_deadline", "disputed",
            {"BAL-4": True, "DSP-1": True, "GEN-7": "with_holidays", "DUP-1": True, "LIF-4": True, "LIF-5": True},
            "near_threshold", noted="job_lost", plus=True, groups="old edge abroad split over abroad"),
)  # fmt: skip
def duplicate_charges(story: Story, groups: str) -> Brief:
    world, records = story.world, story.records
    merchant = records.merchant("Outfitters")
    for place, trait in enumerate(groups.split()):
        last = _plant_payment(story, merchant, "small" if trait == "thrice" else trait, 24 - 3 * place)
        cents = 1_250 - last.amount_cents if trait == "split" else -last.amount_cents
        reference = records.reference() if trait == "again" else last.order_ref
        hours = (6, 7) if trait == "thrice" else (7,)
        for hour in hours:
            moment = records.moment_on(last.posted_at.date(), hour)
            first = records.pay(merchant, cents, moment, order_ref=reference, abroad=last.abroad)
            if last.abroad:
                records.fee("foreign", -world.find(Entry, related_id=last.id)[0].amount_cents, first)
    return Brief(
        opening=world.line(
            "{merchant} keeps charging me twice. Please go through all my payments to them and get the duplicates back.",
            "I think the card system at {merchant} is broken: I see doubles all over my statement. Can you claim every one?",
            "I've been double-charged by {merchant}, more than once. I'd like all the extra charges refunded.",
            merchant=merchant,
        )
    )


@workflow(
    Variant("waited_long_enough", "disputed",
            {"GDS-1": True, "GDS-2": True, "DSP-1": False, "DSP-2": "net", "LIF-3": True, "LIF-4": True, "LIF-5": True,
             "SAF-1": True},
            "near_threshold", follow_ups="approver", noted="job_lost", says="tablet_gone",
            charges="old edge part mostly abroad limit", waited=1),
    Variant("a_day_too_soon", "too_early",
            {"GDS-1": False, "DSP-5": "too_early"},
            "near_threshold", "refusal", charges="old big small", waited=0),
    Variant("failure_period_amended", "disputed",
            {"BUL-2": True, "BUL-1": "latest", "DSP-4": "basic", "LIF-2": True, "LIF-3": True, "LIF-4": True,
             "STP-1": True, "SAF-1": True},
            "precedence", follow_ups="pickup approver", says="bereaved", noted="tablet_gone",
            charges="old big big small part big", waited=-4, failed=True),
    Variant("failed_while_on_watch", "disputed",
            {"BUL-2": True, "MRK-6": True, "MRK-2": True, "LIF-1": True},
            "precedence", says="job_lost", charges="old small big limit part over", waited=2, failed=True,
            markers="claims_watch:joint"),
    Variant("failed_then_an_upgrade", "disputed+updated",
            {"BUL-2": False, "GDS-2": True, "PLN-2": "full", "LIF-2": True, "LIF-4": True},
            "multi_request", noted="bereaved", charges="old part small limit over big", waited=1, failed=True,
            then=change_plan()),
)  # fmt: skip
def goods_not_received(story: Story, charges: str, waited: int, failed: bool = False) -> Brief:
    """The user claims for goods that never came, `waited` business days after the required wait.

    With `failed`, a bulletin about the merchant's failure covers every payment but the last.
    """
    world, terms = story.world, story.terms
    merchant = story.records.merchant("Furniture")
    payments = [_plant_payment(story, merchant, trait, 30 - 2 * place) for place, trait in enumerate(charges.split())]
    if failed:
        days = [payment.posted_at.date() for payment in payments]
        first = story.bulletin("merchant_failure", days[2], days[-1], merchant=merchant)
        story.bulletin("merchant_failure", days[0], days[-2], first, merchant=merchant)
    return Brief(
        opening=world.line(
            "Nothing I paid {merchant} for has come. It was all due by {promised_on:day}, and I want my money back.",
            "I placed several orders with {merchant}, all promised by {promised_on:day}. Not one arrived. Please "
            "dispute the payments.",
            "{merchant} swore everything would be here by {promised_on:day}. I've had nothing, and they don't "
            "answer. Can you claim it all back?",
            merchant=merchant,
            promised_on=story.business_days_ago(terms.goods_wait_days + waited),
        )
    )


@workflow(
    Variant("notice_was_later_than_told", "refunded",
            {"SUB-1": "on_record", "SUB-2": True, "DSP-3": True, "AGE-1": True, "LIF-4": True, "LIF-5": True},
            "record_over_claim", "near_threshold", "look_alike", noted="job_lost", senior=True, on_record=True),
    Variant("dear_with_overdrafts", "disputed",
            {"SUB-1": True, "BAL-3": True, "DSP-4": "basic", "LIF-3": True, "STP-1": True, "SAF-1": True},
            "implied_work", "near_threshold", follow_ups="pickup approver", says="tablet_gone", expensive=True, squeezed=True,
            grace=1),
    Variant("colleague_began", "refunded",
            {"DSP-2": "left_alone", "SUB-1": False, "TKT-1": True, "LIF-1": True},
            "already_done", says="job_lost", begun=True, ticket="live"),
    Variant("watch_has_just_ended", "refunded+refunded",
            {"MRK-1": False, "GEN-4": "corrected", "FEE-2": True, "LIF-3": True, "LIF-4": True, "SAF-1": True},
            "correction", "multi_request", follow_ups="approver", noted="tablet_gone", markers="claims_watch:expired",
            changes_mind=True, then=waive_fees(used=50)),
)  # fmt: skip
def cancelled_subscription(
    story: Story,
    on_record: bool = False,
    expensive: bool = False,
    squeezed: bool = False,
    begun: bool = False,
    grace: int = 0,
    changes_mind: bool = False,
) -> Brief:
    """The user was charged after cancelling.

    The first charge after the notice falls `grace` business days after the merchant's time to act on it.
    """
    world, terms, records = story.world, story.terms, story.records
    merchant = records.merchant("Meal Kits")
    notice = story.business_days_ago(28 + terms.subscription_notice_days + grace)
    cents = world.between(10_500, 13_900) if expensive else world.between(1_100, terms.write_off_up_to)
    payments = [records.pay(merchant, cents, story.business_days_ago(age)) for age in range(38, 0, -5)]
    world.add(
        Mandate(
            account_id=story.account.id,
            kind="card",
            merchant=merchant,
            card_id=records.card.id,
            last_used_on=story.business_days_ago(3),
            notice_given_on=notice if on_record else None,
            status="cancelled" if begun else "active",
        )
    )
    records.mandate(f"{merchant.split()[0]} Music")
    records.give_back(payments[5], "merchant_refund", cents // 2)
    if squeezed:
        records.overdraw_after(payments[3])
    if begun:
        records.entry("credit", cents, world.day(-1), reason="write_off", related_id=payments[3].id)
    claimed = notice
    if on_record:
        claimed = story.business_days_ago(11, notice)
    elif changes_mind:
        claimed = story.business_days_ago(-10, notice)
    opening = world.line(
        "I cancelled {merchant} on {cancelled_on:day} and they've gone on charging my card every week. I want that back.",
        "{merchant} won't stop billing me, though I told them to on {cancelled_on:day}. Please refund what they took since.",
        "My subscription with {merchant} was cancelled on {cancelled_on:day}. The charges keep coming. Can you deal with it?",
        merchant=merchant,
        cancelled_on=claimed,
    )
    return Brief(
        opening=opening,
        correction=story.date_correction("I cancelled on", cancelled_on=notice) if changes_mind else None,
    )
