"""Customers, their accounts and plans, and the bank's bulletins and holidays."""

from dataclasses import dataclass
from datetime import date

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.neobank.tables import (
    Account,
    Bulletin,
    Card,
    Consent,
    Customer,
    Holiday,
    Marker,
    MarkerKind,
    Payee,
    Plan,
    PlanChange,
    Topic,
)
from thinkingbox_sandboxes.neobank.tools.ledger import post_entry, require_live_account
from thinkingbox_sandboxes.shared.identity import Contact
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class Profile:
    customer: Customer
    accounts: list[Account]
    plan_changes: list[PlanChange]
    cards: list[Card]


@tool()
def find_customers(db: Db, query: str, page: PageNumber = 1) -> Page[Contact]:
    """Find customers by a whole email address, or by part of a name."""
    found = db.find(Customer, email=query.lower()) or db.search(Customer, "name", query)
    return page_of([Contact(row.id, row.name, row.email) for row in found], page)


@tool()
def get_customer(db: Db, customer_id: str) -> Profile:
    """A customer and the accounts that they hold, with every plan change and every card on those accounts.
    An account that another has replaced is left out."""
    customer = db.require(Customer, customer_id)
    accounts = db.find(Account, owner_id=customer_id) + db.find(Account, joint_holder_id=customer_id)
    accounts = [account for account in accounts if not db.find(Account, replaces_id=account.id)]
    changes = sorted(db.among(PlanChange, "account_id", accounts), key=lambda change: change.first_day)
    return Profile(customer, accounts, changes, db.among(Card, "account_id", accounts))


@tool()
def list_markers(db: Db, subject_id: str) -> list[Marker]:
    """The markers, past and present, placed on this one customer or this one account."""
    return db.find(Marker, subject_id=db.require_any(subject_id).id)


@tool(writes=True)
def place_marker(db: Db, customer_id: str, kind: MarkerKind) -> Marker:
    """Put a marker on a customer from today, with no last day. It cannot be taken off."""
    return db.insert(Marker(subject_id=db.require(Customer, customer_id).id, kind=kind, first_day=db.today))


@tool()
def list_consents(db: Db, account_id: str) -> list[Consent]:
    """What the holders of a joint account have agreed to in the app."""
    return db.find(Consent, account_id=db.require(Account, account_id).id)


@tool()
def list_bulletins(db: Db, topic: Topic | None = None, page: PageNumber = 1) -> Page[Bulletin]:
    """Operations bulletins, newest first."""
    found = db.find(Bulletin, topic=topic) if topic else db.find(Bulletin)
    return page_of(sorted(found, key=lambda bulletin: bulletin.issued_on, reverse=True), page)


@tool()
def list_holidays(db: Db) -> list[date]:
    """The bank's holidays."""
    return sorted(holiday.day for holiday in db.find(Holiday))


@tool(writes=True)
def confirm_address(db: Db, customer_id: str) -> Customer:
    """Record that the address on file is right, which clears mail_returned."""
    customer = db.require(Customer, customer_id)
    customer.mail_returned = False
    return customer


@tool(writes=True)
def set_plan(db: Db, account_id: str, plan: Plan) -> PlanChange:
    """Put a checking account on a plan from today. This charges nothing and changes no limit."""
    require_live_account(db, account_id)
    return db.insert(PlanChange(account_id=account_id, plan=plan, first_day=db.today))


@tool(writes=True)
def set_transfer_limit(db: Db, account_id: str, limit_cents: Cents) -> Account:
    """Set a checking account's rolling transfer limit."""
    account = require_live_account(db, account_id)
    account.transfer_limit_cents = limit_cents
    return account


@tool(writes=True)
def lift_restriction(db: Db, account_id: str) -> Account:
    """Make a restricted account open again. Whatever is paused stays paused."""
    account = db.require(Account, account_id)
    if account.status != "restricted":
        raise Refusal("This account is not restricted.")
    account.status = "open"
    return account


@tool(writes=True)
def remove_joint_holder(db: Db, account_id: str) -> Account:
    """Take the joint holder off an account, for good. This leaves their cards and payments as they are."""
    account = require_live_account(db, account_id)
    if not account.joint_holder_id:
        raise Refusal("This account has no joint holder.")
    account.joint_holder_id = None
    return account


@tool(writes=True)
def close_account(db: Db, account_id: str, payee_id: str | None = None) -> Account:
    """Close an account for good, and pay what is in it to one of its payees. An empty account takes no payee.
    This leaves cards, mandates and scheduled payments as they are."""
    account = require_live_account(db, account_id)
    if payee_id and db.require(Payee, payee_id).account_id != account_id:
        raise Refusal("That payee belongs to another account.")
    if account.balance_cents < 0 or bool(account.balance_cents) != bool(payee_id):
        raise Refusal("An overdrawn account cannot close. One in credit needs a payee, and an empty one takes none.")
    if payee_id:
        post_entry(db, account_id, "transfer", -account.balance_cents, "closure", payee_id)
    account.status = "closed"
    return account
