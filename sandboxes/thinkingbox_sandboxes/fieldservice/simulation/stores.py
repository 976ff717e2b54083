"""Stock, as purchases, returns and transfers add to it and orders and visits take from it."""

from collections import defaultdict
from datetime import date

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.fieldservice.tables import GoodsReturn, Inbound, Invoice, Purchase, Stock, Transfer, Visit
from thinkingbox_sandboxes.shared.dates import add_business_days

Shelf = tuple[str, str]
"""The ids of a store and a product."""


class Stores:
    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._lots: defaultdict[Shelf, list[Stock]] = future.grouped(Stock, "store_id", "product_id")
        self._purchases_on = future.grouped(Purchase, "due_on")
        self._purchases_in = future.grouped(Purchase, "inbound_id")
        self._returns_on = future.grouped(GoodsReturn, "expected_on")
        self._transfers_at = future.grouped(Transfer, "visit_id", "status")
        self._arriving: defaultdict[date, list[Stock]] = defaultdict(list)
        self.involved: defaultdict[Shelf, list[Table]] = defaultdict(list)
        """The rows that took from each shelf, or failed to fill it."""
        for transfer in future.all(Transfer):
            if transfer.visit_id and transfer.status == "open":
                self.involved[transfer.to_id, transfer.product_id].append(future.get(Visit, transfer.visit_id))

    def has(self, shelf: Shelf, quantity: int) -> bool:
        return self._count(shelf) >= quantity

    def take(self, shelf: Shelf, quantity: int, taker: Table) -> date | None:
        """Take from the oldest lots, and return the day on which the first of them expires."""
        self.involved[shelf].append(taker)
        lots = self._usable(shelf)
        for lot in lots:
            taken = min(lot.on_hand, quantity)
            lot.on_hand -= taken
            quantity -= taken
        self._refill(shelf, taker)
        return lots[0].expires_on

    def receive(self) -> None:
        """Put today's purchases, returns and transfers into stock."""
        today = self._future.today
        for lot in self._arriving[today]:
            self._lots[lot.store_id, lot.product_id].append(lot)
        for purchase in self._purchases_on[today]:
            self._receive_purchase(purchase)
        for goods in self._returns_on[today]:
            self.involved[goods.store_id, goods.product_id].append(goods)
            if goods.status == "open":
                self._put((goods.store_id, goods.product_id), 1)
                if goods.refund_on_receipt and goods.invoice_id:
                    invoice = self._future.get(Invoice, goods.invoice_id)
                    invoice.refunded += invoice.total

    def send_transfers(self, visit: Visit | None = None) -> None:
        """Send the transfers that go by themselves, or those that a visit drops off."""
        for transfer in self._transfers_at[visit.id if visit else None, "open"]:
            shelf = (transfer.from_id, transfer.product_id)
            if transfer.status == "open" and self.has(shelf, transfer.quantity):
                transfer.status = "done"
                expires_on = self.take(shelf, transfer.quantity, transfer)
                lot = Stock(
                    store_id=transfer.to_id,
                    product_id=transfer.product_id,
                    on_hand=transfer.quantity,
                    expires_on=expires_on,
                )
                self._arriving[add_business_days(self._future.today, 1)].append(lot)

    def _refill(self, shelf: Shelf, taker: Table) -> None:
        """Top up a shelf that has fallen below its minimum, with as much as its source has."""
        stock = self._lots[shelf][0]
        left = self._count(shelf)
        if stock.min_on_hand and stock.refill_from_id and left < stock.min_on_hand:
            source = (stock.refill_from_id, stock.product_id)
            if quantity := min(2 * stock.min_on_hand - left, self._count(source)):
                self.take(source, quantity, taker)
                self.involved[source].append(stock)
                self._put(shelf, quantity)

    def _count(self, shelf: Shelf) -> int:
        return sum(lot.on_hand for lot in self._usable(shelf))

    def _receive_purchase(self, purchase: Purchase) -> None:
        shelf = (purchase.store_id, purchase.product_id)
        self.involved[shelf].append(purchase)
        if purchase.inbound_id:
            together = self._purchases_in[purchase.inbound_id]
            worth = sum(each.quantity * each.unit_cost for each in together)
            if worth < self._future.get(Inbound, purchase.inbound_id).min_value:
                self.involved[shelf] += together
                return
        if purchase.status == "open":
            self._put(shelf, purchase.quantity)

    def _put(self, shelf: Shelf, quantity: int) -> None:
        self._lots[shelf].append(Stock(store_id=shelf[0], product_id=shelf[1], on_hand=quantity))

    def _usable(self, shelf: Shelf) -> list[Stock]:
        lots = [lot for lot in self._lots[shelf] if lot.on_hand and self._future.today <= (lot.expires_on or date.max)]
        return sorted(lots, key=lambda lot: lot.expires_on or date.max)
