"""Corvane Mobile's records. Money is in cents, and data in megabytes."""

from datetime import date, datetime
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import FreeText, Table

ACCESS_POINT = "net.corvane"
MESSAGE_CENTRE = "pix.corvane"

Role = Literal["holder", "manager", "member"]
Zone = Literal["home", "near", "far"]
Suspension = Literal["unpaid", "lost", "paused", "security"]
Feature = Literal[
    "content_filter", "incoming_calls", "picture_messages", "premium_texts", "roaming", "voicemail", "wifi_calling"
]
ItemKind = Literal["plan", "addon", "roaming_day", "premium_text", "late_fee"]
ChargeReason = Literal["esim", "plan_change", "reconnection", "resumption"]
CreditReason = Literal["duplicate", "goodwill", "late_fee", "outage", "premium", "roaming"]
Finding = Literal["handset_fault", "local_network", "number_routing", "partner_network", "sim_damaged"]
TicketCategory = Literal["billing", "technical"]
TicketResolution = Literal[
    "awaiting_approval", "awaiting_payment", "credited", "declined", "escalated", "fixed", "not_eligible", "outage",
    "referred", "unverified",
]  # fmt: skip


class Carrier(Table, registry=registry()):
    pass


class Account(Carrier, table=True):
    prefix = "ACC"
    card_last4: str
    priority_care: bool = False


class Customer(Carrier, table=True):
    prefix = "CUS"
    account_id: str = Field(foreign_key="account.id")
    name: str
    email: str
    role: Role


class Plan(Carrier, table=True):
    prefix = "PLN"
    name: str
    monthly_cents: int
    data_mb: int
    when_used_up: Literal["stops", "slows"]
    hotspot: bool
    included_zone: Zone | None = None
    on_sale: bool = True


class Addon(Carrier, table=True):
    """A boost has `data_mb`, and a travel pass has `zone` and `days`."""

    prefix = "ADD"
    name: str
    price_cents: int
    data_mb: int | None = None
    zone: Zone | None = None
    days: int | None = None


class Area(Carrier, table=True):
    prefix = "AREA"
    name: str
    zone: Zone
    indoor_coverage: Literal["good", "weak"] = "good"


class Outage(Carrier, table=True):
    prefix = "OTG"
    area_id: str = Field(foreign_key="area.id")
    affects: Literal["everything", "data"]
    planned: bool = False
    began_at: datetime
    ended_at: datetime | None = None


class Line(Carrier, table=True):
    prefix = "LIN"
    user_id: str = Field(foreign_key="customer.id")
    number: str
    plan_id: str = Field(foreign_key="plan.id")
    home_town: str
    renews_on: date
    data_used_mb: int
    suspension: Suspension | None = None
    suspended_on: date | None = None
    handset_bought_on: date
    handset_blocklisted: bool = False
    content_filter: bool = False
    incoming_calls: bool = True
    picture_messages: bool = True
    premium_texts: bool = True
    roaming: bool = True
    voicemail: bool = True
    wifi_calling: bool = False
    notes: FreeText = ""


class Provisioning(Carrier, table=True):
    """What the network itself holds of a line."""

    prefix = "PRV"
    line_id: str = Field(foreign_key="line.id")
    in_step: bool = True
    routes_incoming_calls: bool = True
    refreshed_on: date | None = None
    settings_sent: bool = False


class Sim(Carrier, table=True):
    prefix = "SIM"
    line_id: str = Field(foreign_key="line.id")
    kind: Literal["card", "esim"]
    status: Literal["waiting", "active", "retired", "void"]
    issued_on: date
    puk: str
    activation_code: str | None = None
    code_expires_on: date | None = None


class Purchase(Carrier, table=True):
    prefix = "PUR"
    line_id: str = Field(foreign_key="line.id")
    addon_id: str = Field(foreign_key="addon.id")
    name: str
    price_cents: int
    data_mb: int | None
    zone: Zone | None
    starts_on: date
    ends_on: date

    def covers(self, day: date) -> bool:
        return self.starts_on <= day <= self.ends_on


class Bill(Carrier, table=True):
    prefix = "BILL"
    account_id: str = Field(foreign_key="account.id")
    issued_on: date
    due_on: date
    total_cents: int = 0
    paid_on: date | None = None
    extended_to: date | None = None


class BillItem(Carrier, table=True):
    prefix = "ITM"
    bill_id: str = Field(foreign_key="bill.id")
    line_id: str = Field(foreign_key="line.id")
    kind: ItemKind
    description: str
    day: date
    amount_cents: int


class Charge(Carrier, table=True):
    prefix = "CHG"
    line_id: str = Field(foreign_key="line.id")
    reason: ChargeReason
    amount_cents: int
    made_on: date


class Credit(Carrier, table=True):
    prefix = "CRD"
    line_id: str = Field(foreign_key="line.id")
    reason: CreditReason
    amount_cents: int
    made_on: date


class Report(Carrier, table=True):
    """A phone's latest diagnostic report. It is for the engineers, and no tool returns it."""

    prefix = "RPT"
    line_id: str = Field(foreign_key="line.id")
    readings: list[str]


class Escalation(Carrier, table=True):
    prefix = "ENG"
    line_id: str = Field(foreign_key="line.id")
    report_id: str | None = Field(default=None, foreign_key="report.id")
    finding: Finding
    note: FreeText = ""
