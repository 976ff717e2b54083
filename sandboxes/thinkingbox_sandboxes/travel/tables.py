"""Tarnwick Travel's records. A `_cents` column is in US cents, and a `_minor` one in its supplier's currency."""

from datetime import date, datetime
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import AnyId, FreeText, LooseText, Table

RATE_SCALE = 10_000

Tier = Literal["standard", "gold"]
Currency = Literal["USD", "EUR", "GBP", "CHF"]
Fare = Literal["light", "standard", "flex"]
Plan = Literal["flexible", "saver", "prepaid"]
Assistance = Literal["none", "wheelchair", "guide", "escort"]
Cause = Literal["crew", "technical", "weather", "air_traffic"]
ClaimKind = Literal["delay", "denied_boarding"]
ReceiptKind = Literal["meal", "lodging", "taxi", "shopping"]
RefundReason = Literal["cancellation", "disruption", "group_release", "medical", "taxes"]
ChargeReason = Literal["balance", "change", "discount_lost", "extension", "late_fee", "name_change", "service_fee"]
VoucherReason = Literal["disruption", "fare", "goodwill", "promotion", "voucher_share"]
PayoutReason = Literal["cash_out", "closed_card", "compensation", "expenses", "hardship", "layover"]
MilesReason = Literal["bonus", "flight", "reversal", "upgrade"]
TicketCategory = Literal["account", "cancellation", "change", "claim", "disruption", "group", "hotel", "payment"]
TicketResolution = Literal[
    "awaiting_customer", "cancelled", "credited", "not_eligible", "out_of_time", "paid", "rebooked", "referred",
    "unavailable", "unverified", "updated", "with_supplier",
]  # fmt: skip


class Agency(Table, registry=registry()):
    pass


class Contract(Agency, table=True):
    prefix = "CTR"
    company: str
    first_day: date
    last_day: date
    waives_service_fee: bool
    standard_as_flex: bool


class Client(Agency, table=True):
    prefix = "CLI"
    name: str
    email: str
    phone: str
    province: str
    tier: Tier = "standard"
    miles: int = 0
    household: str
    company: str | None = None


class Card(Agency, table=True):
    prefix = "CRD"
    client_id: str = Field(foreign_key="client.id")
    last4: str
    expires_on: date
    is_default: bool = False
    status: Literal["open", "closed"] = "open"


class Airport(Agency, table=True):
    prefix = "APT"
    code: str
    city: str
    utc_offset_minutes: int
    currency: Currency
    connection_minutes: int


class Rate(Agency, table=True):
    prefix = "FXR"
    currency: Currency
    published_on: date
    dollars_per_10000: int


class Holiday(Agency, table=True):
    prefix = "HOL"
    day: date


class Bulletin(Agency, table=True):
    prefix = "BUL"
    airport: str
    issued_on: date
    covers: Literal["flights", "hotels", "flights_and_hotels", "nothing"]
    first_day: date
    last_day: date
    replaces_id: str | None = None
    headline: str


class Flight(Agency, table=True):
    prefix = "FLT"
    number: str
    origin: str
    destination: str
    distance_km: int
    departs_at: datetime
    arrives_at: datetime
    status: Literal["scheduled", "cancelled", "operated"] = "scheduled"
    left_at: datetime | None = None
    landed_at: datetime | None = None
    cause: Cause | None = None
    seats_left: int
    fare_cents: int


class Retiming(Agency, table=True):
    prefix = "RTM"
    flight_id: str = Field(foreign_key="flight.id")
    announced_on: date
    old_departs_at: datetime
    new_departs_at: datetime


class Hotel(Agency, table=True):
    prefix = "HOT"
    name: str
    airport: str
    utc_offset_minutes: int
    currency: Currency
    stars: int
    km_from_center: int
    step_free: bool
    city_tax_minor: int


class Night(Agency, table=True):
    prefix = "NGT"
    hotel_id: str = Field(foreign_key="hotel.id")
    day: date
    price_minor: int
    rooms_left: int


class Booking(Agency, table=True):
    prefix = "BKG"
    client_id: str = Field(foreign_key="client.id")
    city: str
    purpose: Literal["leisure", "business"] = "leisure"
    booked_at: datetime
    party_discount_cents: int = 0
    notes: FreeText = ""


class Flag(Agency, table=True):
    prefix = "FLG"
    client_id: str = Field(foreign_key="client.id")
    kind: Literal["chargeback", "hardship", "no_marketing"]
    booking_id: str | None = Field(default=None, foreign_key="booking.id")
    first_day: date
    last_day: date | None = None


class Room(Agency, table=True):
    prefix = "ROM"
    booking_id: str = Field(foreign_key="booking.id")
    hotel_id: str = Field(foreign_key="hotel.id")
    plan: Plan
    check_in: date
    check_out: date
    nightly_minor: int
    paid_cents: int
    late_arrival: bool = False
    status: Literal["booked", "overbooked", "cancel_requested", "cancelled"] = "booked"


class Traveler(Agency, table=True):
    prefix = "TRV"
    booking_id: str = Field(foreign_key="booking.id")
    name: LooseText
    born_on: date
    family: str
    is_client: bool = False
    room_id: str | None = Field(default=None, foreign_key="room.id")


class Document(Agency, table=True):
    prefix = "DOC"
    traveler_id: str = Field(foreign_key="traveler.id")
    kind: Literal["passport", "name_certificate", "medical_certificate"]
    name: str
    born_on: date
    issued_on: date
    valid_until: date | None = None


class Seat(Agency, table=True):
    prefix = "SEA"
    booking_id: str = Field(foreign_key="booking.id")
    traveler_id: str = Field(foreign_key="traveler.id")
    flight_id: str = Field(foreign_key="flight.id")
    fare: Fare
    fare_cents: int
    tax_cents: int
    cabin: Literal["economy", "waitlisted", "business"] = "economy"
    assistance: Assistance = "none"
    checked_in: bool = False
    status: Literal["booked", "flown", "no_show", "taxes_claimed", "taxes_queried", "cancelled"] = "booked"


class Extra(Agency, table=True):
    prefix = "XTR"
    booking_id: str = Field(foreign_key="booking.id")
    kind: Literal["transfer", "tour"]
    airport: str
    local_day: date
    local_hour: int
    local_minute: int
    paid_cents: int
    status: Literal["booked", "cancelled"] = "booked"


class SupplierHold(Agency, table=True):
    """A seat, room or block whose supplier will not confirm all of it at once. No tool shows it."""

    prefix = "SUP"
    record_id: AnyId


class GateRecord(Agency, table=True):
    prefix = "GAT"
    seat_id: str = Field(foreign_key="seat.id")
    checked_in_at: datetime
    outcome: Literal["boarded", "volunteered", "turned_away"]


class Claim(Agency, table=True):
    prefix = "CLM"
    seat_id: str = Field(foreign_key="seat.id")
    kind: ClaimKind
    amount_cents: int
    status: Literal["filed", "queried", "withdrawn"] = "filed"


class Receipt(Agency, table=True):
    prefix = "RCP"
    booking_id: str = Field(foreign_key="booking.id")
    kind: ReceiptKind
    number: str
    spent_at: datetime
    currency: Currency
    total_minor: int
    alcohol_minor: int = 0
    approved_cents: int | None = None


class Block(Agency, table=True):
    prefix = "BLK"
    booking_id: str = Field(foreign_key="booking.id")
    kind: Literal["air", "beds", "coach", "meals"]
    starts_on: date
    contracted_places: int
    places: int
    place_cents: int


class Release(Agency, table=True):
    prefix = "RLS"
    block_id: str = Field(foreign_key="block.id")
    places: int
    made_on: date
    status: Literal["released", "reinstated"] = "released"


class Installment(Agency, table=True):
    prefix = "INS"
    booking_id: str = Field(foreign_key="booking.id")
    due_on: date
    amount_cents: int
    status: Literal["unpaid", "paid"] = "unpaid"


class Voucher(Agency, table=True):
    prefix = "VCH"
    client_id: str = Field(foreign_key="client.id")
    booking_id: str | None = Field(default=None, foreign_key="booking.id")
    reason: VoucherReason
    amount_cents: int
    balance_cents: int
    issued_on: date
    expires_on: date
    status: Literal["active", "closed"] = "active"


class Payment(Agency, table=True):
    prefix = "PMT"
    booking_id: str = Field(foreign_key="booking.id")
    card_id: str | None = Field(default=None, foreign_key="card.id")
    voucher_id: str | None = Field(default=None, foreign_key="voucher.id")
    amount_cents: int
    refunded_cents: int = 0
    made_on: date


class Refund(Agency, table=True):
    prefix = "RFD"
    payment_id: str = Field(foreign_key="payment.id")
    amount_cents: int
    reason: RefundReason
    made_on: date


class Charge(Agency, table=True):
    prefix = "CHA"
    card_id: str = Field(foreign_key="card.id")
    booking_id: str = Field(foreign_key="booking.id")
    amount_cents: int
    reason: ChargeReason
    made_on: date


class Payout(Agency, table=True):
    prefix = "OUT"
    client_id: str = Field(foreign_key="client.id")
    booking_id: str | None = Field(default=None, foreign_key="booking.id")
    amount_cents: int
    reason: PayoutReason
    made_on: date
    status: Literal["sent", "returned"] = "sent"


class Waiver(Agency, table=True):
    prefix = "WVR"
    client_id: str = Field(foreign_key="client.id")
    booking_id: str = Field(foreign_key="booking.id")
    count: int
    used_on: date
    status: Literal["used", "restored"] = "used"


class MilesEntry(Agency, table=True):
    prefix = "MLS"
    client_id: str = Field(foreign_key="client.id")
    seat_id: str | None = Field(default=None, foreign_key="seat.id")
    miles: int
    reason: MilesReason
    posted_on: date
