"""Returns and replacements."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.retail.tables import (
    Order,
    OrderItem,
    Product,
    Region,
    Replacement,
    Return,
    ReturnMethod,
    ReturnReason,
    Speed,
    Stock,
)
from thinkingbox_sandboxes.retail.tools.orders import items_of, orders_of


@dataclass(frozen=True)
class ReturnFile:
    order_id: str
    item: str
    record: Return


@tool()
def list_returns(db: Db, customer_id: str) -> list[ReturnFile]:
    """The returns on all of a customer's orders. One with no received_on has not reached the warehouse."""
    items = {item.id: item for item in db.among(OrderItem, "order_id", orders_of(db, customer_id))}
    returns = db.among(Return, "item_id", items.values())
    return [ReturnFile(items[record.item_id].order_id, items[record.item_id].name, record) for record in returns]


@tool(writes=True)
def create_return(
    db: Db, item_id: str, reason: ReturnReason, method: ReturnMethod, fee_cents: Annotated[int, Field(ge=0)]
) -> Return:
    """Authorize the return of a delivered item. A label is emailed at once; a collection needs its own appointment.
    fee_cents is the sum of all fees, and is only recorded: no money moves. It cannot be changed or withdrawn."""
    item = db.require(OrderItem, item_id)
    if item.cancelled or db.require(Order, item.order_id).status != "delivered":
        raise Refusal("This item has not been delivered.")
    if db.find(Return, item_id=item_id):
        raise Refusal("This item has a return already.")
    return db.insert(Return(item_id=item_id, reason=reason, method=method, fee_cents=fee_cents, opened_on=db.today))


@tool()
def list_replacements(db: Db, order_id: str) -> list[Replacement]:
    """The replacements sent for an order's items."""
    return db.among(Replacement, "item_id", items_of(db, order_id))


@tool(writes=True)
def send_replacement(
    db: Db, item_id: str, product_id: str, warehouse: Region, speed: Speed, signature_required: bool
) -> Replacement:
    """Ship one unit of a product to the order's address, in place of an item. No money moves. It cannot be undone."""
    db.require(OrderItem, item_id)
    stock = db.find(Stock, product_id=db.require(Product, product_id).id, warehouse=warehouse)
    if not stock or not stock[0].quantity:
        raise Refusal(f"The {warehouse} warehouse has none of this product.")
    stock[0].quantity -= 1
    return db.insert(
        Replacement(
            item_id=item_id,
            product_id=product_id,
            sent_on=db.today,
            warehouse=warehouse,
            speed=speed,
            signature_required=signature_required,
        )
    )
