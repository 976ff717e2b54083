"""How the field service business runs on, one working day at a time."""

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.fieldservice.simulation.deliveries import Deliveries
from thinkingbox_sandboxes.fieldservice.simulation.equipment import check_feeds, check_loans
from thinkingbox_sandboxes.fieldservice.simulation.stores import Stores
from thinkingbox_sandboxes.fieldservice.simulation.visits import Visits
from thinkingbox_sandboxes.fieldservice.tables import (
    Account,
    Carrier,
    Chargeback,
    Goods,
    Invoice,
    Job,
    Order,
    Plan,
    PortalLink,
    Product,
    Quote,
    StandingOrder,
    Store,
    Visit,
)
from thinkingbox_sandboxes.shared.dates import is_business_day


def only_looks_up(row: Table, column: str) -> bool:
    """Tell whether a row is one that all territories share without competing for it.

    A depot's stock is counted by product, so the product links the rows that draw on it.
    """
    if isinstance(row, Carrier):
        return not row.min_load_kg and not row.territory_id
    return isinstance(row, Store) and row.kind == "depot"


def run(future: Future[Terms]) -> None:
    _refresh_records(future)
    stores = Stores(future)
    deliveries = Deliveries(future, stores)
    visits = Visits(future, stores, deliveries)
    payers_on = future.grouped(Account, "next_payment_on")
    chargebacks_on = future.grouped(Chargeback, "settles_on", "status")
    for day in future.days():
        for account in payers_on[day]:
            account.balance -= account.next_payment
        for chargeback in chargebacks_on[day, "upheld"]:
            future.get(Invoice, chargeback.invoice_id).refunded += chargeback.amount
        stores.receive()
        deliveries.run_day()
        visits.run_day()
        if is_business_day(day):
            stores.send_transfers()
    check_feeds(future)
    check_loans(future)


def _refresh_records(future: Future[Terms]) -> None:
    """Copy addresses from customers' portals, and put replacements in place of discontinued products."""
    for link in future.all(PortalLink):
        future.get(StandingOrder, link.standing_order_id).site_id = link.site_id
    replacements = {product.id: product.replaced_by_id for product in future.all(Product) if product.replaced_by_id}
    ordered: list[Goods] = [*future.all(Order), *future.all(StandingOrder), *future.all(Quote)]
    for goods in ordered:
        goods.product_id = replacements.get(goods.product_id, goods.product_id)
    jobs: list[Job] = [*future.all(Visit), *future.all(Plan)]
    for job in jobs:
        if job.part_id in replacements:
            job.part_id = replacements[job.part_id]
