"""Counts of requests and tokens, and what they cost."""

from collections.abc import Iterable, Mapping
from typing import Literal

from thinkingbox.base.records.serialization import Record

Role = Literal["agent", "user", "judge"]


class Usage(Record):
    requests: int = 0
    """The requests that were answered."""
    failed_requests: int = 0
    unanswered_requests: int = 0
    """The failed requests that the provider may have billed: they were sent, and no readable response came."""
    input_tokens: int = 0
    """All input tokens, including those read from and written to the provider's cache."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    """All output tokens, including reasoning."""
    reasoning_tokens: int = 0
    cost: float | None = 0.0
    """The cost in US dollars, or None if a price or a token count is unknown."""
    assumed_cost: float = 0.0
    """The part of `cost` that is a worst case for unanswered requests, or if `cost` is None a worst case for the whole."""

    @property
    def confirmed_cost(self) -> float:
        """The cost of the answered requests, as far as it is known."""
        return 0.0 if self.cost is None else self.cost - self.assumed_cost

    @property
    def worst_case_cost(self) -> float:
        """The most that the requests can have cost, which is what a budget counts."""
        return self.assumed_cost if self.cost is None else self.cost

    def __add__(self, other: "Usage") -> "Usage":
        sums = {name: count + getattr(other, name) for name, count in vars(self).items() if name != "cost"}
        cost = total_cost([self, other])
        assumed = self.worst_case_cost + other.worst_case_cost if cost is None else sums["assumed_cost"]
        sums["assumed_cost"] = round(assumed, 12)
        return Usage(cost=cost, **sums)


def unanswered_usage(worst_case: float | None) -> Usage:
    """Return the usage that is counted for a request that was sent and never answered."""
    return Usage(failed_requests=1, unanswered_requests=1, cost=worst_case, assumed_cost=worst_case or 0.0)


def total_cost(usages: Iterable[Usage]) -> float | None:
    costs = [usage.cost for usage in usages]
    return None if None in costs else round(sum(filter(None, costs), 0.0), 12)


def add_usage(total: dict[Role, Usage], more: Mapping[Role, Usage]) -> None:
    for role, usage in more.items():
        total[role] = total[role] + usage if role in total else usage
