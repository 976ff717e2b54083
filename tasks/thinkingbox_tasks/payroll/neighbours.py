"""The other users of a busy company's accounts, budgets, approvers and agreements.

Ordinary users and those that a hazard plants are made of the same parts, so that only their amounts tell them apart.
"""

from datetime import date, timedelta
from typing import Any

from thinkingbox_sandboxes.payroll.tables import (
    Account,
    Approver,
    BlanketOrder,
    Budget,
    Card,
    Contract,
    CostCentre,
    Facility,
    Vendor,
)
from thinkingbox_tasks.payroll.firm import COUNTERSIGN_ABOVE, Firm, Route


class Neighbours:
    """Plants in the sister company. What a cost does not share with the request, it takes from the sister's office."""

    def __init__(self, firm: Firm) -> None:
        self._firm = firm
        self._world = firm.world
        self._office = firm.at_sister
        firm.margins = (14_000, 36_000)

    def surround(self, route: Route) -> None:
        """Give a route ordinary users, and each sort of link that no hazard has given it."""
        firm = self._firm
        self._share_account(route.account)
        self._share_budget(route.budget)
        self._share_approver(route.approver)
        if not route.account.facility_id:
            firm.facility(route.account, self.account())
        if not route.approver.countersigner_id:
            firm.countersign(route.approver, self._approver().approver)
        if not route.centre.recharged_to_id:
            firm.recharge(route.centre, firm.centre(firm.budget(firm.sister)), self._world.pick(10, 20, 30))

    def large_amount(self) -> int:
        """Return an amount that outweighs a week of small costs, and that any approver may sign."""
        return self._world.between(15_000, 19_500)

    def same_week(self, day: date) -> date:
        return day + timedelta(days=self._world.between(0, 4) - day.weekday())

    def large_contract(self, route: Route, day: date) -> Contract:
        """Plant a quarterly contract that is paid in the week of a day."""
        return self._firm.contract(route, self.same_week(day), self.large_amount(), every_weeks=13)

    def staff(self, centre: CostCentre, count: int) -> None:
        for _ in range(count):
            self._firm.employee(self._firm.sister, cost_centre_id=centre.id)

    def card(self, **fields: Any) -> Card:
        firm = self._firm
        card = firm.card(firm.employee(firm.sister), self._office.account, firm.sister, **fields)
        firm.subscription(card, self._office.centre, firm.weekday(1, 25), self._world.between(60, 400), every_weeks=4)
        return card

    def account(self, **fields: Any) -> Account:
        account = self._firm.account(self._firm.sister, **fields)
        self._add_small_costs(self._office.paid_from(account))
        return account

    def busy_account(self) -> Account:
        account = self._firm.account(self._firm.sister)
        self._share_account(account)
        return account

    def covered(self, cover: Account) -> Account:
        """Plant a covered account, whose own balance bears its small costs."""
        return self.account(covered_by_id=cover.id, balance=self._world.between(12_000, 30_000))

    def covered_payroll(self, cover: Account) -> None:
        """Plant a covered account that bears its first pay run, and draws on its cover for later ones."""
        firm, account = self._firm, self.covered(cover)
        account.balance = self._world.between(19_000, 26_000)
        firm.pay_group(account, staff=5, company=firm.sister)

    def covered_debit(self, cover: Account) -> None:
        """Plant a covered account that bears a direct debit's first collection, and draws on its cover for later ones."""
        firm, account = self._firm, self.covered(cover)
        account.balance = self._world.between(20_000, 24_000)
        firm.debit(self._office.paid_from(account), firm.weekday(7, 11), self.large_amount(), every_weeks=2)

    def covered_card(self, cover: Account) -> None:
        """Plant a covered account that bears a card's first large charge, and draws on its cover for later ones."""
        firm, account, card = self._firm, self.covered(cover), self.card()
        account.balance, card.account_id = self._world.between(20_000, 24_000), account.id
        firm.subscription(card, self._office.centre, firm.weekday(7, 11), self.large_amount())

    def weekly_funding(self, source: Account) -> None:
        """Plant a weekly transfer that funds another account's payroll."""
        firm, target = self._firm, self.account()
        firm.standing_transfer(source, target, self._world.between(45, 60) * 100, every_weeks=1)
        firm.pay_group(target, staff=4, company=firm.sister)

    def facility(self, *accounts: Account) -> Facility:
        return self._firm.facility(*accounts, *(self.account() for _ in range(2)))

    def budget(self) -> Budget:
        budget = self._firm.budget(self._firm.sister)
        self._share_budget(budget)
        return budget

    def matched_by(self, budget: Budget, percent: int) -> CostCentre:
        """Plant a grant that a budget matches, and return its cost centre."""
        grant = self._firm.budget(self._firm.sister)
        self._firm.make_grant(grant, budget, percent)
        return self._centre(grant)

    def recharging_to(self, budget: Budget, percent: int) -> CostCentre:
        """Plant a cost centre that recharges to one of a budget's."""
        centre = self._centre(self._firm.budget(self._firm.sister))
        self._firm.recharge(centre, self._firm.centre(budget), percent)
        return centre

    def countersigner(self, approver: Approver) -> Approver:
        senior = self._approver().approver
        self._firm.countersign(approver, senior)
        self._share_approver(senior)
        return senior

    def junior_of(self, senior: Approver) -> Route:
        """Plant an approver for whom another countersigns."""
        route = self._approver()
        self._firm.countersign(route.approver, senior)
        return route

    def stood_in_for(self, delegate: Approver, day: date) -> Route:
        """Plant an approver who is away in the week of a day."""
        route = self._approver()
        self._firm.delegation(route.approver, delegate, day)
        return route

    def master(self) -> BlanketOrder:
        """Plant a buying group's agreement, with some parts that are little used."""
        master = self._firm.blanket(self._firm.vendor())
        master.value = master.drawn = self._world.between(3_600, 4_800) * 100
        for _ in range(2):
            self.part_of(master)
        return master

    def part_of(self, master: BlanketOrder) -> tuple[Vendor, BlanketOrder]:
        firm, vendor = self._firm, self._firm.vendor()
        part = firm.blanket(vendor, part_of_id=master.id)
        firm.order(self._office, firm.weekday(1, 38), self._world.between(400, 2_400), vendor, blanket_id=part.id)
        return vendor, part

    def _centre(self, budget: Budget) -> CostCentre:
        centre = self._firm.centre(budget)
        self._add_small_costs(self._office.coded_to(centre))
        return centre

    def _approver(self) -> Route:
        route = self._office.signed_by(self._firm.approver(self._firm.sister))
        self._add_small_costs(route)
        return route

    def _share_account(self, account: Account) -> None:
        firm, world = self._firm, self._world
        self._add_small_costs(self._office.paid_from(account))
        self.card().account_id = account.id
        firm.standing_transfer(account, self._office.account, world.between(5, 25) * 100, world.pick(4, 13))
        scheme = firm.scheme("dental", firm.sister, 2, places=world.between(8, 20))
        firm.charge_premium(scheme, self._office.paid_from(account), world.between(8, 30) * 5)
        pays_debit, pays_staff = self.covered(account), self.covered(account)
        pays_debit.balance = world.between(24_000, 30_000)
        firm.debit(self._office.paid_from(pays_debit), firm.weekday(7, 38), self.large_amount())
        pays_staff.balance = world.between(21_000, 26_000)
        firm.pay_group(pays_staff, staff=1, company=firm.sister)

    def _share_budget(self, budget: Budget) -> None:
        self.staff(self._centre(budget), 1)
        self.matched_by(budget, self._world.pick(20, 30, 50))
        self.recharging_to(budget, self._world.pick(25, 50, 60))

    def _share_approver(self, approver: Approver) -> None:
        firm, world = self._firm, self._world
        away_on = firm.weekday(7, 25)
        self.large_contract(self.stood_in_for(approver, away_on), away_on + timedelta(weeks=world.pick(1, 2)))
        firm.bill(self.junior_of(approver), firm.weekday(35, 38), COUNTERSIGN_ABOVE + world.between(100, 800))

    def _add_small_costs(self, route: Route) -> None:
        firm, world = self._firm, self._world
        for plant in world.random.sample([firm.bill, firm.order, firm.contract, firm.debit], 2):
            plant(route, firm.weekday(1, 25), world.between(150, 700))
