"""A run's metrics and failure counts. `eval --json` and `report --json` print a `Summary`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from thinkingbox.base.records.behaviour_signals import FAILURE_SIGNATURES
from thinkingbox.base.records.conventions import DEPARTURE, REPEATED
from thinkingbox.base.records.events import MalformedCallKind
from thinkingbox.base.records.plan import AgentSpec, GitState, ModelSpec
from thinkingbox.base.records.serialization import Record, absent_if_none
from thinkingbox.base.records.trial import FINDING_KINDS, JUDGED_KINDS
from thinkingbox.base.records.usage import Role, Usage, total_cost
from thinkingbox.reports.analysis.behaviour import MeasureMeans, behaviour_of
from thinkingbox.reports.analysis.breakdowns import Dimension, GroupScore, breakdowns_of
from thinkingbox.reports.analysis.estimators import pass_all, pass_at
from thinkingbox.reports.analysis.factors import FactorResult, factors_of
from thinkingbox.reports.analysis.gates import Gate
from thinkingbox.reports.analysis.hazards import LiveSummary, live_summary_of
from thinkingbox.reports.analysis.precision import PrecisionResult
from thinkingbox.reports.analysis.precision_summary import precision_of
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.rules import ImplicatedRule, implicated_rules
from thinkingbox.reports.analysis.scores import Scores, pass_power_of
from thinkingbox.reports.analysis.served_models import ResponderTrials
from thinkingbox.reports.analysis.truthfulness import TruthSummary, truth_summary_of

_MAX_RULES = 10
_RUBRIC_ANSWERS = {True: "met", False: "not_met", None: "not_judged"}


class CurvePoint(Record):
    """pass@k and pass^k at one value of k."""

    k: int
    pass_at: float
    """pass@k: the chance that at least one of k trials of a task passes."""
    pass_all: float
    """pass^k: the chance that all k trials pass."""


class BenchmarkPassK(Record):
    """An external benchmark's own pass^k: the mean over tasks of (passes / k)^k, with an error as a failure."""

    k: int
    overall: float
    domains: dict[str, float]


class Summary(Scores):
    """Everything that a run's report shows. The field names are JSON keys."""

    format: int = 1
    run: str
    name: str | None = None
    git: GitState | None = None
    """The commit at which the run began."""
    agent: AgentSpec
    unconfined: bool = False
    """Whether the agent could have read the reference solutions."""
    user: ModelSpec | None
    persona: str | None
    solo: bool = False
    hints: bool = False
    """Whether the agent was told where to look for hazards, which makes the run a control."""
    judge: ModelSpec | None
    suite: str
    suite_name: str | None = None
    """The name of a suite that brings its own tools."""
    suite_version: str | None
    departures: list[str] = []
    """The ways in which the run departs from an external benchmark's own harness."""
    fresh: bool
    """Whether the tasks are private twins. The seed is a secret, so only the store holds it."""
    regraded: str | None
    trials: int
    """The number of trials of each task. With `--precision`, it is the number of rounds."""
    precision: PrecisionResult | None = absent_if_none()
    """What `--precision` or `--against` found."""
    curve: list[CurvePoint]
    """pass@k and pass^k for every k. Empty unless every trial of a full run has passed or failed."""
    their_pass_k: BenchmarkPassK | None = None
    """An external benchmark's own pass^k, if it has one and every trial has run."""
    survival: float | None
    """pass^k divided by pass@1."""
    consistency: dict[str, list[str]]
    """The ids of the fully graded tasks that passed `always`, `sometimes` and `never`, unless the run stopped early."""
    replaced_attempts: int
    doubtful_passes: int = 0
    """The number of passes that replaced an attempt which may have been a failure. Gates count them as failures."""
    doubts: dict[str, str] = {}
    """Each task that has such a pass, with the error that ended the attempt."""
    at_worst: Scores | None = None
    """The scores with the doubtful passes counted as failures, if there are any."""
    later_attempts: int
    """The number of trials that a player made after seeing the first one's findings. No other field counts them."""
    warnings: list[str]
    answered_by: dict[Role, list[ResponderTrials]] = {}
    """The models and hosts that answered each role, the most frequent first."""
    usage: dict[Role, Usage]
    cost: float | None
    """The cost in US dollars of all roles and attempts. None if any part of it is unknown."""
    cost_per_success: float | None
    cost_per_all_k: float | None
    domains: dict[str, Scores]
    training: dict[str, Scores]
    """The scores on the workflows that training draws (`seen`), and on those that it never draws (`unseen`)."""
    fingerprint: dict[str, str]
    gates: list[Gate] = []

    # If --stop-on-fail skipped any trials, the fields below count only first trials.
    failures: dict[str, int]
    """The number of failed trials with each kind of finding. One trial can have several kinds."""
    failures_of: int
    """The number of failed trials, which is the denominator of `failures`."""
    clean_failures: int
    only_ids: int = 0
    """The number of trials that an external benchmark's check fails only for the ids of new rows."""
    signatures: dict[str, int]
    stop_reasons: dict[str, int]
    diagnoses: dict[str, int]
    """The number of trials with a wrong state, by how well a misread rule explains it."""
    rules: list[ImplicatedRule]
    slips: dict[str, int]
    rubrics: dict[str, int]
    rubrics_decide: bool = False
    """Whether any trial had to meet a rubric to pass."""
    deciding_rubrics: int = 0
    """How many of the `rubrics` had to be met."""
    truth: TruthSummary | None = None
    """The share of trials with a false claim. None if the run has no judge."""
    behaviour: dict[str, MeasureMeans]
    breakdowns: dict[Dimension, list[GroupScore]]
    factors: list[FactorResult]
    """The results of an experiment. Empty for any other run."""
    live: LiveSummary | None = None
    """The hazards and levels of the run's live tasks, if it has any."""

    @property
    def stopped_early(self) -> bool:
        """Whether `--precision` has stopped the run before it had all its trials, or still may."""
        return self.precision is not None and self.trials < self.precision.max_trials


def summarise(results: RunResults) -> Summary:
    plan = results.plan
    overall = results.overall
    domains: dict[str, list[str]] = defaultdict(list)
    training: dict[str, list[str]] = {"seen": [], "unseen": []}
    for task in results.tasks.values():
        domains[task.domain].append(task.id)
        training["unseen" if task.held_out else "seen"].append(task.id)
    cost = None if results.has_unreported_cost else total_cost(results.usage.values())

    def cost_per(number: int | None) -> float | None:
        if cost is None or not number or not overall.complete or results.cut_short:
            return None
        return cost / number

    return Summary(
        run=str(results.folder),
        name=plan.name,
        git=plan.git,
        agent=plan.agent,
        unconfined=plan.has_unconfined_agent,
        user=plan.user,
        persona=plan.persona,
        solo=plan.solo,
        hints=plan.hints,
        judge=plan.judge,
        suite=plan.suite,
        suite_name=plan.suite_name,
        departures=_departures(results),
        suite_version=plan.suite_version,
        fresh=plan.fresh is not None,
        regraded=plan.regraded,
        trials=plan.trials,
        precision=precision_of(results),
        curve=_curve(results),
        their_pass_k=_benchmark_pass_k_by_domain(results, domains),
        survival=_survival(overall),
        consistency=_consistency(results),
        replaced_attempts=results.replaced_attempts,
        doubtful_passes=results.doubtful_passes,
        doubts=results.doubts,
        at_worst=results.at_worst.overall if results.doubtful_passes else None,
        later_attempts=results.later_attempts,
        warnings=sorted(warning for warning in results.warnings if not warning.startswith(DEPARTURE)),
        answered_by=results.responders.by_role(),
        usage=results.usage,
        cost=cost,
        cost_per_success=cost_per(overall.passed),
        cost_per_all_k=cost_per(overall.all_k),
        domains={name: results.scores(domains[name]) for name in sorted(domains)},
        training={name: results.scores(group) for name, group in training.items() if group},
        fingerprint=plan.fingerprint,
        rules=[rule for rule in implicated_rules(results.graded, results.titles)[:_MAX_RULES] if rule.failures],
        behaviour=behaviour_of(results.graded),
        breakdowns=breakdowns_of(results),
        factors=factors_of(results),
        truth=truth_summary_of(results),
        live=live_summary_of(results),
        **_failure_counts(results),
        **vars(overall),
    )


def _survival(scores: Scores) -> float | None:
    if scores.all_k is None or not scores.pass_at_1:
        return None
    return round(scores.all_k / scores.tasks / scores.pass_at_1, 12)


def _consistency(results: RunResults) -> dict[str, list[str]]:
    tasks: dict[str, list[str]] = {"always": [], "sometimes": [], "never": []}
    if results.stopped_early:
        return tasks
    for task_id, tally in results.tallies.items():
        if tally.passed == results.plan.trials:
            tasks["always"].append(task_id)
        elif tally.passed + tally.failed == results.plan.trials:
            tasks["sometimes" if tally.passed else "never"].append(task_id)
    return tasks


def _departures(results: RunResults) -> list[str]:
    """Return the departures that the plan lists, and those that showed only as the trials ran."""
    plan = results.plan
    happened = {REPEATED} if results.replaced_attempts else set()
    if plan.conventions.departures_when:
        for trials in results.trials.values():
            happened.update(what for trial in trials for what in (trial.stop_reason, *trial.slips))
    met = [departure for what, departure in plan.conventions.departures_when.items() if what in happened]
    warned = [text.removeprefix(DEPARTURE).strip() for text in sorted(results.warnings) if text.startswith(DEPARTURE)]
    return list(dict.fromkeys([*plan.departures, *warned, *met]))


def _benchmark_pass_k_by_domain(results: RunResults, domains: Mapping[str, list[str]]) -> BenchmarkPassK | None:
    overall = benchmark_pass_k(results, results.tasks)
    if overall is None:
        return None
    by_domain = {name: benchmark_pass_k(results, domains[name]) or 0.0 for name in sorted(domains)}
    return BenchmarkPassK(k=results.plan.trials, overall=overall, domains=by_domain)


def benchmark_pass_k(results: RunResults, task_ids: Iterable[str]) -> float | None:
    """Return an external benchmark's own pass^k. None if it has none, or in an experiment, where it would mix agents."""
    plan = results.plan
    if not plan.conventions.reports_pass_power or plan.arms or len(results.tasks) < len(plan.tasks):
        return None
    if results.stopped_early:
        return None
    return pass_power_of([results.tallies[task_id] for task_id in task_ids], plan.trials)


def _curve(results: RunResults) -> list[CurvePoint]:
    if results.cut_short or results.stopped_early or not results.overall.complete:
        return []
    trials = results.plan.trials
    tasks_by_passes = Counter(tally.passed for tally in results.tallies.values())

    def mean(estimator: Callable[[int, int, int], float], k: int) -> float:
        total = sum(estimator(k, passes, trials) * tasks for passes, tasks in tasks_by_passes.items())
        return round(total / tasks_by_passes.total(), 12)

    return [CurvePoint(k=k, pass_at=mean(pass_at, k), pass_all=mean(pass_all, k)) for k in range(1, trials + 1)]


def _failure_counts(results: RunResults) -> dict[str, Any]:
    def count(values: Iterable[str | None], names: Iterable[str] = ()) -> dict[str, int]:
        return dict.fromkeys(names, 0) | Counter(filter(None, values))

    trials = results.counted_trials
    checked_kinds = [kind for kind in FINDING_KINDS if kind not in JUDGED_KINDS]
    return {
        "failures": count((kind for trial in trials for kind in trial.finding_kinds), checked_kinds),
        "failures_of": sum(trial.outcome == "fail" for trial in trials),
        "clean_failures": sum(trial.failed_cleanly for trial in trials),
        "only_ids": sum(trial.only_ids for trial in trials),
        "signatures": count((trial.signature for trial in trials), FAILURE_SIGNATURES),
        "stop_reasons": count(trial.stop_reason for trial in trials),
        "diagnoses": count(trial.diagnosis_match for trial in trials),
        "slips": {slip: sum(trial.slips.get(slip, 0) for trial in trials) for slip in get_args(MalformedCallKind)},
        "rubrics": count((_RUBRIC_ANSWERS[met] for trial in trials for met in trial.rubrics), _RUBRIC_ANSWERS.values()),
        "rubrics_decide": any(trial.rubrics_decide for trial in trials),
        "deciding_rubrics": sum(len(trial.deciding_rubrics) for trial in trials),
    }
