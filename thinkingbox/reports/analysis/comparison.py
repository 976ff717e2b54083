"""Two runs, task by task. Its JSON form is what `compare --json` prints."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import sqrt
from statistics import fmean
from typing import Literal

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec
from thinkingbox.base.records.serialization import Record
from thinkingbox.reports.analysis.comparability import measures_guiding, obstacles
from thinkingbox.reports.analysis.estimators import Z_95, Z_POWER, Interval, clustered_margin, smallest_drop
from thinkingbox.reports.analysis.gates import (
    Gate,
    doubtful_passes_note,
    gate_with_power,
    require_named_agent,
    unjudged_passes_note,
)
from thinkingbox.reports.analysis.results import Results
from thinkingbox.reports.analysis.summary import their_pass_k

ComparisonVerdict = Literal["better", "worse", "within_noise", "not_comparable"]


class ComparedRun(Record):
    run: str
    agent: AgentSpec
    fresh: bool
    solo: bool = False
    user_model: str | None = None
    tasks: int
    trials: int


class MetricDifference(Record):
    """Shares of the tasks that both runs hold. `difference` is B less A."""

    a: float
    b: float
    difference: float
    interval: Interval | None
    """95%, clustered by workflow: what to expect on other workflows of the kind."""
    noise: float
    """Chance alone puts two runs of one agent further apart than this one time in twenty."""


class RateChange(Record):
    """For a task, its passes. For a rule, the trials that it decides and was not implicated in.

    A failure that implicates no rule says nothing of any, and is left out.
    """

    name: str
    title: str
    a: tuple[int, int]
    b: tuple[int, int]
    """Each is a count, and what it is out of."""
    difference: float
    beyond_noise: bool


class Comparison(Record):
    format: int = 1
    a: ComparedRun
    b: ComparedRun
    tasks: int
    verdict: ComparisonVerdict
    """On pass@1, for B."""
    obstacles: list[str]
    warnings: list[str] = []
    """Where the model or host that answered has changed, within a run or between the two."""
    pass_at_1: MetricDifference | None = None
    all_k: MetricDifference | None = None
    """None unless both have the same number of trials."""
    their_pass_k: tuple[float, float] | None = None
    """Of A and B: an outside benchmark's own pass^k, if both have the same number of trials."""
    contamination_gap: float | None = None
    """pass@1 on the public tasks less that on their twins, where one agent ran both."""
    guiding_cost: float | None = None
    """pass@1 with `--solo` less that with the user holding their own tools, where one agent ran both."""
    smallest_drop: float | None = None
    task_changes: list[RateChange] = []
    rule_changes: list[RateChange] = []
    """Both are sorted from the most worsened to the most improved."""
    gates: list[Gate] = []


@dataclass(frozen=True)
class TaskPair:
    """One task's passes and trials in each run."""

    cluster: tuple[str, str]
    a: tuple[int, int]
    b: tuple[int, int]

    @property
    def difference(self) -> float:
        return self.b[0] / self.b[1] - self.a[0] / self.a[1]

    @property
    def variance(self) -> float:
        """Of the difference, were its passes dealt out between the runs at random."""
        trials = self.a[1] + self.b[1]
        rate = (self.a[0] + self.b[0]) / trials
        return rate * (1 - rate) * trials / (trials - 1) * (1 / self.a[1] + 1 / self.b[1])


def compare_runs(a: Results, b: Results) -> Comparison:
    shared = [task_id for task_id in a.tasks if task_id in b.tasks]
    problems = list(obstacles(a, b, shared))
    warnings = [
        f"{name}: {change}" for name, run in {"A": a, "B": b}.items() for change in run.responders.changes().values()
    ]
    warnings += a.responders.changes_to(b.responders)
    bare = Comparison(
        a=_side(a), b=_side(b), tasks=len(shared), verdict="not_comparable", obstacles=problems, warnings=warnings
    )
    if not shared or not (a.scores(shared).complete and b.scores(shared).complete):
        return bare
    twins = a.plan.fresh != b.plan.fresh
    pairs = {task: TaskPair(a.tasks[task].cluster, _passes(a, task), _passes(b, task)) for task in shared}
    overall = difference_of(list(pairs.values()), twins=twins)
    always = [TaskPair(pair.cluster, _always(a, task), _always(b, task)) for task, pair in pairs.items()]
    public_and_fresh = twins and None in (a.plan.fresh, b.plan.fresh) and not problems
    guiding = measures_guiding(a.plan, b.plan) and not problems
    theirs = their_pass_k(a, shared), their_pass_k(b, shared)
    figures = {
        "verdict": "not_comparable" if problems else verdict_on(overall),
        "pass_at_1": overall,
        "all_k": difference_of(always, twins=twins) if a.plan.trials == b.plan.trials > 1 else None,
        "their_pass_k": theirs if None not in theirs and a.plan.trials == b.plan.trials > 1 else None,
        "contamination_gap": overall.difference * (1 if b.plan.fresh is None else -1) + 0.0
        if public_and_fresh
        else None,
        "guiding_cost": overall.difference * (1 if b.plan.solo else -1) + 0.0 if guiding else None,
        "smallest_drop": detectable_drop(list(pairs.values()), overall, twins=twins),
        "task_changes": _changes([(task, a.tasks[task].workflow, pair.a, pair.b) for task, pair in pairs.items()]),
        "rule_changes": _rule_changes(a, b, shared),
    }
    return bare.model_copy(update=figures)


def difference_of(pairs: Sequence[TaskPair], *, twins: bool = False) -> MetricDifference:
    """The noise is that of the Cochran-Mantel-Haenszel test over tasks, with its correction for continuity.

    A twin may be a little easier or harder than its task, and a workflow's twins share their policy figures. So between
    twins the noise is no less than the clustered interval allows.
    """
    clusters = defaultdict(list)
    for pair in pairs:
        clusters[pair.cluster].append(pair.difference)
    mean, margin = round(fmean(pair.difference for pair in pairs), 12), clustered_margin(list(clusters.values()))
    noise = Z_95 * sqrt(sum(pair.variance for pair in pairs)) / len(pairs) + _half_step(pairs)
    reach = max(noise, margin or 0)
    return MetricDifference(
        a=round(fmean(pair.a[0] / pair.a[1] for pair in pairs), 12),
        b=round(fmean(pair.b[0] / pair.b[1] for pair in pairs), 12),
        difference=mean,
        interval=None if margin is None else (max(-1.0, mean - reach), min(1.0, mean + reach)),
        noise=reach if twins else noise,
    )


def verdict_on(overall: MetricDifference) -> ComparisonVerdict:
    return (
        "within_noise" if abs(overall.difference) <= overall.noise else "worse" if overall.difference < 0 else "better"
    )


def detectable_drop(pairs: Sequence[TaskPair], overall: MetricDifference, *, twins: bool = False) -> float | None:
    """For an agent that loses the same share of its passes on every task."""
    half_step, ours, theirs, mean = _half_step(pairs), pairs[0].a[1], pairs[0].b[1], overall.a
    if twins or ours == theirs == 1 or not mean:
        variance = ((overall.noise - half_step) / Z_95) ** 2
        drop = smallest_drop(half_step, Z_95 + Z_POWER, variance, 1 / (len(pairs) * min(ours, theirs)))
        return drop if drop <= mean else None
    # How much a task varies is read from A if it can be, so that the figure does not depend on how B fared.
    tallies = (pair.a if ours > 1 else pair.b for pair in pairs)
    spread = fmean(passes * (trials - passes) / trials / (trials - 1) for passes, trials in tallies)

    def variance_at(kept: float) -> float:
        """Of one trial of each task, for an agent that keeps this share of A's passes."""
        return max(0.0, kept * mean - kept**2 * max(0.0, mean - spread)) / len(pairs)

    drop = half_step
    for _ in range(50):
        kept = max(0.0, 1 - drop / mean)
        as_tested = variance_at((ours + kept * theirs) / (ours + theirs)) * (1 / ours + 1 / theirs)
        drop = half_step + Z_95 * sqrt(as_tested) + Z_POWER * sqrt(variance_at(1) / ours + variance_at(kept) / theirs)
    return drop if drop <= mean else None


def regression_gate(comparison: Comparison, a: Results, b: Results) -> Gate:
    for run in (a, b):
        require_named_agent(run.plan, "--fail-on-regression", run.folder)
    if comparison.obstacles or not (overall := comparison.pass_at_1):
        raise InputError(f"--fail-on-regression needs runs that are comparable. {' '.join(comparison.obstacles)}")
    finding = f"pass@1 moved by {overall.difference * 100:+.1f} points, and noise is up to {overall.noise * 100:.1f}."
    if comparison.tasks < comparison.a.tasks:
        finding += f" B holds only {comparison.tasks:,} of A's {comparison.a.tasks:,} tasks."
    if comparison.verdict != "worse" and (objection := _why_no_assurance(comparison, a, b)):
        return Gate(name="no regression", passed=False, message=f"{finding} {objection}")
    return gate_with_power("no regression", comparison.verdict != "worse", finding, comparison.smallest_drop, "A")


def _why_no_assurance(comparison: Comparison, a: Results, b: Results) -> str | None:
    """Say why finding no regression would prove nothing here, if that is so."""
    if unjudged := unjudged_passes_note(b):
        return unjudged
    at_worst = compare_runs(a, b.at_worst) if b.doubtful_passes else comparison
    if at_worst.verdict == "worse":
        return f"B may be worse beyond noise. {doubtful_passes_note(b)}"
    if comparison.smallest_drop is None and at_worst.verdict != "better":
        advice = "Run more tasks or trials" if comparison.pass_at_1 and comparison.pass_at_1.a else "A passed nothing"
        return f"With these trials it could detect no drop reliably, so it cannot pass. {advice}; or use --fail-under."
    return None


def _half_step(pairs: Sequence[TaskPair]) -> float:
    """Half of what the difference moves by when a pass changes sides."""
    return (1 / pairs[0].a[1] + 1 / pairs[0].b[1]) / 2 / len(pairs)


def _side(run: Results) -> ComparedRun:
    plan = run.plan
    return ComparedRun(
        run=str(run.folder),
        agent=plan.agent,
        fresh=plan.fresh is not None,
        solo=plan.solo,
        user_model=plan.user.name if plan.user else None,
        tasks=len(run.tasks),
        trials=plan.trials,
    )


def _passes(run: Results, task_id: str) -> tuple[int, int]:
    trials = run.graded_by_task[task_id]
    return sum(trial.passed for trial in trials), len(trials)


def _always(run: Results, task_id: str) -> tuple[int, int]:
    return int(not run.tallies[task_id].failed), 1


def _rule_changes(a: Results, b: Results, shared: Sequence[str]) -> list[RateChange]:
    tasks = defaultdict(list)
    for task_id in shared:
        implicated = (rule for run in (a, b) for trial in run.graded_by_task[task_id] for rule in trial.implicated)
        for rule in {*a.tasks[task_id].rules, *b.tasks[task_id].rules, *implicated}:
            tasks[a.tasks[task_id].domain, rule].append(task_id)

    def kept(run: Results, key: tuple[str, str]) -> tuple[int, int]:
        every = (trial for task_id in tasks[key] for trial in run.graded_by_task[task_id])
        trials = [trial for trial in every if trial.state_correct or trial.implicated]
        return sum(key[1] not in trial.implicated for trial in trials), len(trials)

    rows = [("/".join(key), a.titles.get(key, ""), kept(a, key), kept(b, key)) for key in sorted(tasks)]
    return _changes([row for row in rows if row[2][1] and row[3][1]])


def _changes(rows: Sequence[tuple[str, str, tuple[int, int], tuple[int, int]]]) -> list[RateChange]:
    """Among hundreds, some differ by chance. Of those marked beyond noise, one in twenty is expected to be such."""
    from numpy import array
    from scipy.stats import false_discovery_control, fisher_exact

    @cache
    def chance(a: tuple[int, int], b: tuple[int, int]) -> float:
        return float(fisher_exact(array([[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]])).pvalue)

    if not rows:
        return []
    adjusted = false_discovery_control([chance(a, b) for _, _, a, b in rows])
    changes = [
        RateChange(
            name=name, title=title, a=a, b=b, difference=b[0] / b[1] - a[0] / a[1], beyond_noise=bool(level <= 0.05)
        )
        for (name, title, a, b), level in zip(rows, adjusted, strict=True)
        if a[0] * b[1] != b[0] * a[1]
    ]
    return sorted(changes, key=lambda change: (change.difference, change.name))
