"""Tool calls that a procedure may have to repeat: paged lookups, and writes that time out."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from thinkingbox import Desk, Timeout
from thinkingbox_sandboxes.shared.paging import Page

T = TypeVar("T")


def all_pages(fetch: Callable[[int], Page[T]]) -> Iterator[T]:
    """Yield the results of every page. A page is fetched only when the caller reads that far."""
    page = fetch(1)
    yield from page.results
    for number in range(2, page.pages + 1):
        yield from fetch(number).results


def write_once(desk: Desk, rule: str, write: Callable[[], T], written: Callable[[], Sequence[T]]) -> T | None:
    """Make a write, and after a timeout repeat it only if it did not commit.

    `written` looks up the rows that the write would have made. The result is None only when `rule` is flipped, so
    that a write which did not commit is not repeated.
    """
    try:
        return write()
    except Timeout:
        found = written()
        if desk.rule(rule, bool(found)):
            return next(iter(found), None)
        return write()
