"""Splits a table of tasks into pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Self

_MAX_ROWS = 25
_MIN_ROWS = 10
_CELLS_PER_PAGE = 2000


@dataclass(frozen=True)
class Page:
    task_ids: Sequence[str]
    number: int
    pages: int

    @classmethod
    def of(cls, task_ids: Sequence[str], cells_per_row: int, number: int, most_rows: int | None = None) -> Self:
        """Return the page with this number, or the nearest that there is."""
        size = max(_MIN_ROWS, min(most_rows or _MAX_ROWS, _CELLS_PER_PAGE // cells_per_row))
        pages = max(1, ceil(len(task_ids) / size))
        number = min(max(number, 1), pages)
        return cls(task_ids[(number - 1) * size : number * size], number, pages)
