"""Larkfield Home's records. Money is in cents, and an order has one item row per unit and at most one shipment."""

from datetime import date, datetime
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import FreeText, LooseText, Table

Tier = Literal["standard", "plus", "premier"]
Region = Literal["east", "central", "west"]
Speed = Literal["standard", "express"]
Department = Literal["appliances", "bedding", "electronics", "furniture", "kitchen", "lighting"]
CaseKind = Literal["trace", "claim", "intercept", "redirect"]
ReturnReason = Literal["changed_mind", "exchange", "gift", "damaged", "wrong_item", "recall"]
ReturnMethod = Literal["label", "collection"]
VisitKind = Literal["installation", "collection", "repair"]
ArrangementKind = Literal["assisted", "dispute", "household", "trade"]
Topic = Literal[
    "carrier_delay", "crews", "points", "price_match", "restocking", "return_window", "warranty", "withdrawal"
]
Cover = Literal["warranty", "plan"]
RefundReason = Literal[
    "allowance", "cancellation", "damaged", "duplicate", "fraud", "installation", "membership", "plan",
    "price_adjustment", "recall", "return", "shipping", "undelivered", "warranty", "wrong_item",
]  # fmt: skip
CreditReason = Literal[
    "closed_card", "double_charge", "gift_return", "goodwill", "late_delivery", "late_refund", "missed_visit", "points"
]
ChargeReason = Literal["call_out", "deductible", "exchange", "late_change", "membership", "redirect"]
PointsReason = Literal["bonus", "earned", "redeemed", "reversal"]
TicketCategory = Literal[
    "appointment", "billing", "cancellation", "delivery", "product", "return", "rewards", "security"
]
TicketResolution = Literal[
    "awaiting_customer", "awaiting_return", "cancelled", "credited", "explained", "not_eligible", "out_of_time",
    "referred", "refunded", "repair_opened", "replaced", "unverified", "updated", "with_carrier",
]  # fmt: skip


def region_of(postcode: str) -> Region:
    if postcode[0] in "0123":
        return "east"
    return "central" if postcode[0] in "456" else "west"


class Shop(Table, registry=registry()):
    pass


class Customer(Shop, table=True):
    prefix = "CUS"
    name: str
    email: str
    phone: str
    tier: Tier = "standard"
    points: int = 0
    store_credit_cents: int = 0
    locked: bool = False


class Address(Shop, table=True):
    prefix = "ADD"
    customer_id: str = Field(foreign_key="customer.id")
    street: LooseText
    city: LooseText
    postcode: str
    region: Region
    added_on: date


class Card(Shop, table=True):
    prefix = "CRD"
    customer_id: str = Field(foreign_key="customer.id")
    last_four: str
    is_default: bool
    status: Literal["active", "closed"] = "active"


class GiftCard(Shop, table=True):
    prefix = "GC"
    purchaser_id: str = Field(foreign_key="customer.id")
    code: FreeText
    balance_cents: int
    promotional: bool = False
    status: Literal["active", "blocked"] = "active"


class Product(Shop, table=True):
    prefix = "SKU"
    name: str
    department: Department
    price_cents: int
    warranty_days: int
    bulky: bool = False
    final_sale: bool = False
    made_to_order: bool = False


class Stock(Shop, table=True):
    prefix = "STK"
    product_id: str = Field(foreign_key="product.id")
    warehouse: Region
    quantity: int


class Promotion(Shop, table=True):
    prefix = "PRO"
    code: str
    percent: int
    minimum_cents: int
    cap_cents: int
    excluded_department: Department
    first_day: date
    last_day: date


class CompetitorOffer(Shop, table=True):
    prefix = "OFR"
    product_id: str = Field(foreign_key="product.id")
    retailer: str
    price_cents: int
    shipping_cents: int
    in_stock: bool
    marketplace_seller: bool


class Recall(Shop, table=True):
    prefix = "RCA"
    product_id: str = Field(foreign_key="product.id")
    hazard: str
    first_batch: int
    last_batch: int
    successor_id: str = Field(foreign_key="product.id")


class Order(Shop, table=True):
    prefix = "ORD"
    customer_id: str = Field(foreign_key="customer.id")
    gift_for_id: str | None = Field(default=None, foreign_key="customer.id")
    address_id: str = Field(foreign_key="address.id")
    placed_at: datetime
    status: Literal["processing", "shipped", "delivered", "cancelled"]
    speed: Speed
    shipping_cents: int
    total_cents: int
    promotion_code: str | None = None
    notes: FreeText = ""


class OrderItem(Shop, table=True):
    prefix = "ITM"
    order_id: str = Field(foreign_key="order.id")
    product_id: str = Field(foreign_key="product.id")
    name: str
    list_cents: int
    paid_cents: int
    installation_cents: int = 0
    batch: int
    cancelled: bool = False


class PackedOrder(Shop, table=True):
    """The warehouse's own record. The desk learns of it only when a cancellation is refused."""

    prefix = "PCK"
    order_id: str = Field(foreign_key="order.id")


class PhoneOrder(Shop, table=True):
    """An order that the website's list leaves out."""

    prefix = "PHO"
    order_id: str = Field(foreign_key="order.id")


class Payment(Shop, table=True):
    prefix = "PMT"
    order_id: str | None = Field(default=None, foreign_key="order.id")
    card_id: str | None = Field(default=None, foreign_key="card.id")
    gift_card_id: str | None = Field(default=None, foreign_key="gift_card.id")
    amount_cents: int
    refunded_cents: int = 0
    status: Literal["captured", "authorized"] = "captured"
    made_at: datetime


class Membership(Shop, table=True):
    prefix = "MBR"
    customer_id: str = Field(foreign_key="customer.id")
    payment_id: str = Field(foreign_key="payment.id")
    plan: Literal["plus", "premier"]
    paid_cents: int
    starts_on: date
    ends_on: date
    status: Literal["active", "ended"] = "active"


class Shipment(Shop, table=True):
    prefix = "SHP"
    order_id: str = Field(foreign_key="order.id")
    carrier: str
    status: Literal["in_transit", "out_for_delivery", "delivered"]
    promised_on: date
    last_scan_at: datetime
    delay_cause: Literal["carrier", "weather", "address"] | None = None
    delivered_at: datetime | None = None
    signed_by: str | None = None


class CarrierCase(Shop, table=True):
    prefix = "CCS"
    order_id: str = Field(foreign_key="order.id")
    kind: CaseKind
    claim_cents: int | None = None
    opened_on: date
    reply: FreeText = ""


class Whereabouts(Shop, table=True):
    """The carrier's own record. The desk learns of it only by opening a trace."""

    prefix = "WHB"
    order_id: str = Field(foreign_key="order.id")
    report: FreeText


class Return(Shop, table=True):
    prefix = "RMA"
    item_id: str = Field(foreign_key="order_item.id")
    reason: ReturnReason
    method: ReturnMethod
    fee_cents: int
    opened_on: date
    received_on: date | None = None
    condition: Literal["as_new", "used", "incomplete", "not_our_product"] | None = None


class Replacement(Shop, table=True):
    prefix = "RPL"
    item_id: str = Field(foreign_key="order_item.id")
    product_id: str = Field(foreign_key="product.id")
    warehouse: Region
    speed: Speed
    signature_required: bool
    sent_on: date


class Refund(Shop, table=True):
    prefix = "RFD"
    payment_id: str = Field(foreign_key="payment.id")
    amount_cents: int
    reason: RefundReason
    issued_at: datetime


class Charge(Shop, table=True):
    prefix = "CHG"
    card_id: str = Field(foreign_key="card.id")
    amount_cents: int
    reason: ChargeReason
    made_at: datetime


class CreditEntry(Shop, table=True):
    prefix = "CRE"
    customer_id: str = Field(foreign_key="customer.id")
    order_id: str | None = Field(default=None, foreign_key="order.id")
    amount_cents: int
    reason: CreditReason
    issued_at: datetime


class PointsEntry(Shop, table=True):
    prefix = "PTS"
    customer_id: str = Field(foreign_key="customer.id")
    order_id: str | None = Field(default=None, foreign_key="order.id")
    points: int
    reason: PointsReason
    posted_at: datetime


class ProtectionPlan(Shop, table=True):
    prefix = "PPL"
    item_id: str = Field(foreign_key="order_item.id")
    paid_cents: int
    starts_on: date
    ends_on: date
    covers_accidents: bool
    status: Literal["active", "cancelled"] = "active"


class Repair(Shop, table=True):
    prefix = "RPR"
    item_id: str = Field(foreign_key="order_item.id")
    cover: Cover
    status: Literal["open", "completed"]
    cost_cents: int | None = None
    opened_on: date
    problem: FreeText = ""


class Slot(Shop, table=True):
    prefix = "SLT"
    region: Region
    day: date
    window: Literal["morning", "afternoon"]
    places_left: int


class Appointment(Shop, table=True):
    prefix = "VIS"
    item_id: str = Field(foreign_key="order_item.id")
    slot_id: str = Field(foreign_key="slot.id")
    kind: VisitKind
    status: Literal["booked", "cancelled", "done", "crew_absent", "customer_absent"] = "booked"


class Arrangement(Shop, table=True):
    prefix = "ARR"
    customer_id: str = Field(foreign_key="customer.id")
    kind: ArrangementKind
    starts_on: date
    ends_on: date | None = None
    partner_id: str | None = Field(default=None, foreign_key="customer.id")
    order_id: str | None = Field(default=None, foreign_key="order.id")


class Bulletin(Shop, table=True):
    prefix = "BLT"
    issued_on: date
    topic: Topic
    scope: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    figure: int | None = None
    replaces_id: str | None = Field(default=None, foreign_key="bulletin.id")


class Deal(Shop, table=True):
    prefix = "DEA"
    order_id: str = Field(foreign_key="order.id")
    name: str
    minimum_items: int
    minimum_cents: int


class DealItem(Shop, table=True):
    prefix = "DLI"
    deal_id: str = Field(foreign_key="deal.id")
    item_id: str = Field(foreign_key="order_item.id")
