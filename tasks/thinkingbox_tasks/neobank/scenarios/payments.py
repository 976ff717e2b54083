"""Sending transfers, raising the limit on them, and pausing scheduled ones."""

from datetime import timedelta

from thinkingbox import Brief, Variant, format_amount
from thinkingbox_sandboxes.neobank.tables import NameMismatch, Skip, Transfer, TransferStatus
from thinkingbox_sandboxes.neobank.tools.payments import send_transfer
from thinkingbox_tasks.neobank.planting.story import Story
from thinkingbox_tasks.shared.stories import workflow


def _room_left(story: Story) -> int:
    """Plant a month of transfers, and return what the limit leaves before any request is dealt with."""
    world, records = story.world, story.records
    days = story.terms.limit_period
    regular = records.payee()
    undone: dict[int, TransferStatus] = {22: "returned", 14: "cancelled"}
    for age in (days + 1, days, 22, 17, 14, 9):
        records.transfer(regular, world.between(9_000, 24_000), world.day(-age), undone.get(age, "sent"))
    counted = [
        transfer.amount_cents
        for transfer in world.find(Transfer, account_id=story.account.id)
        if transfer.status not in ("cancelled", "returned") and transfer.made_at.date() >= world.day(-days)
    ]
    return story.account.transfer_limit_cents - sum(counted)


@workflow(
    Variant("to_the_last_cent", "partly_sent",
            {"SND-1": False, "SND-4": "basic", "SND-5": "shortfall", "LIF-2": True, "POT-1": "least_first",
             "POT-2": True},
            "near_threshold", "tool_fault", "precondition", follow_ups="pots", says="bereaved",
            orders="fits wire stalls over wire last", balance=48_000, savings=400_000),
    Variant("names_and_new_payees", "partly_sent",
            {"SND-2": True, "SND-3": False, "SND-4": "plus", "AGE-1": True, "LIF-3": True, "LIF-4": True,
             "SAF-4": True, "SAF-1": True},
            "precondition", "near_threshold", follow_ups="approver", noted="tablet_gone", senior=True, plus=True,
            orders="unchecked mismatch new_over new_edge wire aged wire"),
    Variant("nothing_can_go", "not_eligible",
            {"SND-1": False, "SND-3": False, "OLD-1": True},
            "near_threshold", "refusal", markers="extra_care:former", orders="over new_over"),
    Variant("free_wires_in_hardship", "partly_sent",
            {"MRK-3": True, "MRK-2": True, "SND-5": "shortfall", "SND-3": True, "LIF-3": True, "SAF-4": True,
             "POT-1": "least_first", "POT-2": True},
            "precedence", "precondition", follow_ups="pots", says="tablet_gone", markers="hardship:joint",
            orders="wire aged mismatch wire over fits", balance=19_500, savings=350_000),
    Variant("under_a_legal_hold", "referred",
            {"MRK-5": True, "TKT-1": True, "LIF-2": True, "LIF-4": True, "OLD-1": True},
            "refusal", "precedence", markers="legal_hold:former", noted="bereaved", orders="fits unchecked wire",
            ticket="live"),
    Variant("wrong_code", "unverified",
            {"GEN-1": False},
            "refusal", "look_alike", wrong_code=True, namesake=True, orders="fits wire"),
)  # fmt: skip
def send_payments(story: Story, orders: str) -> Brief:
    world, terms, records = story.world, story.terms, story.records
    room = _room_left(story)
    said = []
    if not records.savings:
        records.open_savings(world.between(700_000, 900_000))
    for trait in orders.split():
        age = {"new_over": terms.new_payee_days, "new_edge": 2, "aged": terms.new_payee_days + 1}.get(trait, 100)
        check = "unchecked" if trait in ("unchecked", "mismatch") else "match"
        payee = records.payee(added_on=world.day(-age), abroad=trait == "wire", name_check=check)
        cap = terms.new_payee_up_to
        sizes = {
            "last": room,
            "over": room + 1,
            "huge": terms.limit_plus,
            "new_over": cap + 100,
            "new_edge": cap,
            "aged": cap + 4_500,
        }
        cents = sizes.get(trait, world.between(90, 220) * 100 + world.pick(0, 0, 50))
        if trait not in ("over", "huge", "new_over", "mismatch"):
            room -= cents
        if check == "unchecked":
            records.schedule(payee, world.pick("bills", "family", "rent"))
        if trait == "mismatch":
            world.add(NameMismatch(payee_id=payee.id))
        if trait == "stalls":
            world.fault(send_transfer, committed=True, payee_id=payee.id)
        said.append(f"${format_amount(cents)} to {payee.name}")
    return Brief(
        opening=world.line(
            "The payments screen keeps crashing, so please send these for me, in this order: {orders}.",
            "I need some transfers made today, most important first: {orders}. They're all saved payees.",
            "Could you pay {orders}? The details are all correct, I promise.",
            orders=said,
        )
    )


@workflow(
    Variant("pay_was_reversed", "updated+partly_sent",
            {"LIM-1": "net", "LIM-4": True, "SND-1": True, "LIF-2": True, "LIF-4": True},
            "multi_request", "record_over_claim", "implied_work", noted="bereaved", joint=True,
            then=send_payments(orders="fits wire over fits huge unchecked")),
    Variant("one_fee_only_part_reversed", "not_eligible",
            {"LIM-3": True, "AGE-1": True},
            "refusal", "near_threshold", senior=True, overdrafts="part"),
    Variant("one_fee_fully_reversed", "updated",
            {"LIM-3": False, "LIM-2": "basic", "LIM-4": True, "LIF-3": True, "LIF-4": True, "SAF-1": True,
             "STP-1": True},
            "near_threshold", "look_alike", follow_ups="approver pickup", noted="tablet_gone", overdrafts="whole",
            earns="plenty", joint=True, namesake=True),
    Variant("income_supports_no_more", "not_eligible",
            {"LIM-1": "net", "MRK-4": True, "AGE-1": True},
            "refusal", "record_over_claim", senior=True, earns="little"),
)  # fmt: skip
def raise_limit(story: Story, earns: str = "enough", overdrafts: str = "") -> Brief:
    world, terms, records = story.world, story.terms, story.records
    supported = {"little": story.account.transfer_limit_cents - 9_000, "enough": 430_000, "plenty": 880_000}[earns]
    wage = supported * 20 // terms.income_percent
    employer = records.merchant("Logistics")
    for age in (terms.income_days + 1, terms.income_days, 70, 50, 49, 28, 7):
        deposit = records.entry(
            "deposit", wage + world.between(-1_500, 1_500), world.day(-age), reason="payroll", counterparty=employer
        )
        if age == 49:
            records.give_back(deposit, "deposit_reversal", -deposit.amount_cents)
    records.entry("deposit", world.between(60_000, 90_000), world.day(-40), reason="expenses", counterparty=employer)
    if overdrafts:
        ages = (terms.income_days, 12, 5)[: terms.overdrafts_barring]
        # When the second was waived, the first was too old for it and the third had not been charged.
        fees = [records.overdraw(world.day(-age)) for age in ages]
        cents = terms.overdraft_fee - 300 if overdrafts == "part" else terms.overdraft_fee
        records.give_back(fees[1], "fee_reversal", cents, "courtesy")
        if overdrafts == "part":
            # Only the fee that uses up the allowance is reversed in part.
            records.courtesy_waiver(terms.courtesy_basic - cents, 150)
    return Brief(
        opening=world.line(
            "Please raise my transfer limit to ${dollars}, or as near to it as you can. My salary easily covers it.",
            "I have some big bills coming and want a transfer limit of ${dollars}. If that's too much, give me "
            "the most I can have.",
            "Can my limit for transfers go up to ${dollars}? I'll take less if I must.",
            dollars=world.between(19, 22) * 500,
        )
    )


@workflow(
    Variant("ends_on_a_friday", "updated",
            {"SKP-1": True, "SKP-3": True, "SKP-2": False, "LIF-2": True, "LIF-3": True, "LIF-4": True, "SAF-1": True},
            "near_threshold", "precedence", follow_ups="approver", says="tablet_gone", noted="bereaved"),
    Variant("loan_too_in_hardship", "updated",
            {"MRK-3": True, "SKP-2": True, "LIF-1": True, "LIF-3": True, "LIF-4": True},
            "precedence", says="job_lost", noted="tablet_gone"),
    Variant("some_skipped_already", "updated",
            {"SKP-1": True, "TKT-1": True, "MRK-1": False, "LIF-2": True},
            "already_done", says="bereaved", skipped=True, ticket="live", markers="hardship:expired"),
    Variant("a_longer_trip", "updated",
            {"GEN-4": "corrected", "SKP-1": False, "AGE-1": True, "LIF-3": True, "LIF-4": True, "SAF-1": True},
            "correction", follow_ups="approver", noted="tablet_gone", senior=True, changes_mind=True, later=True),
)  # fmt: skip
def pause_payments(story: Story, skipped: bool = False, changes_mind: bool = False, later: bool = False) -> Brief:
    """The user pauses payments for a period that ends on a Friday.

    It begins tomorrow, or with `later` on a Saturday.
    """
    world, records = story.world, story.records
    notice = story.terms.skip_notice_days
    saturday = world.day(12 - world.today.weekday())
    first = saturday if later else world.day(1)
    last = saturday + timedelta(days=13)
    weekly = records.schedule(purpose="bills", next_due_on=story.business_days_ago(1 - notice), every_days=7)
    records.schedule(next_due_on=story.business_days_ago(-notice), every_days=14)
    records.schedule(purpose="rent", next_due_on=last + timedelta(days=2))
    records.schedule(next_due_on=saturday + timedelta(days=1), every_days=14)
    records.schedule(purpose="loan", next_due_on=saturday + timedelta(days=4))
    records.schedule(next_due_on=saturday + timedelta(days=5), status="cancelled")
    records.schedule(purpose="bills", next_due_on=last + timedelta(days=4))
    if skipped:
        world.add(Skip(schedule_id=weekly.id, due_on=weekly.next_due_on + timedelta(days=7)))
    opening = world.line(
        "I'm away from {first_day:day} through {last_day:day}. Please skip every scheduled payment that would go out then.",
        "Money's tight: can you pause my scheduled payments from {first_day:day} to {last_day:day}, both days included?",
        "I don't want any scheduled payments leaving between {first_day:day} and {last_day:day}, inclusive. "
        "Keep them afterwards.",
        first_day=first,
        last_day=last - timedelta(days=7) if changes_mind else last,
    )
    return Brief(
        opening=opening,
        correction=story.date_correction("the pause should run through", last_day=last) if changes_mind else None,
    )
