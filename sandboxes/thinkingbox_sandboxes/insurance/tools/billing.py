"""Instalments, the payments on them, and the ledger of charges and credits."""

from dataclasses import dataclass
from datetime import date

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.insurance.tables import (
    BankLimit,
    ChargeReason,
    CreditReason,
    Entry,
    Instalment,
    Method,
    Payment,
    Policy,
    ReversalReason,
    Vehicle,
)
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class InstalmentFile:
    instalment: Instalment
    payments: list[Payment]


@tool()
def list_instalments(db: Db, policy_id: str) -> list[InstalmentFile]:
    """The instalments of a policy's present term by due date, each with its payments."""
    rows = sorted(db.find(Instalment, policy_id=db.require(Policy, policy_id).id), key=lambda row: row.due_on)
    payments = db.among(Payment, "instalment_id", rows)
    return [InstalmentFile(row, [paid for paid in payments if paid.instalment_id == row.id]) for row in rows]


@tool()
def list_ledger(db: Db, policy_id: str, page: PageNumber = 1) -> Page[Entry]:
    """A policy's charges and credits, of this term and earlier ones, newest first."""
    entries = db.find(Entry, policy_id=db.require(Policy, policy_id).id)
    return page_of(sorted(entries, key=lambda entry: entry.posted_on, reverse=True), page)


@tool(writes=True)
def post_charge(db: Db, policy_id: str, reason: ChargeReason, amount_cents: Cents) -> Entry:
    """Post a charge to a policy's ledger. It goes on the next statement."""
    db.require(Policy, policy_id)
    return db.insert(
        Entry(policy_id=policy_id, side="charge", reason=reason, amount_cents=amount_cents, posted_on=db.today)
    )


@tool(writes=True)
def post_credit(
    db: Db, policy_id: str, reason: CreditReason, amount_cents: Cents, vehicle_id: str | None = None
) -> Entry:
    """Post a credit to a policy's ledger. Give vehicle_id with the reason low_mileage, and with no other."""
    db.require(Policy, policy_id)
    subject = db.require(Vehicle, vehicle_id).id if vehicle_id else None
    return db.insert(
        Entry(
            policy_id=policy_id,
            side="credit",
            reason=reason,
            amount_cents=amount_cents,
            posted_on=db.today,
            subject_id=subject,
        )
    )


@tool(writes=True)
def reverse_entry(db: Db, entry_id: str, reason: ReversalReason) -> Entry:
    """Reverse a ledger entry in full. This cannot be undone."""
    entry = db.require(Entry, entry_id)
    if entry.reversed_on:
        raise Refusal("This entry has been reversed already.")
    entry.reversed_on, entry.reversal_reason = db.today, reason
    return entry


@tool(writes=True)
def collect_payment(db: Db, instalment_id: str, method_id: str, amount_cents: Cents) -> Payment:
    """Ask the bank for a payment on an open instalment. A method can pay on an instalment once a day."""
    instalment, method = _require_open_instalment(db, instalment_id), db.require(Method, method_id)
    if amount_cents > instalment.amount_cents - instalment.paid_cents:
        raise Refusal("That is more than is left to pay on this instalment.")
    if db.find(Payment, instalment_id=instalment_id, method_id=method_id, paid_on=db.today):
        raise Refusal("This method has already paid on this instalment today.")
    taken = min([amount_cents, *(limit.most_cents for limit in db.find(BankLimit, method_id=method.id))])
    if not taken:
        raise Refusal("The bank declined the payment.")
    instalment.paid_cents += taken
    if instalment.paid_cents == instalment.amount_cents:
        instalment.status = "paid"
    return db.insert(
        Payment(
            instalment_id=instalment_id,
            method_id=method_id,
            requested_cents=amount_cents,
            taken_cents=taken,
            paid_on=db.today,
        )
    )


@tool(writes=True)
def add_instalment(db: Db, policy_id: str, due_on: date, amount_cents: Cents) -> Instalment:
    """Add an instalment to a policy's schedule."""
    return db.insert(Instalment(policy_id=db.require(Policy, policy_id).id, due_on=due_on, amount_cents=amount_cents))


@tool(writes=True)
def move_instalment(db: Db, instalment_id: str, due_on: date) -> Instalment:
    """Change the due date of one open instalment."""
    instalment = _require_open_instalment(db, instalment_id)
    instalment.due_on = due_on
    return instalment


@tool(writes=True)
def void_instalment(db: Db, instalment_id: str) -> Instalment:
    """Void what is left to pay on an open instalment. What was paid on it stays paid. This cannot be undone."""
    instalment = _require_open_instalment(db, instalment_id)
    instalment.status = "void"
    return instalment


def _require_open_instalment(db: Db, instalment_id: str) -> Instalment:
    instalment = db.require(Instalment, instalment_id)
    if instalment.status != "open":
        raise Refusal(f"This instalment is {instalment.status}.")
    return instalment
