"""Keeps a recording's dates from going stale."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from thinkingbox.base.parsing.date_placeholders import as_placeholder, with_placeholders_escaped
from thinkingbox.base.records.effects import map_texts
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.suites.folder.task_files.recorded_dates import counted_from
from thinkingbox.suites.folder.toolsets.interface import Toolset

_ISO_DAY = re.compile(r"(?<![\w-])\d{4}-\d\d-\d\d(?![\d-])")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_OTHER_DAY = re.compile(
    rf"\b\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}|\b{_MONTH} \d\d?(?:\b|st|nd|rd|th)|\b\d\d?/\d\d?/\d+", re.I
)
_FURTHEST_DAYS = 1000
"""A date further from the recording than this, such as a date of birth, stays as it is."""


@dataclass(frozen=True)
class RecordedDates:
    """Either the task's clock is set to the recording's time, or its dates are counted from the real day."""

    recorded_at: datetime | None
    can_set_clock: bool

    @classmethod
    def of(cls, time: datetime | None, toolset: Toolset) -> "RecordedDates":
        local = time.astimezone(toolset.clock.now.tzinfo).replace(microsecond=0) if time else None
        return cls(local, toolset.clock.is_stated and not toolset.uses_real_clock)

    @property
    def now(self) -> str | None:
        """The value of the task file's `now`."""
        return self.recorded_at.isoformat(" ") if self.recorded_at and self.can_set_clock else None

    def as_written(self, data: Any) -> Any:
        """Return recorded data as a task file must hold it."""
        data = map_texts(data, with_placeholders_escaped)
        if self.recorded_at is None or self.can_set_clock:
            return data
        recorded_on = self.recorded_at.date()

        def relative(found: re.Match[str]) -> str:
            with suppress(ValueError):
                day = date.fromisoformat(found[0])
                if abs((day - recorded_on).days) <= _FURTHEST_DAYS:
                    return as_placeholder(counted_from(recorded_on, day))
            return found[0]

        return map_texts(data, lambda text: _ISO_DAY.sub(relative, text))

    def note_on(self, content: Any) -> str | None:
        """Return what is left to do about the dates in a draft, if anything."""
        text = canonical_json(content)
        if self.recorded_at is None and (_ISO_DAY.search(text) or _OTHER_DAY.search(text)):
            remedy = "add `now` with that time" if self.can_set_clock else "write them like {3 days ago}"
            return f"The recording does not say when it was made. If its dates matter, {remedy}, or import with --now."
        if not self.can_set_clock and (found := _OTHER_DAY.search(text)):
            return f"The other dates move with the real day, and {found[0]!r} does not. Write it like {{in 3 days}}."
        return None
