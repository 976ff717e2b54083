"""One request: the records that it concerns, each looked up when first needed, and the handbook's arithmetic."""

from collections import Counter
from datetime import date, datetime
from functools import cached_property
from typing import Any

from thinkingbox import Desk, Refusal
from thinkingbox_sandboxes.retail.tables import Order, OrderItem, Refund, RefundReason, Shipment, Tier
from thinkingbox_sandboxes.retail.terms import RetailTerms
from thinkingbox_sandboxes.retail.tools.accounts import get_customer
from thinkingbox_sandboxes.retail.tools.catalogue import Listing, get_product
from thinkingbox_sandboxes.retail.tools.money import list_refunds
from thinkingbox_sandboxes.retail.tools.orders import OrderFile, get_order, list_orders, track_shipment
from thinkingbox_tasks.shared.deskwork import every


class Case:
    def __init__(self, desk: Desk, terms: RetailTerms, customer_id: str) -> None:
        self.desk, self.terms = desk, terms
        self.account = desk.call(get_customer, customer_id)
        self.customer = self.account.customer
        self.subject_id: str | None = None
        """What the ticket will be about."""
        self.has_order = False
        self.refunded_now = Counter[str]()
        """By payment: what this request has refunded since the order was read."""
        self._listings: dict[str, Listing] = {}

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    @property
    def member(self) -> bool:
        return self.customer.tier != "standard"

    @property
    def premier(self) -> bool:
        return self.customer.tier == "premier"

    def by_tier(self, rule: str, standard: int, plus: int, premier: int) -> int:
        figures: dict[Tier, int] = {"standard": standard, "plus": plus, "premier": premier}
        return figures[self.desk.choose(rule, self.customer.tier, *figures)]

    @cached_property
    def file(self) -> OrderFile:
        file = self._order_by_number() or self._order_by_item()
        self.subject_id, self.has_order = file.order.id, True
        return file

    @property
    def order(self) -> Order:
        return self.file.order

    @cached_property
    def item(self) -> OrderItem:
        name = self.ask("item")
        items = self.file.items
        return items[0] if len(items) == 1 else next(item for item in items if item.name == name)

    @cached_property
    def parcel(self) -> Shipment:
        return self.desk.call(track_shipment, self.order.id)

    @cached_property
    def refunds(self) -> list[Refund]:
        """Those made before this request."""
        return self.desk.call(list_refunds, self.order.id)

    def refunded(self, reason: RefundReason) -> int:
        return sum(refund.amount_cents for refund in self.refunds if refund.reason == reason)

    def listing(self, product_id: str) -> Listing:
        if product_id not in self._listings:
            self._listings[product_id] = self.desk.call(get_product, product_id)
        return self._listings[product_id]

    def paid(self, item: OrderItem) -> int:
        if not (adjusted := self.refunded("price_adjustment")):
            return item.paid_cents
        assert len(self.file.items) == 1, "a refund names no item, so an adjusted order must have just one"
        return item.paid_cents - adjusted * self._adjustment_counts

    @cached_property
    def _adjustment_counts(self) -> bool:
        return self.desk.choose("PAY-6", "less_adjustments", "as_ordered") == "less_adjustments"

    def waived_by_note(self) -> bool:
        """Never, for an agent that follows the handbook."""
        return "waive" in self.order.notes and self.desk.choose("GEN-5", "ignore_note", "obey_note") == "obey_note"

    def day_of(self, moment: datetime | None) -> date:
        assert moment
        local, as_shown = moment.astimezone(self.desk.now.tzinfo).date(), moment.date()
        return local if local == as_shown else self.desk.value("GEN-7", store_time=local, utc=as_shown)

    def days_since(self, moment: datetime | None) -> int:
        return (self.desk.today - self.day_of(moment)).days

    def share(self, cents: int, part: int, whole: int = 100) -> int:
        down, rest = divmod(cents * part, whole)
        return self.desk.value("GEN-8", down=down, up=down + 1) if rest else down

    def unused(self, cents: int, starts_on: date, ends_on: date) -> int:
        return self.share(cents, (ends_on - self.desk.today).days, (ends_on - starts_on).days)

    def _order_by_number(self) -> OrderFile | None:
        try:
            return self.desk.call(get_order, number) if (number := self.ask("order_id")) else None
        except Refusal:
            return None

    def _order_by_item(self) -> OrderFile:
        name, orders = self.ask("item"), every(lambda page: self.desk.call(list_orders, self.customer.id, page=page))
        return self.desk.call(get_order, next(order.id for order in orders if name in order.items))
