"""Marrowby's records. Money is in cents, and an account's entries add up to its balance."""

from datetime import date, datetime
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import AnyId, FreeText, Table

Plan = Literal["basic", "plus"]
MarkerKind = Literal["claims_watch", "extra_care", "hardship", "legal_hold"]
Topic = Literal["merchant_failure", "outage", "savings_bonus"]
EntryKind = Literal[
    "bill_payment", "brought_forward", "card_payment", "cash", "credit", "deposit", "deposit_reversal", "direct_debit",
    "dispute", "fee", "fee_reversal", "interest", "merchant_refund", "move", "transfer",
]  # fmt: skip
Approval = Literal["app", "chip", "contactless", "online"]
FeeReason = Literal["bonus_clawback", "card_replacement", "early_exit", "express", "joining", "recall", "wire"]
CreditReason = Literal[
    "apology", "debit_returned", "goodwill", "interest_correction", "late_decision", "scam", "takeover", "write_off"
]
ReversalReason = Literal["bank_error", "courtesy", "knock_on", "rebate"]
CardReason = Literal["closure", "damaged", "fraud", "holder_removed", "lost", "stolen"]
Speed = Literal["standard", "express"]
Sector = Literal["car_hire", "fuel", "hotel", "restaurant", "shop"]
DisputeReason = Literal["cancelled_subscription", "duplicate", "not_received", "unauthorized"]
TransferStatus = Literal["queued", "held", "sent", "recall_requested", "cancelled", "returned"]
NameCheck = Literal["unchecked", "match", "no_match"]
Purpose = Literal["bills", "family", "loan", "rent"]
DocumentKind = Literal["passport", "driving_license", "utility_bill", "tax_letter", "phone_bill"]
Verdict = Literal["accepted", "wrong_kind", "wrong_name", "wrong_address", "out_of_date"]
PausedBy = Literal["bank", "customer"]
ConsentPurpose = Literal["closure", "removal"]
TicketCategory = Literal[
    "account", "card", "direct_debit", "dispute", "fee", "identity", "interest", "limit", "payment", "plan", "recall",
    "security",
]  # fmt: skip
TicketResolution = Literal[
    "awaiting_customer", "closed_account", "disputed", "not_eligible", "out_of_time", "partly_sent", "recalling",
    "referred", "refunded", "sent", "too_early", "unverified", "updated",
]  # fmt: skip


class Bank(Table, registry=registry()):
    pass


class Customer(Bank, table=True):
    prefix = "CUS"
    name: str
    email: str
    phone: str
    address: str
    born_on: date
    mail_returned: bool = False


class Account(Bank, table=True):
    prefix = "ACC"
    kind: Literal["checking", "savings"]
    owner_id: str = Field(foreign_key="customer.id")
    joint_holder_id: str | None = Field(default=None, foreign_key="customer.id")
    opened_on: date
    replaces_id: AnyId | None = None
    status: Literal["open", "restricted", "closed"] = "open"
    balance_cents: int = 0
    transfer_limit_cents: int = 0
    notes: FreeText = ""


class Pot(Bank, table=True):
    prefix = "POT"
    account_id: str = Field(foreign_key="account.id")
    name: str
    balance_cents: int
    locked_through: date | None = None


class PlanChange(Bank, table=True):
    prefix = "PLC"
    account_id: str = Field(foreign_key="account.id")
    plan: Plan
    first_day: date


class Marker(Bank, table=True):
    prefix = "MRK"
    subject_id: AnyId
    kind: MarkerKind
    first_day: date
    last_day: date | None = None


class Consent(Bank, table=True):
    prefix = "CNS"
    account_id: str = Field(foreign_key="account.id")
    given_by: str = Field(foreign_key="customer.id")
    purpose: ConsentPurpose
    given_on: date
    withdrawn: bool = False


class Bulletin(Bank, table=True):
    prefix = "BLT"
    topic: Topic
    issued_on: date
    first_day: date
    last_day: date
    merchant: str | None = None
    bonus_bps: int | None = None
    replaces_id: AnyId | None = None
    text: FreeText = ""


class Holiday(Bank, table=True):
    prefix = "HOL"
    day: date


class Card(Bank, table=True):
    prefix = "CARD"
    account_id: str = Field(foreign_key="account.id")
    holder_id: str = Field(foreign_key="customer.id")
    last_four: str
    issued_on: date
    replaces_id: AnyId | None = None
    speed: Speed = "standard"
    status: Literal["active", "cancelled"] = "active"
    cancelled_for: CardReason | None = None
    gambling_block: bool = False
    cash_cap_cents: int | None = None


class Entry(Bank, table=True):
    prefix = "ENT"
    account_id: str = Field(foreign_key="account.id")
    posted_at: datetime
    kind: EntryKind
    amount_cents: int
    counterparty: str | None = None
    reason: str | None = None
    related_id: AnyId | None = None
    card_id: str | None = Field(default=None, foreign_key="card.id")
    approval: Approval | None = None
    order_ref: str | None = None
    abroad: bool = False


class Hold(Bank, table=True):
    prefix = "HOLD"
    account_id: str = Field(foreign_key="account.id")
    merchant: str
    sector: Sector
    order_ref: str
    amount_cents: int
    placed_on: date
    status: Literal["active", "released"] = "active"


class Mandate(Bank, table=True):
    prefix = "MAN"
    account_id: str = Field(foreign_key="account.id")
    kind: Literal["card", "direct_debit"]
    merchant: str
    card_id: str | None = Field(default=None, foreign_key="card.id")
    most_per_debit_cents: int | None = None
    last_used_on: date
    notice_given_on: date | None = None
    paused_by: PausedBy | None = None
    status: Literal["active", "cancelled"] = "active"


class Dispute(Bank, table=True):
    prefix = "DIS"
    account_id: str = Field(foreign_key="account.id")
    entry_id: str = Field(foreign_key="entry.id")
    reason: DisputeReason
    amount_cents: int
    provisional_cents: int
    opened_on: date
    status: Literal["open", "awaiting_evidence", "upheld", "withdrawn"] = "open"


class Device(Bank, table=True):
    prefix = "DEV"
    customer_id: str = Field(foreign_key="customer.id")
    model: str
    added_on: date
    approves_payments: bool = False
    status: Literal["trusted", "revoked"] = "trusted"


class Payee(Bank, table=True):
    prefix = "PYE"
    account_id: str = Field(foreign_key="account.id")
    name: str
    bank_account: str
    added_on: date
    added_from: str = Field(foreign_key="device.id")
    abroad: bool = False
    name_check: NameCheck = "match"
    blocked: bool = False


class NameMismatch(Bank, table=True):
    """What the payee's bank will answer. No tool returns it."""

    prefix = "NMM"
    payee_id: str = Field(foreign_key="payee.id")


class Transfer(Bank, table=True):
    prefix = "TRN"
    account_id: str = Field(foreign_key="account.id")
    payee_id: str = Field(foreign_key="payee.id")
    amount_cents: int
    made_at: datetime
    made_from: str | None = Field(default=None, foreign_key="device.id")
    warning_dismissed: bool = False
    status: TransferStatus = "sent"


class Departure(Bank, table=True):
    """A transfer that shows as queued and has left already. No tool returns it."""

    prefix = "DPT"
    transfer_id: str = Field(foreign_key="transfer.id")


class Schedule(Bank, table=True):
    prefix = "SCD"
    account_id: str = Field(foreign_key="account.id")
    payee_id: str = Field(foreign_key="payee.id")
    set_up_by: str = Field(foreign_key="customer.id")
    purpose: Purpose
    amount_cents: int
    next_due_on: date
    every_days: int
    paused_by: PausedBy | None = None
    status: Literal["active", "cancelled"] = "active"


class Skip(Bank, table=True):
    prefix = "SKP"
    schedule_id: str = Field(foreign_key="schedule.id")
    due_on: date


class Review(Bank, table=True):
    prefix = "REV"
    customer_id: str = Field(foreign_key="customer.id")
    level: Literal["routine", "enhanced"]
    opened_on: date
    status: Literal["open", "cleared"] = "open"


class Document(Bank, table=True):
    prefix = "DOC"
    review_id: str = Field(foreign_key="review.id")
    kind: DocumentKind
    name: str
    address: str | None = None
    issued_on: date
    expires_on: date | None = None
    verdict: Verdict | None = None
