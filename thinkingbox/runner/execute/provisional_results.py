"""Keeps a record of an attempt in flight that is going badly, so that stopping the run gives it no second chance.

Failing attempts run longer than passing ones, so they are the likeliest to be in flight at a kill or a budget's end.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import canonical
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.grading.verdict import mistakes_so_far

CUT_SHORT = "The run or its worker was stopped during this attempt."
_LENGTHS_OF_THE_REFERENCE = 2
"""An attempt with more steps than this many times the reference's steps may be going round in circles."""


class AttemptWatch:
    """Calls `record` with the events after each call of an attempt that has gone wrong or on for long, and with None
    when that is no longer so.
    """

    def __init__(self, task: Task, record: Callable[[Sequence[Event] | None], object]) -> None:
        self._task, self._record = task, record
        self._due = Counter(canonical([step.tool, step.arguments]) for step in task.solution.steps if step.writes)
        self._has_strayed = self._is_wrong = self._is_recorded = False

    def after_call(self, events: Sequence[Event]) -> None:
        call = events[-1]
        if call.effects:
            made = canonical([call.tool, call.arguments])
            self._due[made] -= 1
            self._has_strayed = self._has_strayed or self._due[made] < 0
            # The reference's own writes are not graded here, which keeps a right trial cheap.
            self._is_wrong = self._has_strayed and bool(mistakes_so_far(self._task, events))
        steps = sum(event.is_step for event in events)
        if self._is_wrong or steps > _LENGTHS_OF_THE_REFERENCE * len(self._task.solution.steps):
            self._is_recorded = True
            self._record(events)
        elif self._is_recorded:
            self._is_recorded = False
            self._record(None)


def take_up_provisional(store: RunStore) -> dict[tuple[str, int], PackedTrial]:
    """Store the errors that a stopped run has left as attempts, and return the failures, by task and trial.

    Such a trial is run again, since half a transcript explains little. But unless it fails again, its failure stands.
    """
    failures = {}
    for attempt in store.provisional():
        if attempt.outcome == "fail":
            failures[attempt.task, attempt.verdict["trial"]] = attempt
        else:
            store.add_packed(attempt)
    return failures
