"""The pass rate of each part of a run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, get_args

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.store.run_store import TaskEntry
from thinkingbox.reports.analysis.estimators import Interval, clustered_interval
from thinkingbox.reports.analysis.results import Result, Results

Dimension = Literal["domain", "workflow", "tag", "rule", "persona", "length"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
LENGTHS = ("1-9", "10-19", "20-29", "30-39", "40+")
"""Calls in the reference solution."""

GROUPS_OF_TASK: dict[Dimension, Callable[[TaskEntry], Sequence[str]]] = {
    "domain": lambda task: [task.domain],
    "workflow": lambda task: [f"{task.domain}/{task.workflow}"],
    "tag": lambda task: task.tags,
    "rule": lambda task: [f"{task.domain}/{rule}" for rule in task.rules],
    "length": lambda task: [LENGTHS[min(task.length // 10, len(LENGTHS) - 1)]],
}


class GroupScore(Record):
    name: str
    tasks: int
    trials: int
    """Graded so far."""
    passed: int
    pass_at_1: float | None
    """None until the run is complete."""
    interval: Interval | None


def breakdowns_of(results: Results) -> dict[Dimension, list[GroupScore]]:
    """Lengths are in their order. In the others, the weakest part comes first."""
    groups: dict[Dimension, dict[str, list[list[Result]]]] = {name: defaultdict(list) for name in DIMENSIONS}
    for task_id, trials in results.graded_by_task.items():
        for dimension, parts_of in GROUPS_OF_TASK.items():
            for name in parts_of(results.tasks[task_id]) if trials else ():
                groups[dimension][name].append(trials)
        for persona in {trial.persona for trial in trials if trial.persona}:
            groups["persona"][persona].append([trial for trial in trials if trial.persona == persona])
    return {
        dimension: sorted(
            (_part(name, tasks, results.overall.complete) for name, tasks in parts.items()),
            key=lambda part: (0 if dimension == "length" else part.passed / part.trials, part.name),
        )
        for dimension, parts in groups.items()
    }


def _part(name: str, tasks: Sequence[list[Result]], complete: bool) -> GroupScore:
    clusters = _clusters(tasks)
    trials, passed = sum(map(len, clusters)), sum(map(sum, clusters))
    return GroupScore(
        name=name,
        tasks=len(tasks),
        trials=trials,
        passed=passed,
        pass_at_1=round(passed / trials, 12) if complete else None,
        interval=clustered_interval(clusters) if complete else None,
    )


def _clusters(tasks: Iterable[list[Result]]) -> list[list[bool]]:
    clusters: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for trials in tasks:
        clusters[trials[0].task.cluster] += [trial.outcome == "pass" for trial in trials]
    return list(clusters.values())
