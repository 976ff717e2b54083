"""Long lists come a page at a time, as they do from real systems."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Annotated, Generic, TypeVar

from pydantic import Field

T = TypeVar("T")

PageNumber = Annotated[int, Field(ge=1)]
PAGE_SIZE = 5


@dataclass(frozen=True)
class Page(Generic[T]):
    results: list[T]
    page: int
    pages: int


def page_of(rows: Sequence[T], page: int) -> Page[T]:
    start = (page - 1) * PAGE_SIZE
    return Page(list(rows[start : start + PAGE_SIZE]), page, max(1, ceil(len(rows) / PAGE_SIZE)))
