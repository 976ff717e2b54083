"""Describes the trials in flight, in a few words for the progress line."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from thinkingbox.base.terminal.output import format_count
from thinkingbox.models.interface import UsageMeter
from thinkingbox.runner.execute.job import Job

SECONDS_BETWEEN_LOOKS = 1.0
QUEUED = "waiting for the server"
"""The status of an attempt that has not begun, because other trials are using every URL of its suite."""
_LONG_QUIET = 60.0


class Activity(NamedTuple):
    """A snapshot of one attempt's progress. It is polled, so that a step or a token costs nothing extra."""

    steps: int
    tokens: int
    status: str

    @classmethod
    def of(cls, meter: UsageMeter) -> "Activity":
        return cls(meter.count_steps(), meter.tokens_in_flight, meter.status)

    def copy_to(self, meter: UsageMeter) -> None:
        meter.count_steps = lambda: self.steps
        meter.tokens_in_flight = self.tokens
        meter.status = self.status


class FlightWatch:
    """Describes the attempts in flight, and remembers how long each has been quiet."""

    def __init__(self) -> None:
        self._seen: dict[Job, tuple[Activity, float]] = {}
        """Each attempt's activity, and since when it has been so."""

    def describe(self, meters: Mapping[Job, UsageMeter]) -> str:
        """Return a line such as `16 running: 212 steps, about 5,300 tokens streaming`."""
        now = time.monotonic()
        before, self._seen = self._seen, {}
        for job, meter in meters.items():
            activity = Activity.of(meter)
            is_unchanged = job in before and before[job][0] == activity
            self._seen[job] = before[job] if is_unchanged else (activity, now)
        running = [(activity, now - since) for activity, since in self._seen.values() if activity.status != QUEUED]
        parts = [_describe_running(running)] if running else []
        if queued := len(meters) - len(running):
            parts.append(f"{queued} {QUEUED}")
        return "; ".join(parts)


def _describe_running(running: Sequence[tuple[Activity, float]]) -> str:
    """Describe activities, each of which has been unchanged for the given number of seconds."""
    activities = [activity for activity, _ in running]
    parts = [format_count(sum(activity.steps for activity in activities), "step")]
    if tokens := sum(activity.tokens for activity in activities):
        parts.append(f"about {format_count(tokens, 'token')} streaming")
    statuses = Counter(activity.status for activity in activities if activity.status)
    parts += [f"{count} {status}" for status, count in statuses.items()]
    quiet = [seconds for activity, seconds in running if not activity.status and seconds >= _LONG_QUIET]
    if quiet:
        parts.append(f"{len(quiet)} quiet for up to {max(quiet) // 60:.0f} min")
    return f"{len(running)} running: {', '.join(parts)}"
