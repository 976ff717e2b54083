"""Turns numbers, dates and times into exact positions on a line, and back, so that ranges treat them alike."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

from thinkingbox.base.cell_values import json_in_text
from thinkingbox.base.records.serialization import canonical_json

SECONDS_AN_HOUR = 3600
SECONDS_A_DAY = 24 * SECONDS_AN_HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_DECIMALS = 9
"""Digits beyond these are the noise of floating point, as in 0.1 + 0.2."""
_NUMERAL = re.compile(r"-?\d{1,30}(\.\d{1,30})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d.*)?", re.ASCII)
_TIME = re.compile(r"\d\d:\d\d(:\d\d)?", re.ASCII)

QuantityKind = Literal["number", "numeral", "date", "datetime", "time"]
"""A `numeral` is a number held as text, as a decimal column's is."""


@dataclass(frozen=True)
class Quantity:
    kind: QuantityKind
    position: Fraction
    """The number itself, or the seconds since 1970 or since midnight. A date starts at midnight in UTC."""

    @property
    def is_number(self) -> bool:
        return self.kind in ("number", "numeral")

    @property
    def grain(self) -> Fraction:
        """The place of the last digit: 1/100 for 12.37, a day for a date, and a second for a time."""
        if not self.is_number:
            return Fraction(SECONDS_A_DAY if self.kind == "date" else 1)
        places = (Fraction(1, 10**decimals) for decimals in range(_MAX_DECIMALS + 1))
        return next(place for place in places if self.position % place == 0)


def read_quantity(value: Any, zone: tzinfo | None = None) -> Quantity | None:
    """Return the quantity that a JSON value holds, or None if it is not a number, an ISO date or a time.

    A date and time that names no zone is in `zone`, or else in UTC.
    """
    if isinstance(value, int) and not isinstance(value, bool):
        return Quantity("number", Fraction(value))
    if isinstance(value, float) and math.isfinite(value):
        return Quantity("number", round(Fraction(f"{value:.15g}"), _MAX_DECIMALS))
    if not isinstance(value, str):
        return None
    if _NUMERAL.fullmatch(value):
        return Quantity("numeral", round(Fraction(value), _MAX_DECIMALS))
    try:
        if _TIME.fullmatch(value):
            return Quantity("time", _seconds(datetime.combine(_EPOCH, time.fromisoformat(value))))
        if found := _DATE.fullmatch(value):
            moment = datetime.fromisoformat(value)
            if found["time"]:
                return Quantity("datetime", _seconds(moment.replace(tzinfo=moment.tzinfo or zone)))
            return Quantity("date", _seconds(moment))
    except (ValueError, OverflowError):
        pass
    return None


def quantity_of(value: Any) -> Quantity:
    """Return the quantity of a value that is known to be one."""
    quantity = read_quantity(value)
    if quantity is None:
        raise ValueError(f"{value!r} is not a number, a date or a time")
    return quantity


def position_of(value: Any) -> Fraction:
    return quantity_of(value).position


def day_of(moment: Quantity, zone: tzinfo | None) -> Quantity:
    """Return the date on which a moment falls in a time zone."""
    offset = timedelta()
    with suppress(OverflowError):  # The moment may be on the calendar's first or last day.
        offset = _moment_at(moment.position).astimezone(zone or UTC).utcoffset() or offset
    local = moment.position + int(offset.total_seconds())
    return Quantity("date", local - local % SECONDS_A_DAY)


def written_like(example: Any, position: Fraction) -> Any:
    """Return the value at a position, in the type, time zone and layout of `example`."""
    kind = quantity_of(example).kind
    if kind == "number":
        return int(position) if position.denominator == 1 and isinstance(example, int) else float(position)
    if kind == "numeral":
        needed = len(str(Quantity(kind, round(position, _MAX_DECIMALS)).grain.denominator)) - 1
        decimals = max(needed, len(example.partition(".")[2]))
        return f"{Decimal(position.numerator) / position.denominator:.{decimals}f}"
    moment = _moment_at(position)
    if kind == "date":
        return moment.date().isoformat()
    if kind == "time":
        return moment.time().isoformat()[: len(example)]
    zone = datetime.fromisoformat(example).tzinfo
    local = moment.astimezone(zone or UTC).isoformat(example[10], "seconds" if example[16:17] == ":" else "minutes")
    written = local[: -len("+00:00")]
    return written + re.sub(r"^(:\d\d)?", "", example[16:])


def value_at(data: Any, path: Sequence[str | int]) -> Any:
    """Return the value at a path within JSON data, or None if there is none. A cell may hold the data as text."""
    for part in path:
        if isinstance(data, str):
            data = json_in_text(data)
        if isinstance(data, dict):
            data = data.get(part)
        elif isinstance(data, list) and isinstance(part, int) and part < len(data):
            data = data[part]
        else:
            return None
    return data


def with_value_at(data: Any, path: Sequence[str | int], value: Any) -> Any:
    """Return a copy of JSON data with another value at a path that it has."""
    if not path:
        return value
    if isinstance(data, str):
        return canonical_json(with_value_at(json_in_text(data), path, value))
    changed = data.copy()
    changed[path[0]] = with_value_at(data[path[0]], path[1:], value)
    return changed


def _moment_at(position: Fraction) -> datetime:
    return _EPOCH + timedelta(seconds=math.floor(position))


def _seconds(moment: datetime) -> Fraction:
    elapsed = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
    return Fraction(elapsed // timedelta(microseconds=1), 10**6)
