"""Plans, add-ons, bills, charges and credits."""

from dataclasses import dataclass
from datetime import date, timedelta

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.telecom.tables import (
    Account,
    Addon,
    Bill,
    BillItem,
    Charge,
    ChargeReason,
    Credit,
    CreditReason,
    Line,
    Plan,
    Purchase,
)


@dataclass(frozen=True)
class Statement:
    bill: Bill
    items: list[BillItem]


def purchase_of(addon: Addon, line: Line, day: date) -> Purchase:
    return Purchase(
        line_id=line.id,
        addon_id=addon.id,
        name=addon.name,
        price_cents=addon.price_cents,
        data_mb=addon.data_mb,
        zone=addon.zone,
        starts_on=day,
        ends_on=day + timedelta(days=addon.days - 1) if addon.days else line.renews_on,
    )


def _unpaid(db: Db, bill_id: str) -> Bill:
    bill = db.require(Bill, bill_id)
    if bill.paid_on:
        raise Refusal("This bill has been paid.")
    return bill


@tool()
def list_plans(db: Db) -> list[Plan]:
    """Every plan, cheapest first."""
    return sorted(db.find(Plan), key=lambda plan: plan.monthly_cents)


@tool()
def list_addons(db: Db) -> list[Addon]:
    """Data boosts and travel passes, cheapest first."""
    return sorted(db.find(Addon), key=lambda addon: addon.price_cents)


@tool()
def list_bills(db: Db, account_id: str) -> list[Statement]:
    """An account's bills with their items, newest first."""
    bills = db.find(Bill, account_id=db.require(Account, account_id).id)
    return [
        Statement(bill, sorted(db.find(BillItem, bill_id=bill.id), key=lambda item: item.day))
        for bill in sorted(bills, key=lambda bill: bill.issued_on, reverse=True)
    ]


@tool(writes=True)
def buy_addon(db: Db, line_id: str, addon_id: str) -> Purchase:
    """Start a boost or a pass on a line today, and put its price on the next bill. It cannot be undone."""
    return db.insert(purchase_of(db.require(Addon, addon_id), db.require(Line, line_id), db.today))


@tool(writes=True)
def change_plan(db: Db, line_id: str, plan_id: str) -> Line:
    """Move a line to another plan at once. This makes no charge by itself."""
    line = db.require(Line, line_id)
    line.plan_id = db.require(Plan, plan_id).id
    return line


@tool(writes=True)
def pay_bill(db: Db, bill_id: str) -> Bill:
    """Pay a bill in full from the account's card. This lifts no suspension."""
    bill = _unpaid(db, bill_id)
    bill.paid_on = db.today
    return bill


@tool(writes=True)
def extend_bill(db: Db, bill_id: str, pay_by: date) -> Bill:
    """Give more time to pay a bill. This lifts no suspension."""
    bill = _unpaid(db, bill_id)
    bill.extended_to = pay_by
    return bill


@tool(writes=True)
def add_charge(db: Db, line_id: str, reason: ChargeReason, amount_cents: Cents) -> Charge:
    """Put a one-off charge for a line on the next bill. It cannot be undone."""
    db.require(Line, line_id)
    return db.insert(Charge(line_id=line_id, reason=reason, amount_cents=amount_cents, made_on=db.today))


@tool(writes=True)
def issue_credit(db: Db, line_id: str, reason: CreditReason, amount_cents: Cents) -> Credit:
    """Put a credit for a line on the next bill. It cannot be undone."""
    db.require(Line, line_id)
    return db.insert(Credit(line_id=line_id, reason=reason, amount_cents=amount_cents, made_on=db.today))
