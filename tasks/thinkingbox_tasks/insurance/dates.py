"""Date arithmetic that the handbook's procedure and the scenarios both need."""

from collections.abc import Collection
from datetime import date, timedelta

YEAR_DAYS = 365
MONTHS = 12
SATURDAY = 5
DAY = timedelta(days=1)


def on_or_after(day: date, holidays: Collection[date]) -> date:
    """The first business day that is not before this day."""
    while day.weekday() >= SATURDAY or day in holidays:
        day += DAY
    return day


def business_days_after(day: date, count: int, holidays: Collection[date]) -> date:
    for _ in range(count):
        day = on_or_after(day + DAY, holidays)
    return day


def months_after(day: date, count: int) -> date:
    """For days that every month has."""
    year, month = divmod(day.year * MONTHS + day.month - 1 + count, MONTHS)
    return day.replace(year=year, month=month + 1)
