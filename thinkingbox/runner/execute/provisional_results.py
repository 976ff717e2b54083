"""Keeps a provisional record of an attempt that is going badly, so that stopping the run gives it no second chance.

Failing attempts run longer than passing ones, so they are the likeliest to be in flight when a run is killed or its
budget ends.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.grading.verdict import mistakes_so_far
from thinkingbox.runner.execute.job import Job
from thinkingbox.suites.rules.kinds import is_rule

CUT_SHORT = "The run or its worker was stopped during this attempt."
_MAX_TIMES_THE_REFERENCE = 2
"""An attempt with more than this many times the reference solution's steps may be going round in circles."""
_MAX_TIMES_THE_LIVE_REFERENCE = 6
"""The same for a live task, in which a thorough agent reads far more than the reference solution does."""
_GROWTH_WORTH_A_RECORD = 1.1
"""A record holds the whole transcript, so one after every read would make an attempt's cost quadratic in its length."""


class AttemptWatch:
    """The worker's side: decides after each tool call whether an attempt needs a provisional record.

    `record` is given the events while the attempt has gone wrong or run for long, and None once that is no longer so.
    """

    def __init__(self, task: Task, record: Callable[[Sequence[Event] | None], object]) -> None:
        self._task = task
        self._record = record
        self._writes_left = Counter(
            canonical_json([step.tool, step.arguments]) for step in task.solution.steps if step.writes
        )
        times = _MAX_TIMES_THE_REFERENCE if task.level is None else _MAX_TIMES_THE_LIVE_REFERENCE
        self._usual_steps = times * max(len(answer.solution.steps) for answer in task.right_answers())
        self._has_strayed = self._is_wrong = False
        self._recorded_steps = 0
        """The attempt's steps when it was last recorded, or 0 if it has no record."""
        self._has_rules = any(is_rule(check) for answer in task.right_answers() for check in answer.checks)

    def after_call(self, events: Sequence[Event]) -> None:
        call = events[-1]
        was_wrong = self._is_wrong
        if self._has_rules:  # Even a read or a refused call may break one.
            self._is_wrong = bool(mistakes_so_far(self._task, events))
        elif call.effects:
            made = canonical_json([call.tool, call.arguments])
            self._writes_left[made] -= 1
            self._has_strayed = self._has_strayed or self._writes_left[made] < 0
            # The reference's own writes are not graded here, which keeps a right trial cheap.
            self._is_wrong = self._has_strayed and bool(mistakes_so_far(self._task, events))
        elif self._recorded_steps and self._task.level is not None:
            return  # A read changes no finding, and a live transcript is too long to store again after each.
        if not (self._is_wrong or self._recorded_steps) and len(events) <= self._usual_steps:
            return  # Counting the steps after every call would be quadratic too.
        steps = sum(event.is_step for event in events)
        if self._is_wrong or steps > self._usual_steps:
            if call.effects or self._is_wrong != was_wrong or steps >= _GROWTH_WORTH_A_RECORD * self._recorded_steps:
                self._recorded_steps = steps
                self._record(events)
        elif self._recorded_steps:
            self._recorded_steps = 0
            self._record(None)


class ProvisionalResults:
    """The driver's side: stores the provisional records, and decides when one counts in place of a later attempt."""

    def __init__(self, store: RunStore) -> None:
        """Take over the records that a stopped run has left. Errors are stored as attempts at once.

        A trial that was failing is run again, since half a transcript explains little, but its failure stands.
        """
        self._store = store
        self._failures: dict[tuple[str, int], PackedTrial] = {}
        for attempt in store.provisional():
            if attempt.outcome == "fail":
                self._failures[attempt.task, attempt.verdict["trial"]] = attempt
            else:
                store.add_packed(attempt)

    def save(self, job: Job, attempt: PackedTrial | None) -> None:
        """Store how an attempt in flight stands, or with None withdraw that."""
        if (job.task, job.trial) not in self._failures:
            self._store.set_provisional(job.task, job.trial, attempt)

    def attempt_that_counts(self, job: Job, finished: PackedTrial) -> PackedTrial:
        if finished.outcome != "fail" and (job.task, job.trial) in self._failures:
            return self._failures[job.task, job.trial]
        if finished.verdict.get("lost"):  # Its worker died, and may have reported how it stood.
            for saved in self._store.provisional():
                if (saved.task, saved.verdict["trial"]) == (job.task, job.trial):
                    return saved
        return finished
