"""The tables of the payroll and payables desk. Each docstring is shown to the agent. Money is in whole dollars."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import Db
from thinkingbox.live import FreeLines, LiveTable
from thinkingbox_sandboxes.shared.dates import recurrences

DAYS_IN_PERIOD = 41
PayKind = Literal["bonus", "allowance", "holiday"]


class Record(LiveTable, registry=registry()):
    history: FreeLines = []


class Company(Record, table=True):
    """The companies of the group."""

    prefix = "COM"
    listed = ("name",)

    name: str


class Account(Record, table=True):
    """Bank accounts, in dollars. One may not end a day below zero, and draws any shortfall from the account that it is
    covered by. A day's payments from it, transfers and sweeps aside, may not pass daily_limit. A closed one can neither
    pay nor receive. scheduled counts this period's open bills, purchase orders and claims.
    """

    prefix = "ACC"
    listed = ("name", "company_id", "balance", "status")

    name: str
    company_id: str = Field(foreign_key="company.id")
    balance: int = 0
    daily_limit: int = 0
    covered_by_id: str | None = None
    facility_id: str | None = None
    status: Literal["open", "closed"] = "open"
    balance_went_to_id: str | None = None

    def computed(self, db: Db) -> dict[str, int]:
        return {"scheduled": _open_total(db, account_id=self.id)}


class Facility(Record, table=True):
    """Banks' payment facilities. All that the accounts under one pay from Monday to Friday, transfers and sweeps aside, may
    not pass weekly_limit, which no waiver lifts. scheduled counts this period's open bills, purchase orders and claims.
    """

    prefix = "FAC"
    listed = ("name", "weekly_limit")

    name: str
    weekly_limit: int = 0

    def computed(self, db: Db) -> dict[str, int]:
        accounts = db.find(Account, facility_id=self.id)
        return {"scheduled": sum(_open_total(db, account_id=account.id) for account in accounts)}


class Transfer(Record, table=True):
    """Cash that moves between our accounts on a day, and then any every_weeks."""

    prefix = "TRF"
    listed = ("from_id", "to_id", "amount", "day")
    sorted_by = "-day"

    from_id: str = Field(foreign_key="account.id")
    to_id: str = Field(foreign_key="account.id")
    amount: int
    day: date
    every_weeks: int | None = None
    is_top_up: bool = False

    def days(self, last: date) -> list[date]:
        return recurrences(self.day, self.every_weeks, last) if self.every_weeks else [self.day]


class Sweep(Record, table=True):
    """Quarterly sweeps. At the end of next_on, each moves whatever an open account holds above keep to another."""

    prefix = "SWP"
    listed = ("from_id", "to_id", "next_on")
    sorted_by = "next_on"

    from_id: str = Field(foreign_key="account.id")
    to_id: str = Field(foreign_key="account.id")
    next_on: date
    keep: int = 0


class LimitWaiver(Record, table=True):
    """What the bank has added to an account's daily limit for one day."""

    prefix = "WVR"
    listed = ("account_id", "day", "extra")
    sorted_by = "-day"

    account_id: str = Field(foreign_key="account.id")
    day: date
    extra: int


class Receipt(Record, table=True):
    """Money that comes in on due_on, from customers, funders and vendors."""

    prefix = "RCT"
    listed = ("description", "account_id", "amount", "due_on")
    sorted_by = "due_on"

    description: str
    account_id: str = Field(foreign_key="account.id")
    amount: int
    due_on: date
    vendor_id: str | None = None
    blanket_id: str | None = None


class Budget(Record, table=True):
    """This period's budgets and grants, which may not be overspent. A grant passes match_percent of each cost on to its
    match budget. left is amount less spent, after budget moves. committed counts this period's open bills, purchase orders
    and claims that are coded to its own cost centres.
    """

    prefix = "BUD"
    listed = ("name", "company_id", "kind", "left")

    name: str
    company_id: str = Field(foreign_key="company.id")
    kind: Literal["operating", "grant"] = "operating"
    amount: int
    spent: int
    match_budget_id: str | None = None
    match_percent: int = 0

    def computed(self, db: Db) -> dict[str, int]:
        gained = sum(move.amount for move in db.find(BudgetMove, to_id=self.id))
        given = sum(move.amount for move in db.find(BudgetMove, from_id=self.id))
        committed = sum(_open_total(db, cost_centre_id=centre.id) for centre in db.find(CostCentre, budget_id=self.id))
        return {"left": self.amount - self.spent + gained - given, "committed": committed}

    def shares(self, cost: int) -> list[tuple[str, int]]:
        """Return the id of each budget that bears a cost, with its part."""
        return _shares(cost, self.id, self.match_budget_id, self.match_percent)


class BudgetMove(Record, table=True):
    """Money that has been moved between operating budgets."""

    prefix = "MOV"
    listed = ("from_id", "to_id", "amount")

    from_id: str = Field(foreign_key="budget.id")
    to_id: str = Field(foreign_key="budget.id")
    amount: int


class CostCentre(Record, table=True):
    """Departments and projects. Pay and every other cost that is coded to one is charged to its budget when it is paid,
    less recharge_percent, which is charged to the budget of the centre that it is recharged to.
    """

    prefix = "CTR"
    listed = ("name", "company_id", "budget_id")

    name: str
    company_id: str = Field(foreign_key="company.id")
    budget_id: str = Field(foreign_key="budget.id")
    recharged_to_id: str | None = None
    recharge_percent: int = 0

    def shares(self, cost: int) -> list[tuple[str, int]]:
        """Return the id of each cost centre that bears a cost, with its part."""
        return _shares(cost, self.id, self.recharged_to_id, self.recharge_percent)


class PayGroup(Record, table=True):
    """Payrolls. Each runs on next_on and then every_weeks, when its employees' gross pay leaves its account."""

    prefix = "PGR"
    listed = ("name", "account_id", "next_on", "every_weeks")

    name: str
    account_id: str = Field(foreign_key="account.id")
    next_on: date
    every_weeks: int = 2

    def days(self, last: date) -> list[date]:
        return recurrences(self.next_on, self.every_weeks, last)


class Employee(Record, table=True):
    """Staff, who work for the company of their cost centre. A run pays hourly_rate times weekly_hours for each of its weeks,
    in full, from the first run on or after starts_on to the first on or after leaves_on.
    """

    prefix = "EMP"
    listed = ("name", "cost_centre_id", "pay_group_id", "weekly_hours")

    name: str
    cost_centre_id: str = Field(foreign_key="cost_centre.id")
    pay_group_id: str = Field(foreign_key="pay_group.id")
    hourly_rate: int
    weekly_hours: int = 40
    protected_pay: int
    holiday_hours: int = 0
    starts_on: date
    leaves_on: date | None = None

    def is_employed(self, day: date) -> bool:
        return self.starts_on <= day <= (self.leaves_on or date.max)

    def gross_pay(self, group: PayGroup, day: date) -> int:
        """Return what the group's run on a day pays."""
        previous_run = day - timedelta(weeks=group.every_weeks)
        if self.starts_on > day or (self.leaves_on or date.max) <= previous_run:
            return 0
        return self.hourly_rate * self.weekly_hours * group.every_weeks


class Deduction(Record, table=True):
    """What each run takes from pay and sends to a payee, priority 1 first. One that would leave less than protected_pay is
    skipped, which only savings may be.
    """

    prefix = "DED"
    listed = ("employee_id", "kind", "amount", "priority")

    employee_id: str = Field(foreign_key="employee.id")
    kind: Literal["court_order", "dues", "savings"]
    amount: int
    priority: int
    payee_id: str = Field(foreign_key="vendor.id")
    ignores_hold: bool = False
    paused: bool = False


class Advance(Record, table=True):
    """Loans to staff, paid from an account on pay_on. Each later run returns an instalment to that account, if the pay left
    above protected_pay after deductions bears all of it. A leaver's must be repaid by their last run.
    """

    prefix = "ADV"
    listed = ("employee_id", "owed", "pay_on")
    sorted_by = "pay_on"

    employee_id: str = Field(foreign_key="employee.id")
    account_id: str = Field(foreign_key="account.id")
    pay_on: date
    owed: int
    instalment: int


class Scheme(Record, table=True):
    """Benefits, whose members are counted each Monday. A member must work min_hours, and for the scheme's company if it has
    one. Members may not outnumber places plus extra_places, and a scheme with any needs min_members, counting
    paid_vacancies. Everyone in its automatic pay group who works min_hours is a member too. At each count, any premium
    is paid for each member, from the scheme's account and coded to its cost centre. enrolled counts today's enrolments.
    """

    prefix = "SCH"
    listed = ("name", "benefit", "company_id", "min_hours")

    name: str
    benefit: Literal["health", "dental", "pension", "childcare"]
    company_id: str | None = None
    min_hours: int = 16
    min_members: int = 1
    places: int
    extra_places: int = 0
    paid_vacancies: int = 0
    automatic_group_id: str | None = None
    premium: int = 0
    account_id: str | None = None
    cost_centre_id: str | None = None

    def takes_automatically(self, employee: Employee) -> bool:
        return employee.pay_group_id == self.automatic_group_id and employee.weekly_hours >= self.min_hours

    def computed(self, db: Db) -> dict[str, int]:
        started = [each for each in db.find(Enrolment, scheme_id=self.id) if each.starts_on <= db.today]
        return {"enrolled": len(started)}


class Enrolment(Record, table=True):
    """Places in schemes, from starts_on until the employee leaves."""

    prefix = "ENR"
    listed = ("employee_id", "scheme_id", "starts_on")

    employee_id: str = Field(foreign_key="employee.id")
    scheme_id: str = Field(foreign_key="scheme.id")
    starts_on: date


class Approver(Record, table=True):
    """Staff who sign payments, on the day that each is paid: up to item_limit for one, and weekly_limit from Monday to
    Friday. A payment of more than its approver's countersign_above is signed by their countersigner too, within that
    person's limits. Nobody may sign after leaving, or be approver or signer of a payment to themselves.
    """

    prefix = "APR"
    listed = ("employee_id", "company_id", "item_limit")

    employee_id: str = Field(foreign_key="employee.id")
    company_id: str = Field(foreign_key="company.id")
    item_limit: int
    weekly_limit: int = 0
    countersigner_id: str | None = None
    countersign_above: int | None = None

    def signatures(self, amount: int) -> list[str]:
        """Return the approvers who must sign for this amount, in person or through a delegate."""
        if self.countersigner_id and amount > (self.countersign_above or 0):
            return [self.id, self.countersigner_id]
        return [self.id]


class Delegation(Record, table=True):
    """From first_day to last_day, a delegate signs and countersigns in an approver's place, within the delegate's own limits."""

    prefix = "DLG"
    listed = ("approver_id", "delegate_id", "first_day", "last_day")
    sorted_by = "first_day"

    approver_id: str = Field(foreign_key="approver.id")
    delegate_id: str = Field(foreign_key="approver.id")
    first_day: date
    last_day: date


def signer_id(approver_id: str, day: date, delegations: Iterable[Delegation]) -> str:
    """Return who signs for an approver on a day."""
    for each in delegations:
        if each.approver_id == approver_id and each.first_day <= day <= each.last_day:
            return each.delegate_id
    return approver_id


class Vendor(Record, table=True):
    """Suppliers and other payees, shared by the group. One with a factor is paid through that vendor, and so through any
    factor of its own. A hold stops every payment and deduction to or through a vendor, unless it ignores_hold, and every
    receipt from it. What was stopped is paid on held_until.
    """

    prefix = "VEN"
    listed = ("name", "held_until")

    name: str
    factor_id: str | None = None
    held_until: date | None = None
    in_dispute_with_id: str | None = None

    def is_held(self, day: date) -> bool:
        return self.held_until is not None and day < self.held_until


class BlanketOrder(Record, table=True):
    """Agreements with vendors. A payment under one adds to its drawn, and to that of any agreement that it is part of.
    drawn may not pass value plus extension. A receipt under one is its rebate, and is lost unless drawn has reached
    rebate_target by its day.
    """

    prefix = "BLK"
    listed = ("vendor_id", "value", "drawn")

    vendor_id: str = Field(foreign_key="vendor.id")
    value: int
    drawn: int
    extension: int = 0
    rebate_target: int = 0
    part_of_id: str | None = None


class CreditNote(Record, table=True):
    """Vendors' credits. Each comes off the bill that it is kept for, or else off that vendor's next bills to be paid."""

    prefix = "CRN"
    listed = ("vendor_id", "amount")

    vendor_id: str = Field(foreign_key="vendor.id")
    amount: int
    kept_for_id: str | None = None


class Card(Record, table=True):
    """Company cards. A charge is paid from the card's account that day, and comes out of its limit_left and that of
    any main card. A card works only while its holder works for its company.
    """

    prefix = "CRD"
    listed = ("holder_id", "company_id", "limit_left")

    holder_id: str = Field(foreign_key="employee.id")
    company_id: str = Field(foreign_key="company.id")
    account_id: str = Field(foreign_key="account.id")
    limit_left: int = 0
    main_card_id: str | None = None


class Cost(Record):
    """The columns of everything that is coded to a cost centre, apart from regular pay."""

    sorted_by = "pay_on"

    description: str
    amount: int
    cost_centre_id: str = Field(foreign_key="cost_centre.id")
    pay_on: date
    every_weeks: int | None = None
    status: Literal["open", "paid", "cancelled"] = "open"

    def days(self, last: date) -> list[date]:
        """Return the days on which it falls due, up to and including `last`."""
        if self.status != "open" or self.pay_on > last:
            return []
        return recurrences(self.pay_on, self.every_weeks, last) if self.every_weeks else [self.pay_on]


class Subscription(Cost, table=True):
    """Charges to cards, on pay_on and then every_weeks."""

    prefix = "SUB"
    listed = ("description", "card_id", "amount", "pay_on")

    card_id: str = Field(foreign_key="card.id")


class Payment(Cost):
    """A cost that is paid straight from an account."""

    account_id: str = Field(foreign_key="account.id")
    approver_id: str | None = None


class StaffPayment(Payment):
    """A payment to an employee, outside the pay run."""

    employee_id: str = Field(foreign_key="employee.id")


class PayItem(StaffPayment, table=True):
    """Extra pay, which goes out whole and apart from the pay run, on pay_on and then any every_weeks."""

    prefix = "PIT"
    listed = ("employee_id", "kind", "amount", "pay_on", "status")

    kind: PayKind


class Claim(StaffPayment, table=True):
    """Expense claims, paid on pay_on."""

    prefix = "CLM"
    listed = ("employee_id", "amount", "pay_on", "status")


class VendorPayment(Payment):
    """A payment for a vendor's supplies."""

    vendor_id: str = Field(foreign_key="vendor.id")
    blanket_id: str | None = None
    ignores_hold: bool = False


class Bill(VendorPayment, table=True):
    """Vendors' invoices, paid on pay_on, less any discount up to discount_until. One for an order is a charge on top of it."""

    prefix = "BIL"
    listed = ("vendor_id", "reference", "amount", "pay_on", "status")

    reference: str
    due_on: date
    discount: int = 0
    discount_until: date | None = None
    order_id: str | None = None
    query: str = ""


class PurchaseOrder(VendorPayment, table=True):
    """Orders to vendors, paid on pay_on. received is the value of what has come so far."""

    prefix = "PUR"
    listed = ("vendor_id", "amount", "pay_on", "status")

    received: int = 0


class Contract(VendorPayment, table=True):
    """Rent and services that we pay on pay_on and then every_weeks."""

    prefix = "CON"
    listed = ("vendor_id", "amount", "pay_on", "every_weeks")


class DirectDebit(VendorPayment, table=True):
    """What vendors collect, with no approver, on pay_on and then every_weeks."""

    prefix = "DEB"
    listed = ("vendor_id", "amount", "pay_on", "every_weeks")


COSTS: tuple[type[Cost], ...] = (Bill, PurchaseOrder, Contract, DirectDebit, PayItem, Claim, Subscription)


def _shares(cost: int, own_id: str, other_id: str | None, percent: int) -> list[tuple[str, int]]:
    if not other_id:
        return [(own_id, cost)]
    passed_on = cost * percent // 100
    return [(own_id, cost - passed_on), (other_id, passed_on)]


def _open_total(db: Db, **equal: str) -> int:
    last = db.today + timedelta(days=DAYS_IN_PERIOD)
    tables: tuple[type[Payment], ...] = (Bill, PurchaseOrder, Claim)
    return sum(row.amount for table in tables for row in db.find(table, **equal) if row.days(last))
