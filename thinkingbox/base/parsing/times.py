"""Reads times of day and durations."""

import re
from contextlib import suppress
from datetime import time, timedelta

from thinkingbox.base.cell_values import DURATION
from thinkingbox.base.parsing.dates import read_moment

_UNIT = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(w|weeks?|d|days?|h|hours?|min|minutes?|s|seconds?)\b,? ?", re.IGNORECASE)
_UNIT_NAMES = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}


def read_time(text: str) -> time:
    """Read a time of day such as `14:30` or `2:30 PM`, or raise `ValueError`."""
    if re.match(r"\d{1,2}:\d\d", text):
        with suppress(ValueError):
            return read_moment(f"2000-01-01 {text}").timetz()
    raise ValueError(f"{text!r} is not a time of day. Write it as HH:MM.")


def read_duration(text: str) -> timedelta:
    """Read a duration such as `PT1H30M`, `1:30:00` or `90 minutes`, or raise `ValueError`.

    `1:30` could be in hours or in minutes, and a month has no one length, so both are refused.
    """
    with suppress(ValueError, OverflowError):
        if text and not _UNIT.sub("", text):
            parts = [{_UNIT_NAMES[unit[0].lower()]: float(amount)} for amount, unit in _UNIT.findall(text)]
            return sum((timedelta(**part) for part in parts), timedelta())
        if re.fullmatch(r"-?P[\d.YWD]*(T[\d.HMS]+)?|-?(\d+ days?,? )?\d+:\d\d:\d\d(\.\d+)?", text):
            return DURATION.validate_python(text)
    raise ValueError(f"{text!r} is not a clear duration. Write it as 90 minutes, 1:30:00 or PT1H30M.")
