"""The days on which a person works."""

from collections.abc import Collection, Iterator
from datetime import date, timedelta
from itertools import count, islice

FRIDAY = 4


def span(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


def is_open(day: date, holidays: Collection[date], fridays: bool = True) -> bool:
    return day.weekday() < FRIDAY + fridays and day not in holidays


def open_days_after(day: date, holidays: Collection[date], fridays: bool = True) -> Iterator[date]:
    return (later for offset in count(1) if is_open(later := day + timedelta(days=offset), holidays, fridays))


def business_day(day: date, number: int, holidays: Collection[date], fridays: bool = True) -> date:
    """The first open day after `day` for 1."""
    return next(islice(open_days_after(day, holidays, fridays), number - 1, None))
