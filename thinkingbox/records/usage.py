"""Tokens, and what they cost."""

from collections.abc import Iterable, Mapping
from typing import Literal

from thinkingbox.records.data import Record

Role = Literal["agent", "user", "judge"]


class Usage(Record):
    requests: int = 0
    """Those that were answered."""
    failed_requests: int = 0
    input_tokens: int = 0
    """All of them, those read from and written to the provider's cache too."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    """All of them, reasoning too."""
    reasoning_tokens: int = 0
    cost: float | None = 0.0
    """US dollars. None where a price or a token count is unknown."""

    def __add__(self, other: "Usage") -> "Usage":
        counts = {name: count + getattr(other, name) for name, count in vars(self).items() if name != "cost"}
        return Usage(cost=total_cost([self, other]), **counts)


def total_cost(usages: Iterable[Usage]) -> float | None:
    costs = [usage.cost for usage in usages]
    return None if None in costs else round(sum(filter(None, costs), 0.0), 12)


def add_usage(total: dict[Role, Usage], more: Mapping[Role, Usage]) -> None:
    for role, usage in more.items():
        total[role] = total[role] + usage if role in total else usage
