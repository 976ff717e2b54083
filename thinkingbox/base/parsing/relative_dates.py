"""Reads dates such as `3 days ago` and `next monday 14:30` against a clock.

The grammar is small on purpose. A library such as dateparser guesses at any text, and a wrong guess would be a wrong task.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from dateutil.relativedelta import relativedelta

from thinkingbox.base.parsing.dates import split_time

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
EXAMPLES = "today, yesterday 14:30, 3 days ago, in 2 weeks, today - 10 days or next monday"
AMOUNT = r"(?:\d+ ?|an? )(?:minute|hour|day|week|month|year)s?"
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_EXPRESSION = re.compile(
    rf"(?:(?P<name>now|{'|'.join(_NAMED_DAYS)})|(?P<side>next|last) (?P<weekday>{'|'.join(WEEKDAYS)})"
    rf"|(?P<past>{AMOUNT}) ago|in (?P<future>{AMOUNT})|(?P<later>{AMOUNT}) from (?:now|today))"
    rf"(?P<offsets>(?: ?[+-] ?{AMOUNT})*)"
)
_DASHES = str.maketrans("\u2013\u2014\u2212", "---")
"""A word processor makes these of a minus sign."""


@dataclass(frozen=True)
class Clock:
    """The time against which the dates in a file are read. It keeps a record of the relative ones."""

    now: datetime
    has_time: bool = True
    """False if only the day is known, as with `now: today`. `now` is then its midnight."""
    is_stated: bool = True
    """False if no file gives `now`. The agent is then told no time, and times get no zone."""
    today: date | None = None
    """The real day that `now` is counted from, or None if `now` is fixed."""
    used: dict[str, str] = field(default_factory=dict, compare=False)
    """Each relative date that has been read, with what it became."""

    @property
    def zone(self) -> tzinfo | None:
        """The time zone for a time that names none."""
        return self.now.tzinfo if self.is_stated else None

    @property
    def follows_real_day(self) -> bool:
        """Whether a file gives a relative `now`."""
        return self.is_stated and self.today is not None

    def resolve(self, text: str) -> date | None:
        """Return what a relative date stands for: a `datetime` if it has a time of day. Any other text gives None."""
        day_text, time_of_day = split_time(_normalized(text))
        found = _EXPRESSION.fullmatch(day_text)
        if found is None:
            return None
        first = found["past"] or found["future"] or found["later"]
        is_from_now = found["name"] == "now" or bool(first and _is_part_of_a_day(first))
        if is_from_now and not self.has_time:
            raise ValueError(f"{text} needs the time of day, and only the day is known. Write it like `today 14:30`.")
        offsets = re.findall(rf"([+-]) ?({AMOUNT})", found["offsets"])
        if first:
            offsets.insert(0, ("-" if found["past"] else "+", first))
        moment = self.now if is_from_now else self._day(found)
        try:
            for sign, amount in offsets:
                moment = self._moved(moment, sign, amount)
        except (OverflowError, ValueError):
            raise ValueError(f"{text} is outside the calendar.") from None
        if time_of_day is not None:
            if isinstance(moment, datetime):
                raise ValueError(f"{text} gives two times of day.")
            moment = datetime.combine(moment, time_of_day, time_of_day.tzinfo or self.zone)
        return moment

    def read(self, text: str) -> str:
        """Return a relative date in ISO form, and any other text as it is."""
        moment = self.resolve(text)
        if moment is None:
            return text
        self.used[text] = moment.isoformat()
        return moment.isoformat()

    def _day(self, found: re.Match[str]) -> date:
        """Return the day that an expression starts from. `next monday` on a Monday is a week away."""
        today = self.now.date()
        if not found["weekday"]:
            return today + timedelta(days=_NAMED_DAYS.get(found["name"], 0))
        step = 1 if found["side"] == "next" else -1
        days_away = (WEEKDAYS.index(found["weekday"]) - today.weekday()) * step % 7 or 7
        return today + timedelta(days=days_away * step)

    def _moved(self, moment: date, sign: str, amount: str) -> date:
        count = int(sign + (re.sub(r"\D", "", amount) or "1"))
        unit = re.split(r"[\d ]", amount)[-1].removesuffix("s")
        if not _is_part_of_a_day(amount):
            months = {"month": 1, "year": 12}.get(unit, 0)
            days = {"day": 1, "week": 7}.get(unit, 0)
            return moment + relativedelta(months=months * count, days=days * count)
        start = moment if isinstance(moment, datetime) else datetime.combine(moment, time(), self.zone)
        elapsed = timedelta(minutes=count * (60 if unit == "hour" else 1))
        if start.tzinfo is None:
            return start + elapsed
        return (start.astimezone(UTC) + elapsed).astimezone(start.tzinfo)  # The clocks may change in between.


def is_relative(text: str) -> bool:
    try:
        return bool(_EXPRESSION.fullmatch(split_time(_normalized(text))[0]))
    except ValueError:
        return False


def _normalized(text: str) -> str:
    return " ".join(text.translate(_DASHES).lower().split())


def _is_part_of_a_day(amount: str) -> bool:
    return "hour" in amount or "minute" in amount
