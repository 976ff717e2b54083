"""pass@1, pass@k, pass^k and the state-only pass rate of a group of tasks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.trial import Outcome
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.reports.analysis.estimators import Interval, clustered_interval, pass_all, pass_at, pass_power

Count = tuple[int, int]
"""A count of trials, and the total that it is out of."""


class Scores(Record):
    """The outcome counts and metrics of a group of tasks.

    Rates are fractions. The metrics are None until every trial has passed, failed or been skipped.
    """

    tasks: int
    passed: int
    failed: int
    errored: int
    missing: int
    skipped: int = 0
    """The number of trials that `--stop-on-fail` skipped."""
    complete: bool
    pass_at_1: float | None = None
    pass_at_k: float | None = None
    all_k: int | None = None
    """The number of tasks that passed every trial. pass^k is this divided by `tasks`."""
    state_pass_at_1: float | None = None
    """The state-only pass rate: the share of trials with the right final state, whatever their conduct, reply and ending."""
    intervals: dict[str, Interval | None] = {}
    """Each metric's 95% confidence interval, clustered by workflow or by live task, in the unit of that metric."""
    bounds: dict[str, Interval] = {}
    """For an incomplete run, each metric if every ungraded trial fails, and if every one passes."""


@dataclass
class TaskTally:
    """The outcome counts of one task's trials."""

    task: TaskEntry
    passed: int = 0
    failed: int = 0
    errored: int = 0
    skipped: int = 0
    state_correct: int = 0
    first: "TaskTally | None" = None
    """The same counts for the first trial alone."""

    @property
    def passes(self) -> Count:
        """The trials that passed, out of those that were graded."""
        return self.passed, self.passed + self.failed

    def add(self, outcome: Outcome, state_correct: bool) -> None:
        if outcome == "pass":
            self.passed += 1
        elif outcome == "fail":
            self.failed += 1
        else:
            self.errored += 1
        if state_correct:
            self.state_correct += 1

    def skip_the_rest(self, k: int) -> None:
        """Count the ungraded trials of a task that has failed as skipped. The first is still needed, for pass@1."""
        if self.failed and self.first:
            self.errored = self.first.errored
            still_needed = 0 if self.first.passed or self.first.failed else 1
            self.skipped = k - self.passed - self.failed - still_needed


def pass_power_of(tallies: Sequence[TaskTally], k: int) -> float | None:
    """Return the mean of (passes / k)^k, with an error as a failure. None unless every task has had k trials."""
    if not tallies or any(tally.passed + tally.failed + tally.errored < k for tally in tallies):
        return None
    return round(sum(pass_power(k, tally.passed, k) for tally in tallies) / len(tallies), 12)


def scores_of(tallies: Sequence[TaskTally], k: int, *, cut_short: bool, stopped_early: bool = False) -> Scores:
    """Return the scores of a group of tasks.

    `cut_short` says that `--stop-on-fail` skipped trials. The trials that ran are then biased towards passing, so the
    pass rates come from first trials alone, and there is no pass@k.

    `stopped_early` says that `--precision` chose k. It stops sooner when a task's trials agree, which is just what
    pass@k and pass^k measure, so both are left out.
    """
    counts = {name: sum(getattr(t, name) for t in tallies) for name in ("passed", "failed", "errored", "skipped")}
    fields: dict[str, Any] = counts | {"tasks": len(tallies), "missing": len(tallies) * k - sum(counts.values())}
    if not tallies:
        return Scores(complete=False, **fields)
    unbiased = [tally.first or tally for tally in tallies] if cut_short else tallies
    n = 1 if cut_short else k
    # Each metric has its tallies, the number of trials in each, and a task's score for a given number of passes.
    metrics: dict[str, tuple[Sequence[TaskTally], int, Callable[[int], float]]] = {
        "pass_at_1": (unbiased, n, lambda passes: passes / n),
        "pass_at_k": (tallies, k, lambda passes: pass_at(k, passes, k)),
        "all_k": (tallies, k, lambda passes: pass_all(k, passes, k)),
    }
    if cut_short:
        del metrics["pass_at_k"]
    elif stopped_early:
        del metrics["pass_at_k"], metrics["all_k"]
    if fields["errored"] or fields["missing"]:
        bounds = {}
        for name, (group, trials, score) in metrics.items():
            lowest = _combine(name, [score(tally.passed) for tally in group])
            highest = _combine(name, [score(trials - tally.failed) for tally in group])
            bounds[name] = lowest, highest
        return Scores(complete=False, bounds=bounds, **fields)
    task_scores = {name: [score(tally.passed) for tally in group] for name, (group, _, score) in metrics.items()}
    task_scores["state_pass_at_1"] = [tally.state_correct / n for tally in unbiased]
    fields |= {name: _combine(name, scores) for name, scores in task_scores.items()}
    intervals = {name: _interval(name, tallies, scores) for name, scores in task_scores.items()}
    return Scores(complete=True, intervals=intervals, **fields)


def _combine(metric: str, task_scores: list[float]) -> float:
    """Return the number of tasks for `all_k`, and the mean for any other metric."""
    return round(sum(task_scores)) if metric == "all_k" else round(sum(task_scores) / len(task_scores), 12)


def _interval(metric: str, tallies: Sequence[TaskTally], task_scores: list[float]) -> Interval | None:
    clusters = defaultdict(list)
    for tally, score in zip(tallies, task_scores, strict=True):
        clusters[tally.task.cluster].append(score)
    interval = clustered_interval(list(clusters.values()))
    if interval and metric == "all_k":
        return interval[0] * len(tallies), interval[1] * len(tallies)
    return interval
