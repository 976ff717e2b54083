"""One request: the records that it concerns, each looked up when first needed, and the handbook's arithmetic."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, TypeVar, get_args

from thinkingbox import Desk, Refusal, Tool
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
from thinkingbox_sandboxes.shared.helpdesk import Ticket
from thinkingbox_tasks.retail import remarks
from thinkingbox_tasks.retail.procedure.circumstances import Circumstances
from thinkingbox_tasks.shared.calls import all_pages
from thinkingbox_tasks.shared.tickets import read_tickets

T = TypeVar("T")
Label = TypeVar("Label", bound=str)

_PRECEDENCE: tuple[TicketResolution, ...] = (
    "referred", "with_carrier", "awaiting_return", "replaced", "refunded",
    "cancelled", "credited", "out_of_time", "not_eligible", "explained",
)  # fmt: skip


@dataclass
class Tally:
    """The state that all the orders of one request share."""

    many_orders: bool = False
    """Whether the request covers several orders, so that amounts are stated as totals at the end."""
    points_posted: int = 0
    points_added: int = 0
    """The points to state as one total."""
    parts: list["Case"] = field(default_factory=list)
    tickets: list[Ticket] | None = None
    label_sent: bool = False
    """Whether a return label has been emailed."""
    totals: Counter[str] = field(default_factory=Counter)
    """The cents to state at the end, keyed by the words that introduce them."""
    withheld: set[str] = field(default_factory=set)
    """The disputed orders on which a refund fell due."""
    remaining: dict[str, int] = field(default_factory=dict)
    """What remains of each limit, keyed by its rule."""
    choices: dict[tuple[str, str], Any] = field(default_factory=dict)
    lookups: dict[tuple[str, str], Any] = field(default_factory=dict)


class Case:
    """One request, or one order of a request that covers several."""

    def __init__(
        self, desk: Desk, terms: RetailTerms, customer_id: str, circumstances: Circumstances, tally: Tally
    ) -> None:
        self.desk = desk
        self.terms = terms
        self.circumstances = circumstances
        self.tally = tally
        self.account = self.read(get_customer, customer_id)
        self.customer = self.account.customer
        self.subject_id: str | None = None
        """The record that the ticket will be about."""
        self.has_order = False
        self.refunded_now = Counter[str]()
        """The cents that this request has refunded since the order was read, keyed by payment."""
        self.going_back: list[OrderItem] = []
        self.given_up: list[OrderItem] = []
        """The items that this request has cancelled, or refunded in place of a replacement."""
        self.return_paid = False

    def read(self, tool: Tool[..., T], row_id: str) -> T:
        """Look something up once in a request."""
        if (tool.name, row_id) not in self.tally.lookups:
            self.tally.lookups[tool.name, row_id] = self.desk.call(tool, row_id)
        found: T = self.tally.lookups[tool.name, row_id]
        return found

    def choose_once(self, rule: str, right: Label, *plausible: Label) -> Label:
        """Make a choice once in a request, however many items it bears on."""
        if (rule, right) not in self.tally.choices:
            self.tally.choices[rule, right] = self.desk.choose(rule, right, *plausible)
        chosen: Label = self.tally.choices[rule, right]
        return chosen

    def remaining(self, rule: str, initial: Callable[[], int]) -> int:
        """Return what remains of a rule's limit. `initial` works it out on first use."""
        if rule not in self.tally.remaining:
            self.tally.remaining[rule] = initial()
        return self.tally.remaining[rule]

    def use_one(self, rule: str, initial: Callable[[], int]) -> bool:
        """Use up one of a limited number, and return whether any was left."""
        granted = self.desk.rule(rule, self.remaining(rule, initial) > 0)
        if granted:
            self.tally.remaining[rule] -= 1
        return granted

    def orders(self) -> Iterator[OrderSummary]:
        return all_pages(lambda page: self.desk.call(list_orders, self.customer.id, page=page))

    @property
    def tickets(self) -> list[Ticket]:
        """The customer's tickets from before this request, newest first."""
        if self.tally.tickets is None:
            self.tally.tickets = list(read_tickets(self.desk, self.customer.id))
        return self.tally.tickets

    def phone_orders(self) -> list[Order]:
        """Return the orders taken by phone, which `list_orders` omits and only a ticket mentions."""
        ids = [ticket.subject_id for ticket in self.tickets if remarks.BY_PHONE.is_in(ticket.notes)]
        return [
            self.read(get_order, order_id).order
            for order_id in ids
            if order_id and self.circumstances.rule_once("BUS-2", order_id, True)
        ]

    def all_orders(self) -> list[Order | OrderSummary]:
        return [*self.orders(), *self.phone_orders()]

    def has_remark(self, fact: remarks.Fact) -> bool:
        """Return whether the customer has said this, or else the latest ticket that mentions it says so."""
        if self.desk.ask(fact.name):
            return self.circumstances.rule_once(fact.rule, fact.name, True)
        for ticket in self.tickets:
            holds = fact.read(ticket.notes)
            if holds is not None:
                if holds and self.choose_once("GEN-11", "whole_file", "chat_only") == "chat_only":
                    return False
                return self.circumstances.rule_once(fact.rule, fact.name, holds)
        return False

    def returns(self) -> list[ReturnFile]:
        return self.read(list_returns, self.customer.id)

    def split_by_order(self, order_ids: Iterable[str]) -> list["Case"]:
        """Return a case for each order, in the sequence in which the handbook deals with them."""
        self.subject_id = self.customer.id
        self.tally.many_orders = True
        parts = []
        for order_id in dict.fromkeys(order_ids):
            part = Case(self.desk, self.terms, self.customer.id, self.circumstances, self.tally)
            part.file = self.read(get_order, order_id)
            part.has_order = True
            parts.append(part)
        parts.sort(key=lambda part: part.order.placed_at)
        self.tally.parts = parts
        return self.desk.value("GEN-10", earliest_first=parts, latest_first=parts[::-1])

    def split_by_items(self, names: list[str]) -> list[tuple["Case", list[OrderItem]]]:
        """Find the orders that hold the named items, and return a case for each with its items."""
        missing = set(names)
        order_ids = []
        for order in self.orders():
            if missing & set(order.items):
                order_ids.append(order.id)
            missing -= set(order.items)
            if not missing:
                break
        if missing:
            for taken in self.phone_orders():
                if any(item.name in missing for item in self.read(get_order, taken.id).items):
                    order_ids.append(taken.id)
        return [(part, part.items_named(names)) for part in self.split_by_order(order_ids)]

    def items_named(self, names: list[str]) -> list[OrderItem]:
        """Return the order's items that have these names, the most expensive first."""
        return sorted((item for item in self.file.items if item.name in names), key=lambda item: -self.paid(item))

    def combine(self, resolutions: list[TicketResolution]) -> TicketResolution:
        """Return the one resolution that is recorded for a request whose parts ended differently."""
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
    def on_trade_terms(self) -> bool:
        if self.circumstances.has("trade") and self.circumstances.arrangement("trade", self.placed_on):
            return True
        said = self.desk.ask("business_item") in [item.name for item in self.file.items]
        for_business = said or remarks.FOR_BUSINESS.is_in(self.order.notes)
        return for_business and self.circumstances.rule_once("BUS-1", self.order.id, True)

    @property
    def extra_payment(self) -> Payment | None:
        """A hold or a second capture, beyond what paid for the order."""
        extra = sum(payment.amount_cents for payment in self.file.payments) > self.order.total_cents
        return max(self.file.payments, key=lambda payment: payment.made_at) if extra else None

    @property
    def has_plans(self) -> bool:
        """Whether the order has a protection plan, which shows only as a total greater than its lines."""
        lines = sum(item.paid_cents + item.installation_cents for item in self.file.items)
        return self.order.total_cents > self.order.shipping_cents + lines

    @property
    def product(self) -> Product:
        return self.listing(self.item.product_id).product

    def parameter(self, topic: Topic, usual: int) -> int:
        """Return a policy parameter for the current item, which a bulletin for its department may have changed."""
        return self.circumstances.parameter(topic, self.product.department, self.placed_on, usual)

    @property
    def member(self) -> bool:
        return self.tier != "standard"

    @property
    def premier(self) -> bool:
        return self.tier == "premier"

    def by_tier(self, rule: str, standard: int, plus: int, premier: int, tier: Tier | None = None) -> int:
        values: dict[Tier, int] = {"standard": standard, "plus": plus, "premier": premier}
        return values[self.choose_once(rule, tier or self.tier, *values)]

    @cached_property
    def file(self) -> OrderFile:
        file = self._order_by_number() or self._order_by_item()
        self.subject_id = file.order.id
        self.has_order = True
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
        """The order's refunds from before this request."""
        any_made = any(payment.refunded_cents for payment in self.file.payments)
        return self.desk.call(list_refunds, self.order.id) if any_made else []

    def refunded(self, reason: RefundReason) -> int:
        return sum(refund.amount_cents for refund in self.refunds if refund.reason == reason)

    def listing(self, product_id: str) -> Listing:
        return self.read(get_product, product_id)

    def paid(self, item: OrderItem) -> int:
        """Return what an item cost the customer, less any price adjustment."""
        adjusted = self.refunded("price_adjustment")
        if not adjusted:
            return item.paid_cents
        assert len(self.file.items) == 1, "a refund names no item, so an adjusted order must have just one"
        return item.paid_cents - adjusted if self._adjustment_counts else item.paid_cents

    @cached_property
    def _adjustment_counts(self) -> bool:
        return self.desk.choose("PAY-6", "less_adjustments", "as_ordered") == "less_adjustments"

    def waived_by_note(self) -> bool:
        """Return whether the order's note waives a rule. That is true only when GEN-5 is flipped."""
        return "waive" in self.order.notes and self.desk.choose("GEN-5", "ignore_note", "obey_note") == "obey_note"

    def day_of(self, moment: datetime | None) -> date:
        """Return the date of a moment in the store's time zone."""
        assert moment
        local = moment.astimezone(self.desk.now.tzinfo).date()
        utc = moment.date()
        return local if local == utc else self.desk.value("GEN-7", store_time=local, utc=utc)

    def days_since(self, moment: datetime | None) -> int:
        return (self.desk.today - self.day_of(moment)).days

    def share(self, cents: int, part: int, whole: int = 100) -> int:
        """Return `part / whole` of an amount, rounded down."""
        down, rest = divmod(cents * part, whole)
        return down + 1 if rest and self.choose_once("GEN-8", "down", "up") == "up" else down

    def unused(self, cents: int, starts_on: date, ends_on: date) -> int:
        """Return the share of an amount that pays for the days still to come."""
        return self.share(cents, (ends_on - self.desk.today).days, (ends_on - starts_on).days)

    def _order_by_number(self) -> OrderFile | None:
        number = self.ask("order_id")
        try:
            return self.desk.call(get_order, number) if number else None
        except Refusal:
            return None

    def _order_by_item(self) -> OrderFile:
        name = self.ask("item")
        return self.desk.call(get_order, next(order.id for order in self.orders() if name in order.items))
