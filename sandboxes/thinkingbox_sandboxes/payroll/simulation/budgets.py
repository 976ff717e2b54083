"""Budgets and grants, as costs are charged to them."""

from collections import defaultdict

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.tables import Budget, BudgetMove, CostCentre


class Budgets:
    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._charged: defaultdict[str, list[Table]] = defaultdict(list)
        moves = future.all(BudgetMove)
        for move in moves:
            future.get(Budget, move.to_id).amount += move.amount
        for move in moves:
            self._spend(move.from_id, move.amount, move)

    def charge(self, cost_centre_id: str, amount: int, cost: Table) -> None:
        future = self._future
        for centre_id, part in future.get(CostCentre, cost_centre_id).shares(amount):
            for budget_id, share in future.get(Budget, future.get(CostCentre, centre_id).budget_id).shares(part):
                self._spend(budget_id, share, cost)

    def report_needless_top_ups(self) -> None:
        for budget_id, moves in self._future.grouped(BudgetMove, "to_id").items():
            budget = self._future.get(Budget, budget_id)
            if budget.spent <= budget.amount - sum(move.amount for move in moves):
                text = f"{budget.id} had been topped up, and would have had enough without"
                self._future.incident("needless_top_up", budget, text, because=moves)

    def _spend(self, budget_id: str, amount: int, cost: Table) -> None:
        budget = self._future.get(Budget, budget_id)
        budget.spent += amount
        self._charged[budget_id].append(cost)
        if budget.spent > budget.amount:
            text = f"{cost.id} overspent {budget_id} by ${budget.spent - budget.amount:,}"
            self._future.incident("over_budget", budget, text, because=self._charged[budget_id])
