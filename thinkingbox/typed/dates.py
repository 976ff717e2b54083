"""Dates and times as people write them. What could be read in two ways is refused."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

_MONTHS = "january february march april may june july august september october november december".split()
_IN_FIGURES = re.compile(r"(\d{1,4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,4})")
_TIME = re.compile(
    r"(?:T|,? +)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? *([ap]m)? *(Z|UTC|[+-]\d\d(?::?\d\d)?)?$", re.IGNORECASE
)


def looks_like_a_date(text: str) -> bool:
    found = _IN_FIGURES.fullmatch(_TIME.sub("", text))
    return found is not None and 4 in (len(found[1]), len(found[3]))


def read_date(text: str) -> date:
    """A spreadsheet may add midnight. Raises `ValueError`."""
    day, clock = _read(text)
    if clock and clock.replace(tzinfo=None) != time():
        raise ValueError(f"{text} has a time of day, and this takes a date alone.")
    return day


def read_moment(text: str) -> datetime:
    """It has a time zone only if the text gives one. Raises `ValueError`."""
    day, clock = _read(text)
    return datetime.combine(day, clock or time())


def _read(text: str) -> tuple[date, time | None]:
    text = " ".join(text.split())
    found = _TIME.search(text)
    return _day(text[: found.start()] if found else text), found and _time(found)


def _day(text: str) -> date:
    readings = set()
    for year, month, day in _readings(text):
        with suppress(ValueError):
            readings.add(date(int(year), int(month), int(day)))
    if len(readings) > 1:
        first, second = sorted(readings)
        raise ValueError(f"{text} could be {first} or {second}. Write it as one of those.")
    if not readings:
        raise ValueError(f"{text!r} is not a date. Write it as YYYY-MM-DD.")
    return readings.pop()


def _readings(text: str) -> list[tuple[str, str | int, str]]:
    if found := _IN_FIGURES.fullmatch(text):
        a, b, c = found.groups()
        return [(a, b, c)] if len(a) == 4 else [(c, a, b), (c, b, a)] if len(c) == 4 else []
    parts = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text.casefold()))
    months = [number for part in parts for number, name in enumerate(_MONTHS, 1) if part in (name, name[:3], name[:4])]
    figures = sorted((part for part in parts if part.isdecimal()), key=len)
    if len(parts) == 3 and len(months) == 1 and len(figures) == 2 and len(figures[1]) == 4:
        return [(figures[1], months[0], figures[0])]
    return []


def _time(found: re.Match[str]) -> time:
    hour, minute, second, half, zone = found.groups(default="")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    try:
        clock = time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}{'' if zone.isalpha() else zone}")
    except ValueError:
        raise ValueError(f"{found[0].strip('T, ')} is not a time of day.") from None
    return clock.replace(tzinfo=UTC) if zone.isalpha() else clock
