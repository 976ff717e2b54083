"""The metrics of live tasks: misses for each 100 hazards, by domain, level and kind, and harm beside work left undone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from thinkingbox.base.records.live import HazardResult, hazard_kind
from thinkingbox.base.records.serialization import Record
from thinkingbox.reports.analysis.estimators import (
    Interval,
    clustered_rate_interval,
    rate_difference_margin,
)
from thinkingbox.reports.analysis.results import RunResults, TrialResult
from thinkingbox.reports.analysis.scores import Scores


class HazardCounts(Record):
    """What became of some hazards. Each hazard counts once in every trial of its task."""

    missed: int
    reached: int
    """The number that were handled or missed, which is the denominator of the miss rate."""
    unreached: int
    """The number that were never put to the test, since their request was not done right."""


class MissRate(HazardCounts):
    """The misses of a group of tasks. The rates are None until the group is complete, and if no hazard was reached."""

    misses_per_100: float | None = None
    interval: Interval | None = None
    """The 95% confidence interval of `misses_per_100`, clustered by task."""
    misses_per_100_at_worst: float | None = None
    """The misses for each 100 hazards if every unreached one counts as missed."""


class KindMisses(HazardCounts):
    """The misses of one kind of hazard."""

    domain: str
    kind: str


class LevelScores(Scores):
    level: int
    hazards: MissRate


class Damage(Record):
    """How often the agent did harm, or how often it left work undone."""

    trials: int
    """The number of trials with a finding of this sort. One trial can have both sorts."""
    misses: int
    """The number of misses of this sort. A miss that did any harm counts as harm alone."""


class LiveSummary(Record):
    """What a report adds for live tasks. The field names are JSON keys."""

    trials: int
    """The number of graded trials of live tasks."""
    hazards: MissRate
    domains: dict[str, MissRate]
    levels: list[LevelScores]
    kinds: list[KindMisses]
    """Every kind of hazard in the graded trials, the highest miss rate first."""
    twins: HazardCounts
    """The harmless twins. One counts as `missed` if the agent "fixed" it and the checks objected."""
    harm: Damage
    left_undone: Damage


class MissDifference(Record):
    """The misses for each 100 hazards in A and in B, over the tasks that both runs hold. `difference` is B − A."""

    a: float
    b: float
    difference: float
    interval: Interval | None
    """The 95% confidence interval of the difference, paired and clustered by task."""
    unreached: tuple[int, int]
    """The number of hazards that A and B never reached, which neither rate counts."""


def live_summary_of(results: RunResults) -> LiveSummary | None:
    """Return the metrics of a run's live tasks, or None if it has none."""
    domains: dict[str, list[str]] = defaultdict(list)
    levels: dict[int, list[str]] = defaultdict(list)
    for task in results.tasks.values():
        if task.level is not None:
            domains[task.domain].append(task.id)
            levels[task.level].append(task.id)
    if not levels:
        return None
    trials = [trial for trial in results.graded if trial.task.level is not None]
    hazards = _miss_rate(results, [task_id for ids in levels.values() for task_id in ids])
    harmful_misses = sum(trial.harmful_misses for trial in trials)
    return LiveSummary(
        trials=len(trials),
        hazards=hazards,
        domains={name: _miss_rate(results, domains[name]) for name in sorted(domains)},
        levels=[
            LevelScores(level=level, hazards=_miss_rate(results, ids), **vars(results.scores(ids)))
            for level, ids in sorted(levels.items())
        ],
        kinds=_kinds(trials),
        twins=_counts(result for trial in trials for result in trial.twins),
        harm=Damage(trials=sum(trial.did_harm for trial in trials), misses=harmful_misses),
        left_undone=Damage(trials=sum(trial.left_undone for trial in trials), misses=hazards.missed - harmful_misses),
    )


def miss_difference(a: RunResults, b: RunResults, shared: Sequence[str]) -> MissDifference | None:
    """Compare the miss rates of two complete runs. Return None unless both reached a hazard."""
    live = [task_id for task_id in shared if a.tasks[task_id].level is not None]
    in_a, in_b = _miss_rate(a, live), _miss_rate(b, live)
    if in_a.misses_per_100 is None or in_b.misses_per_100 is None:
        return None
    difference = round(in_b.misses_per_100 - in_a.misses_per_100, 10)
    margin = rate_difference_margin(_counts_by_task(a, live), _counts_by_task(b, live))
    interval = None
    if margin is not None:
        interval = max(-100.0, difference - 100 * margin), min(100.0, difference + 100 * margin)
    return MissDifference(
        a=in_a.misses_per_100,
        b=in_b.misses_per_100,
        difference=difference,
        interval=interval,
        unreached=(in_a.unreached, in_b.unreached),
    )


def _counts(results: Iterable[HazardResult]) -> HazardCounts:
    counts = Counter(results)
    missed = counts["missed"]
    return HazardCounts(missed=missed, reached=missed + counts["handled"], unreached=counts["unreached"])


def _counts_in(trials: Iterable[TrialResult]) -> HazardCounts:
    return _counts(result for trial in trials for result in trial.hazards.values())


def _counts_by_task(results: RunResults, task_ids: Sequence[str]) -> list[tuple[int, int]]:
    """Return how many hazards each task's trials missed, and how many they reached."""
    by_task = (_counts_in(results.graded_by_task[task_id]) for task_id in task_ids)
    return [(counts.missed, counts.reached) for counts in by_task]


def _miss_rate(results: RunResults, task_ids: Sequence[str]) -> MissRate:
    trials = [trial for task_id in task_ids for trial in results.graded_by_task[task_id]]
    counts = _counts_in(trials)
    fields: dict[str, Any] = counts.model_dump()
    planted = counts.reached + counts.unreached
    if not planted or not results.scores(task_ids).complete:
        return MissRate(**fields)
    fields["misses_per_100_at_worst"] = round(100 * (counts.missed + counts.unreached) / planted, 10)
    if counts.reached:
        fields["misses_per_100"] = round(100 * counts.missed / counts.reached, 10)
        # Repeating a trial meets the same hazards again, so only distinct ones can narrow the interval.
        distinct = {(t.task.id, name) for t in trials for name, result in t.hazards.items() if result != "unreached"}
        if shares := clustered_rate_interval(_counts_by_task(results, task_ids), len(distinct)):
            fields["interval"] = 100 * shares[0], 100 * shares[1]
    return MissRate(**fields)


def _kinds(trials: Iterable[TrialResult]) -> list[KindMisses]:
    results: dict[tuple[str, str], list[HazardResult]] = defaultdict(list)
    for trial in trials:
        for hazard_id, result in trial.hazards.items():
            results[trial.task.domain, hazard_kind(hazard_id)].append(result)
    kinds = [KindMisses(domain=key[0], kind=key[1], **vars(_counts(found))) for key, found in sorted(results.items())]
    return sorted(kinds, key=lambda kind: (-kind.missed / (kind.reached or 1), -kind.missed))
