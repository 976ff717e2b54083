"""Fills the templates of policies and briefs, the same in every locale."""

from collections.abc import Mapping
from datetime import date
from string import Formatter
from typing import Any

from thinkingbox.errors import AuthoringError

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def amount(minor_units: int) -> str:
    """125000 as `1,250.00`."""
    whole, cents = divmod(abs(minor_units), 100)
    return f"{'-' if minor_units < 0 else ''}{whole:,}.{cents:02}"


def stated_figure(figure: Mapping[str, Any]) -> str:
    """One of the figures of the check `stated`, as an agent might write it."""
    return amount(figure["cents"]) if "cents" in figure else str(figure.get("number", figure.get("reference")))


def long_date(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.day}, {day.year}"


class _Filler(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "money":
                return f"${amount(value)}"
            case "amount":
                return amount(value)
            case "day":
                return f"{WEEKDAYS[value.weekday()]}, {MONTHS[value.month - 1]} {value.day}"
            case "" if type(value) is date:
                return long_date(value)
            case "" if isinstance(value, list | tuple):
                *others, last = map(str, value)
                return f"{', '.join(others)} and {last}" if others else last
        return format(value, format_spec)


def placeholders(template: str) -> list[str]:
    return list(dict.fromkeys(name for _, name, _, _ in Formatter().parse(template) if name is not None))


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Like `str.format`, with the formats `money` ($12.50), `amount` (12.50) and `day` (Friday, May 8)."""
    try:
        return _Filler().vformat(template, (), values)
    except (LookupError, ValueError) as error:
        problem = f"No value for {{{error.args[0]}}}" if isinstance(error, KeyError) else str(error)
        raise AuthoringError(f"{problem} in: {' '.join(template.split())[:100]}") from error
