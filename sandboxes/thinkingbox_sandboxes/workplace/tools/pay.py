"""Expense reports and payroll."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.workplace.tables import (
    Currency,
    Employee,
    ExchangeRate,
    ExpenseLine,
    ExpenseReport,
    LineReason,
    PayReason,
    PayrollEntry,
)
from thinkingbox_sandboxes.workplace.tools.filters import find_by_ids


@dataclass(frozen=True)
class Claim:
    report: ExpenseReport
    lines: list[ExpenseLine]


@tool()
def list_expense_reports(
    db: Db, employee_id: str | None = None, engagement_id: str | None = None, page: PageNumber = 1
) -> Page[ExpenseReport]:
    """The expense reports of a person or of an engagement, newest first."""
    reports = find_by_ids(db, ExpenseReport, employee_id=employee_id, engagement_id=engagement_id)
    return page_of(sorted(reports, key=lambda report: report.submitted_on, reverse=True), page)


@tool()
def get_expense_report(db: Db, report_id: str) -> Claim:
    """A report and its lines. amount_cents is in the line's currency, and approved_cents is in US cents."""
    report = db.require(ExpenseReport, report_id)
    return Claim(report, sorted(db.find(ExpenseLine, report_id=report_id), key=lambda line: line.number))


@tool()
def list_exchange_rates(db: Db, currency: Currency) -> list[ExchangeRate]:
    """The firm's published rates. cents_per_hundred is the US cents that 100.00 of the currency is worth."""
    return sorted(db.find(ExchangeRate, currency=currency), key=lambda rate: rate.published_on)


@tool(writes=True)
def decide_expense_line(
    db: Db, line_id: str, approved_cents: Annotated[int, Field(ge=0)], reason: LineReason
) -> ExpenseLine:
    """Record the amount approved for a line, in US cents, and why. This pays nothing."""
    line = db.require(ExpenseLine, line_id)
    if db.require(ExpenseReport, line.report_id).status == "settled":
        raise Refusal("This line's report is settled.")
    line.approved_cents, line.reason = approved_cents, reason
    return line


@tool(writes=True)
def mark_report_settled(db: Db, report_id: str) -> ExpenseReport:
    """Close a report whose lines have all been decided. This pays nothing."""
    report = db.require(ExpenseReport, report_id)
    if db.find(ExpenseLine, report_id=report_id, reason=None):
        raise Refusal("Some lines have not been decided.")
    report.status = "settled"
    return report


@tool()
def list_payroll(db: Db, employee_id: str, page: PageNumber = 1) -> Page[PayrollEntry]:
    """A person's payroll entries other than salary, newest first. A voided entry was never paid or taken."""
    entries = find_by_ids(db, PayrollEntry, employee_id=employee_id)
    return page_of(sorted(entries, key=lambda entry: entry.posted_on, reverse=True), page)


@tool(writes=True)
def post_payroll(db: Db, employee_id: str, reason: PayReason, amount_cents: Cents) -> PayrollEntry:
    """Add an entry to a person's next payslip. It cannot be undone. The amount is always positive: advance, expenses,
    home_office and leave_payout are paid to them, and the other reasons are deducted."""
    employee = db.require(Employee, employee_id)
    return db.insert(
        PayrollEntry(employee_id=employee.id, reason=reason, amount_cents=amount_cents, posted_on=db.today)
    )
