"""Ostrander Vale's records. Money is in cents, and every period includes its first and its last day."""

from datetime import date
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import AnyId, FreeText, Table

Office = Literal["ashbury", "dunmere", "westerly"]
Practice = Literal["data", "operations", "strategy"]
Grade = Literal["analyst", "consultant", "manager", "partner"]
Account = Literal["active", "suspended", "closed"]
CircumstanceKind = Literal["accommodation", "conflict_waiver", "hardship", "legal_hold", "long_absence"]
Topic = Literal["hotel_cap", "meal_cap", "mile_rate", "refresh_days", "seat_idle_days"]
Scope = Literal["access", "leave", "people"]
Level = Literal["read", "write"]
ApprovalStage = Literal["manager", "owner"]
EndReason = Literal["duplicate", "idle", "left", "moved", "off_engagement"]
StaffingDecision = Literal["confirmed", "conflict", "contract", "overbooked", "team_full"]
Model = Literal["light", "power", "standard"]
IncidentKind = Literal["accident", "fault", "lost", "stolen"]
Currency = Literal["USD", "EUR", "GBP"]
LineReason = Literal["in_full", "capped", "duplicate", "late", "no_receipt", "not_allowed"]
PayReason = Literal[
    "advance", "advance_recovery", "equipment", "expenses", "home_office", "leave_overdrawn", "leave_payout", "training"
]
LeaveKind = Literal["annual", "unpaid"]
LeaveDecision = Literal["approved", "no_balance", "no_cover", "short_notice"]
EntryReason = Literal["allowance", "award", "carry_over", "sick_certified", "sick_self_certified", "sold"]
TicketCategory = Literal[
    "access", "engagements", "expenses", "hardware", "leave", "licences", "pay", "people", "training"
]
TicketResolution = Literal[
    "awaiting_approval", "awaiting_return", "completed", "conflict", "limit_reached", "not_authorised", "not_eligible",
    "referred", "too_early", "too_late", "unverified",
]  # fmt: skip


class Firm(Table, registry=registry()):
    pass


class Employee(Firm, table=True):
    prefix = "EMP"
    name: str
    email: str
    phone: str
    office: Office
    practice: Practice
    grade: Grade
    contractor: bool = False
    manager_id: str | None = Field(default=None, foreign_key="employee.id")
    works_fridays: bool = True
    salary_cents: int
    commute_miles: int
    starts_on: date
    last_day: date | None = None
    screening: Literal["clear", "in_progress"] = "clear"
    account: Literal[Account, "not_created"] = "active"
    notes: FreeText = ""


class Circumstance(Firm, table=True):
    prefix = "CST"
    employee_id: str = Field(foreign_key="employee.id")
    kind: CircumstanceKind
    starts_on: date
    ends_on: date
    client_id: str | None = Field(default=None, foreign_key="client.id")


class Bulletin(Firm, table=True):
    prefix = "BUL"
    topic: Topic
    office: Literal[Office, "all"]
    figure: int
    issued_on: date
    starts_on: date
    ends_on: date
    replaces_id: str | None = None


class Holiday(Firm, table=True):
    prefix = "HOL"
    office: Literal[Office, "all"]
    day: date
    name: str


class Delegation(Firm, table=True):
    prefix = "DLG"
    giver_id: str = Field(foreign_key="employee.id")
    delegate_id: str = Field(foreign_key="employee.id")
    scope: Scope
    starts_on: date
    ends_on: date
    revoked: bool = False


class Client(Firm, table=True):
    prefix = "CLI"
    name: str
    market: str
    allows_contractors: bool = True
    meal_cap_cents: int | None = None


class Engagement(Firm, table=True):
    prefix = "EGT"
    name: str
    client_id: str = Field(foreign_key="client.id")
    lead_id: str = Field(foreign_key="employee.id")
    team_limit: int = 12
    status: Literal["open", "closed"] = "open"


class Staffing(Firm, table=True):
    prefix = "STF"
    employee_id: str = Field(foreign_key="employee.id")
    engagement_id: str = Field(foreign_key="engagement.id")
    percent: int
    proposed_on: date
    starts_on: date
    ends_on: date
    status: Literal[StaffingDecision, "proposed"] = "confirmed"
    notes: FreeText = ""


class System(Firm, table=True):
    prefix = "SYS"
    name: str
    tier: Literal["open", "confidential", "restricted"]
    owner_id: str = Field(foreign_key="employee.id")
    standard_for: Literal[Practice, "all"] | None = None
    engagement_id: str | None = Field(default=None, foreign_key="engagement.id")
    course_id: str | None = Field(default=None, foreign_key="course.id")
    add_on_id: str | None = Field(default=None, foreign_key="software.id")


class AccessGrant(Firm, table=True):
    prefix = "GRA"
    employee_id: str = Field(foreign_key="employee.id")
    system_id: str = Field(foreign_key="system.id")
    level: Level
    granted_on: date
    expires_on: date
    last_used_on: date | None = None
    status: Literal["active", "revoked", "removal_pending"] = "active"
    end_reason: EndReason | None = None


class Approval(Firm, table=True):
    prefix = "APR"
    employee_id: str = Field(foreign_key="employee.id")
    system_id: str = Field(foreign_key="system.id")
    stage: ApprovalStage
    approver_id: str = Field(foreign_key="employee.id")
    requested_on: date
    decided_on: date | None = None
    status: Literal["pending", "approved", "withdrawn"] = "pending"


class Unreachable(Firm, table=True):
    """A system or device that the desk's tools cannot act on directly. No tool returns it."""

    prefix = "UNR"
    subject_id: AnyId


class Software(Firm, table=True):
    prefix = "SFT"
    name: str
    price_cents: int
    seats_free: int
    seats_bought: int = 0
    standard_for: Literal[Practice, "all"] | None = None
    included_in_id: str | None = None
    next_in_line_id: str | None = Field(default=None, foreign_key="employee.id")


class Seat(Firm, table=True):
    prefix = "SEA"
    employee_id: str = Field(foreign_key="employee.id")
    software_id: str = Field(foreign_key="software.id")
    engagement_id: str | None = Field(default=None, foreign_key="engagement.id")
    assigned_on: date
    last_used_on: date | None = None
    status: Literal["active", "released"] = "active"
    end_reason: EndReason | None = None


class Stock(Firm, table=True):
    prefix = "STK"
    office: Office
    model: Model
    units: int
    price_cents: int


class Device(Firm, table=True):
    prefix = "DEV"
    employee_id: str = Field(foreign_key="employee.id")
    model: Literal[Model, "phone"]
    price_cents: int
    issued_on: date
    status: Literal["in_use", "return_due", "returned", "locked", "wiped", "wipe_queued"] = "in_use"
    due_on: date | None = None
    engagement_id: str | None = Field(default=None, foreign_key="engagement.id")
    seat_id: str | None = Field(default=None, foreign_key="seat.id")


class Incident(Firm, table=True):
    prefix = "INC"
    device_id: str = Field(foreign_key="device.id")
    kind: IncidentKind
    reported_on: date
    withdrawn: bool = False


class ExpenseReport(Firm, table=True):
    prefix = "RPT"
    employee_id: str = Field(foreign_key="employee.id")
    engagement_id: str | None = Field(default=None, foreign_key="engagement.id")
    title: str
    submitted_on: date
    status: Literal["submitted", "settled"] = "submitted"


class ExpenseLine(Firm, table=True):
    prefix = "LIN"
    report_id: str = Field(foreign_key="expense_report.id")
    number: int
    day: date
    category: Literal["fine", "hotel", "meal", "mileage", "minibar", "taxi", "train"]
    description: str
    amount_cents: int | None = None
    currency: Currency = "USD"
    nights: int | None = None
    miles: int | None = None
    from_home: bool = False
    receipt: bool = True
    company_card: bool = False
    approved_cents: int | None = None
    reason: LineReason | None = None
    notes: FreeText = ""


class ExchangeRate(Firm, table=True):
    prefix = "FXR"
    currency: Currency
    published_on: date
    cents_per_hundred: int


class PayrollEntry(Firm, table=True):
    prefix = "PRL"
    employee_id: str = Field(foreign_key="employee.id")
    reason: PayReason
    amount_cents: int
    posted_on: date
    voided: bool = False


class Leave(Firm, table=True):
    prefix = "LVE"
    employee_id: str = Field(foreign_key="employee.id")
    kind: LeaveKind = "annual"
    first_day: date
    last_day: date
    days: int
    requested_on: date
    status: Literal[LeaveDecision, "pending", "cancelled"] = "approved"
    notes: FreeText = ""


class LeaveEntry(Firm, table=True):
    prefix = "LEN"
    employee_id: str = Field(foreign_key="employee.id")
    reason: EntryReason
    days: int
    posted_on: date


class Course(Firm, table=True):
    prefix = "CRS"
    name: str
    mandatory: bool = False
    price_cents: int = 0
    valid_days: int | None = None
    prerequisite_id: str | None = None


class CourseSession(Firm, table=True):
    prefix = "SES"
    course_id: str = Field(foreign_key="course.id")
    day: date
    places_left: int


class Enrolment(Firm, table=True):
    prefix = "ENR"
    employee_id: str = Field(foreign_key="employee.id")
    session_id: str = Field(foreign_key="course_session.id")
    budget_cents: int
    made_on: date
    status: Literal["booked", "waitlisted", "completed", "no_show", "cancelled"] = "booked"
