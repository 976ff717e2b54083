"""Writes the dates of a recorded task so that the file is still right tomorrow."""

import re
from datetime import date, time

from thinkingbox.base.parsing.date_placeholders import as_placeholder, with_placeholders_escaped
from thinkingbox.base.parsing.dates import ISO_DATE
from thinkingbox.base.records.effects import map_texts
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.suites.folder.real_day import dates_in


def with_relative_dates(content: Json, task: Task) -> Json:
    """Return the keys of a task file, with a placeholder for each date that moves with the real day.

    A date stays if the task has it as a fixed date. Any other was given as a relative date, or was computed from one.
    """
    escaped: Json = map_texts(content, with_placeholders_escaped)
    if task.today is None or not (task.relative_dates or task.now.date() == task.today):  # Its `now` is fixed.
        return escaped
    fixed = dates_in([task.brief.plain(), task.given or task.rows, task.setting.rows]) - dates_in(task.relative_dates)
    expressions = {
        text: written
        for written, text in task.relative_dates.items()
        if not written.startswith("suite.yaml") and " as " not in written
    }

    def relative(found: re.Match[str]) -> str:
        days = dates_in(found[0]) - fixed
        if not days:
            return found[0]
        return as_placeholder(expressions.get(found[0]) or counted_from(task.now.date(), days.pop()))

    changed: Json = map_texts(escaped, lambda text: ISO_DATE.sub(relative, text))
    if "now" in changed:
        time_of_day = f" {task.now.timetz()}" if task.now.time() != time() else ""
        changed["now"] = counted_from(task.today, task.now.date()) + time_of_day
    return changed


def counted_from(today: date, day: date) -> str:
    days = (day - today).days
    if days == 0:
        return "today"
    return f"today {'+' if days > 0 else '-'} {abs(days)} {'day' if abs(days) == 1 else 'days'}"
