"""Harrowmere Mutual's records. Money is in cents. A vehicle's cover is a history of dated records."""

from datetime import date
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import AnyId, FreeText, Table

State = Literal["Aldmark", "Brevia", "Corland"]
ArrangementKind = Literal["hardship", "investigation", "military", "trade"]
Use = Literal["pleasure", "commute", "business"]
Level = Literal["liability", "full", "stored", "none"]
Title = Literal["clean", "rebuilt"]
Licence = Literal["full", "learner", "suspended"]
BookingKind = Literal["debit", "driving_course", "garage_check", "hire_car"]
Offence = Literal["speeding", "careless", "impaired", "parking"]
DiscountKind = Literal["multi_car", "student", "course"]
ChargeReason = Literal[
    "policy_change",
    "change_fee",
    "late_fee",
    "plan_fee",
    "reinstatement_fee",
    "cancellation",
    "cancellation_fee",
    "risk_change",
]
CreditReason = Literal[
    "policy_change", "cancellation", "lapse_gap", "low_mileage", "early_payoff", "risk_change", "goodwill"
]
ReversalReason = Literal["our_error", "bulletin", "courtesy"]
Peril = Literal["collision", "glass", "theft", "weather"]
Denial = Literal["lapsed", "no_cover", "excluded_driver", "late_report"]
BillKind = Literal["repair", "rental", "towing"]
Payee = Literal["holder", "lender", "shop"]
PayoutReason = Literal["advance", "deductible_refund", "expenses", "repair", "total_loss"]
Service = Literal["tow", "battery", "lockout", "tire"]
CalloutDenial = Literal["not_on_road", "late_receipt", "allowance_used", "paid_elsewhere"]
Topic = Literal["deductible_relief", "late_fee_pause", "rate_surcharge", "rental_rate"]
TicketCategory = Literal[
    "billing", "cancellation", "discounts", "drivers", "loss", "roadside", "settlement", "vehicles"
]
TicketResolution = Literal["completed", "declined", "referred", "unverified"]


class Mutual(Table, registry=registry()):
    pass


class Holder(Mutual, table=True):
    prefix = "HLD"
    name: str
    email: str
    phone: str


class Arrangement(Mutual, table=True):
    prefix = "ARR"
    holder_id: str = Field(foreign_key="holder.id")
    kind: ArrangementKind
    status: Literal["approved", "refused"]
    first_day: date
    last_day: date


class Method(Mutual, table=True):
    prefix = "MTH"
    holder_id: str = Field(foreign_key="holder.id")
    label: str
    account_name: str
    is_default: bool
    added_on: date


class BankLimit(Mutual, table=True):
    """What a bank lets through in one payment. No tool shows it."""

    prefix = "LIM"
    method_id: str = Field(foreign_key="method.id")
    most_cents: int


class Policy(Mutual, table=True):
    prefix = "POL"
    holder_id: str = Field(foreign_key="holder.id")
    state: State
    status: Literal["active", "lapsed", "cancelled"] = "active"
    starts_on: date
    ends_on: date
    term_premium_cents: int = 0
    cancelled_from: date | None = None
    notes: FreeText = ""


class Lapse(Mutual, table=True):
    prefix = "LPS"
    policy_id: str = Field(foreign_key="policy.id")
    cause: Literal["nonpayment", "bank_error"]
    lapsed_on: date
    reinstated_on: date | None = None
    gap: bool = True


class Booking(Mutual, table=True):
    prefix = "BKG"
    policy_id: str = Field(foreign_key="policy.id")
    kind: BookingKind
    subject_id: AnyId
    day: date
    amount_cents: int | None = None
    status: Literal["booked", "cancelled"] = "booked"


class Model(Mutual, table=True):
    prefix = "MDL"
    name: str
    liability_rate_cents: int
    damage_rate_cents: int
    value_cents: int


class Quote(Mutual, table=True):
    prefix = "QTE"
    policy_id: str = Field(foreign_key="policy.id")
    model_id: str = Field(foreign_key="model.id")
    plate: str
    use: Use
    level: Literal["liability", "full"]
    deductible_cents: int
    saved_on: date
    title: Title = "clean"


class Vehicle(Mutual, table=True):
    prefix = "VEH"
    policy_id: str = Field(foreign_key="policy.id")
    model_id: str = Field(foreign_key="model.id")
    plate: str
    use: Use
    title: Title = "clean"


class Cover(Mutual, table=True):
    prefix = "COV"
    vehicle_id: str = Field(foreign_key="vehicle.id")
    level: Level
    deductible_cents: int
    yearly_cents: int
    starts_on: date
    void: bool = False


class Lien(Mutual, table=True):
    prefix = "LIE"
    vehicle_id: str = Field(foreign_key="vehicle.id")
    lender: str
    kind: Literal["loan", "lease"] = "loan"
    payoff_cents: int
    released_on: date | None = None


class Reading(Mutual, table=True):
    prefix = "ODO"
    vehicle_id: str = Field(foreign_key="vehicle.id")
    taken_on: date
    miles: int
    source: Literal["garage", "owner"]


class Driver(Mutual, table=True):
    prefix = "DRV"
    policy_id: str = Field(foreign_key="policy.id")
    name: str
    born_on: date
    licence: Licence = "full"
    licensed_in: State
    status: Literal["applied", "listed", "excluded", "removed"]
    status_since: date
    yearly_cents: int = 0


class Violation(Mutual, table=True):
    prefix = "VIO"
    driver_id: str = Field(foreign_key="driver.id")
    state: State
    offence: Offence
    occurred_on: date
    outcome: Literal["convicted", "dismissed", "pending"]
    decided_on: date | None = None


class Document(Mutual, table=True):
    prefix = "DOC"
    driver_id: str = Field(foreign_key="driver.id")
    kind: Literal["transcript", "course_certificate"]
    issued_on: date
    uploaded_on: date
    score: int | None = None
    status: Literal["new", "accepted", "rejected"] = "new"


class Discount(Mutual, table=True):
    prefix = "DIS"
    policy_id: str = Field(foreign_key="policy.id")
    kind: DiscountKind
    yearly_cents: int
    driver_id: str | None = Field(default=None, foreign_key="driver.id")
    active: bool = True


class Instalment(Mutual, table=True):
    prefix = "INS"
    policy_id: str = Field(foreign_key="policy.id")
    due_on: date
    amount_cents: int
    paid_cents: int = 0
    status: Literal["open", "paid", "void"] = "open"


class Payment(Mutual, table=True):
    prefix = "PMT"
    instalment_id: str = Field(foreign_key="instalment.id")
    method_id: str = Field(foreign_key="method.id")
    requested_cents: int
    taken_cents: int
    paid_on: date
    status: Literal["cleared", "returned"] = "cleared"


class Entry(Mutual, table=True):
    prefix = "ENT"
    policy_id: str = Field(foreign_key="policy.id")
    side: Literal["charge", "credit"]
    reason: Literal[ChargeReason, CreditReason]
    amount_cents: int
    posted_on: date
    subject_id: AnyId | None = None
    reversed_on: date | None = None
    reversal_reason: ReversalReason | None = None


class Claim(Mutual, table=True):
    prefix = "CLA"
    vehicle_id: str = Field(foreign_key="vehicle.id")
    peril: Peril
    loss_on: date
    status: Literal["open", "denied", "closed"]
    deductible_cents: int = 0
    denial: Denial | None = None
    estimate_cents: int | None = None
    inspection_on: date | None = None


class Bill(Mutual, table=True):
    prefix = "BLL"
    claim_id: str = Field(foreign_key="claim.id")
    kind: BillKind
    invoice_number: str
    dated: date
    amount_cents: int
    rental_days: int | None = None
    allowed_cents: int | None = None


class Payout(Mutual, table=True):
    prefix = "OUT"
    claim_id: str = Field(foreign_key="claim.id")
    payee: Payee
    reason: PayoutReason
    amount_cents: int
    paid_on: date
    delivery: Literal["transfer", "rejected", "check"] = "transfer"
    void: bool = False


class ClosedAccount(Mutual, table=True):
    """A payee whose bank rejects transfers. No tool shows it."""

    prefix = "CLS"
    claim_id: str = Field(foreign_key="claim.id")
    payee: Payee


class Comparable(Mutual, table=True):
    prefix = "CMP"
    claim_id: str = Field(foreign_key="claim.id")
    price_cents: int
    miles_away: int
    listed_on: date


class Recovery(Mutual, table=True):
    prefix = "RCV"
    claim_id: str = Field(foreign_key="claim.id")
    amount_cents: int
    received_on: date
    returned: bool = False


class Callout(Mutual, table=True):
    prefix = "CAL"
    vehicle_id: str = Field(foreign_key="vehicle.id")
    service: Service
    occurred_on: date
    submitted_on: date
    amount_cents: int
    status: Literal["submitted", "paid", "declined"] = "submitted"
    paid_cents: int = 0
    denial: CalloutDenial | None = None


class Bulletin(Mutual, table=True):
    prefix = "BUL"
    topic: Topic
    state: State
    issued_on: date
    first_day: date
    last_day: date
    amount_cents: int | None = None
    replaces_id: str | None = None
    text: str


class Holiday(Mutual, table=True):
    prefix = "HOL"
    day: date
