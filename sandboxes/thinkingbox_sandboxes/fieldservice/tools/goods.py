"""Tools for orders, purchases and stock."""

from datetime import date
from typing import Annotated, Any

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox.live import automation
from thinkingbox_sandboxes.fieldservice.tables import (
    Asset,
    Carrier,
    Goods,
    GoodsReturn,
    Order,
    PortalLink,
    Product,
    Purchase,
    Site,
    Store,
    Transfer,
)
from thinkingbox_sandboxes.shared.changes import Count, require_future, require_status


@tool(writes=True)
def update_order(
    db: Db,
    order_id: str,
    product_id: str | None = None,
    store_id: str | None = None,
    carrier_id: str | None = None,
    site_id: str | None = None,
    ship_on: date | None = None,
) -> Goods:
    """Change an open order, a standing order or an accepted quote. It is saved as given. Only an order has ship_on."""
    goods = db.require_any(order_id)
    if not isinstance(goods, Goods):
        raise Refusal(f"{order_id} is not an order, a standing order or a quote.")
    require_status(goods, "open", "accepted")
    if product_id:
        goods.product_id = db.require(Product, product_id).id
    if store_id:
        if db.require(Store, store_id).kind != "depot":
            raise Refusal("Orders ship only from depots.")
        goods.store_id = store_id
    if site_id:
        goods.site_id = db.require(Site, site_id).id
    if carrier_id:
        if db.require(Carrier, carrier_id).territory_id not in (None, db.require(Site, goods.site_id).territory_id):
            raise Refusal(f"{carrier_id} does not serve the territory of {goods.site_id}.")
        goods.carrier_id = carrier_id
    if ship_on:
        if not isinstance(goods, Order):
            raise Refusal("The customer sets the dates of a standing order or a quote.")
        goods.ship_on = require_future(db, ship_on)
    return goods


@tool(writes=True)
def cancel_order(db: Db, order_id: str) -> Order:
    """Cancel an open order. This is final."""
    order = db.require(Order, order_id)
    require_status(order, "open")
    order.status = "cancelled"
    return order


@tool(writes=True)
def update_portal_link(db: Db, link_id: str, site_id: str) -> PortalLink:
    """Change the delivery site that a customer's purchasing system holds."""
    link = db.require(PortalLink, link_id)
    link.site_id = db.require(Site, site_id).id
    return link


@tool(writes=True)
def reduce_purchase(db: Db, purchase_id: str, quantity: Annotated[int, Field(ge=0)]) -> Purchase:
    """Lower an open purchase to this quantity. 0 cancels it. This is final, and a new purchase takes two months."""
    purchase = db.require(Purchase, purchase_id)
    require_status(purchase, "open")
    if quantity >= purchase.quantity:
        raise Refusal(f"The quantity must be less than {purchase.quantity}.")
    purchase.quantity = quantity
    if quantity == 0:
        purchase.status = "cancelled"
    return purchase


@tool(writes=True)
def transfer_stock(db: Db, product_id: str, quantity: Count, from_id: str, to_id: str) -> Transfer:
    """Send stock from one store to another. It leaves once the stock is there, tomorrow at the soonest."""
    db.require(Product, product_id)
    if db.require(Store, from_id) is db.require(Store, to_id):
        raise Refusal("The two stores must differ.")
    return db.insert(Transfer(product_id=product_id, quantity=quantity, from_id=from_id, to_id=to_id))


@automation(Order, "product_id")
def follow_ordered_model(db: Db, order: Order, before: dict[str, Any] | None) -> None:
    if order.asset_id and (asset := db.require(Asset, order.asset_id)).status == "on_order":
        asset.product_id = order.product_id


@automation(Order, "status")
def cancel_trade_ins(db: Db, order: Order, before: dict[str, Any] | None) -> None:
    for trade_in in db.find(GoodsReturn, trade_in_for_id=order.id, status="open"):
        trade_in.status = "cancelled"
