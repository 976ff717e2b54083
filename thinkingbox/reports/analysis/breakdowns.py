"""A run's pass@1 by domain, workflow, tag, rule, persona and length."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, get_args

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.reports.analysis.estimators import Interval, clustered_interval
from thinkingbox.reports.analysis.results import RunResults, TrialResult

Dimension = Literal["domain", "workflow", "tag", "rule", "persona", "length"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
LENGTHS = ("1-9", "10-19", "20-29", "30-39", "40+")
"""The groups of the dimension `length`: the number of calls in the reference solution."""

GROUPS_OF_TASK: dict[Dimension, Callable[[TaskEntry], Sequence[str]]] = {
    "domain": lambda task: [task.domain],
    "workflow": lambda task: [f"{task.domain}/{task.workflow}"],
    "tag": lambda task: task.tags,
    "rule": lambda task: [f"{task.domain}/{rule}" for rule in task.rules],
    "length": lambda task: [LENGTHS[min(task.length // 10, len(LENGTHS) - 1)]],
}


class GroupScore(Record):
    """The pass rate of one group, such as a workflow or a tag."""

    name: str
    tasks: int
    trials: int
    """The number of trials graded so far."""
    passed: int
    pass_at_1: float | None
    """The pass rate, or None until the run is complete."""
    interval: Interval | None


def breakdowns_of(results: RunResults) -> dict[Dimension, list[GroupScore]]:
    """Return each dimension's groups, the lowest pass rate first. Lengths stay in their natural order."""
    groups: dict[Dimension, dict[str, list[list[TrialResult]]]] = {name: defaultdict(list) for name in DIMENSIONS}
    for task_id, trials in results.graded_by_task.items():
        if not trials:
            continue
        for dimension, groups_of in GROUPS_OF_TASK.items():
            for name in groups_of(results.tasks[task_id]):
                groups[dimension][name].append(trials)
        for persona in {trial.persona for trial in trials if trial.persona}:
            groups["persona"][persona].append([trial for trial in trials if trial.persona == persona])
    breakdowns = {}
    for dimension, tasks_by_group in groups.items():
        scores = [_group_score(name, tasks, results.overall.complete) for name, tasks in sorted(tasks_by_group.items())]
        if dimension != "length":
            scores.sort(key=lambda score: score.passed / score.trials)
        breakdowns[dimension] = scores
    return breakdowns


def _group_score(name: str, tasks: Sequence[list[TrialResult]], complete: bool) -> GroupScore:
    clusters = _clusters(tasks)
    trials = sum(map(len, clusters))
    passed = sum(map(sum, clusters))
    return GroupScore(
        name=name,
        tasks=len(tasks),
        trials=trials,
        passed=passed,
        pass_at_1=round(passed / trials, 12) if complete else None,
        interval=clustered_interval(clusters) if complete else None,
    )


def _clusters(tasks: Iterable[list[TrialResult]]) -> list[list[bool]]:
    clusters: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for trials in tasks:
        clusters[trials[0].task.cluster] += [trial.outcome == "pass" for trial in trials]
    return list(clusters.values())
