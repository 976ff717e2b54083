"""Refunds, charges, store credit, points and gift cards."""

from random import Random

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.retail.tables import (
    Card,
    Charge,
    ChargeReason,
    CreditEntry,
    CreditReason,
    Customer,
    GiftCard,
    Order,
    Payment,
    PointsEntry,
    PointsReason,
    Refund,
    RefundReason,
)
from thinkingbox_sandboxes.retail.tools.orders import orders_of
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@tool()
def list_refunds(db: Db, order_id: str) -> list[Refund]:
    """The refunds made on an order's payments."""
    return db.among(Refund, "payment_id", db.find(Payment, order_id=db.require(Order, order_id).id))


@tool()
def list_account_refunds(db: Db, customer_id: str, page: PageNumber = 1) -> Page[Refund]:
    """The refunds made on all of a customer's orders, newest first."""
    refunds = db.among(Refund, "payment_id", db.among(Payment, "order_id", orders_of(db, customer_id)))
    return page_of(sorted(refunds, key=lambda refund: refund.issued_at, reverse=True), page)


@tool(writes=True)
def issue_refund(db: Db, payment_id: str, amount_cents: Cents, reason: RefundReason) -> Refund:
    """Send money back to the card or gift card that made a payment. It cannot be undone."""
    payment = db.require(Payment, payment_id)
    if payment.status != "captured":
        raise Refusal("This payment was never captured, so there is nothing to refund.")
    if amount_cents > payment.amount_cents - payment.refunded_cents:
        raise Refusal("The amount is more than what is left to refund on this payment.")
    if payment.card_id and db.require(Card, payment.card_id).status == "closed":
        raise Refusal("The bank rejected the refund: the card is closed.")
    if payment.gift_card_id:
        db.require(GiftCard, payment.gift_card_id).balance_cents += amount_cents
    payment.refunded_cents += amount_cents
    return db.insert(Refund(payment_id=payment_id, amount_cents=amount_cents, reason=reason, issued_at=db.now))


@tool()
def list_charges(db: Db, customer_id: str) -> list[Charge]:
    """The fees that the care desk has charged to a customer's cards. Payments for orders are in get_order."""
    return db.among(Charge, "card_id", db.find(Card, customer_id=db.require(Customer, customer_id).id))


@tool(writes=True)
def charge_card(db: Db, card_id: str, amount_cents: Cents, reason: ChargeReason) -> Charge:
    """Take money from a saved card. It cannot be undone."""
    if db.require(Card, card_id).status == "closed":
        raise Refusal("The bank declined the charge: the card is closed.")
    return db.insert(Charge(card_id=card_id, amount_cents=amount_cents, reason=reason, made_at=db.now))


@tool()
def list_store_credit(db: Db, customer_id: str) -> list[CreditEntry]:
    """The store credit that a customer has been given."""
    return db.find(CreditEntry, customer_id=db.require(Customer, customer_id).id)


@tool(writes=True)
def issue_store_credit(
    db: Db, customer_id: str, amount_cents: Cents, reason: CreditReason, order_id: str | None = None
) -> CreditEntry:
    """Add store credit to an account. Always give order_id if it arises from an order. It cannot be undone."""
    db.require(Customer, customer_id).store_credit_cents += amount_cents
    return db.insert(
        CreditEntry(
            amount_cents=amount_cents,
            reason=reason,
            issued_at=db.now,
            customer_id=customer_id,
            order_id=db.require(Order, order_id).id if order_id else None,
        )
    )


@tool()
def list_points(db: Db, customer_id: str) -> list[PointsEntry]:
    """The entries in a customer's points ledger."""
    return db.find(PointsEntry, customer_id=db.require(Customer, customer_id).id)


@tool(writes=True)
def adjust_points(
    db: Db, customer_id: str, points: int, reason: PointsReason, order_id: str | None = None
) -> PointsEntry:
    """Add points, or take them away with a negative number. Always give order_id if they arise from an order.
    The entry stays in the ledger for good."""
    customer = db.require(Customer, customer_id)
    if points == 0 or customer.points + points < 0:
        raise Refusal(f"The entry must not be zero or take the balance below zero. The balance is {customer.points}.")
    customer.points += points
    return db.insert(
        PointsEntry(
            points=points,
            reason=reason,
            posted_at=db.now,
            customer_id=customer_id,
            order_id=db.require(Order, order_id).id if order_id else None,
        )
    )


@tool()
def get_gift_card(db: Db, gift_card_id: str) -> GiftCard:
    """A gift card, by the id on its receipt."""
    return db.require(GiftCard, gift_card_id)


@tool(writes=True)
def block_gift_card(db: Db, gift_card_id: str) -> GiftCard:
    """Stop a gift card from being spent. It cannot be undone."""
    card = db.require(GiftCard, gift_card_id)
    card.status = "blocked"
    return card


@tool(writes=True)
def issue_gift_card(db: Db, purchaser_id: str, amount_cents: Cents) -> GiftCard:
    """Create a gift card in a customer's name. This charges nothing and sends nothing. It cannot be undone."""
    card = db.insert(GiftCard(purchaser_id=db.require(Customer, purchaser_id).id, code="", balance_cents=amount_cents))
    card.code = gift_code(Random(card.id))
    return card


def gift_code(random: Random) -> str:
    return "".join(random.choice("BCDFGHJKMNPQRTVWXY2346789") for _ in range(12))
