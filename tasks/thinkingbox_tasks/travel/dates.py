"""Ages, time zones and hotel nights."""

from datetime import date, timedelta, timezone

from thinkingbox_sandboxes.shared.dates import DAY, date_range, full_years
from thinkingbox_sandboxes.travel.tables import Traveler


def age(traveler: Traveler, day: date) -> int:
    return full_years(traveler.born_on, day)


def zone(offset_minutes: int) -> timezone:
    return timezone(timedelta(minutes=offset_minutes))


def nights_between(check_in: date, check_out: date) -> list[date]:
    return date_range(check_in, check_out - DAY)
