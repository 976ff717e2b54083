"""Reads dates and times as people write them, and refuses any that could be read in two ways."""

import re
from datetime import UTC, date, datetime, time
from typing import Literal

from dateutil import parser

DateOrder = Literal["day first", "month first"]

ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,4})")
_TIME = re.compile(
    r"(?:T|,? +(?:at )?)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? *(?:(?P<half>[ap])\.?m\.?)?"
    r" *(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b", re.IGNORECASE)
_PART = re.compile(r"[^\W\d_]+|\d+")


class _Names(parser.parserinfo):
    def month(self, name: str) -> int | None:
        """Also recognize a month by its first four letters."""
        cut = {names[-1][:4].casefold(): number for number, names in enumerate(self.MONTHS, 1)}
        return super().month(name) or cut.get(name.casefold())


_NAMES = _Names()


def looks_like_a_date(text: str) -> bool:
    found = _NUMERIC_DATE.fullmatch(_TIME.sub("", text))
    return found is not None and 4 in (len(found[1]), len(found[3]))


def order_shown_by(text: str) -> DateOrder | None:
    """Return the order of day and month that a numeric date proves, as `25/02/2027` does and `02/03/2027` does not."""
    day = _TIME.sub("", " ".join(text.split()))
    found = _NUMERIC_DATE.fullmatch(day)
    readings = _readings(day) if found and len(found[3]) == 4 else {}
    if not found or len(readings) != 1:
        return None
    [reading] = readings.values()
    return "day first" if reading.day == int(found[1]) else "month first"


def read_date(text: str, order: DateOrder | None = None) -> date:
    """Read a date, to which a spreadsheet may have added midnight, or raise `ValueError`.

    `order` is that of the other dates in the column.
    """
    moment = read_moment(text, order)
    if moment.time() != time():
        raise ValueError(f"{text} has a time of day, and this takes a date alone.")
    return moment.date()


def read_moment(text: str, order: DateOrder | None = None) -> datetime:
    """Read a date and time, or raise `ValueError`. The result has a time zone only if the text gives one."""
    day, time_of_day = split_time(" ".join(text.split()))
    return datetime.combine(_day(day, order), time_of_day or time())


def split_time(text: str) -> tuple[str, time | None]:
    """Split a text into its date and the time of day at its end, if it has one."""
    clock = _TIME.search(text)
    return (text[: clock.start()], _time(clock)) if clock else (text, None)


def _day(text: str, order: DateOrder | None) -> date:
    readings = _readings(text)
    days = sorted(set(readings.values()))
    if not days:
        raise ValueError(f"{text!r} is not a date. Write it as YYYY-MM-DD.")
    if len(days) == 1:
        return days[0]
    if order is None:
        raise ValueError(f"{text} could be {days[0]} or {days[1]}. Write it as one of those.")
    return readings[order]


def _readings(text: str) -> dict[DateOrder, date]:
    """Return the date that the text gives in each order that it fits.

    dateutil fills in what is missing, guesses a century, and swaps a day and a month that do not fit. So it is given
    only texts with all three parts, and its answer counts only if it holds the parts as they were written.
    """
    words = _PART.findall(_ORDINAL_ENDING.sub("", text))
    weekdays = {_NAMES.weekday(word) for word in words} - {None}
    parts = [word for word in words if word.casefold() != "of" and _NAMES.weekday(word) is None]
    years = [part for part in parts if part.isdecimal() and len(part) == 4]
    others = [str(int(part)) if part.isdecimal() else part for part in parts if part not in years]
    if len(years) != 1 or len(others) != 2:
        return {}
    orders: list[DateOrder] = ["month first"]
    if numeric := _NUMERIC_DATE.fullmatch(text):
        if numeric[1] != years[0]:
            orders.append("day first")
    elif any(map(str.isdecimal, others)) and any(map(_NAMES.month, others)):
        others.sort(key=str.isdecimal)
    else:
        return {}
    readings: dict[DateOrder, date] = {}
    for order in orders:
        try:
            day = parser.parse("-".join([*years, *others]), _NAMES, dayfirst=order == "day first").date()
        except (ValueError, OverflowError):
            continue
        written_day = others[0] if order == "day first" else others[1]
        if (day.year, day.day) == (int(years[0]), int(written_day)) and weekdays <= {day.weekday()}:
            readings[order] = day
    return readings


def _time(found: re.Match[str]) -> time:
    """Read a time of day. dateutil is not used, since it reads `UTC+02` as two hours behind, and refuses `14:30 PM`."""
    hour = int(found["hour"])
    half = (found["half"] or "").lower()
    refusal = ValueError(f"{found[0].strip('T, ')} is not a time of day.")
    if half == "a" and hour > 12:
        raise refusal
    if half == "a" and hour == 12:
        hour = 0
    if half == "p" and hour < 12:
        hour += 12
    try:
        clock = time.fromisoformat(f"{hour:02}:{found['minute']}:{found['second'] or '00'}{found['offset'] or ''}")
    except ValueError:
        raise refusal from None
    return clock.replace(tzinfo=UTC) if found["utc"] and not found["offset"] else clock
