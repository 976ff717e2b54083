"""Gives each value of a database's cell one form in JSON, so that equal values compare as equal."""

import json
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter

from thinkingbox.base.records.serialization import canonical_json

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[+-]\d\d(:?\d\d)?)?", re.ASCII)
DURATION = TypeAdapter(timedelta)


def plain_scalar(value: object) -> float | str:
    """Return the JSON form of a decimal, a date, a time, a duration or a UUID."""
    match value:
        case Decimal():
            return _plain_decimal(value)
        case date() | time():
            return value.isoformat()
        case timedelta():
            return str(DURATION.dump_python(value, mode="json"))
    return str(value)


def _plain_decimal(number: Decimal) -> float | str:
    """Return a decimal as a number if that prints the same digits, and otherwise as text. No digit is ever lost."""
    if number.is_finite() and Decimal(repr(float(number))) == number:
        return float(number)
    text = str(number)
    return text.rstrip("0").rstrip(".") if "." in text and "E" not in text else text


def json_in_text(text: str) -> dict[str, Any] | list[Any] | None:
    """Return the JSON object or list that a text holds, if it does. `12.50` is read as 12.5, and `1.0` as 1."""
    if text.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, ArithmeticError, RecursionError):
            data: dict[str, Any] | list[Any] = json.loads(text, parse_float=_json_number)
            return data
    return None


def _json_number(digits: str) -> float | str:
    number = _plain_decimal(Decimal(digits))
    return int(Decimal(digits)) if isinstance(number, float) and number.is_integer() else number


def comparable_text(text: str) -> str:
    """Return one spelling for all texts that hold the same JSON data, or the same ISO 8601 date and time."""
    data = json_in_text(text)
    if data is not None:
        return canonical_json(data)
    if _MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text)
            return moment.astimezone(UTC).isoformat().replace("+00:00", "Z") if moment.tzinfo else moment.isoformat()
    return text
