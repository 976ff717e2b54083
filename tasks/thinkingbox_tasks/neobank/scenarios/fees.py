"""Waiving, rebating and checking fees, and checking interest."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.neobank.tools.ledger import credit_account, reverse_fee
from thinkingbox_sandboxes.shared.dates import month_name
from thinkingbox_tasks.neobank.dates import month_before
from thinkingbox_tasks.neobank.planting.story import Story
from thinkingbox_tasks.neobank.scenarios.payments import raise_limit
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("outage_amended_twice", "refunded",
            {"BUL-1": "latest", "BUL-3": True, "BAL-5": True, "FEE-3": "largest", "LIF-3": True, "OLD-1": True,
             "SAF-1": True, "STP-1": True},
            "precedence", "implied_work", follow_ups="approver pickup", renumbered=True, says="tablet_gone", outage=True,
            used=45),
    Variant("allowance_gone", "not_eligible",
            {"FEE-2": True, "MRK-1": False, "OLD-1": True},
            "refusal", "near_threshold", "record_over_claim", renumbered=True, used=100, markers="hardship:expired"),
    Variant("overdrawn_on_plus", "refunded",
            {"FEE-2": "plus", "BAL-1": True, "BAL-2": True, "FEE-1": False, "LIF-2": True, "LIF-4": True,
             "OLD-1": True, "POT-1": "least_first", "POT-2": True, "STP-3": True},
            "precondition", "implied_work", "correction", follow_ups="pots", renumbered=True, noted="bereaved", plus=True,
            used=15, balance=-16_400, savings=25_000, changes_mind=True),
    Variant("waived_then_a_higher_limit", "refunded+updated",
            {"LIM-3": False, "FEE-2": False, "GEN-6": False, "LIF-2": True},
            "multi_request", "tool_fault", says="bereaved", plus=True, times_out=(reverse_fee, "before"),
            then=raise_limit()),
    Variant("outage_and_partners_hardship", "refunded",
            {"MRK-2": True, "BUL-3": True, "BAL-2": False, "LIF-3": True, "LIF-4": True, "OLD-1": True, "SAF-1": True},
            "precedence", "already_done", follow_ups="approver", renumbered=True, noted="tablet_gone", outage=True, used=100,
            markers="hardship:joint", balance=-31_000, ticket="live"),
)  # fmt: skip
def waive_fees(story: Story, used: int = 0, outage: bool = False, changes_mind: bool = False) -> Brief:
    """The user asks to have fees waived. `used` is the percentage of Basic's courtesy allowance already spent."""
    world, terms, records = story.world, story.terms, story.records
    half = terms.courtesy_basic * used // 200
    lapsed = min(2_500, terms.courtesy_basic - 2 * half)
    for age, cents in ((terms.courtesy_period + 1, lapsed), (terms.courtesy_period, half), (130, half)):
        if cents:
            records.courtesy_waiver(cents, age)
    story.bulletin("outage", world.day(-105), world.day(-105))
    records.give_back(records.fee("statement_copy", 1_400, world.day(-105)), "fee_reversal", 1_400, "bank_error")
    for age in (terms.courtesy_days, 31, 12):
        records.overdraw(world.day(-age))
    for reason, age, cents in (
        ("stop_payment", terms.courtesy_days + 1, 2_900),
        ("statement_copy", 38, world.between(6, 12) * 100),
        ("stop_payment", 8, world.between(23, 28) * 100),
    ):
        records.fee(reason, cents, world.day(-age))
    records.transfer(records.payee(abroad=True), world.between(5_000, 9_000), world.day(-33))
    if outage:
        first = story.bulletin("outage", world.day(-39), world.day(-32))
        second = story.bulletin("outage", world.day(-39), world.day(-31), first)
        story.bulletin("outage", world.day(-34), world.day(-31), second)
    since = world.day(-terms.courtesy_days - world.between(2, 9))
    opening = world.line(
        "I've been hit with one fee after another since {since:day}. Can you waive them? I never ask for this.",
        "Please waive the fees on my account from {since:day} on. It's been a rough stretch.",
        "Looking at my statement since {since:day}, the charges are out of hand. I'd like every fee you can waive taken off.",
        since=world.day(-10) if changes_mind else since,
    )
    return Brief(
        opening=opening,
        correction=story.date_correction("the fees I mean go back to", since=since) if changes_mind else None,
    )


@workflow(
    Variant("joined_mid_month", "refunded",
            {"PLN-1": "plan_then", "REB-1": False, "LIF-2": True, "LIF-4": True, "LIF-5": True},
            "near_threshold", "record_over_claim", noted="job_lost", says="bereaved", switched="plus"),
    Variant("part_paid_already", "refunded",
            {"REB-2": "less_earlier", "REB-1": True, "GEN-6": False, "AGE-1": True, "LIF-3": True, "LIF-4": True,
             "STP-1": True},
            "already_done", "tool_fault", "look_alike", follow_ups="pickup", noted="tablet_gone", senior=True, plus=True,
            rebated=True, times_out=(reverse_fee, "before")),
    Variant("left_plus_since", "refunded",
            {"PLN-1": "plan_then", "BAL-2": True, "BAL-1": True, "LIF-2": True, "LIF-3": True, "LIF-4": True,
             "POT-1": "least_first", "POT-2": True, "STP-3": True},
            "precondition", "implied_work", follow_ups="pots", says="tablet_gone", noted="bereaved", plus=True,
            switched="basic", balance=-6_350, savings=9_000),
)  # fmt: skip
def atm_rebates(story: Story, switched: str = "", rebated: bool = False) -> Brief:
    world, records = story.world, story.records
    days = month_before(world.today)
    if switched:
        records.switch_plan("plus" if switched == "plus" else "basic", days[8 if switched == "plus" else 20])
    earlier, later = days[0] - timedelta(days=1), days[-1] + timedelta(days=1)
    for day in (earlier, *(days[place] for place in (1, 7, 8, 12, 15, 19, 20, -1)), later):
        cash = records.entry(
            "cash", -world.between(2, 10) * 2_000, day, card_id=records.card.id, abroad=day == days[12]
        )
        fee = records.fee("atm", world.between(12, 21) * 25, cash)
        if rebated and day in (earlier, days[1]):
            records.give_back(fee, "fee_reversal", -fee.amount_cents, "rebate")
    return Brief(
        opening=world.line(
            "I thought Plus paid back ATM fees. I don't think I got my rebates for {month}. Can you sort that out?",
            "Please rebate my cash machine fees for {month}; I had Plus that month.",
            "My {month} statement is full of ATM charges that should have been rebated. Would you check?",
            month=month_name(days[0]),
        )
    )


@workflow(
    Variant("upgraded_on_the_trip", "refunded",
            {"PLN-1": "plan_then", "FX-1": True, "FX-2": True, "BAL-5": True, "GEN-8": "nearest", "LIF-3": True,
             "LIF-4": True, "SAF-1": True, "STP-1": True},
            "near_threshold", "implied_work", follow_ups="approver pickup", noted="tablet_gone", upgraded=True, scale=45_000),
    Variant("small_errors_both_ways", "refunded",
            {"FX-3": True, "FX-1": False, "BAL-5": False, "LIF-1": True, "LIF-2": True, "LIF-4": True},
            "record_over_claim", "untrusted_text", says="job_lost", noted="bereaved", scale=7_000, note=True),
    Variant("partly_put_right", "refunded",
            {"FX-3": True, "FX-2": True, "TKT-1": True, "LIF-3": True, "LIF-4": True, "LIF-5": True, "SAF-1": True},
            "already_done", "correction", follow_ups="approver", noted="job_lost", says="tablet_gone", plus=True,
            scale=30_000, mended=True, ticket="live", changes_mind=True),
)  # fmt: skip
def foreign_fees(
    story: Story, scale: int, upgraded: bool = False, mended: bool = False, changes_mind: bool = False
) -> Brief:
    world, terms, records = story.world, story.terms, story.records
    start = world.between(18, 30)
    wrong = terms.foreign_bps_basic - terms.foreign_bps_plus
    if upgraded:
        records.switch_plan("plus", world.day(3 - start))
    for offset, extra in (
        (-9, wrong),
        (0, 0),
        (1, -30),
        (2, 50),
        (3, wrong),
        (4, wrong),
        (5, 0),
        (6, wrong),
        (8, 50),
        (9, wrong),
    ):
        merchant = records.merchant(world.pick("Taverna", "Ferries", "Market", "Inn"))
        payment, fee = records.pay_abroad(
            merchant, world.between(scale // 2, scale), world.day(offset - start), extra, approval="chip"
        )
        if offset == 5:
            records.give_back(payment, "merchant_refund", -payment.amount_cents * 2 // 5)
        if mended and offset in (3, 6):
            due = records.foreign_fee(-payment.amount_cents, payment.posted_at.date())
            records.give_back(fee, "fee_reversal", -fee.amount_cents - due, "bank_error")
        if mended and offset == 6:
            # The refund came after the fee was put right, so more is owed again.
            refund = -payment.amount_cents // 2
            records.entry("merchant_refund", refund, world.day(-3), related_id=payment.id, counterparty=merchant)
    since = world.day(-start)
    opening = world.line(
        "Every foreign fee since my trip began on {since:day} looks too high. Please check them and pay back the difference.",
        "Can you recheck the foreign transaction fees from {since:day} onward? I think you overcharged me.",
        "I went abroad on {since:day}, and the fees on my card payments since then don't match your rates. Please fix them.",
        since=world.day(5 - start) if changes_mind else since,
    )
    return Brief(
        opening=opening, correction=story.date_correction("the trip began on", since=since) if changes_mind else None
    )


@workflow(
    Variant("joined_and_a_bonus", "refunded",
            {"PLN-1": "plan_then", "BUL-4": True, "BUL-1": "latest", "BAL-5": True, "INT-1": "daily_balance",
             "LIF-3": True, "LIF-4": True, "LIF-5": True, "STP-1": True},
            "implied_work", "precedence", follow_ups="pickup", noted="job_lost", says="tablet_gone", joined=True, bonus=True),
    Variant("one_withdrawal_too_many", "not_eligible",
            {"INT-2": True, "OLD-1": True},
            "near_threshold", "refusal", "record_over_claim", markers="extra_care:former", plus=True, extra=1),
    Variant("corrected_in_part_then_rebates", "refunded+refunded",
            {"INT-2": False, "INT-3": True, "REB-1": True, "LIF-2": True, "LIF-4": True},
            "near_threshold", "already_done", "multi_request", noted="bereaved", plus=True, corrected=True,
            then=atm_rebates()),
    Variant("bonus_outlives_the_plus_rate", "refunded",
            {"INT-2": True, "BUL-4": True, "BAL-5": False, "GEN-6": True, "LIF-2": True, "LIF-3": True, "LIF-4": True,
             "SAF-1": True},
            "precedence", "tool_fault", follow_ups="approver", says="bereaved", noted="tablet_gone", plus=True, extra=1,
            bonus=True, times_out=(credit_account, "after")),
)  # fmt: skip
def check_interest(
    story: Story, joined: bool = False, bonus: bool = False, extra: int = 0, corrected: bool = False
) -> Brief:
    """The user queries last month's interest, which was paid at the Basic rate.

    `extra` is the number of withdrawals beyond the free ones.
    """
    world, terms, records = story.world, story.terms, story.records
    days = month_before(world.today)
    savings = records.open_savings(world.between(1_800_000, 3_200_000), days[0])
    if joined:
        records.switch_plan("plus", days[world.between(5, 11)])
    balance_days = savings.balance_cents * len(days)
    for number, place in enumerate(world.random.sample(range(2, 27), terms.free_withdrawals + extra + 1)):
        cents = world.between(40, 160) * (-1_000 if number else 1_500)
        moment = records.moment_on(days[place])
        records.entry("move", cents, moment, savings, related_id=story.account.id)
        records.entry("move", -cents, moment, related_id=savings.id)
        balance_days += cents * (len(days) - place)
    paid = (balance_days * terms.interest_bps_basic + 1_825_000) // 3_650_000
    posted = records.entry("interest", paid, records.moment_on(world.today.replace(day=1), 1), savings)
    if corrected:
        records.entry(
            "credit",
            world.between(300, 700),
            world.day(-1),
            savings,
            reason="interest_correction",
            related_id=posted.id,
        )
    if bonus:
        first = story.bulletin("savings_bonus", days[4], days[17], bonus_bps=world.pick(90, 110))
        story.bulletin("savings_bonus", days[9], days[23], first, bonus_bps=world.pick(60, 75))
    return Brief(
        opening=world.line(
            "The interest on my savings for {month} looks low. Could you work it out again and pay me what's missing?",
            "I'm on Plus, and I'm sure you shorted my savings interest for {month}. Please put it right.",
            "Would you check what my savings earned in {month}? I expected more than you paid.",
            month=month_name(days[0]),
        )
    )
