"""Works out the days on which bookings and outreach fall, and those on which rooms and sessions are closed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.clinic.tables import (
    HOURS,
    Activity,
    Appointment,
    Closure,
    LabRun,
    Outreach,
    Recall,
    Series,
    WaitingEntry,
)
from thinkingbox_sandboxes.shared.dates import DAY, recurrences, roll_forward, weekday_name


@dataclass(frozen=True)
class Visit:
    """One date of a booking or an outreach."""

    row: Activity
    day: date
    hours: range
    patients: int = 1
    set_by: Appointment | None = None
    """The appointment from which a recall or a waiting entry has its day."""

    @property
    def rows(self) -> list[Table]:
        return [self.row, self.set_by] if self.set_by else [self.row]


class Closures:
    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._closures = future.grouped(Closure, "subject_id")

    def today(self, subject_id: str | None) -> list[Closure]:
        """Return the closures of a room or a session that cover today."""
        return [each for each in self._closures[subject_id] if each.first_day <= self._future.today <= each.last_day]


def repeats(next_on: date, every_weeks: int | None, last: date) -> list[date]:
    """Return the dates of something that may recur, up to and including `last`."""
    if every_weeks:
        return recurrences(next_on, every_weeks, last)
    return [next_on] if next_on <= last else []


def next_pick_up(run: LabRun, day: date) -> date:
    while weekday_name(day) not in run.weekdays:
        day += DAY
    return day


def visits_by_day(future: Future[Terms]) -> defaultdict[date, list[Visit]]:
    """Return each day's visits, in order of time."""
    visits_on: defaultdict[date, list[Visit]] = defaultdict(list)
    for visit in sorted((*_scheduled(future), *_from_waiting_list(future)), key=lambda visit: visit.hours[0]):
        if visit.row.status == "booked":
            visits_on[visit.day].append(visit)
    return visits_on


def _one_hour(hour: int) -> range:
    return range(hour, hour + 1)


def _scheduled(future: Future[Terms]) -> Iterator[Visit]:
    for appointment in future.all(Appointment):
        yield Visit(appointment, appointment.day, _one_hour(appointment.hour))
    for series in future.all(Series):
        for day in recurrences(series.next_on, series.every_weeks, future.end)[: series.visits_left]:
            yield Visit(series, day, _one_hour(series.hour))
    for recall in future.all(Recall):
        first = future.get(Appointment, recall.appointment_id)
        if first.status != "cancelled":
            day = roll_forward(first.day + timedelta(days=recall.after_days))
            yield Visit(recall, day, _one_hour(recall.hour), set_by=first)
    for outreach in future.all(Outreach):
        for day in repeats(outreach.next_on, outreach.every_weeks, future.end):
            yield Visit(outreach, day, HOURS, outreach.patients)


def _from_waiting_list(future: Future[Terms]) -> Iterator[Visit]:
    waiting = future.grouped(WaitingEntry, "clinician_id", "procedure_id", "status")
    freed = [each for each in future.all(Appointment) if each.status == "cancelled" and each.day > future.start]
    for appointment in sorted(freed, key=lambda each: each.day):
        entries = waiting[appointment.clinician_id, appointment.procedure_id, "booked"]
        if entries:
            entries.sort(key=lambda entry: entry.added_on)
            yield Visit(entries.pop(0), appointment.day, _one_hour(appointment.hour), set_by=appointment)
