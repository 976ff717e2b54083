"""The ids of new rows, which follow from the rows that they point to."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from heapq import heappop, heappush
from typing import Any

from thinkingbox.base.records.serialization import canonical_json, digest


@dataclass
class _Series:
    """How far one series of ids has been tried."""

    tried: int = 0
    released: list[int] = field(default_factory=list)
    """A heap of the places that have been tried, and whose ids may be free again."""

    def next_place(self) -> int:
        if self.released:
            return heappop(self.released)
        self.tried += 1
        return self.tried - 1


class NewIds:
    """Chooses the ids of one database's new rows.

    Rows with the same prefix, clock and parents share an endless series of ids, and a new row takes the first that is
    free. The ids that were taken are not tried again, so whatever removes a row must `release` its id.
    """

    def __init__(self) -> None:
        self._series: defaultdict[str, _Series] = defaultdict(_Series)
        self._places: defaultdict[str, list[tuple[_Series, int]]] = defaultdict(list)
        """Where each id that has been tried stands. Two series may have an id in common."""

    def take(self, prefix: str, now: datetime, parents: Sequence[Any], is_free: Callable[[str], bool]) -> str:
        seed = [prefix, now.isoformat(), parents]
        series = self._series[canonical_json(seed)]
        while True:
            place = series.next_place()
            row_id = f"{prefix}-{int(digest([*seed, place]), 16) % 900_000 + 100_000}"
            self._places[row_id].append((series, place))
            if is_free(row_id):
                return row_id

    def release(self, row_id: str) -> None:
        """Note that an id may be free again."""
        for series, place in self._places.pop(row_id, []):
            heappush(series.released, place)
