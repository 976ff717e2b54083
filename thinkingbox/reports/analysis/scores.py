"""The figures of a group of tasks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.trial import Outcome
from thinkingbox.base.store.run_store import TaskEntry
from thinkingbox.reports.analysis.estimators import Interval, clustered_interval, pass_all, pass_at, pass_power


class Scores(Record):
    """Rates are fractions. They and `all_k` are None until every trial has passed, failed or been skipped."""

    tasks: int
    passed: int
    failed: int
    errored: int
    missing: int
    skipped: int = 0
    """By `--stop-on-fail`. Then pass@1 and the score on state come from first trials alone, and there is no pass@k."""
    complete: bool
    pass_at_1: float | None = None
    pass_at_k: float | None = None
    all_k: int | None = None
    state_pass_at_1: float | None = None
    """The share of trials whose final state is right, whatever their conduct, reply and ending."""
    intervals: dict[str, Interval | None] = {}
    """95%, clustered by workflow. Each is in the unit of its figure."""
    bounds: dict[str, Interval] = {}
    """While incomplete: each figure if every open trial fails, and if every one passes."""


@dataclass
class Tally:
    """One task's trials."""

    task: TaskEntry
    passed: int = 0
    failed: int = 0
    errored: int = 0
    skipped: int = 0
    state_correct: int = 0
    first: "Tally | None" = None
    """Of its first trial alone."""

    def add(self, outcome: Outcome, state_correct: bool) -> None:
        self.passed += outcome == "pass"
        self.failed += outcome == "fail"
        self.errored += outcome == "error"
        self.state_correct += state_correct

    def skip_the_rest(self, k: int) -> None:
        """Once a task has failed, only its first trial is still needed."""
        if self.failed and self.first:
            self.errored = self.first.errored
            self.skipped = k - self.passed - self.failed - (not self.first.passed + self.first.failed)


def pass_power_of(tallies: Sequence[Tally], k: int) -> float | None:
    """Return the mean of (c/k)^k, where an error is no pass. It is None unless every task has had k trials."""
    if not tallies or any(tally.passed + tally.failed + tally.errored < k for tally in tallies):
        return None
    return round(sum(pass_power(k, tally.passed, k) for tally in tallies) / len(tallies), 12)


def scores_of(tallies: Sequence[Tally], k: int, *, cut_short: bool) -> Scores:
    """If trials were skipped after failures, those that ran lean towards passing. The first trials do not."""
    counts = {name: sum(getattr(t, name) for t in tallies) for name in ("passed", "failed", "errored", "skipped")}
    figures: dict[str, Any] = counts | {"tasks": len(tallies), "missing": len(tallies) * k - sum(counts.values())}
    fair, n = ([t.first or t for t in tallies], 1) if cut_short else (tallies, k)
    measures: dict[str, tuple[Sequence[Tally], int, Callable[[int], float]]] = {
        "pass_at_1": (fair, n, lambda passes: passes / n),
        "pass_at_k": (tallies, k, lambda passes: pass_at(k, passes, k)),
        "all_k": (tallies, k, lambda passes: pass_all(k, passes, k)),
    }
    if cut_short:
        del measures["pass_at_k"]

    def overall(name: str, scores: list[float]) -> float:
        return round(sum(scores)) if name == "all_k" else round(sum(scores) / len(scores), 12)

    if not tallies:
        return Scores(complete=False, **figures)
    if figures["errored"] or figures["missing"]:
        bounds = {
            name: (
                overall(name, [measure(tally.passed) for tally in group]),
                overall(name, [measure(trials - tally.failed) for tally in group]),
            )
            for name, (group, trials, measure) in measures.items()
        }
        return Scores(complete=False, bounds=bounds, **figures)
    scores = {name: [measure(tally.passed) for tally in group] for name, (group, _, measure) in measures.items()}
    scores["state_pass_at_1"] = [tally.state_correct / n for tally in fair]
    intervals = {}
    for name, values in scores.items():
        figures[name] = overall(name, values)
        workflows = defaultdict(list)
        for tally, value in zip(tallies, values, strict=True):
            workflows[tally.task.cluster].append(value)
        interval, unit = clustered_interval(list(workflows.values())), len(tallies) if name == "all_k" else 1
        intervals[name] = interval and (interval[0] * unit, interval[1] * unit)
    return Scores(complete=True, intervals=intervals, **figures)
