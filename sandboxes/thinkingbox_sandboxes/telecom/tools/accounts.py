"""Accounts, their people and their lines."""

from dataclasses import dataclass

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.identity import Contact
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.telecom.tables import (
    Account,
    Charge,
    Credit,
    Customer,
    Feature,
    Line,
    Plan,
    Purchase,
    Sim,
    Suspension,
)


@dataclass(frozen=True)
class LineSummary:
    id: str
    number: str
    user_id: str


@dataclass(frozen=True)
class AccountFile:
    account: Account
    people: list[Customer]
    lines: list[LineSummary]


@dataclass(frozen=True)
class LineFile:
    line: Line
    plan: Plan
    sims: list[Sim]
    purchases: list[Purchase]
    charges: list[Charge]
    credits: list[Credit]


@tool()
def find_customers(db: Db, query: str, page: PageNumber = 1) -> Page[Contact]:
    """Find customers by a whole email address, or by part of a name."""
    found = db.search(Customer, "name", query) or db.find(Customer, email=query.lower())
    return page_of([Contact(customer.id, customer.name, customer.email) for customer in found], page)


@tool()
def get_account(db: Db, customer_id: str) -> AccountFile:
    """The account that a customer is on, with its people, their roles and their lines."""
    account = db.require(Account, db.require(Customer, customer_id).account_id)
    people = db.find(Customer, account_id=account.id)
    lines = [LineSummary(line.id, line.number, line.user_id) for line in db.among(Line, "user_id", people)]
    return AccountFile(account, people, lines)


@tool()
def get_line(db: Db, line_id: str) -> LineFile:
    """A line: its suspension if any, features, data used, plan and SIMs, and its add-ons, charges and credits."""
    line = db.require(Line, line_id)
    return LineFile(
        line,
        db.require(Plan, line.plan_id),
        db.find(Sim, line_id=line.id),
        db.find(Purchase, line_id=line.id),
        db.find(Charge, line_id=line.id),
        db.find(Credit, line_id=line.id),
    )


@tool(writes=True)
def set_feature(db: Db, line_id: str, feature: Feature, enabled: bool) -> Line:
    """Enable or disable a feature of a line. This changes no setting on the phone."""
    line = db.require(Line, line_id)
    setattr(line, feature, enabled)
    return line


@tool(writes=True)
def suspend_line(db: Db, line_id: str, reason: Suspension) -> Line:
    """Suspend a line from today."""
    line = db.require(Line, line_id)
    if line.suspension:
        raise Refusal("This line is already suspended.")
    line.suspension = reason
    line.suspended_on = db.today
    return line


@tool(writes=True)
def restore_line(db: Db, line_id: str) -> Line:
    """Lift a line's suspension. This charges nothing."""
    line = db.require(Line, line_id)
    if not line.suspension:
        raise Refusal("This line is not suspended.")
    line.suspension = line.suspended_on = None
    return line


@tool(writes=True)
def unblock_handset(db: Db, line_id: str) -> Line:
    """Take a line's phone off the blocklist of lost and stolen phones."""
    line = db.require(Line, line_id)
    if not line.handset_blocklisted:
        raise Refusal("This line's phone is not on the blocklist.")
    line.handset_blocklisted = False
    return line
