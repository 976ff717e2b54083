"""Gives `validate` wrong values for an argument whose text has a format, such as a date or a duration."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

from thinkingbox.base.cell_values import DURATION, plain_scalar
from thinkingbox.base.parsing.times import read_time


def nearby_in_format(text: str, form: str | None) -> list[float | str]:
    """Return valid values that are close to this one and differ from it. There are none for an unknown format."""
    near: list[object] = []
    if form == "date":
        near = [date.fromisoformat(text) + timedelta(days=days) for days in (1, -1)]
    elif form == "date-time":
        near = [datetime.fromisoformat(text) + timedelta(days=days) for days in (1, -1)]
    elif form == "time":
        clock = read_time(text)
        near = [clock.replace(hour=(clock.hour + hours) % 24) for hours in (1, -1)]
    elif form == "duration":
        near = [DURATION.validate_python(text) + timedelta(minutes=minutes) for minutes in (60, -1)]
    elif form == "decimal":
        near = [Decimal(text) + step for step in (-1, 1)]
    elif form == "uuid":
        near = [UUID(int=UUID(text).int ^ 1)]
    return [plain_scalar(value) for value in near]
