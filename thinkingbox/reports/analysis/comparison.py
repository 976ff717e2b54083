"""Compares two runs task by task. `compare --json` prints a `Comparison`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import sqrt
from statistics import fmean
from typing import Literal

from thinkingbox.base.records.plan import AgentSpec, GitState
from thinkingbox.base.records.serialization import Record, absent_if_none
from thinkingbox.reports.analysis import task_regressions
from thinkingbox.reports.analysis.comparability import find_obstacles, measures_guiding
from thinkingbox.reports.analysis.estimators import Z_95, Z_POWER, Interval, clustered_margin, smallest_drop
from thinkingbox.reports.analysis.gates import Gate
from thinkingbox.reports.analysis.hazards import MissDifference, miss_difference
from thinkingbox.reports.analysis.margins import PassRate, difference_margin, repeated_quantile
from thinkingbox.reports.analysis.pairing.other_changes import plan_changes
from thinkingbox.reports.analysis.pairing.tasks import UnpairedTask, pair_tasks
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.scores import Count
from thinkingbox.reports.analysis.summary import benchmark_pass_k
from thinkingbox.reports.analysis.task_regressions import RegressedTask

ComparisonVerdict = Literal["better", "worse", "within_noise", "not_comparable"]


class ComparedRun(Record):
    run: str
    name: str | None = None
    git: GitState | None = None
    agent: AgentSpec
    fresh: bool
    solo: bool = False
    hints: bool = False
    live: bool = False
    """Whether the run has live tasks, whose intervals are clustered by task."""
    user_model: str | None = None
    tasks: int
    trials: int
    max_trials: int | None = absent_if_none()
    """The number of trials that the run would have had, if `--precision` stops it sooner."""


class MetricDifference(Record):
    """One metric in A and in B, over the tasks that both runs hold. `difference` is B − A."""

    a: float
    b: float
    difference: float
    interval: Interval | None
    """The 95% confidence interval, clustered by workflow or by live task: what to expect on others of this kind."""
    noise: float
    """The difference that two runs of one agent exceed by chance one time in twenty."""


class RateChange(Record):
    """A task or a rule whose rate differs between the runs.

    A task's rate is its pass rate. A rule's rate is the share of the trials that it decides in which it was not
    implicated. A failure that implicates no rule says nothing about any rule, so it is left out.
    """

    name: str
    title: str
    a: Count
    b: Count
    difference: float
    beyond_noise: bool


class Comparison(Record):
    """The result of `compare`. The field names are JSON keys."""

    format: int = 1
    regressed_tasks: list[RegressedTask] = []
    """The tasks that went from always to never passing."""
    a: ComparedRun
    b: ComparedRun
    tasks: int
    """The number of tasks that are paired."""
    verdict: ComparisonVerdict
    """How B's pass@1 compares with A's."""
    obstacles: list[str]
    """The reasons why the runs are not comparable."""
    warnings: list[str] = []
    """The changes in the model or host that answered, within a run or between the two."""
    renamed_tasks: dict[str, str] = {}
    """The id in B of each paired task that has another in A. The other fields use the id in B."""
    unpaired_tasks: list[UnpairedTask] = []
    other_changes: list[str] = []
    """A sentence on each other difference: in the agent, and in a folder suite's prompt, policy, tools and tables."""
    graded_less: list[str] = []
    """The rules, tables and columns of a folder suite that A's paired tasks were held to, and that B's may not be."""
    pass_at_1: MetricDifference | None = None
    all_k: MetricDifference | None = None
    """pass^k, if both runs have the same number of trials, and neither stopped early."""
    misses_per_100: MissDifference | None = None
    """The misses for each 100 hazards, if both runs reached hazards of live tasks."""
    their_pass_k: tuple[float, float] | None = None
    """An external benchmark's own pass^k in A and in B, if both runs have the same number of trials."""
    contamination_gap: float | None = None
    """pass@1 on the public tasks minus pass@1 on their private twins, if one agent ran both."""
    guiding_cost: float | None = None
    """pass@1 with `--solo` minus pass@1 without it, if one agent ran both."""
    false_claims: tuple[Count, Count] | None = None
    """The trials with a false claim in A and in B, out of those that were judged, if a judge read both runs."""
    looks: int | None = absent_if_none()
    """The number of rounds after which `--against` looked at a difference. The noise of pass@1 allows for them all."""
    smallest_drop: float | None = None
    false_alarm_rate: float | None = None
    """The highest chance that `regressed_tasks` has a task though nothing changed. None if there are too few trials."""
    watched_tasks: int = 0
    """The number of tasks that could be among `regressed_tasks`, because they passed every trial in A."""
    unwatched_tasks: list[str] = []
    """The other tasks. No regression in them is reported."""
    task_changes: list[RateChange] = []
    rule_changes: list[RateChange] = []
    """The rules that moved. Like `task_changes`, they are sorted from the most worsened to the most improved."""
    gates: list[Gate] = []


@dataclass(frozen=True)
class TaskPair:
    """One task's passes and trials in each run."""

    cluster: tuple[str, str]
    a: Count
    b: Count

    @property
    def difference(self) -> float:
        return self.b[0] / self.b[1] - self.a[0] / self.a[1]

    @property
    def variance(self) -> float:
        """The variance that the difference would have if the task's passes were dealt between the runs at random."""
        trials = self.a[1] + self.b[1]
        rate = (self.a[0] + self.b[0]) / trials
        return rate * (1 - rate) * trials / (trials - 1) * (1 / self.a[1] + 1 / self.b[1])


def compare_runs(a: RunResults, b: RunResults) -> Comparison:
    """Compare two runs on the tasks that can be paired. It may read their stores again."""
    pairing = pair_tasks(a, b)
    shared = pairing.paired
    a = a.renamed(pairing.renamed)
    obstacles = list(find_obstacles(a, b, shared))
    warnings = [f"A: {change}" for change in a.responders.changes().values()]
    warnings += [f"B: {change}" for change in b.responders.changes().values()]
    warnings += a.responders.changes_to(b.responders)
    comparison = Comparison(
        a=_compared_run(a),
        b=_compared_run(b),
        tasks=len(shared),
        verdict="not_comparable",
        obstacles=obstacles,
        warnings=warnings,
        renamed_tasks=pairing.renamed,
        unpaired_tasks=pairing.unpaired,
        other_changes=[*plan_changes(a.plan, b.plan), *pairing.suite_changes],
        graded_less=pairing.graded_less,
    )
    if not shared or not (a.scores(shared).complete and b.scores(shared).complete):
        return comparison
    twins = a.plan.fresh != b.plan.fresh
    pairs = {task: TaskPair(a.tasks[task].cluster, _passes(a, task), _passes(b, task)) for task in shared}
    looks = max((run.plan.trials for run in (a, b) if run.plan.precision and run.plan.precision.against), default=None)
    overall = difference_of(list(pairs.values()), twins=twins, looks=looks)
    fields: dict[str, object] = {
        "looks": looks,
        "pass_at_1": overall,
        "misses_per_100": miss_difference(a, b, shared),
        "false_claims": _false_claims(a, b, shared),
        "smallest_drop": detectable_drop(list(pairs.values()), overall, twins=twins, looks=looks),
        "task_changes": _changes([(task, a.tasks[task].workflow, pair.a, pair.b) for task, pair in pairs.items()]),
        "rule_changes": _rule_changes(a, b, shared),
    }
    stopped_early = a.stopped_early or b.stopped_early
    if a.plan.trials == b.plan.trials > 1 and not stopped_early:
        passed_all = [TaskPair(a.tasks[task].cluster, _passed_all(a, task), _passed_all(b, task)) for task in shared]
        fields["all_k"] = difference_of(passed_all, twins=twins)
        benchmark = benchmark_pass_k(a, shared), benchmark_pass_k(b, shared)
        fields["their_pass_k"] = None if None in benchmark else benchmark
    if not obstacles:
        fields["verdict"] = verdict_of(overall)
        # A twin is another task, which may really be harder. The rate of false alarms is for a fixed number of trials.
        if not twins and not stopped_early:
            fields |= _task_regressions(a, b, shared)
        b_minus_a = overall.difference + 0.0  # Adding zero turns -0.0 into 0.0.
        a_minus_b = 0.0 - overall.difference
        if twins and None in (a.plan.fresh, b.plan.fresh):
            fields["contamination_gap"] = b_minus_a if b.plan.fresh is None else a_minus_b
        if measures_guiding(a.plan, b.plan):
            fields["guiding_cost"] = b_minus_a if b.plan.solo else a_minus_b
    return comparison.model_copy(update=fields)


def difference_of(pairs: Sequence[TaskPair], *, twins: bool = False, looks: int | None = None) -> MetricDifference:
    """Return the mean difference over the tasks, with its interval and its noise.

    The noise is that of the Cochran-Mantel-Haenszel test over tasks, with its continuity correction. A private twin may
    be a little easier or harder than its task, and a workflow's twins share their policy parameters. So between twins
    the noise is at least as wide as the clustered interval.

    A run with `--against` may have stopped because the difference looked large, which that test would take at face
    value. After such `looks`, the noise is the margin by which that run decided.
    """
    clusters = defaultdict(list)
    for pair in pairs:
        clusters[pair.cluster].append(pair.difference)
    mean = round(fmean(pair.difference for pair in pairs), 12)
    margin = clustered_margin(list(clusters.values()))
    noise = Z_95 * sqrt(sum(pair.variance for pair in pairs)) / len(pairs) + _half_step(pairs)
    if looks:
        in_a = PassRate.of([pair.a[0] for pair in pairs], pairs[0].a[1])
        in_b = PassRate.of([pair.b[0] for pair in pairs], pairs[0].b[1])
        noise = difference_margin(in_a, in_b, looks)
    half_width = max(noise, margin or 0)
    return MetricDifference(
        a=round(fmean(pair.a[0] / pair.a[1] for pair in pairs), 12),
        b=round(fmean(pair.b[0] / pair.b[1] for pair in pairs), 12),
        difference=mean,
        interval=None if margin is None else (max(-1.0, mean - half_width), min(1.0, mean + half_width)),
        noise=half_width if twins else noise,
    )


def verdict_of(overall: MetricDifference) -> ComparisonVerdict:
    if abs(overall.difference) <= overall.noise:
        return "within_noise"
    return "worse" if overall.difference < 0 else "better"


def detectable_drop(
    pairs: Sequence[TaskPair], overall: MetricDifference, *, twins: bool = False, looks: int | None = None
) -> float | None:
    """Return the smallest drop in pass@1 that the comparison catches four times in five, or None if it catches none.

    This assumes an agent that loses the same share of its passes on every task.
    """
    half_step = _half_step(pairs)
    trials_a, trials_b = pairs[0].a[1], pairs[0].b[1]
    mean = overall.a
    if twins or looks or trials_a == trials_b == 1 or not mean:
        quantile = repeated_quantile(looks) if looks else Z_95
        variance = ((overall.noise - half_step) / quantile) ** 2
        drop = smallest_drop(half_step, quantile + Z_POWER, variance, 1 / (len(pairs) * min(trials_a, trials_b)))
        return drop if drop <= mean else None
    # The variance within a task is read from A where possible, so that the result does not depend on how B fared.
    tallies = (pair.a if trials_a > 1 else pair.b for pair in pairs)
    within_task = fmean(passes * (trials - passes) / trials / (trials - 1) for passes, trials in tallies)

    def variance_at(kept: float) -> float:
        """Return the variance of pass@1 at one trial per task, for an agent that keeps this share of A's passes."""
        return max(0.0, kept * mean - kept**2 * max(0.0, mean - within_task)) / len(pairs)

    drop = half_step
    for _ in range(50):
        kept = max(0.0, 1 - drop / mean)
        pooled = variance_at((trials_a + kept * trials_b) / (trials_a + trials_b)) * (1 / trials_a + 1 / trials_b)
        actual = variance_at(1) / trials_a + variance_at(kept) / trials_b
        drop = half_step + Z_95 * sqrt(pooled) + Z_POWER * sqrt(actual)
    return drop if drop <= mean else None


def _task_regressions(a: RunResults, b: RunResults, shared: Sequence[str]) -> dict[str, object]:
    trials = a.plan.trials, 1 if b.plan.stop_on_fail else b.plan.trials
    if not task_regressions.are_enough_trials(*trials):
        return {}
    watched = [task for task in shared if a.tallies[task].passed == a.plan.trials]
    return {
        "regressed_tasks": task_regressions.regressed_tasks(a, b, watched),
        "false_alarm_rate": task_regressions.false_alarm_rate(len(shared), *trials),
        "watched_tasks": len(watched),
        "unwatched_tasks": [task for task in shared if a.tallies[task].passed < a.plan.trials],
    }


def _false_claims(a: RunResults, b: RunResults, shared: Sequence[str]) -> tuple[Count, Count] | None:
    def count(run: RunResults) -> Count:
        answers = [trial.truthful for task in shared for trial in run.graded_by_task[task]]
        return answers.count(False), len(answers) - answers.count(None)

    in_a, in_b = count(a), count(b)
    return (in_a, in_b) if in_a[1] and in_b[1] else None


def _half_step(pairs: Sequence[TaskPair]) -> float:
    """Return the continuity correction: half of what the difference moves by when one pass changes sides."""
    return (1 / pairs[0].a[1] + 1 / pairs[0].b[1]) / 2 / len(pairs)


def _compared_run(run: RunResults) -> ComparedRun:
    plan = run.plan
    return ComparedRun(
        run=str(run.folder),
        name=plan.name,
        git=plan.git,
        agent=plan.agent,
        fresh=plan.fresh is not None,
        solo=plan.solo,
        hints=plan.hints,
        live=run.has_live_tasks,
        user_model=plan.user.name if plan.user else None,
        tasks=len(run.tasks),
        trials=plan.trials,
        max_trials=run.max_trials if run.stopped_early else None,
    )


def _passes(run: RunResults, task_id: str) -> Count:
    trials = run.graded_by_task[task_id]
    return sum(trial.passed for trial in trials), len(trials)


def _passed_all(run: RunResults, task_id: str) -> Count:
    return 0 if run.tallies[task_id].failed else 1, 1


def _rule_changes(a: RunResults, b: RunResults, shared: Sequence[str]) -> list[RateChange]:
    tasks = defaultdict(list)
    for task_id in shared:
        implicated = (rule for run in (a, b) for trial in run.graded_by_task[task_id] for rule in trial.implicated)
        for rule in {*a.tasks[task_id].rules, *b.tasks[task_id].rules, *implicated}:
            tasks[a.tasks[task_id].domain, rule].append(task_id)

    def followed(run: RunResults, key: tuple[str, str]) -> Count:
        every = (trial for task_id in tasks[key] for trial in run.graded_by_task[task_id])
        trials = [trial for trial in every if trial.state_correct or trial.implicated]
        return sum(key[1] not in trial.implicated for trial in trials), len(trials)

    rows = [("/".join(key), a.titles.get(key, ""), followed(a, key), followed(b, key)) for key in sorted(tasks)]
    return _changes([(name, title, in_a, in_b) for name, title, in_a, in_b in rows if in_a[1] and in_b[1]])


def _changes(rows: Sequence[tuple[str, str, Count, Count]]) -> list[RateChange]:
    """Return the rows whose rate moved, and test each one with Fisher's exact test.

    Among hundreds of rows, some differ by chance, so the false discovery rate of `beyond_noise` is held to 5%.
    """
    from numpy import array
    from scipy.stats import false_discovery_control, fisher_exact

    @cache
    def p_value(a: Count, b: Count) -> float:
        return float(fisher_exact(array([[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]])).pvalue)

    if not rows:
        return []
    adjusted = false_discovery_control([p_value(a, b) for _, _, a, b in rows])
    changes = [
        RateChange(
            name=name, title=title, a=a, b=b, difference=b[0] / b[1] - a[0] / a[1], beyond_noise=bool(level <= 0.05)
        )
        for (name, title, a, b), level in zip(rows, adjusted, strict=True)
        if a[0] * b[1] != b[0] * a[1]
    ]
    return sorted(changes, key=lambda change: (change.difference, change.name))
