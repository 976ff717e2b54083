"""Arrangements, deals and bulletins, which override the handbook for one account, order or period."""

from dataclasses import dataclass

from thinkingbox import Db, tool
from thinkingbox_sandboxes.retail.tables import Arrangement, Bulletin, Customer, Deal, DealItem, Order
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class DealFile:
    deal: Deal
    item_ids: list[str]


@tool()
def list_arrangements(db: Db, customer_id: str) -> list[Arrangement]:
    """An account's arrangements, past and present. The handbook's Account arrangements section explains them."""
    return db.find(Arrangement, customer_id=db.require(Customer, customer_id).id)


@tool()
def list_bulletins(db: Db, page: PageNumber = 1) -> Page[Bulletin]:
    """Head office's bulletins, newest first, replaced ones included. The handbook's Bulletins section explains them."""
    return page_of(sorted(db.find(Bulletin), key=lambda bulletin: bulletin.issued_on, reverse=True), page)


@tool()
def list_deals(db: Db, order_id: str) -> list[DealFile]:
    """The bundles and spending offers that an order's items were bought under, and the items in each."""
    deals = db.find(Deal, order_id=db.require(Order, order_id).id)
    return [DealFile(deal, [part.item_id for part in db.find(DealItem, deal_id=deal.id)]) for deal in deals]
