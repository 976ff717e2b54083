"""Finds the tasks that went from always to never passing, and how often that happens by chance."""

import json
from collections.abc import Sequence
from itertools import count
from math import ceil

from thinkingbox.base.records.events import END_CONVERSATION
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.scores import Count

ACCEPTED_FALSE_ALARMS = 0.05
_MAX_FINDINGS = 3
_MAX_CALLS = 3


class RegressedTask(Record):
    """A task that passed every trial in A, and none in B."""

    name: str
    a: Count
    b: Count
    trial: int
    """The number of B's first trial that failed."""
    findings: list[str]
    """The first findings of that trial."""
    last_calls: list[str] = []
    """The agent's last calls in that trial, each with its arguments."""


def false_alarm_rate(tasks: int, trials_a: int, trials_b: int) -> float:
    """Return the highest chance that an unchanged agent has a task that goes from always to never passing.

    A task that passes with chance p does so with chance p^A (1 − p)^B, which is highest at p = A / (A + B).
    """
    worst = trials_a / (trials_a + trials_b)
    one_task = worst**trials_a * (1 - worst) ** trials_b
    return 1 - (1 - one_task) ** tasks


def format_upper_bound(chance: float) -> str:
    """Return a percentage that is rounded up, so that it is still an upper bound."""
    return f"{max(1, ceil(chance * 1000)) / 1000:.1%}"


def trials_for(tasks: int) -> int:
    """Return the fewest trials in each run that keep the false alarms within `ACCEPTED_FALSE_ALARMS`."""
    return next(trials for trials in count(1) if false_alarm_rate(tasks, trials, trials) <= ACCEPTED_FALSE_ALARMS)


def are_enough_trials(trials_a: int, trials_b: int) -> bool:
    """Return whether always and never mean anything, even for one task. With 1 trial each, they are two coin tosses."""
    return false_alarm_rate(1, trials_a, trials_b) <= ACCEPTED_FALSE_ALARMS


def is_regression(a: Count | None, b: Count | None) -> bool:
    """Return whether a task's passes and trials in two runs show that it went from always to never passing."""
    if not (a and b):
        return False
    (passed_a, trials_a), (passed_b, trials_b) = a, b
    return passed_a == trials_a and passed_b == 0 and trials_b > 0 and are_enough_trials(trials_a, trials_b)


def regressed_tasks(a: RunResults, b: RunResults, always_passed: Sequence[str]) -> list[RegressedTask]:
    """Return those of A's tasks that always passed which never pass in B. B must be complete."""
    ids = [task_id for task_id in always_passed if not b.tallies[task_id].passed]
    if not ids:
        return []
    regressed = []
    with RunStore.open(b.folder, thorough=False) as store:
        for task_id in ids:
            trial = min(store.trials(task_id), key=lambda trial: trial.outcome != "fail")
            counts = {"a": a.tallies[task_id].passes, "b": b.tallies[task_id].passes}
            regressed.append(
                RegressedTask(
                    name=task_id,
                    trial=trial.trial,
                    findings=failure_reasons(trial),
                    last_calls=_last_calls(store.trial(task_id, trial.trial)),
                    **counts,
                )
            )
    return regressed


def _last_calls(trial: Trial) -> list[str]:
    calls = [event for event in trial.events if event.actor == "agent" and event.tool not in (None, END_CONVERSATION)]
    return [f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False)}" for call in calls[-_MAX_CALLS:]]


def failure_reasons(trial: Trial) -> list[str]:
    findings = [
        f"False claim: {finding.message}" if finding.kind == "false_claim" else finding.message
        for finding in trial.findings
    ]
    if trial.stop_reason != "done":
        findings.insert(0, f"The trial ended with {trial.stop_reason}.")
    return findings[:_MAX_FINDINGS]
