"""Tools for payments, vendors and approvers."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, Table, tool
from thinkingbox_sandboxes.payroll.tables import (
    Approver,
    Bill,
    BlanketOrder,
    Card,
    Company,
    Cost,
    CostCentre,
    CreditNote,
    Deduction,
    Delegation,
    DirectDebit,
    PayItem,
    Payment,
    PurchaseOrder,
    Subscription,
    Vendor,
    VendorPayment,
)
from thinkingbox_sandboxes.payroll.tools.checks import require_banking_day
from thinkingbox_sandboxes.shared.changes import Count, require_status


@tool(writes=True)
def update_payment(
    db: Db,
    payment_id: str,
    pay_on: date | None = None,
    approver_id: str | None = None,
    cost_centre_id: str | None = None,
) -> Cost:
    """Change an open bill, purchase order, contract, direct debit, pay item, claim or subscription. It is saved as given.
    Only a bill or a pay item can have its date changed.
    """
    cost = db.require_any(payment_id)
    if not isinstance(cost, Cost):
        raise Refusal(f"{payment_id} is not a payment.")
    require_status(cost, "open")
    if pay_on:
        if not isinstance(cost, Bill | PayItem):
            raise Refusal(f"The dates of {payment_id} are fixed.")
        cost.pay_on = require_banking_day(db, pay_on)
    if approver_id:
        if not isinstance(cost, Payment) or isinstance(cost, DirectDebit):
            raise Refusal(f"{payment_id} has no approver.")
        cost.approver_id = db.require(Approver, approver_id).id
    if cost_centre_id:
        cost.cost_centre_id = db.require(CostCentre, cost_centre_id).id
    return cost


@tool(writes=True)
def cancel_payment(db: Db, payment_id: str) -> Payment:
    """Cancel an open bill, purchase order or pay item. This is final."""
    payment = db.require_any(payment_id)
    if not isinstance(payment, Bill | PurchaseOrder | PayItem):
        raise Refusal(f"{payment_id} is not a bill, a purchase order or a pay item.")
    require_status(payment, "open")
    payment.status = "cancelled"
    return payment


@tool(writes=True)
def set_order_amount(db: Db, order_id: str, amount: Count) -> PurchaseOrder:
    """Raise or lower an open purchase order to this amount."""
    order = db.require(PurchaseOrder, order_id)
    require_status(order, "open")
    order.amount = amount
    return order


@tool(writes=True)
def extend_blanket_order(db: Db, blanket_id: str, extension: Annotated[int, Field(ge=0, le=25_000)]) -> BlanketOrder:
    """Set how far a blanket order may be drawn beyond its value."""
    blanket = db.require(BlanketOrder, blanket_id)
    blanket.extension = extension
    return blanket


@tool(writes=True)
def keep_credit_note(db: Db, credit_note_id: str, bill_id: str) -> CreditNote:
    """Keep a credit note for one open bill of the same vendor."""
    credit, bill = db.require(CreditNote, credit_note_id), db.require(Bill, bill_id)
    if bill.vendor_id != credit.vendor_id or bill.status != "open":
        raise Refusal(f"{bill.id} is not an open bill from {credit.vendor_id}.")
    credit.kept_for_id = bill.id
    return credit


@tool(writes=True)
def hold_vendor(db: Db, vendor_id: str, in_dispute_with_id: str, until: date) -> Vendor:
    """Put a vendor on hold from today, naming the company that is in dispute with it."""
    vendor = db.require(Vendor, vendor_id)
    vendor.in_dispute_with_id = db.require(Company, in_dispute_with_id).id
    vendor.held_until = require_banking_day(db, until)
    return vendor


@tool(writes=True)
def set_ignores_hold(db: Db, record_id: str, ignores_hold: bool) -> Table:
    """Say whether a bill, purchase order, contract, direct debit or deduction is paid in spite of any hold."""
    record = db.require_any(record_id)
    if not isinstance(record, VendorPayment | Deduction):
        raise Refusal(f"{record_id} is not paid to a vendor.")
    require_status(record, "open")
    record.ignores_hold = ignores_hold
    return record


@tool(writes=True)
def change_card(db: Db, subscription_id: str, card_id: str) -> Subscription:
    """Charge a subscription to another card from now on."""
    subscription = db.require(Subscription, subscription_id)
    subscription.card_id = db.require(Card, card_id).id
    return subscription


@tool(writes=True)
def change_delegate(db: Db, delegation_id: str, delegate_id: str) -> Delegation:
    """Choose another approver to stand in."""
    delegation = db.require(Delegation, delegation_id)
    if db.require(Approver, delegate_id).id == delegation.approver_id:
        raise Refusal("An approver cannot stand in for themselves.")
    delegation.delegate_id = delegate_id
    return delegation
