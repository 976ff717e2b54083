"""Products, stock, promotions and what competitors ask."""

from dataclasses import dataclass

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.retail.tables import CompetitorOffer, Product, Promotion, Recall, Stock
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class Listing:
    product: Product
    stock: dict[str, int]


@tool()
def search_products(db: Db, query: str, page: PageNumber = 1) -> Page[Product]:
    """The products whose names hold every word of the query."""
    return page_of(db.search(Product, "name", query), page)


@tool()
def get_product(db: Db, product_id: str) -> Listing:
    """A product with today's price, and the units in each warehouse."""
    product = db.require(Product, product_id)
    return Listing(product, {stock.warehouse: stock.quantity for stock in db.find(Stock, product_id=product_id)})


@tool()
def get_promotion(db: Db, code: str) -> Promotion:
    """The terms of a promotion code."""
    for promotion in db.find(Promotion, code=code.upper()):
        return promotion
    raise Refusal(f"There is no promotion with the code {code!r}.")


@tool()
def list_competitor_offers(db: Db, product_id: str) -> list[CompetitorOffer]:
    """What other retailers ask for the same product right now."""
    return db.find(CompetitorOffer, product_id=db.require(Product, product_id).id)


@tool()
def list_recalls(db: Db, product_id: str) -> list[Recall]:
    """The safety recalls of a product."""
    return db.find(Recall, product_id=db.require(Product, product_id).id)
