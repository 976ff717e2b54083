"""Orders, parcels and the carriers."""

from dataclasses import dataclass
from datetime import datetime

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.retail.tables import (
    Address,
    CarrierCase,
    CaseKind,
    Customer,
    Order,
    OrderItem,
    PackedOrder,
    Payment,
    PhoneOrder,
    Shipment,
    Whereabouts,
)
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class OrderSummary:
    id: str
    placed_at: datetime
    status: str
    items: list[str]


@dataclass(frozen=True)
class OrderFile:
    order: Order
    address: Address
    items: list[OrderItem]
    payments: list[Payment]


def orders_of(db: Db, customer_id: str) -> list[Order]:
    db.require(Customer, customer_id)
    return sorted(db.find(Order, customer_id=customer_id), key=lambda order: order.placed_at, reverse=True)


def items_of(db: Db, order_id: str) -> list[OrderItem]:
    return db.find(OrderItem, order_id=db.require(Order, order_id).id)


@tool()
def list_orders(db: Db, customer_id: str, page: PageNumber = 1) -> Page[OrderSummary]:
    """The orders that a customer has placed on the website, newest first. One taken by phone is on a ticket instead."""
    summaries = [
        OrderSummary(order.id, order.placed_at, order.status, [item.name for item in items_of(db, order.id)])
        for order in orders_of(db, customer_id)
        if not db.find(PhoneOrder, order_id=order.id)
    ]
    return page_of(summaries, page)


@tool()
def get_order(db: Db, order_id: str) -> OrderFile:
    """An order with its delivery address, items and payments. list_cents is an item's price before any promotion.
    total_cents also holds any protection plans, which are in each item's service history."""
    order = db.require(Order, order_id)
    address = db.require(Address, order.address_id)
    return OrderFile(order, address, db.find(OrderItem, order_id=order_id), db.find(Payment, order_id=order_id))


@tool()
def track_shipment(db: Db, order_id: str) -> Shipment:
    """The carrier's record of an order's parcel."""
    for shipment in db.find(Shipment, order_id=db.require(Order, order_id).id):
        return shipment
    raise Refusal("This order has not been shipped.")


@tool()
def list_carrier_cases(db: Db, customer_id: str) -> list[CarrierCase]:
    """The traces, claims, intercepts and redirects on all of a customer's orders."""
    return db.among(CarrierCase, "order_id", orders_of(db, customer_id))


@tool(writes=True)
def open_carrier_case(db: Db, order_id: str, kind: CaseKind, claim_cents: Cents | None = None) -> CarrierCase:
    """Ask the carrier to find a parcel (trace), pay us for loss or damage (claim, which alone takes claim_cents),
    bring it back to us (intercept), or take it to the order's changed address (redirect). It cannot be withdrawn.
    The result holds any reply that the carrier gives at once."""
    shipment = track_shipment(db, order_id)
    if (kind == "claim") != (claim_cents is not None):
        raise Refusal("Give claim_cents for a claim, and for nothing else.")
    if kind in ("intercept", "redirect") and shipment.status == "delivered":
        raise Refusal("This parcel has been delivered.")
    reply = " ".join(found.report for found in db.find(Whereabouts, order_id=order_id) if kind == "trace")
    return db.insert(
        CarrierCase(order_id=order_id, kind=kind, claim_cents=claim_cents, opened_on=db.today, reply=reply)
    )


@tool(writes=True)
def cancel_item(db: Db, item_id: str) -> OrderItem:
    """Cancel one item of an order that has not shipped. This refunds nothing, ends nothing that was sold with the item,
    and cannot be undone."""
    item = db.require(OrderItem, item_id)
    order = db.require(Order, item.order_id)
    if item.cancelled or order.status != "processing":
        raise Refusal("This item is cancelled already." if item.cancelled else f"This order has been {order.status}.")
    if db.find(PackedOrder, order_id=order.id):
        raise Refusal("The warehouse has packed this order, so its items cannot be cancelled from here.")
    item.cancelled = True
    if not db.find(OrderItem, order_id=order.id, cancelled=False):
        order.status = "cancelled"
    return item


@tool(writes=True)
def set_order_address(db: Db, order_id: str, address_id: str) -> Order:
    """Send an order to one of the customer's saved addresses. The carrier is not told."""
    order = db.require(Order, order_id)
    if order.status not in ("processing", "shipped"):
        raise Refusal(f"This order has been {order.status}.")
    if db.require(Address, address_id).customer_id != order.customer_id:
        raise Refusal("That address is on another account.")
    order.address_id = address_id
    return order
