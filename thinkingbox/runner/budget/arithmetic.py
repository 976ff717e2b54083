"""The arithmetic of a budget: what has been spent, and whether a request or a trial still fits."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.usage import Role, Usage
from thinkingbox.models.interface import Reservation

_MARGIN = 1.25
"""The next trial is allowed this many times the cost of the most expensive one so far."""
_ROUNDING = 1e-9


def confirmed_cost(usage: Mapping[Role, Usage]) -> float:
    return sum(part.confirmed_cost for part in usage.values())


def spent_in(spending: Iterable[Mapping[Role, Usage]]) -> tuple[float, dict[Role, float]]:
    """Return what a run has spent, and for each role about what an expensive request costs.

    A request of unknown cost is assumed to be an expensive one, unless a bound was stored for it.
    """
    parts = [(role, part) for usage in spending for role, part in usage.items()]
    highest: dict[Role, float] = {}
    for role, part in parts:
        if part.requests and part.cost is not None:
            highest[role] = max(highest.get(role, 0.0), part.confirmed_cost / part.requests)
    spent = 0.0
    for role, part in parts:
        if part.cost is not None:
            spent += part.cost
        elif role in highest or part.assumed_cost:
            spent += max(part.assumed_cost, highest.get(role, 0.0) * (part.requests + part.unanswered_requests))
        else:
            raise InputError(
                "What this run has spent has no known cost, so it can have no budget. --budget inf lifts one."
            )
    return spent, highest


class Budget:
    """Decides whether a request or a trial fits in what is left of the budget.

    A request is sent only if there is room for its worst case, and for that of every request in flight. That rule alone
    holds the budget. The rule for trials protects the score: a trial that is cut short is run again, and the long ones,
    which are the likeliest to be cut, are also the likeliest to fail. So trials run side by side only while there is room
    for all of them to run to their limits.
    """

    def __init__(self, plan: Plan, longest_solution: int) -> None:
        """`longest_solution` is the most calls that a reference solution makes, which a live task's limits follow."""
        self.limit = plan.budget
        self._limits = plan.limits
        self._longest_solution = longest_solution
        self.spent = 0.0
        self.highest_request_cost: dict[Role, float] = defaultdict(float)
        self.has_seen_a_trial = False
        self._highest_trial_cost = self._largest_reservation = 0.0
        self._answers = 0
        self._cost_of_answers = 0.0

    @property
    def left(self) -> float:
        assert self.limit is not None
        return self.limit - self.spent + _ROUNDING

    @property
    def room_for_a_trial(self) -> float:
        """The dollars that one more trial needs, including the worst case of its last request."""
        return self._highest_trial_cost * _MARGIN + max(
            [self._largest_reservation, *self.highest_request_cost.values()]
        )

    def add_earlier_spending(self, spending: Sequence[Mapping[Role, Usage]]) -> None:
        """Count what the run spent before it was resumed."""
        self.spent, highest = spent_in(spending)
        self.highest_request_cost.update(highest)
        for usage in spending:
            for part in usage.values():
                self._count_answers(part)
            # An attempt that was cut short counts too, or the same room would cut it again. Judging alone is no trial.
            if usage.keys() != {"judge"}:
                self.note_trial_cost(confirmed_cost(usage))

    def bounded(self, reservation: Reservation) -> Reservation:
        """Raise a reservation to the highest cost seen so far, since some providers charge more than was estimated."""
        if reservation.cost is None:
            return reservation
        cost = max(reservation.cost, self.highest_request_cost[reservation.role])
        self._largest_reservation = max(self._largest_reservation, cost)
        return replace(reservation, cost=cost, ceiling=max(reservation.ceiling, cost))

    def charge(self, role: Role, usage: Usage) -> None:
        self.spent += usage.worst_case_cost
        each = usage.confirmed_cost / max(usage.requests, 1)  # A custom agent may report many requests at once.
        self.highest_request_cost[role] = max(self.highest_request_cost[role], each)
        self._count_answers(usage)

    def note_solution_length(self, calls: int) -> None:
        self._longest_solution = max(self._longest_solution, calls)

    def note_trial_cost(self, trial_cost: float) -> None:
        """Note what a trial has cost so far, whether or not it has ended."""
        self._highest_trial_cost = max(self._highest_trial_cost, trial_cost)

    def fits_request(self, reservation: Reservation, in_flight: Collection[Reservation]) -> bool:
        if self.limit is None:
            return True
        if not in_flight:
            return (reservation.cost or 0.0) <= self.left
        return reservation.ceiling + sum(other.ceiling for other in in_flight) <= self.left

    def fits_trial(self, costs_so_far: Collection[float]) -> bool:
        """Return whether a trial may start beside those in flight, which have cost this much each."""
        if self.limit is None:
            return True
        if not costs_so_far:
            return self.room_for_a_trial <= self.left
        if not self.has_seen_a_trial:  # The first runs alone, to learn what one costs.
            return False
        one_request = max(self.highest_request_cost.values(), default=0.0)
        each = max(self._highest_trial_cost * _MARGIN, self._cost_at_the_limits()) + one_request
        promised = sum(max(one_request, each - cost) for cost in costs_so_far)
        return promised + each + self._largest_reservation <= self.left

    def _cost_at_the_limits(self) -> float:
        """Return about what a trial costs if it runs until --max-trial-cost or --max-steps stops it."""
        if self._limits.max_trial_cost is not None:
            return self._limits.max_trial_cost
        return self._limits.for_length(self._longest_solution).max_steps * self._cost_of_answers / max(self._answers, 1)

    def _count_answers(self, usage: Usage) -> None:
        if usage.cost is not None:
            self._answers += usage.requests
            self._cost_of_answers += usage.confirmed_cost
