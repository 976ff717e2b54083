"""Date arithmetic for sandboxes, procedures and scenarios. A business day is a weekday that is not a holiday."""

from calendar import SATURDAY
from collections.abc import Collection
from datetime import date, timedelta

DAY = timedelta(days=1)
_MONTHS = "January February March April May June July August September October November December".split()

Holidays = Collection[date]


def month_name(day: date) -> str:
    """Return the English name of a day's month. `calendar.month_name` would follow the locale."""
    return _MONTHS[day.month - 1]


def weekday_name(day: date) -> str:
    """Return the short English name of a day of the week, such as "Tue"."""
    return ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")[day.weekday()]


def date_range(first: date, last: date) -> list[date]:
    """Return the days from `first` to `last`, including both."""
    return [first + offset * DAY for offset in range((last - first).days + 1)]


def recurrences(first: date, every_weeks: int, last: date) -> list[date]:
    """Return `first` and each day that is a multiple of so many weeks later, up to and including `last`."""
    return [first + offset * DAY for offset in range(0, (last - first).days + 1, 7 * every_weeks)]


def full_years(since: date, day: date) -> int:
    """Return the number of whole years from `since` to `day`, as a person's age is counted."""
    years = day.year - since.year
    return years - 1 if (day.month, day.day) < (since.month, since.day) else years


def add_months(day: date, count: int) -> date:
    """Return the same day of the month, `count` months later. That month must have such a day."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return day.replace(year=year, month=month + 1)


def is_business_day(day: date, holidays: Holidays = ()) -> bool:
    return day.weekday() < SATURDAY and day not in holidays


def roll_forward(day: date, holidays: Holidays = ()) -> date:
    """Return the first business day on or after `day`."""
    while not is_business_day(day, holidays):
        day += DAY
    return day


def roll_back(day: date, holidays: Holidays = ()) -> date:
    """Return the last business day on or before `day`."""
    while not is_business_day(day, holidays):
        day -= DAY
    return day


def add_business_days(day: date, count: int, holidays: Holidays = ()) -> date:
    """Return the date `count` business days after `day`. A negative count goes back, and 0 returns `day`."""
    for _ in range(abs(count)):
        day = roll_forward(day + DAY, holidays) if count > 0 else roll_back(day - DAY, holidays)
    return day


def count_business_days(after: date, through: date, holidays: Holidays = ()) -> int:
    """Count the business days after `after`, up to and including `through`."""
    return sum(is_business_day(day, holidays) for day in date_range(after + DAY, through))
