"""How claims are spread over a shared limit, so that they take a set part of it."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, NamedTuple

from thinkingbox import Terms, World
from thinkingbox_sandboxes.itops.tables import Account, Subscription, Territory
from thinkingbox_tasks.itops.departments import Engineering, Sales, after

HORIZON = 30
_WEEKLY_RUNS = 4
"""How often something weekly runs this month, if its first run is 3 to 7 days away."""


class Route(NamedTuple):
    """One way in which a claim reaches a limit. `plant` takes the claim's first day and its amount."""

    plant: Callable[[date, int], object]
    is_weekly: bool = True


class Demand:
    """An engineering and a sales department, whose records make the claims on one limit."""

    def __init__(self, world: World[Terms]) -> None:
        self.world = world
        self.dept = Engineering(world)
        self.sales = Sales(world)

    def jobs(self, column: str, **fields: Any) -> Route:
        return Route(lambda day, amount: self.dept.job(day, **fields, **{column: amount}))

    def changes(self, column: str, **fields: Any) -> Route:
        return Route(lambda day, amount: self.dept.change(day, None, **fields, **{column: amount}), is_weekly=False)

    def campaigns(self, column: str, territory: Territory, **fields: Any) -> Route:
        leads = self.world.between(5, 14)
        return Route(lambda day, amount: self.sales.campaign(territory, day, leads, 7, **fields, **{column: amount}))

    def workloads(self, subscription: Subscription) -> Route:
        return Route(lambda day, calls: self.sales.workload(subscription, day, calls))

    def renewals(self, column: str, account: Account) -> Route:
        return Route(
            lambda day, amount: self.sales.subscription(account, renews_on=day, **{column: amount}), is_weekly=False
        )

    def fill_day(self, day: date, total: int, unit: int, usual: Sequence[Route], due: Sequence[Route]) -> None:
        """Let the claims that are `due` add up to a total on a day. The usual ones fall on other days of the week."""
        world = self.world
        shifts = world.random.sample(range(1, 7), 6)
        for number, route in enumerate(usual):
            first = self._earliest(after(day, shifts[number % 6]))
            weeks = world.between(0, 1 if route.is_weekly else 3)
            route.plant(after(first, 7 * weeks), self._part(total, 15, 35, unit))
        amounts = [self._part(total, 15, 22, unit), self._part(total, 36, 44, unit)]
        for route, amount in zip(due, [*amounts, total - sum(amounts)], strict=True):
            route.plant(self._earliest(day) if route.is_weekly else day, amount)

    def fill_month(self, total: int, unit: int, usual: Sequence[Route], large: Sequence[Route]) -> None:
        """Let the month's claims add up to a total, or a few units less. The two large ones make over half of it."""
        shares = [self._part(total, 3, 6, unit) for _ in usual]
        rest = total - sum(self._spread(route, share, unit) for route, share in zip(usual, shares, strict=True))
        first, second = large
        rest -= self._spread(first, self._part(rest, 44, 56, unit), unit)
        self._spread(second, rest, unit)

    def _spread(self, route: Route, total: int, unit: int) -> int:
        """Plant a claim that comes to at most a total over the month, and return what it comes to."""
        runs = _WEEKLY_RUNS if route.is_weekly else 1
        amount = total // (runs * unit) * unit
        route.plant(self.world.day(self.world.between(3, 7 if route.is_weekly else 27)), amount)
        return runs * amount

    def _part(self, total: int, least_percent: int, most_percent: int, unit: int) -> int:
        return max(1, total * self.world.between(least_percent, most_percent) // (100 * unit)) * unit

    def _earliest(self, day: date) -> date:
        """Return the first day after today that is the same day of the week."""
        return self.world.day(((day - self.world.today).days - 1) % 7 + 1)
