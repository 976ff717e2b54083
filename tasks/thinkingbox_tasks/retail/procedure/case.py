"""One request: the records that it concerns, each looked up when first needed, and the handbook's arithmetic."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, TypeVar, get_args

from thinkingbox import Desk, Refusal
from thinkingbox.domain.sandbox.tools import Tool
from thinkingbox_sandboxes.retail.tables import (
    Order,
    OrderItem,
    Payment,
    Product,
    Refund,
    RefundReason,
    Shipment,
    TicketResolution,
    Tier,
    Topic,
)
from thinkingbox_sandboxes.retail.terms import RetailTerms
from thinkingbox_sandboxes.retail.tools.accounts import get_customer
from thinkingbox_sandboxes.retail.tools.catalogue import Listing, get_product
from thinkingbox_sandboxes.retail.tools.money import list_refunds
from thinkingbox_sandboxes.retail.tools.orders import OrderFile, OrderSummary, get_order, list_orders, track_shipment
from thinkingbox_sandboxes.retail.tools.returns import ReturnFile, list_returns
from thinkingbox_sandboxes.shared.helpdesk import Ticket, list_tickets
from thinkingbox_tasks.retail.procedure import prose
from thinkingbox_tasks.retail.procedure.circumstances import Circumstances
from thinkingbox_tasks.shared.calls import all_pages

T = TypeVar("T")
Label = TypeVar("Label", bound=str)

_PRECEDENCE: tuple[TicketResolution, ...] = (
    *("referred", "with_carrier", "awaiting_return", "replaced", "refunded"),
    *("cancelled", "credited", "out_of_time", "not_eligible", "explained"),
)


@dataclass
class Tally:
    """What all the orders of one request share."""

    several: bool = False
    points_posted: int = 0
    points_added: int = 0
    """What is announced as one total."""
    parts: list["Case"] = field(default_factory=list)
    tickets: list[Ticket] | None = None
    labelled: bool = False
    """Whether a return label has been emailed."""
    totals: Counter[str] = field(default_factory=Counter)
    """By the words that announce them."""
    withheld: set[str] = field(default_factory=set)
    """The disputed orders on which a refund fell due."""
    left: dict[str, int] = field(default_factory=dict)
    """By rule: what remains of its limit."""
    readings: dict[tuple[str, str], Any] = field(default_factory=dict)
    read: dict[tuple[str, str], Any] = field(default_factory=dict)


class Case:
    def __init__(
        self, desk: Desk, terms: RetailTerms, customer_id: str, circumstances: Circumstances, tally: Tally
    ) -> None:
        self.desk, self.terms, self.circumstances, self.tally = desk, terms, circumstances, tally
        self.account = self.read(get_customer, customer_id)
        self.customer = self.account.customer
        self.subject_id: str | None = None
        """What the ticket will be about."""
        self.has_order = False
        self.refunded_now = Counter[str]()
        """By payment: what this request has refunded since the order was read."""
        self.going_back: list[OrderItem] = []
        self.given_up: list[OrderItem] = []
        """The items that this request has cancelled, or refunded in place of a replacement."""
        self.return_paid = False

    def read(self, tool: Tool[..., T], row_id: str) -> T:
        """Look something up once in a request."""
        if (tool.name, row_id) not in self.tally.read:
            self.tally.read[tool.name, row_id] = self.desk.call(tool, row_id)
        found: T = self.tally.read[tool.name, row_id]
        return found

    def reading(self, rule: str, right: Label, *plausible: Label) -> Label:
        """A choice that is made once in a request, however many items it bears on."""
        if (rule, right) not in self.tally.readings:
            self.tally.readings[rule, right] = self.desk.choose(rule, right, *plausible)
        chosen: Label = self.tally.readings[rule, right]
        return chosen

    def left(self, rule: str, at_first: Callable[[], int]) -> int:
        if rule not in self.tally.left:
            self.tally.left[rule] = at_first()
        return self.tally.left[rule]

    def takes_one(self, rule: str, at_first: Callable[[], int]) -> bool:
        """Use one of a limited number, if any is left."""
        granted = self.desk.rule(rule, self.left(rule, at_first) > 0)
        self.tally.left[rule] -= granted
        return granted

    def orders(self) -> Iterator[OrderSummary]:
        return all_pages(lambda page: self.desk.call(list_orders, self.customer.id, page=page))

    @property
    def tickets(self) -> list[Ticket]:
        """Those from before this request, newest first."""
        if self.tally.tickets is None:
            self.tally.tickets = list(all_pages(lambda page: self.desk.call(list_tickets, self.customer.id, page=page)))
        return self.tally.tickets

    def phone_orders(self) -> list[Order]:
        ids = [ticket.subject_id for ticket in self.tickets if prose.BY_PHONE.search(ticket.notes)]
        return [
            self.read(get_order, order_id).order
            for order_id in ids
            if order_id and self.circumstances.once("BUS-2", order_id, True)
        ]

    def all_orders(self) -> list[Order | OrderSummary]:
        return [*self.orders(), *self.phone_orders()]

    def known(self, fact: prose.Fact) -> bool:
        """Whether the customer has said so, or else the latest ticket that speaks of it does."""
        if self.desk.ask(fact.name):
            return self.circumstances.once(fact.rule, fact.name, True)
        for ticket in self.tickets:
            if (holds := fact.read(ticket.notes)) is not None:
                if holds and self.reading("GEN-11", "whole_file", "chat_only") == "chat_only":
                    return False
                return self.circumstances.once(fact.rule, fact.name, holds)
        return False

    def returns(self) -> list[ReturnFile]:
        return self.read(list_returns, self.customer.id)

    def parts(self, order_ids: Iterable[str]) -> list["Case"]:
        """A case for each order of a request that ranges over several, in the order in which they are dealt with."""
        self.subject_id, self.tally.several = self.customer.id, True
        parts = []
        for order_id in dict.fromkeys(order_ids):
            part = Case(self.desk, self.terms, self.customer.id, self.circumstances, self.tally)
            part.file, part.has_order = self.read(get_order, order_id), True
            parts.append(part)
        parts.sort(key=lambda part: part.order.placed_at)
        self.tally.parts = parts
        return self.desk.value("GEN-10", earliest_first=parts, latest_first=parts[::-1])

    def parts_with(self, names: list[str]) -> list[tuple["Case", list[OrderItem]]]:
        missing, order_ids = set(names), []
        for order in self.orders():
            order_ids += [order.id] * bool(missing & set(order.items))
            missing -= set(order.items)
            if not missing:
                break
        for taken in self.phone_orders() if missing else []:
            order_ids += [taken.id] * any(item.name in missing for item in self.read(get_order, taken.id).items)
        return [(part, part.named(names)) for part in self.parts(order_ids)]

    def named(self, names: list[str]) -> list[OrderItem]:
        return sorted((item for item in self.file.items if item.name in names), key=lambda item: -self.paid(item))

    def overall(self, resolutions: list[TicketResolution]) -> TicketResolution:
        ranked = sorted(set(resolutions), key=_PRECEDENCE.index)
        return self.desk.choose("TKT-4", ranked[0], ranked[-1])

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    @property
    def tier(self) -> Tier:
        """The tier whose benefits apply, which may be a partner's."""
        return max([self.customer.tier, *self.circumstances.shared_tiers], key=get_args(Tier).index)

    @cached_property
    def placed_on(self) -> date:
        return self.day_of(self.order.placed_at)

    @property
    def trade(self) -> bool:
        if self.circumstances.has("trade") and self.circumstances.arrangement("trade", self.placed_on):
            return True
        said = self.desk.ask("business_item") in [item.name for item in self.file.items]
        for_business = said or prose.FOR_BUSINESS.search(self.order.notes) is not None
        return for_business and self.circumstances.once("BUS-1", self.order.id, True)

    @property
    def extra_payment(self) -> Payment | None:
        """A hold or a second capture, beyond what paid for the order."""
        extra = sum(payment.amount_cents for payment in self.file.payments) > self.order.total_cents
        return max(self.file.payments, key=lambda payment: payment.made_at) if extra else None

    @property
    def has_plans(self) -> bool:
        """A plan shows in its order's total, so an order whose lines add up has none."""
        lines = sum(item.paid_cents + item.installation_cents for item in self.file.items)
        return self.order.total_cents > self.order.shipping_cents + lines

    @property
    def product(self) -> Product:
        return self.listing(self.item.product_id).product

    def figure(self, topic: Topic, usual: int) -> int:
        """A figure for the item in hand, which a bulletin for its department may have changed."""
        return self.circumstances.figure(topic, self.product.department, self.placed_on, usual)

    @property
    def member(self) -> bool:
        return self.tier != "standard"

    @property
    def premier(self) -> bool:
        return self.tier == "premier"

    def by_tier(self, rule: str, standard: int, plus: int, premier: int, tier: Tier | None = None) -> int:
        figures: dict[Tier, int] = {"standard": standard, "plus": plus, "premier": premier}
        return figures[self.reading(rule, tier or self.tier, *figures)]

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
        any_made = any(payment.refunded_cents for payment in self.file.payments)
        return self.desk.call(list_refunds, self.order.id) if any_made else []

    def refunded(self, reason: RefundReason) -> int:
        return sum(refund.amount_cents for refund in self.refunds if refund.reason == reason)

    def listing(self, product_id: str) -> Listing:
        return self.read(get_product, product_id)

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
        return down + 1 if rest and self.reading("GEN-8", "down", "up") == "up" else down

    def unused(self, cents: int, starts_on: date, ends_on: date) -> int:
        return self.share(cents, (ends_on - self.desk.today).days, (ends_on - starts_on).days)

    def _order_by_number(self) -> OrderFile | None:
        try:
            return self.desk.call(get_order, number) if (number := self.ask("order_id")) else None
        except Refusal:
            return None

    def _order_by_item(self) -> OrderFile:
        name = self.ask("item")
        return self.desk.call(get_order, next(order.id for order in self.orders() if name in order.items))
