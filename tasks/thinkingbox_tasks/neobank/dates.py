"""The bank's calendar."""

from collections.abc import Collection
from datetime import date, timedelta

SATURDAY = 5


def period(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


def is_business_day(day: date, holidays: Collection[date]) -> bool:
    return day.weekday() < SATURDAY and day not in holidays


def business_days(after: date, through: date, holidays: Collection[date]) -> int:
    return sum(is_business_day(day, holidays) for day in period(after, through)[1:])


def month_before(day: date) -> list[date]:
    last = day.replace(day=1) - timedelta(days=1)
    return period(last.replace(day=1), last)


def full_years(since: date, today: date) -> int:
    return today.year - since.year - ((today.month, today.day) < (since.month, since.day))
