"""Statements, credits, fees and moves between a customer's accounts."""

from dataclasses import dataclass
from datetime import date
from itertools import accumulate

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.neobank.tables import Account, CreditReason, Entry, EntryKind, FeeReason, Pot, ReversalReason
from thinkingbox_sandboxes.shared.paging import Page, PageNumber

_LINES_A_PAGE = 12


@dataclass(frozen=True)
class StatementLine:
    entry: Entry
    balance_after_cents: int


def require_live_account(db: Db, account_id: str) -> Account:
    account = db.require(Account, account_id)
    if account.status == "closed":
        raise Refusal("This account is closed.")
    return account


def post_entry(
    db: Db, account_id: str, kind: EntryKind, cents: int, reason: str | None, related_id: str | None
) -> Entry:
    require_live_account(db, account_id).balance_cents += cents
    return db.insert(
        Entry(
            account_id=account_id, posted_at=db.now, kind=kind, amount_cents=cents, reason=reason, related_id=related_id
        )
    )


@tool()
def list_statement(
    db: Db, account_id: str, kind: EntryKind | None = None, since: date | None = None, page: PageNumber = 1
) -> Page[StatementLine]:
    """An account's entries, newest first, optionally of one kind or from one day on. Money out is negative.
    related_id is what an entry belongs to: the payment that drew a fee or was refunded, the fee that was reversed,
    or a transfer, dispute or mandate."""
    db.require(Account, account_id)
    entries = sorted(db.find(Entry, account_id=account_id), key=lambda entry: entry.posted_at)
    balances = accumulate(entry.amount_cents for entry in entries)
    lines = [
        StatementLine(entry, balance)
        for entry, balance in zip(entries, balances, strict=True)
        if kind in (None, entry.kind) and entry.posted_at.date() >= (since or date.min)
    ][::-1]
    pages = max(1, -(-len(lines) // _LINES_A_PAGE))
    return Page(lines[(page - 1) * _LINES_A_PAGE : page * _LINES_A_PAGE], page, pages)


@tool(writes=True)
def credit_account(
    db: Db, account_id: str, amount_cents: Cents, reason: CreditReason, entry_id: str | None = None
) -> Entry:
    """Pay the bank's own money into an account, for good. Give entry_id, the statement entry that it makes good,
    only where the handbook says to. Fees go back through reverse_fee."""
    if entry_id and db.require(Entry, entry_id).account_id != account_id:
        raise Refusal("That entry is on another account.")
    return post_entry(db, account_id, "credit", amount_cents, reason, entry_id or None)


@tool(writes=True)
def reverse_fee(db: Db, entry_id: str, amount_cents: Cents, reason: ReversalReason) -> Entry:
    """Give back all or part of one fee. entry_id is the fee's own entry. It cannot be undone."""
    fee = db.require(Entry, entry_id)
    if fee.kind != "fee":
        raise Refusal("This entry is not a fee.")
    reversed_cents = sum(entry.amount_cents for entry in db.find(Entry, kind="fee_reversal", related_id=fee.id))
    if amount_cents + reversed_cents > -fee.amount_cents:
        raise Refusal("That is more than is left of this fee.")
    return post_entry(db, fee.account_id, "fee_reversal", amount_cents, reason, fee.id)


@tool(writes=True)
def charge_fee(db: Db, account_id: str, amount_cents: Cents, reason: FeeReason) -> Entry:
    """Take a fee from an account, even if that overdraws it. No other tool charges a fee."""
    return post_entry(db, account_id, "fee", -amount_cents, reason, None)


@tool()
def list_pots(db: Db, account_id: str) -> list[Pot]:
    """Money set aside within a savings account. It is part of the balance, and is not free to be moved."""
    return db.find(Pot, account_id=db.require(Account, account_id).id)


@tool(writes=True)
def take_from_pot(db: Db, pot_id: str, amount_cents: Cents) -> Pot:
    """Free money from a pot, locked or not. It stays in the savings account, and cannot be put back."""
    pot = db.require(Pot, pot_id)
    if amount_cents > pot.balance_cents:
        raise Refusal("That is more than is in this pot.")
    pot.balance_cents -= amount_cents
    return pot


@tool(writes=True)
def move_money(db: Db, from_account_id: str, to_account_id: str, amount_cents: Cents) -> list[Entry]:
    """Move money between two accounts of one owner."""
    source, target = require_live_account(db, from_account_id), require_live_account(db, to_account_id)
    if source.id == target.id or source.owner_id != target.owner_id:
        raise Refusal("These must be two accounts of the same owner.")
    if amount_cents > source.balance_cents:
        raise Refusal("The balance is too low.")
    if amount_cents > source.balance_cents - sum(pot.balance_cents for pot in db.find(Pot, account_id=source.id)):
        raise Refusal("Not that much of the balance is free.")
    return [
        post_entry(db, source.id, "move", -amount_cents, None, target.id),
        post_entry(db, target.id, "move", amount_cents, None, source.id),
    ]
