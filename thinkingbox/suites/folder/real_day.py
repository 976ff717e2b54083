"""Ties a task to the day on which it was built, if it is right only on that day.

A server that cannot be told the time goes by the real clock. A task's relative dates, and any date that such a server
computes from its own today, are then wrong after midnight, and a trial would get a wrong verdict.
"""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from thinkingbox.base.parsing.dates import ISO_DATE
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import NO_CLOCK, Task
from thinkingbox.suites.folder import clocks
from thinkingbox.suites.folder.clocks import SuiteClock

_NEAR_TODAY = timedelta(days=5 * 366)
"""A date further away than this, such as 9999-12-31, is taken to be a constant."""


def with_clock(draft: Task, own: Clock, suites: Clock) -> Task:
    """Return a task with its time, the relative dates that it and its suite's rows hold, and the real day that they follow."""
    relative = own.used | {f"suite.yaml: {written}": text for written, text in suites.used.items()}
    today = suites.today if suites.used else None
    if own.is_stated or own.used:
        today = today or own.today
    now = own.now if own.is_stated or today else NO_CLOCK
    return draft.replaced(
        now=datetime.fromisoformat(now.isoformat()), today=today, relative_dates=relative if today else {}
    )


def with_servers_day(task: Task, suites: SuiteClock) -> Task:
    """Tie a task on a server with the real clock to its day, if the server wrote a date of its own."""
    if task.today or not has_servers_date(task):
        return task
    today = suites.opened_on
    return task.replaced(today=today, now=task.now if suites.is_stated else datetime.combine(today, time(), UTC))


def has_servers_date(task: Task) -> bool:
    """Tell whether the server wrote a date that it was not given, as it does for a loan that is due in 14 days."""
    solutions = [answer.solution for answer in task.right_answers()]
    arguments = [step.arguments for solution in solutions for step in solution.steps]
    written = dates_in([task.rows, [effect.after for solution in solutions for effect in solution.effects]])
    unchanged = dates_in([effect.before for solution in solutions for effect in solution.effects])
    today = clocks.real_now().date()
    return any(abs(day - today) < _NEAR_TODAY for day in written - unchanged - dates_in([task.given, arguments]))


def follows_tasks_clock(cell: object, task: Task) -> bool:
    """Tell whether a cell that holds today's date, or a time of today, is the same in every trial of the task.

    A day is, since the task is tied to it. A time is if the task gave it, or if the server counts from the task's time.
    """
    moment = _moment_in(cell)
    if moment is None or not (task.today or task.setting.has_clock):
        return False
    if moment.time() == time() or ("now" in task.given and moment.second == task.now.second and not moment.microsecond):
        return True
    given = filter(None, map(_moment_in, task.relative_dates.values()))
    return any(moment in (each, each.replace(tzinfo=moment.tzinfo)) for each in given)


def _moment_in(cell: object) -> datetime | None:
    with suppress(ValueError):
        if isinstance(cell, str) and ISO_DATE.match(cell):
            return datetime.fromisoformat(cell)
    return None


def dates_in(data: object) -> set[date]:
    found = set()
    for text in ISO_DATE.findall(canonical_json(data)):
        with suppress(ValueError):
            found.add(date.fromisoformat(text))
    return found
