"""Tools for bank accounts and budgets."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, Table, tool
from thinkingbox_sandboxes.payroll.tables import (
    Account,
    Advance,
    Budget,
    BudgetMove,
    Card,
    LimitWaiver,
    PayGroup,
    Payment,
    Receipt,
    Scheme,
    Transfer,
)
from thinkingbox_sandboxes.payroll.tools.checks import require_banking_day, require_open_account
from thinkingbox_sandboxes.shared.changes import Count, require_status


@tool(writes=True)
def transfer_cash(db: Db, from_id: str, to_id: str, amount: Count, day: date) -> Transfer:
    """Top up one of the group's accounts from another, on a weekday from tomorrow on. It counts for that day's payments."""
    if require_open_account(db, from_id) is require_open_account(db, to_id):
        raise Refusal("The two accounts must differ.")
    day = require_banking_day(db, day)
    return db.insert(Transfer(from_id=from_id, to_id=to_id, amount=amount, day=day, is_top_up=True))


@tool(writes=True)
def waive_daily_limit(db: Db, account_id: str, day: date, extra: Annotated[int, Field(ge=1, le=25_000)]) -> LimitWaiver:
    """Have the bank add to an account's daily limit for one day."""
    account = require_open_account(db, account_id)
    return db.insert(LimitWaiver(account_id=account.id, day=require_banking_day(db, day), extra=extra))


@tool(writes=True)
def change_account(db: Db, record_id: str, account_id: str) -> Table:
    """Change the account of a bill, purchase order, contract, direct debit, pay item, claim, pay group, advance, card,
    scheme or receipt.
    """
    record = db.require_any(record_id)
    if not isinstance(record, Payment | PayGroup | Advance | Card | Scheme | Receipt):
        raise Refusal(f"{record_id} has no account to change.")
    require_status(record, "open")
    record.account_id = require_open_account(db, account_id).id
    return record


@tool(writes=True)
def set_cover(db: Db, account_id: str, covered_by_id: str) -> Account:
    """Choose the account from which another draws its shortfalls."""
    account = require_open_account(db, account_id)
    if require_open_account(db, covered_by_id) is account:
        raise Refusal("An account cannot cover itself.")
    account.covered_by_id = covered_by_id
    return account


@tool(writes=True)
def close_account(db: Db, account_id: str, balance_to_id: str) -> Account:
    """Close an account today, and move its balance to another. This is final."""
    account, heir = require_open_account(db, account_id), require_open_account(db, balance_to_id)
    if account is heir:
        raise Refusal("The two accounts must differ.")
    heir.balance += account.balance
    account.balance, account.status, account.balance_went_to_id = 0, "closed", heir.id
    return account


@tool(writes=True)
def move_budget(db: Db, from_id: str, to_id: str, amount: Count) -> BudgetMove:
    """Move money between two operating budgets, at once."""
    source, target = db.require(Budget, from_id), db.require(Budget, to_id)
    if source is target:
        raise Refusal("The two budgets must differ.")
    if "grant" in (source.kind, target.kind):
        raise Refusal("Money cannot be moved into or out of a grant.")
    return db.insert(BudgetMove(from_id=from_id, to_id=to_id, amount=amount))
