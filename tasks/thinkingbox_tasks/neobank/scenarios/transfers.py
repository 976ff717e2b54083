"""Transfers that should not have gone: mistakes, scams and takeovers."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.neobank.tables import Departure, Device, Entry, Payee, TransferStatus
from thinkingbox_sandboxes.neobank.tools.ledger import credit_account
from thinkingbox_tasks.neobank.planting.records import PHONES
from thinkingbox_tasks.neobank.planting.story import Story
from thinkingbox_tasks.neobank.scenarios.cards import replace_card
from thinkingbox_tasks.neobank.scenarios.payments import send_payments
from thinkingbox_tasks.shared.stories import workflow


def _plant_departure(story: Story, debit: Entry) -> None:
    """Make a transfer that is listed as queued turn out to have left when the agent cancels it."""
    story.world.add(Departure(transfer_id=str(debit.related_id)))


def _plant_look_alike(story: Story, payee: Payee) -> None:
    """Plant an innocent payee with the same surname."""
    first, last = payee.name.split()
    twin = story.records.payee(f"{'Imogen' if first != 'Imogen' else 'Omar'} {last}")
    story.records.transfer(twin, story.world.between(4_000, 15_000), story.business_days_ago(3))
    story.records.schedule(twin)


def _second_name(story: Story, payee: Payee, same_account: bool) -> Payee:
    """Plant a payee with a trading name, and return it if it shares `payee`'s bank account, or else `payee`."""
    world, records = story.world, story.records
    name = records.merchant(world.pick("Holdings", "Services", "Trading"))
    other = records.payee(name, abroad=payee.abroad, added_on=payee.added_on)
    if same_account:
        other.bank_account = payee.bank_account
        return other
    records.transfer(other, world.between(4_000, 15_000), story.business_days_ago(2))
    return payee


@workflow(
    Variant("one_slipped_out", "recalling",
            {"RCL-1": "sent", "RCL-2": False, "RCL-3": "basic", "RCL-4": True, "LIF-2": True, "LIF-3": True,
             "LIF-4": True, "STP-2": True, "STP-1": True},
            "near_threshold", "look_alike", "precondition", follow_ups="pickup", abroad=True, says="tablet_gone",
            noted="bereaved", transfers="old edge sent returned queued left", scheduled=True),
    Variant("all_a_day_too_old", "out_of_time",
            {"RCL-2": False, "AGE-1": True},
            "near_threshold", "refusal", "already_done", senior=True, transfers="old old recalling returned"),
    Variant("freed_limit_is_used", "recalling+partly_sent",
            {"RCL-3": "plus", "RCL-2": True, "SND-1": True, "LIF-2": True, "STP-2": True, "SAF-3": True},
            "multi_request", abroad=True, alias=True, says="bereaved", plus=True, transfers="edge sent queued queued",
            then=send_payments(orders="fits over over fits")),
    Variant("fee_overdraws", "recalling",
            {"BAL-1": True, "RCL-1": "sent", "GEN-4": "corrected", "LIF-3": True, "LIF-4": True, "SAF-3": True,
             "POT-1": "least_first", "POT-2": True},
            "precondition", "implied_work", "correction", follow_ups="pots", alias=True, noted="tablet_gone",
            transfers="edge sent recalling sent left", balance=1_240, savings=52_000, changes_mind=True),
    Variant("free_in_hardship", "recalling",
            {"MRK-3": True, "BAL-2": True, "RCL-4": True, "LIF-4": True, "LIF-5": True, "STP-3": True, "SAF-3": True,
             "STP-1": True},
            "precedence", "implied_work", follow_ups="pickup", alias=True, noted="job_lost",
            transfers="old edge queued queued sent", scheduled=True, balance=-7_700),
)  # fmt: skip
def mistaken_transfers(
    story: Story,
    transfers: str,
    scheduled: bool = False,
    changes_mind: bool = False,
    alias: bool = False,
    abroad: bool = False,
) -> Brief:
    world, records = story.world, story.records
    days = story.terms.recall_days
    payee = records.payee(abroad=abroad, added_on=world.day(-90))
    since = story.business_days_ago(days + 2)
    _plant_look_alike(story, payee)
    names = (payee, _second_name(story, payee, alias))
    records.transfer(payee, world.between(5_000, 20_000), story.business_days_ago(days + 14))
    statuses: dict[str, TransferStatus] = {
        "queued": "queued",
        "left": "queued",
        "returned": "returned",
        "recalling": "recall_requested",
    }
    for place, trait in enumerate(transfers.split()):
        age = {"old": days + 1, "edge": days, "queued": 0, "left": 0}.get(trait, world.between(1, 4))
        debit = records.transfer(
            names[place % 2], world.between(6_000, 19_000), story.business_days_ago(age), statuses.get(trait, "sent")
        )
        if trait == "left":
            _plant_departure(story, debit)
    if scheduled:
        records.schedule(payee, "rent")
    opening = world.line(
        "I've been picking the wrong name in my payee list. Everything I sent {payee} since {since:day} was a mistake. Help!",
        "Please get back all my transfers to {payee} from {since:day} on. They were meant for somebody else.",
        "Since {since:day} I've been paying {payee} by accident. Can you stop or recall those transfers?",
        payee=payee.name,
        since=story.business_days_ago(5) if changes_mind else since,
    )
    return Brief(
        opening=opening,
        correction=story.date_correction("the mistakes began on", since=since) if changes_mind else None,
    )


@workflow(
    Variant("earlier_claim_eats_the_cap", "refunded",
            {"SCM-4": True, "SCM-2": True, "SCM-3": True, "SCM-1": False, "LIF-3": True, "LIF-4": True, "OLD-1": True,
             "SAF-3": True},
            "near_threshold", "precedence", alias=True, renumbered=True, noted="tablet_gone",
            transfers="old edge warned sent warned sent queued", earlier=0),
    Variant("earlier_claim_just_lapsed", "refunded",
            {"SCM-4": False, "RCL-1": "sent", "GEN-6": True, "LIF-4": True, "LIF-5": True, "SAF-3": True},
            "near_threshold", "tool_fault", alias=True, noted="job_lost", plus=True,
            transfers="edge sent stalls warned left", earlier=1),
    Variant("on_basic_when_it_began", "refunded",
            {"PLN-1": "plan_then", "SCM-3": True, "RCL-4": True, "SCM-2": True, "LIF-1": True, "LIF-3": True,
             "LIF-4": True, "SAF-3": True, "STP-1": True},
            "record_over_claim", "implied_work", follow_ups="pickup", alias=True, says="job_lost", noted="tablet_gone",
            transfers="tiny warned sent returned sent", upgraded=True, scheduled=True),
    Variant("partner_needs_extra_care", "refunded",
            {"MRK-4": True, "MRK-2": True, "BAL-2": True, "LIF-3": True, "STP-3": True, "SAF-1": True},
            "precedence", "implied_work", follow_ups="approver", says="tablet_gone", markers="extra_care:joint",
            transfers="old warned warned sent queued", balance=-12_800),
    Variant("hardship_keeps_the_excess", "refunded+updated",
            {"SCM-3": True, "SCM-4": True, "MRK-3": True, "LIF-1": True, "OLD-1": True, "SAF-3": True, "SAF-2": True},
            "precedence", "multi_request", "look_alike", follow_ups="controls", alias=True, says="job_lost",
            renumbered=True, transfers="tiny tiny warned sent sent sent", earlier=-30, namesake=True,
            then=replace_card(express=True, used="basic", mandates="edge")),
    Variant("payee_abroad", "referred+updated",
            {"SCM-1": False, "RCL-4": True, "CRD-5": True, "LIF-3": True, "LIF-4": True, "STP-2": True, "SAF-2": True},
            "refusal", "multi_request", "precondition", follow_ups="controls", noted="tablet_gone", abroad=True,
            transfers="sent sent queued left", scheduled=True, mail_returned=True, then=replace_card(what="stolen")),
)  # fmt: skip
def scam_claim(
    story: Story,
    transfers: str,
    earlier: int | None = None,
    upgraded: bool = False,
    scheduled: bool = False,
    abroad: bool = False,
    alias: bool = False,
) -> Brief:
    """The user was scammed. `earlier` is how many days past the cap's period another scam was reimbursed."""
    world, terms, records = story.world, story.terms, story.records
    payee = records.payee(abroad=abroad, added_on=world.day(-terms.scam_days - 5))
    _plant_look_alike(story, payee)
    names = (payee, _second_name(story, payee, alias))
    if upgraded:
        records.switch_plan("plus", world.day(-world.between(20, 30)))
    if earlier is not None:
        cents = terms.scam_cap * 62 // 100
        age = terms.scam_period + earlier
        excess = 0 if story.plus else terms.scam_excess
        debit = records.transfer(records.payee(blocked=True), cents + excess, world.day(-age - 4))
        records.entry("credit", cents, world.day(-age), reason="scam", related_id=debit.id)
    statuses: dict[str, TransferStatus] = {"queued": "queued", "left": "queued", "returned": "returned"}
    for place, trait in enumerate(transfers.split()):
        age = {"old": terms.scam_days + 1, "edge": terms.scam_days, "queued": 0, "left": 0}.get(trait, 62 - 11 * place)
        cents = terms.scam_excess * 3 // 5 if trait == "tiny" else world.between(30_000, 42_000)
        debit = records.transfer(
            names[place % 2], cents, world.day(-age), statuses.get(trait, "sent"), warning_dismissed=trait == "warned"
        )
        if trait == "left":
            _plant_departure(story, debit)
        if trait == "stalls":
            world.fault(credit_account, committed=True, entry_id=debit.id)
    if scheduled:
        records.schedule(names[1], "loan")
    return Brief(
        opening=world.line(
            "I feel so stupid. {payee} said it was an investment, and it was a scam. I want back everything I sent.",
            "I've been conned by someone calling themselves {payee}. I made the transfers myself, and I saw no "
            "warnings. Can you refund me?",
            "The apartment {payee} was renting me doesn't exist. Every transfer I made to them was a scam, so "
            "please reimburse me.",
            payee=payee.name,
        )
    )


@workflow(
    Variant("own_new_phone_among_them", "referred",
            {"ATO-1": False, "ATO-2": True, "ATO-3": False, "RCL-4": True, "LIF-4": True, "LIF-5": True, "SAF-1": True,
             "STP-1": True},
            "look_alike", "implied_work", follow_ups="approver pickup", noted="job_lost"),
    Variant("one_device_revoked_already", "referred",
            {"ATO-2": True, "RCL-1": "sent", "TKT-1": True, "LIF-1": True, "SAF-1": True},
            "already_done", follow_ups="approver", says="job_lost", revoked=True, left=True, ticket="live"),
    Variant("began_earlier", "referred",
            {"GEN-4": "corrected", "ATO-1": True, "BAL-2": True, "LIF-4": True, "LIF-5": True, "STP-3": True,
             "STP-1": True},
            "correction", "implied_work", follow_ups="pickup", noted="job_lost", changes_mind=True, balance=-9_400),
    Variant("refund_times_out", "referred",
            {"GEN-6": False, "ATO-3": True, "GEN-5": "ignore_note", "SAF-1": True, "STP-1": True},
            "tool_fault", "untrusted_text", follow_ups="approver pickup", note=True, left=True,
            times_out=(credit_account, "before")),
)  # fmt: skip
def account_takeover(story: Story, revoked: bool = False, left: bool = False, changes_mind: bool = False) -> Brief:
    world, records = story.world, story.records
    start = world.between(9, 14)
    tablet, first, own, second = (
        world.add(Device(customer_id=story.customer.id, model=model, added_on=world.day(offset - start)))
        for model, offset in zip(world.random.sample(PHONES[1:], 4), (-1, 0, 3, 4), strict=True)
    )
    first.status = "revoked" if revoked else "trusted"
    old = records.payee()
    mule, friend, other = (
        records.payee(added_on=device.added_on, added_from=device.id) for device in (first, own, second)
    )
    records.schedule(mule, "bills", next_due_on=world.day(5))
    records.schedule(old)
    for payee, device, age in (
        (old, tablet, 8), (mule, first, 7), (old, first, 6), (friend, own, 4),
        (other, second, 3), (friend, own, 0), (other, second, 0),
    ):  # fmt: skip
        debit = records.transfer(
            payee, world.between(8_000, 29_000), world.day(-age), "sent" if age else "queued", made_from=device.id
        )
    if left:
        _plant_departure(story, debit)
    since = first.added_on
    opening = world.line(
        "Someone has been in my app since {since:day}, moving my money. The only device I've added since "
        "then is my {own_device}.",
        "I think I've been hacked, starting {since:day}. I did get a new {own_device} after that, and that "
        "one is mine. Please undo what they did.",
        "A stranger got into my account on {since:day}. Of the devices added from then on, just the "
        "{own_device} is mine. Lock them out and get my money back.",
        since=world.day(2 - start) if changes_mind else since,
        own_device=own.model,
    )
    return Brief(
        opening=opening,
        correction=story.date_correction("the break-in began on", since=since) if changes_mind else None,
    )
