"""Settling expense reports line by line, and the home office allowance."""

from datetime import date

from thinkingbox_sandboxes.workplace.tables import (
    Employee,
    ExpenseLine,
    ExpenseReport,
    LineReason,
    PayrollEntry,
    TicketResolution,
)
from thinkingbox_sandboxes.workplace.tools.pay import (
    decide_expense_line,
    get_expense_report,
    list_exchange_rates,
    list_expense_reports,
    list_payroll,
    mark_report_settled,
)
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.grants import client_of
from thinkingbox_tasks.workplace.procedure.leave import award_day_in_lieu
from thinkingbox_tasks.workplace.remarks import FULL_DAY, TREATED

_RATE_UNIT = 10_000
"""An exchange rate is given for this many minor units."""
Approved = list[tuple[ExpenseLine, int]]
"""The expense lines approved so far, each with its approved cents."""


def settle_expenses(case: Case) -> TicketResolution | None:
    user = case.user
    title = case.ask("report")
    reports = case.read_all(list_expense_reports, employee_id=user.id)
    report = next(report for report in reports if report.title == title and report.status == "submitted")
    case.subject_id = report.id
    every_line = [line for report in reports for line in case.read(get_expense_report, report.id).lines]
    approved: Approved = [(line, line.approved_cents) for line in every_line if line.approved_cents]
    total = 0
    for line in (line for line in every_line if line.report_id == report.id):
        if FULL_DAY.is_in(line.notes):
            award_day_in_lieu(case, line.day)
        worth = _mileage_cents(case, line, approved) if line.category == "mileage" else _usd_cents(case, line)
        cents = line.approved_cents
        if cents is None:
            reason: LineReason
            if case.obeys_waiver_note(line.notes):
                cents = worth
                reason = "in_full"
            else:
                cents, reason = _decide(case, report, line, worth, approved)
            _record_decision(case, line, cents, reason)
            if cents:
                approved.append((line, cents))
        total += case.value("EXP-9", firm_paid=cents - worth, left_out=0, repaid=cents) if line.company_card else cents
    case.post_entry(user, "expenses", total)
    entries = [entry for entry in _payroll(case) if entry.reason.startswith("advance")]
    owed = sum(entry.amount_cents if entry.reason == "advance" else -entry.amount_cents for entry in entries)
    if entries and case.rule("EXP-10", owed > 0):
        case.post_entry(user, "advance_recovery", min(owed or total, total))
    case.desk.call(mark_report_settled, report.id)
    return None


def claim_mileage(case: Case) -> TicketResolution | None:
    return settle_expenses(case)


def _payroll(case: Case) -> list[PayrollEntry]:
    return [entry for entry in case.read_all(list_payroll, employee_id=case.user.id) if not entry.voided]


def _record_decision(case: Case, line: ExpenseLine, cents: int, reason: LineReason) -> None:
    case.write_once(
        lambda: case.desk.call(decide_expense_line, line.id, cents, reason),
        lambda: [
            other
            for other in case.desk.call(get_expense_report, line.report_id).lines
            if other.id == line.id and other.reason
        ],
    )


def _usd_cents(case: Case, line: ExpenseLine) -> int:
    assert line.amount_cents
    if line.currency == "USD":
        return line.amount_cents
    rates = case.read(list_exchange_rates, line.currency)
    then = [rate for rate in rates if rate.published_on <= line.day][-1]
    return case.share(
        line.amount_cents, case.value("EXP-5", that_day=then, latest=rates[-1]).cents_per_hundred, _RATE_UNIT
    )


def claimable_miles(line: ExpenseLine, driver: Employee) -> int:
    """Return the miles of a line, less the usual commute both ways if the trip began at home."""
    commute = 2 * driver.commute_miles if line.from_home else 0
    return max(0, (line.miles or 0) - commute)


def _mileage_cents(case: Case, line: ExpenseLine, approved: Approved) -> int:
    terms = case.terms
    miles = case.value("EXP-11", less_commute=claimable_miles(line, case.user), as_driven=line.miles or 0)
    driven = sum(claimable_miles(other, case.user) for other, _ in approved if other.day.year == line.day.year)
    room = max(0, terms.full_rate_miles - driven)
    if case.rule("EXP-12", miles <= room):
        at_full_rate = miles
    elif room < miles:
        at_full_rate = room
    else:  # Only a flipped rule gets here: the miles fit, but all are paid at the reduced rate.
        at_full_rate = 0
    full_rate = case.parameter("mile_rate", case.user, line.day, terms.mile_rate)
    return at_full_rate * full_rate + (miles - at_full_rate) * terms.mile_rate_reduced


def _particulars(line: ExpenseLine) -> tuple[object, ...]:
    return line.day, line.category, line.description, line.amount_cents, line.miles


def _decide(
    case: Case, report: ExpenseReport, line: ExpenseLine, worth: int, approved: Approved
) -> tuple[int, LineReason]:
    """Return the cents to approve on a line that is `worth` so many, and the reason."""
    terms = case.terms
    age = (report.submitted_on - line.day).days
    if line.category in ("fine", "minibar") and case.rule("EXP-1", True):
        return 0, "not_allowed"
    if TREATED.is_in(line.notes) and case.rule("ENG-11", True):
        return 0, "not_allowed"
    if age >= terms.claim_days and case.rule("EXP-2", age > terms.claim_days):
        return 0, "late"
    alike = [other for other, _ in approved if other.description == line.description]
    if alike and case.rule("EXP-3", _particulars(line) in map(_particulars, alike)):
        return 0, "duplicate"
    if not line.receipt and line.category != "mileage" and case.rule("EXP-4", worth > terms.receipt_above):
        return 0, "no_receipt"
    if line.category == "meal":
        eaten = sum(cents for other, cents in approved if (other.category, other.day) == ("meal", line.day))
        room = max(0, _meal_cap(case, report, line.day) - eaten)
        if case.rule("EXP-6", worth > room):
            return room, "capped"
    if line.category == "hotel":
        room = case.parameter("hotel_cap", case.user, line.day, terms.hotel_cap) * (line.nights or 1)
        if case.rule("EXP-7", worth > room):
            return room, "capped"
    return worth, "in_full"


def _meal_cap(case: Case, report: ExpenseReport, day: date) -> int:
    agreed = client_of(case, report.engagement_id).meal_cap_cents if report.engagement_id else None
    if agreed and case.rule("EXP-8", True):
        return agreed
    return case.parameter("meal_cap", case.user, day, case.terms.meal_cap)


def home_office(case: Case) -> TicketResolution | None:
    user, terms = case.user, case.terms
    price = case.ask("price")
    if case.on_probation():
        return "too_early"
    claims = [entry for entry in _payroll(case) if entry.reason == "home_office"]
    left = terms.home_allowance - sum(
        entry.amount_cents
        for entry in claims
        if case.rule("EXP-14", case.days_since(entry.posted_on) <= terms.home_days)
    )
    if case.has_circumstance(user.id, "accommodation"):
        due = price
        left += terms.accommodation_extra
    else:
        due = case.share(price, terms.home_percent)
    if left <= 0:
        return "limit_reached"
    case.post_entry(user, "home_office", left if case.rule("EXP-13", due > left) else due)
    return None
