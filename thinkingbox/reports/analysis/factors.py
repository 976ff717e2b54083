"""What each level of an experiment adds to the average of its factor's levels."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import hypot, inf
from statistics import fmean

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.store.run_store import TaskEntry
from thinkingbox.reports.analysis.behaviour import MEASURES, Measure, Unit
from thinkingbox.reports.analysis.estimators import Z_95, Interval, clustered_margin
from thinkingbox.reports.analysis.results import Results

_FEWEST_WORKFLOWS = 5
"""With fewer, their spread is too rough a guide, and each task counts as one draw."""


class Gain(Record):
    """Within each task, a level's mean less the mean of all its factor's levels; then averaged over the tasks."""

    tasks: int
    """Those in which the measure applies to a trial of every level."""
    mean: float
    gain: float
    interval: Interval | None

    @property
    def beyond_noise(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


class Level(Record):
    name: str
    trials: int
    measures: dict[str, Gain]


class Factor(Record):
    name: str
    levels: list[Level]


def factors_of(results: Results) -> list[Factor]:
    factors = []
    for factor, names in results.plan.factors.items():
        gains = {key: _gains(results, factor, names, measure) for key, measure in MEASURES.items()}
        levels = [
            Level(
                name=name,
                trials=sum(result.levels[factor] == name for result in results.graded),
                measures={key: each[place] for key, each in gains.items() if each},
            )
            for place, name in enumerate(names)
        ]
        factors.append(Factor(name=factor, levels=levels))
    return factors


def _gains(results: Results, factor: str, names: Sequence[str], measure: Measure) -> list[Gain]:
    tasks: list[tuple[TaskEntry, list[list[float]]]] = []
    for task_id, trials in results.graded_by_task.items():
        values = defaultdict(list)
        for trial in trials:
            if (value := measure.of(trial)) is not None:
                values[trial.levels[factor]].append(value)
        if len(values) == len(names):
            tasks.append((results.tasks[task_id], [values[name] for name in names]))
    if not tasks:
        return []
    means = [(task, list(map(fmean, levels))) for task, levels in tasks]
    steps = [fmean(1 / len(levels[place]) for _, levels in tasks) / len(tasks) for place in range(len(names))]
    return [_gain(means, place, steps, measure.unit) for place in range(len(names))]


def _gain(tasks: Sequence[tuple[TaskEntry, list[float]]], place: int, steps: Sequence[float], unit: Unit) -> Gain:
    """One more event in a trial of a level would move that level's mean by its step."""
    by_workflow = len({task.cluster for task, _ in tasks}) >= _FEWEST_WORKFLOWS
    clusters: dict[Hashable, list[float]] = defaultdict(list)
    for task, means in tasks:
        clusters[task.cluster if by_workflow else task.id].append(means[place] - fmean(means))
    gain = round(fmean(value for cluster in clusters.values() for value in cluster), 12)
    margin, interval = clustered_margin(list(clusters.values())), None
    if margin is not None:
        if unit in ("share", "count"):  # A rare event may not have happened yet, so each level is given one.
            margin = hypot(margin, *(Z_95 * step * ((n == place) - 1 / len(steps)) for n, step in enumerate(steps)))
        most = 1 - 1 / len(steps) if unit == "share" else inf
        interval = round(max(gain - margin, -most), 12), round(min(gain + margin, most), 12)
    mean = round(fmean(means[place] for _, means in tasks), 12)
    return Gain(tasks=len(tasks), mean=mean, gain=gain, interval=interval)
