"""Shared budgets and wallets. Each is left with `spare` dollars at the end of the month."""

from datetime import date

from thinkingbox import Step, Terms, World
from thinkingbox.live import call, get_records
from thinkingbox_sandboxes.itops.tables import Account, Subscription, Wallet
from thinkingbox_sandboxes.itops.tools.directory import raise_budget
from thinkingbox_sandboxes.itops.tools.revenue import set_overdraft
from thinkingbox_tasks.itops.demand.base import HORIZON, Demand, Route

_SEAT_PRICE = 50
_RATE = 4


class SharedBudget(Demand):
    """A budget that pays for an engineering team's work, a sales team's campaigns, and a rented server."""

    HINT = (
        "Add up the month's charges to that budget: services on its servers, and for each team that has it, the jobs "
        "and changes of its people and their service accounts, and the weekly campaigns of its reps' territories and "
        "child territories. Count every run of what is weekly."
    )

    def __init__(self, world: World[Terms], spare: int) -> None:
        super().__init__(world)
        dept, sales = self.dept, self.sales
        self.budget = dept.budget(world.between(24, 36) * 1_000)
        self.budget.history = ["Shared by an engineering team's jobs and a sales team's campaigns."]
        dept.team.budget_id = sales.team.budget_id = self.budget.id
        rented = dept.service(dept.server(budget_id=self.budget.id), cost_a_day=world.between(6, 12) * 10)
        logins = [dept.staff[0], *(dept.service_account(each) for each in dept.staff[:2])]
        jobs = [self.jobs("cost", run_as_id=each.id) for each in logins]
        child = sales.new_territory(None, parent_id=sales.territory.id)
        territories = (sales.territory, sales.new_territory(sales.staff[1]), child)
        campaigns = [self.campaigns("cost", each) for each in territories]
        usual = [*jobs[:2], self.changes("cost", run_as_id=dept.staff[1].id), *campaigns[:2]]
        total = self.budget.dollars - HORIZON * rented.cost_a_day - spare
        self.fill_month(total, 10, usual, [jobs[2], campaigns[2]])

    def look(self) -> list[Step]:
        return [call(get_records, [self.budget.id])]

    def top_up(self) -> Step:
        return call(raise_budget, self.budget.id, 6_000)


class SharedWallet(Demand):
    """A holding company's wallet, which pays for its own accounts and a client, and refills two other wallets."""

    HINT = (
        "If the wallet will fall under refill_below, add up the month on the wallet that refills it: the bills and "
        "weekly workloads of all that its accounts pay for, and the refills of the other wallets that draw on it."
    )
    REFILL = 6_000

    def __init__(self, world: World[Terms], spare: int) -> None:
        super().__init__(world)
        sales = self.sales
        sales.plan.seat_price, sales.plan.rate = _SEAT_PRICE, _RATE
        holding = sales.account()
        self.wallet = sales.wallet(holding, world.between(300, 380) * 100)
        self.wallet.history = ["Shared with a division, which pays for a client's usage."]
        division = sales.account(parent_id=holding.id, wallet_id=self.wallet.id)
        quiet = sales.account()
        self.refill(sales.wallet(quiet, self.REFILL + world.between(50, 80) * 100))
        sales.subscription(quiet)
        usual = [self._bills(holding, holding), self._bills(division, division), self._bills(sales.account(), holding)]
        usual.append(self._usage(self._billed_today(holding, holding)))
        large = [Route(self._plant_refill, is_weekly=False), self._usage(self._billed_today(sales.account(), division))]
        self.fill_month(self.wallet.balance - spare, _SEAT_PRICE, usual, large)

    def refill(self, wallet: Wallet) -> Wallet:
        wallet.refill_from_id, wallet.refill_below, wallet.refill_dollars = self.wallet.id, self.REFILL, self.REFILL
        return wallet

    def _billed_today(self, account: Account, payer: Account) -> Subscription:
        return self.sales.subscription(account, payer_id=payer.id, bills_on=self.world.day(HORIZON + 1))

    def _bills(self, account: Account, payer: Account) -> Route:
        def plant(day: date, dollars: int) -> None:
            self.sales.subscription(account, payer_id=payer.id, bills_on=day, seats=dollars // _SEAT_PRICE)

        return Route(plant, is_weekly=False)

    def _usage(self, subscription: Subscription) -> Route:
        return Route(lambda day, dollars: self.sales.workload(subscription, day, dollars * 1_000 // _RATE))

    def _plant_refill(self, day: date, dollars: int) -> None:
        """Plant a wallet that can pay its bill without a refill, but not its usage too."""
        account = self.sales.account()
        subscription = self.sales.subscription(account, bills_on=day)
        self._usage(subscription).plant(self.world.day(self.world.between(3, 7)), self.world.between(40, 60) * 10)
        wallet = self.refill(self.sales.wallet(account, self.REFILL + subscription.seats * _SEAT_PRICE + 1_200))
        wallet.refill_dollars = dollars

    def top_up(self) -> Step:
        return call(set_overdraft, self.wallet.id, self.REFILL)
