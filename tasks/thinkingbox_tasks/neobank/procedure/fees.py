"""Waiving, rebating and checking fees, and checking interest."""

from thinkingbox_sandboxes.neobank.tables import TicketResolution
from thinkingbox_sandboxes.shared.dates import (
    is_business_day,
)
from thinkingbox_tasks.neobank.procedure.case import BASIS_POINTS, Case
from thinkingbox_tasks.neobank.procedure.money import Allowance, credit, reverse

DAYS_A_YEAR = 365
_WAIVABLE = ("overdraft", "stop_payment", "statement_copy")


def _resolution(case: Case) -> TicketResolution:
    return "refunded" if case.paid.total() else "not_eligible"


def waive_fees(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    since = case.ask("since")
    outages = case.bulletins("outage")
    waivable = []
    for fee in case.entries("fee"):
        day = fee.posted_at.date()
        if day < since or not case.unreversed_cents(fee):
            continue
        if case.exception_applies("BUL-3", any(outage.first_day <= day <= outage.last_day for outage in outages)):
            reverse(case, fee, case.unreversed_cents(fee), "bank_error")
        elif desk.rule("FEE-1", fee.reason in _WAIVABLE and case.days_since(day) <= terms.courtesy_days):
            waivable.append(fee)
    allowance = Allowance(case.by_plan("FEE-2", terms.courtesy_basic, terms.courtesy_plus))
    hardship_extra = terms.courtesy_hardship  # Read either way, since a task lists the parameters read.
    if case.has_marker("hardship"):
        allowance.left += hardship_extra
    for earlier in case.entries("fee_reversal"):
        age = case.days_since(earlier.posted_at.date())
        if desk.rule("FEE-2", earlier.reason == "courtesy" and age <= terms.courtesy_period):
            allowance.take(earlier.amount_cents)
    for fee in desk.value(
        "FEE-3", largest=sorted(waivable, key=lambda fee: -case.unreversed_cents(fee)), oldest=waivable
    ):
        reverse(case, fee, allowance.take(case.unreversed_cents(fee)), "courtesy")
    return _resolution(case)


def atm_rebates(case: Case) -> TicketResolution:
    desk = case.desk
    days = case.month_asked()
    cap = case.terms.rebate_cap
    fees = [fee for fee in case.entries("fee", "atm") if fee.posted_at.date() in days]
    if earlier := sum(case.returned_on(fee, "fee_reversal", "rebate") for fee in fees):
        cap = desk.value("REB-2", less_earlier=cap - earlier, whole=cap)
    room = Allowance(cap)
    for fee in fees:
        if desk.rule("REB-1", case.plus_on(fee.posted_at.date()) and not case.line(fee.related_id).entry.abroad):
            reverse(case, fee, room.take(case.unreversed_cents(fee)), "rebate")
    return _resolution(case)


def foreign_fees(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    since = case.ask("since")
    for fee in case.entries("fee", "foreign"):
        payment = case.line(fee.related_id).entry
        day = payment.posted_at.date()
        if day < since:
            continue
        rate = terms.foreign_bps_plus if desk.rule("FX-1", case.plus_on(day)) else terms.foreign_bps_basic
        closed_day_extra = terms.closed_day_bps  # Read either way, since a task lists the parameters read.
        if case.exception_applies("FX-2", not is_business_day(day, case.holidays)):
            rate += closed_day_extra
        spent = -payment.amount_cents
        refunded = case.returned_on(payment, "merchant_refund")
        if case.exception_applies("FX-3", refunded > 0):
            spent -= refunded
        reverse(case, fee, case.unreversed_cents(fee) - case.share(spent, rate, BASIS_POINTS), "bank_error")
    return _resolution(case)


def check_interest(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    days = case.month_asked()
    assert case.savings
    entries = [line.entry for line in case.statement_of(case.savings.id)]
    withdrawals = sum(row.kind == "move" and row.amount_cents < 0 and row.posted_at.date() in days for row in entries)
    forfeited = desk.rule("INT-2", withdrawals > terms.free_withdrawals)
    bonuses = [
        row
        for row in case.bulletins("savings_bonus")
        if case.exception_applies("BUL-4", row.first_day <= days[-1] and row.last_day >= days[0])
    ]
    daily = desk.choose("INT-1", "daily_balance", "closing_balance") == "daily_balance"
    earned = 0
    for day in days:
        rate = terms.interest_bps_plus if not forfeited and case.plus_on(day) else terms.interest_bps_basic
        rate += sum(row.bonus_bps or 0 for row in bonuses if row.first_day <= day <= row.last_day)
        balance_day = day if daily else days[-1]
        earned += rate * sum(row.amount_cents for row in entries if row.posted_at.date() <= balance_day)
    posted = next(row for row in entries if row.kind == "interest" and row.posted_at.date() > days[-1])
    corrected = sum(row.amount_cents for row in entries if row.related_id == posted.id)
    paid = posted.amount_cents
    if case.exception_applies("INT-3", corrected > 0):
        paid += corrected
    credit(case, case.share(earned, 1, BASIS_POINTS * DAYS_A_YEAR) - paid, "interest_correction", posted)
    return _resolution(case)
