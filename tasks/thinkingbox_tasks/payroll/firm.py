"""One company of the group and a sister company, in which a request and its hazards, or the background, plant records."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from thinkingbox import Terms, World
from thinkingbox_sandboxes.payroll.tables import (
    Account,
    Advance,
    Approver,
    Bill,
    BlanketOrder,
    Budget,
    Card,
    Claim,
    Company,
    Contract,
    CostCentre,
    Deduction,
    Delegation,
    DirectDebit,
    Employee,
    Enrolment,
    Facility,
    PayGroup,
    PayItem,
    PayKind,
    PurchaseOrder,
    Receipt,
    Scheme,
    Subscription,
    Transfer,
    Vendor,
)
from thinkingbox_sandboxes.shared.dates import roll_forward
from thinkingbox_tasks.payroll.forecast import Forecast, Outlay
from thinkingbox_tasks.shared.people import LAST_NAMES, STREETS, person, town

COUNTERSIGN_ABOVE = 3_000
_TRADES = ("Foods", "Logistics", "Engineering", "Print", "Care Homes", "Textiles", "Marine", "Studios", "Nurseries")
_DEPARTMENTS = ("Sales", "Workshop", "Research", "Facilities", "Marketing", "Dispatch", "Design", "Quality", "Training")
_VENDORS = ("& Sons", "Supplies", "Services", "Partners", "Trading", "Commercial", "Associates", "Holdings")
_GOODS = ("Packaging", "Shelving", "Workwear", "Spare parts", "Signage", "Laptops", "Raw materials", "Tooling")
_SERVICES = ("Rent", "Cleaning", "Security", "Agency staff", "Haulage", "Equipment lease", "Catering")
_DEBITS = ("Power", "Insurance", "Loan repayment", "Fuel", "Local levy", "Telephones")
_SUBSCRIPTIONS = ("Hosting", "Online advertising", "Design software", "Job board", "Courier account", "Trade data")


@dataclass(frozen=True)
class Route:
    """Where a payment is coded, who signs it, and what it is paid from."""

    centre: CostCentre
    budget: Budget
    account: Account
    approver: Approver

    def paid_from(self, account: Account) -> "Route":
        return replace(self, account=account)

    def coded_to(self, centre: CostCentre) -> "Route":
        return replace(self, centre=centre)

    def signed_by(self, approver: Approver) -> "Route":
        return replace(self, approver=approver)

    def outlay(self, day: date, amount: int) -> Outlay:
        return Outlay([day], amount, self.account.id, self.centre.id, self.approver.id)


class Firm(Forecast):
    """`office` pays the company's staff and everyday costs, and `at_sister` the sister's. The spares have room for any fix."""

    def __init__(self, world: World[Terms]) -> None:
        super().__init__(world)
        self.company, self.sister = (self.add(Company(name=f"{town(world)} {world.pick(*_TRADES)}")) for _ in range(2))
        self._payrolls: dict[str, tuple[CostCentre, PayGroup]] = {}
        self.office, self.at_sister = self._head_office(self.company), self._head_office(self.sister)
        self.payroll = self._payrolls[self.company.id][1]
        self.spare_account = self.account(balance=world.between(50_000, 90_000), daily_limit=30_000)
        self.spare_budget = self.budget()
        self.spare_budget.amount += world.between(300, 600) * 100
        self.spare_approver = self.approver(weekly_limit=40_000)
        self.spare_card = self.card(self.employee(), self.spare_account, limit_left=22_000)

    def _head_office(self, company: Company) -> Route:
        account, budget = self.account(company), self.budget(company)
        centre = self.centre(budget)
        self._payrolls[company.id] = (centre, self.pay_group(account))
        return Route(centre, budget, account, self.approver(company))

    def route(self, company: Company | None = None) -> Route:
        """Plant a department with a budget, an account and an approver of its own."""
        budget = self.budget(company)
        return Route(self.centre(budget), budget, self.account(company), self.approver(company))

    def weekday(self, first: int, last: int) -> date:
        """Return a weekday that is about so many days from today."""
        return roll_forward(self.world.day(self.world.between(first, last)))

    def account(self, company: Company | None = None, **fields: Any) -> Account:
        company = company or self.company
        name = f"{company.name} {self.world.between(1000, 9999)}"
        return self.add(Account(name=name, company_id=company.id, **fields))

    def facility(self, *accounts: Account) -> Facility:
        facility = self.add(Facility(name=f"{self.world.pick(*LAST_NAMES)} Bank {self.world.between(100, 999)}"))
        for account in accounts:
            account.facility_id = facility.id
        return facility

    def standing_transfer(self, source: Account, target: Account, amount: int, every_weeks: int) -> Transfer:
        day = self.weekday(1, 4)
        return self.add(Transfer(from_id=source.id, to_id=target.id, amount=amount, day=day, every_weeks=every_weeks))

    def budget(self, company: Company | None = None) -> Budget:
        spent = self.world.between(40, 600) * 100
        name = f"{self.world.pick(*STREETS)} {self.world.pick('site', 'programme', 'division')}"
        return self.add(Budget(name=name, company_id=(company or self.company).id, amount=spent, spent=spent))

    def make_grant(self, budget: Budget, match: Budget, percent: int) -> None:
        budget.name = f"{self.world.pick(*LAST_NAMES)} Foundation grant"
        budget.kind, budget.match_budget_id, budget.match_percent = "grant", match.id, percent

    def centre(self, budget: Budget) -> CostCentre:
        name = f"{self.world.pick(*_DEPARTMENTS)} {self.world.between(10, 99)}"
        return self.add(CostCentre(name=name, company_id=budget.company_id, budget_id=budget.id))

    def recharge(self, centre: CostCentre, target: CostCentre, percent: int) -> None:
        centre.recharged_to_id, centre.recharge_percent = target.id, percent

    def pay_group(self, account: Account, staff: int = 0, company: Company | None = None) -> PayGroup:
        world = self.world
        name = f"{town(world)} {world.pick('staff', 'works', 'branch')} payroll"
        group = self.add(PayGroup(name=name, account_id=account.id, next_on=world.day(world.pick(4, 11))))
        for _ in range(staff):
            self.employee(company, pay_group_id=group.id)
        return group

    def employee(self, company: Company | None = None, **fields: Any) -> Employee:
        world = self.world
        centre, group = self._payrolls[(company or self.company).id]
        usual: dict[str, Any] = {
            "cost_centre_id": centre.id,
            "pay_group_id": group.id,
            "hourly_rate": world.between(30, 44),
            "protected_pay": world.between(7, 10) * 100,
            "holiday_hours": world.between(0, 60),
            "starts_on": world.day(-world.between(400, 3_000)),
        }
        return self.add(Employee(name=person(world).name, **(usual | fields)))

    def approver(self, company: Company | None = None, holder: Employee | None = None, **fields: Any) -> Approver:
        holder = holder or self.employee(company)
        usual: dict[str, Any] = {
            "company_id": (company or self.company).id,
            "item_limit": self.world.pick(20, 25) * 1_000,
        }
        return self.add(Approver(employee_id=holder.id, **(usual | fields)))

    def countersign(self, approver: Approver, countersigner: Approver) -> None:
        approver.countersigner_id, approver.countersign_above = countersigner.id, COUNTERSIGN_ABOVE

    def delegation(self, approver: Approver, delegate: Approver, day: date) -> Delegation:
        """Plant a delegation for the week of a day."""
        monday = day - timedelta(days=day.weekday())
        friday = monday + timedelta(days=4)
        return self.add(Delegation(approver_id=approver.id, delegate_id=delegate.id, first_day=monday, last_day=friday))

    def card(self, holder: Employee, account: Account, company: Company | None = None, **fields: Any) -> Card:
        company = company or self.company
        return self.add(Card(holder_id=holder.id, company_id=company.id, account_id=account.id, **fields))

    def vendor(self, **fields: Any) -> Vendor:
        world = self.world
        return self.add(
            Vendor(name=f"{world.pick(*LAST_NAMES)} {world.pick(*STREETS)} {world.pick(*_VENDORS)}", **fields)
        )

    def blanket(self, vendor: Vendor, **fields: Any) -> BlanketOrder:
        drawn = self.world.between(100, 700) * 100
        return self.add(BlanketOrder(vendor_id=vendor.id, value=drawn, drawn=drawn, **fields))

    def scheme(self, benefit: str, company: Company | None, members: int, **fields: Any) -> Scheme:
        """Plant a scheme with some members and one place more, for one company or for the whole group."""
        usual: dict[str, Any] = {
            "benefit": benefit,
            "places": members + 1,
            "company_id": company.id if company else None,
        }
        scheme = self.add(Scheme(name=f"{self.world.pick(*STREETS)} {benefit} plan", **(usual | fields)))
        for _ in range(members):
            self.enrol(self.employee(company), scheme)
        return scheme

    def charge_premium(self, scheme: Scheme, route: Route, premium: int) -> None:
        scheme.premium, scheme.account_id, scheme.cost_centre_id = premium, route.account.id, route.centre.id

    def enrol(self, employee: Employee, scheme: Scheme, starts_on: date | None = None) -> Enrolment:
        starts_on = starts_on or self.world.day(-self.world.between(20, 390))
        return self.add(Enrolment(employee_id=employee.id, scheme_id=scheme.id, starts_on=starts_on))

    def deduction(self, employee: Employee, kind: str, amount: int, priority: int, payee: Vendor) -> Deduction:
        terms: dict[str, Any] = {"kind": kind, "amount": amount, "priority": priority}
        return self.add(Deduction(employee_id=employee.id, payee_id=payee.id, **terms))

    def advance(self, employee: Employee, account: Account, pay_on: date, instalment: int, count: int) -> Advance:
        terms: dict[str, Any] = {"pay_on": pay_on, "owed": instalment * count, "instalment": instalment}
        return self.add(Advance(employee_id=employee.id, account_id=account.id, **terms))

    def receipt(self, account: Account, due_on: date, amount: int, description: str, **fields: Any) -> Receipt:
        return self.add(Receipt(description=description, account_id=account.id, amount=amount, due_on=due_on, **fields))

    def _payment(self, route: Route, pay_on: date, amount: int, *descriptions: str) -> dict[str, Any]:
        return {
            "description": self.world.pick(*descriptions),
            "amount": amount,
            "pay_on": pay_on,
            "status": "open" if pay_on > self.world.today else "paid",
            "cost_centre_id": route.centre.id,
            "account_id": route.account.id,
            "approver_id": route.approver.id,
        }

    def bill(self, route: Route, pay_on: date, amount: int, vendor: Vendor | None = None, **fields: Any) -> Bill:
        usual = self._payment(route, pay_on, amount, *_GOODS)
        usual |= {"reference": f"No. {self.world.between(10_000, 99_999)}", "due_on": pay_on}
        return self.add(Bill(vendor_id=(vendor or self.vendor()).id, **(usual | fields)))

    def order(
        self, route: Route, pay_on: date, amount: int, vendor: Vendor | None = None, **fields: Any
    ) -> PurchaseOrder:
        usual = self._payment(route, pay_on, amount, *_GOODS)
        return self.add(PurchaseOrder(vendor_id=(vendor or self.vendor()).id, **(usual | fields)))

    def contract(
        self, route: Route, pay_on: date, amount: int, vendor: Vendor | None = None, **fields: Any
    ) -> Contract:
        usual = self._payment(route, pay_on, amount, *_SERVICES)
        usual["every_weeks"] = 2
        return self.add(Contract(vendor_id=(vendor or self.vendor()).id, **(usual | fields)))

    def debit(
        self, route: Route, pay_on: date, amount: int, vendor: Vendor | None = None, **fields: Any
    ) -> DirectDebit:
        usual = self._payment(route, pay_on, amount, *_DEBITS)
        usual |= {"every_weeks": 13, "approver_id": None, "ignores_hold": True}
        return self.add(DirectDebit(vendor_id=(vendor or self.vendor()).id, **(usual | fields)))

    def pay_item(
        self, route: Route, pay_on: date, amount: int, employee: Employee, kind: PayKind, **fields: Any
    ) -> PayItem:
        usual = self._payment(route, pay_on, amount, kind.capitalize())
        return self.add(PayItem(employee_id=employee.id, kind=kind, **(usual | fields)))

    def claim(self, route: Route, pay_on: date, amount: int, employee: Employee) -> Claim:
        usual = self._payment(route, pay_on, amount, "Mileage", "Hotel", "Rail fares", "Course fee")
        return self.add(Claim(employee_id=employee.id, **usual))

    def subscription(
        self, card: Card, centre: CostCentre, pay_on: date, amount: int, every_weeks: int = 2
    ) -> Subscription:
        terms: dict[str, Any] = {"pay_on": pay_on, "amount": amount, "every_weeks": every_weeks}
        description = self.world.pick(*_SUBSCRIPTIONS)
        return self.add(Subscription(description=description, card_id=card.id, cost_centre_id=centre.id, **terms))

    def add_everyday_costs(self, route: Route) -> None:
        """Give a department a few small payments, past and to come."""
        world, vendor = self.world, self.vendor()
        for first, last in ((-30, -4), (-30, -4), (1, 38)):
            self.bill(route, self.weekday(first, last), world.between(120, 480), vendor)
        self.order(route, self.weekday(1, 38), world.between(120, 480), vendor)
        self.claim(route, self.weekday(1, 20), world.between(40, 300), self.employee())
