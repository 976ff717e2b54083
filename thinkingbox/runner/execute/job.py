"""A job is one attempt at one trial. The driver hands jobs to runners, and gives each a usage meter."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import sanitize_json
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.models.interface import UsageMeter


class Job(NamedTuple):
    task: str
    trial: int
    attempt: int = 1

    def lost(self, detail: str) -> Trial:
        """Return the record of an attempt of which nothing is known."""
        events = [harness_error_event(detail)]
        return Trial(outcome="error", stop_reason="harness_error", events=events, lost=True, **self._asdict())


Runner = Callable[[Job], Awaitable[PackedTrial]]
"""Runs a job, here or on a worker. It raises only `InputError`, which stops the whole run."""
Pool = Callable[[], Awaitable[Sequence[Runner]]]
"""Returns the runners that can take a job now, after waiting until there is one."""


@dataclass(kw_only=True)
class TrialUsageMeter(UsageMeter):
    """The meter of one attempt. It tells the driver what was spent and done, even if the attempt is then lost."""

    note_provisional: Callable[[PackedTrial | None], object]
    """Takes the record to store if the attempt is cut short, or None to withdraw that record."""


OpenMeter = Callable[[Job], TrialUsageMeter]


def harness_error_event(detail: str) -> Event:
    return Event(actor="harness", kind="end", text=sanitize_json(detail), stop_reason="harness_error")
