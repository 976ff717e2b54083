"""Keeps count of what visits take from anything that is limited, such as a room's hour or a shuttle's seats."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from thinkingbox import Table


class Obstacle(NamedTuple):
    kind: str
    why: str
    because: Sequence[Table] = ()


class Claims:
    def __init__(self) -> None:
        self._taken: Counter[Hashable] = Counter()
        self._takers: defaultdict[Hashable, list[Table]] = defaultdict(list)

    def take(self, keys: Iterable[Hashable], by: Sequence[Table], *, limit: int = 1, amount: int = 1) -> list[Table]:
        """Take an amount from each pool. Return all who have taken from those that are now over the limit."""
        rivals = []
        for key in keys:
            self._taken[key] += amount
            self._takers[key] += by
            if self._taken[key] > limit:
                rivals += self._takers[key]
        return rivals
