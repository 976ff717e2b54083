"""The days on which a person works."""

from calendar import FRIDAY
from datetime import date

from thinkingbox_sandboxes.shared.dates import Holidays, is_business_day
from thinkingbox_sandboxes.workplace.tables import Employee


def works_on(person: Employee, day: date, holidays: Holidays = ()) -> bool:
    """Return whether `day` is a business day, and not a part-timer's free Friday."""
    return is_business_day(day, holidays) and (person.works_fridays or day.weekday() != FRIDAY)
