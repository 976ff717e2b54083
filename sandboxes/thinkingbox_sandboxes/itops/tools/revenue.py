"""Tools for territories, CRM accounts, subscriptions and money."""

from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.itops.tables import (
    Account,
    Agreement,
    Amendment,
    Campaign,
    Feature,
    Invoice,
    Plan,
    Subscription,
    Territory,
    Wallet,
)
from thinkingbox_sandboxes.itops.tools.directory import require_active
from thinkingbox_sandboxes.shared.changes import Count, require_status


@tool(writes=True)
def assign_rep(db: Db, record_id: str, person_id: str) -> Territory | Campaign | Account:
    """Set the rep of a territory or a campaign, or the owner of a CRM account."""
    record, person = db.require_any(record_id), require_active(db, person_id)
    if isinstance(record, Account):
        require_status(record, "active")
        record.owner_id = person.id
    elif isinstance(record, Territory | Campaign):
        record.rep_id = person.id
    else:
        raise Refusal(f"{record_id} is not a territory, a campaign or a CRM account.")
    return record


@tool(writes=True)
def merge_accounts(db: Db, duplicate_id: str, survivor_id: str) -> Account:
    """Merge a CRM account into another. Whatever names the duplicate then counts as naming the survivor, whose own fields
    stay as they are. This is final.
    """
    duplicate, survivor = db.require(Account, duplicate_id), db.require(Account, survivor_id)
    require_status(duplicate, "active")
    require_status(survivor, "active")
    if duplicate.id == survivor.id:
        raise Refusal("An account cannot be merged into itself.")
    duplicate.status = "merged"
    duplicate.merged_into_id = survivor.id
    return duplicate


@tool(writes=True)
def set_opt_out(db: Db, account_id: str, opted_out: bool) -> Account:
    """Record whether a CRM account has opted out of marketing."""
    account = db.require(Account, account_id)
    require_status(account, "active")
    account.opted_out = opted_out
    return account


@tool(writes=True)
def change_plan(db: Db, record_id: str, plan_id: str) -> Subscription | Amendment:
    """Put a subscription on another plan from today, or correct the plan on an amendment."""
    record = db.require_any(record_id)
    if not isinstance(record, Subscription | Amendment):
        raise Refusal(f"{record_id} is neither a subscription nor an amendment.")
    record.plan_id = db.require(Plan, plan_id).id
    return record


@tool(writes=True)
def add_feature(db: Db, subscription_id: str, feature: Feature) -> Subscription:
    """Give a subscription a feature beside those of its plan."""
    subscription = db.require(Subscription, subscription_id)
    subscription.added_features = sorted({*subscription.added_features, feature})
    return subscription


@tool(writes=True)
def add_agreement_plan(db: Db, agreement_id: str, plan_id: str) -> Agreement:
    """Let the seats of another plan count towards an agreement."""
    agreement = db.require(Agreement, agreement_id)
    agreement.plan_ids = sorted({*agreement.plan_ids, db.require(Plan, plan_id).id})
    return agreement


@tool(writes=True)
def set_overdraft(db: Db, wallet_id: str, amount: Annotated[int, Field(ge=0, le=10_000)]) -> Wallet:
    """Set a wallet's overdraft, in dollars."""
    wallet = db.require(Wallet, wallet_id)
    wallet.overdraft = amount
    return wallet


@tool(writes=True)
def refund_invoice(db: Db, invoice_id: str, amount: Count) -> Invoice:
    """Pay back this many dollars of an invoice by bank transfer. This is final."""
    invoice = db.require(Invoice, invoice_id)
    invoice.refunded += amount
    return invoice
