"""Estimates what each level of an experiment's factor gains over the average of that factor's levels."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import hypot, inf
from statistics import fmean

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.reports.analysis.behaviour import MEASURES, Measure, Unit
from thinkingbox.reports.analysis.estimators import Z_95, Interval, clustered_margin
from thinkingbox.reports.analysis.results import RunResults

_MIN_WORKFLOWS = 5
"""With fewer workflows than this, their spread is too rough a guide, so each task counts as one draw instead."""


class Gain(Record):
    """A level's effect on one measure: its mean minus the mean of all levels, taken within each task and then averaged."""

    tasks: int
    """The number of tasks in which the measure applies to a trial of every level."""
    mean: float
    gain: float
    interval: Interval | None

    @property
    def beyond_noise(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


class LevelResult(Record):
    name: str
    trials: int
    measures: dict[str, Gain]


class FactorResult(Record):
    name: str
    levels: list[LevelResult]


def factors_of(results: RunResults) -> list[FactorResult]:
    factors = []
    for factor, names in results.plan.factors.items():
        gains = {key: _gains(results, factor, names, measure) for key, measure in MEASURES.items()}
        levels = []
        for index, name in enumerate(names):
            trials = sum(result.levels[factor] == name for result in results.graded)
            measures = {key: by_level[index] for key, by_level in gains.items() if by_level}
            levels.append(LevelResult(name=name, trials=trials, measures=measures))
        factors.append(FactorResult(name=factor, levels=levels))
    return factors


def _gains(results: RunResults, factor: str, names: Sequence[str], measure: Measure) -> list[Gain]:
    """Return the gain of each level on one measure, or nothing if no task has been measured at every level."""
    tasks: list[tuple[TaskEntry, list[list[float]]]] = []
    for task_id, trials in results.graded_by_task.items():
        values = defaultdict(list)
        for trial in trials:
            value = measure.of(trial)
            if value is not None:
                values[trial.levels[factor]].append(value)
        if len(values) == len(names):
            tasks.append((results.tasks[task_id], [values[name] for name in names]))
    if not tasks:
        return []
    means = [(task, list(map(fmean, levels))) for task, levels in tasks]
    steps = [fmean(1 / len(levels[index]) for _, levels in tasks) / len(tasks) for index in range(len(names))]
    return [_gain(means, index, steps, measure.unit) for index in range(len(names))]


def _gain(tasks: Sequence[tuple[TaskEntry, list[float]]], index: int, steps: Sequence[float], unit: Unit) -> Gain:
    """Return the gain of the level at `index`. `steps` holds how far one more event would move each level's mean."""
    by_workflow = len({task.cluster for task, _ in tasks}) >= _MIN_WORKFLOWS
    clusters: dict[Hashable, list[float]] = defaultdict(list)
    for task, means in tasks:
        clusters[task.cluster if by_workflow else task.id].append(means[index] - fmean(means))
    gain = round(fmean(value for cluster in clusters.values() for value in cluster), 12)
    margin = clustered_margin(list(clusters.values()))
    interval = None
    if margin is not None:
        if unit in ("share", "count"):  # A rare event may not have happened yet, so allow for one at each level.
            weights = [-1 / len(steps)] * len(steps)
            weights[index] += 1
            margin = hypot(margin, *(Z_95 * step * weight for step, weight in zip(steps, weights, strict=True)))
        most = 1 - 1 / len(steps) if unit == "share" else inf
        interval = round(max(gain - margin, -most), 12), round(min(gain + margin, most), 12)
    mean = round(fmean(means[index] for _, means in tasks), 12)
    return Gain(tasks=len(tasks), mean=mean, gain=gain, interval=interval)
