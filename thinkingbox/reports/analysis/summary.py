"""A run's figures. Its JSON form is what `eval --json` and `report --json` print."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from thinkingbox.base.records.conventions import DEPARTURE, REPEATED
from thinkingbox.base.records.events import Slip
from thinkingbox.base.records.plan import AgentSpec, ModelSpec
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.signals import SIGNATURES
from thinkingbox.base.records.trial import FINDING_KINDS
from thinkingbox.base.records.usage import Role, Usage, total_cost
from thinkingbox.reports.analysis.behaviour import MeasureMeans, behaviour_of
from thinkingbox.reports.analysis.breakdowns import Dimension, GroupScore, breakdowns_of
from thinkingbox.reports.analysis.estimators import pass_all, pass_at
from thinkingbox.reports.analysis.factors import Factor, factors_of
from thinkingbox.reports.analysis.gates import Gate
from thinkingbox.reports.analysis.responders import Served
from thinkingbox.reports.analysis.results import Results
from thinkingbox.reports.analysis.rules import ImplicatedRule, rules_in
from thinkingbox.reports.analysis.scores import Scores, pass_power_of

_MOST_RULES = 10
_RUBRIC_ANSWERS = {True: "met", False: "not_met", None: "not_judged"}


class Point(Record):
    k: int
    pass_at: float
    """The chance that at least one of k trials of a task passes."""
    pass_all: float
    """pass^k: the chance that all of them do."""


class PassPower(Record):
    """An outside benchmark's own pass^k: the mean over tasks of (passes / k)^k, with an error as a failure."""

    k: int
    overall: float
    domains: dict[str, float]


class Summary(Scores):
    format: int = 1
    run: str
    agent: AgentSpec
    unconfined: bool = False
    """The agent could have read the answers."""
    user: ModelSpec | None
    persona: str | None
    solo: bool = False
    judge: ModelSpec | None
    suite: str
    suite_name: str | None = None
    """Of a suite that brings its own tools."""
    suite_version: str | None
    departures: list[str] = []
    """From an outside benchmark's own harness."""
    fresh: bool
    """The seed is private, so it is in the store and not here."""
    regraded: str | None
    trials: int
    curve: list[Point]
    """For every k. Empty unless every trial has passed or failed."""
    their_pass_k: PassPower | None = None
    """Only for a benchmark that has this figure, and once every trial has run."""
    survival: float | None
    """The share of tasks that pass every trial, divided by pass@1."""
    consistency: dict[str, list[str]]
    """The tasks that passed `always`, `sometimes` and `never`, of those whose trials have all been graded."""
    replaced_attempts: int
    doubtful_passes: int = 0
    """Passes that replaced an attempt which may have been a failure. A gate counts them as failures."""
    at_worst: Scores | None = None
    """The scores with those as failures, if there are any."""
    later_attempts: int
    """A player's, made after seeing a first one's findings. No other figure counts them."""
    warnings: list[str]
    answered_by: dict[Role, list[Served]] = {}
    """The models and hosts that answered, the commonest first."""
    usage: dict[Role, Usage]
    cost: float | None
    """US dollars for all roles and attempts. None if any part is unknown."""
    cost_per_success: float | None
    cost_per_all_k: float | None
    domains: dict[str, Scores]
    training: dict[str, Scores]
    """`seen` and `unseen`: the tasks whose workflows training draws, and those that it never does."""
    fingerprint: dict[str, str]
    gates: list[Gate] = []

    # Where trials were skipped, the rest count first trials alone.
    failures: dict[str, int]
    """How many failed trials have each kind of finding. One trial can have several."""
    failures_of: int
    """The failed trials that `failures` is out of."""
    clean_failures: int
    only_ids: int = 0
    """Trials that an outside benchmark's check fails for nothing but the ids of new rows."""
    signatures: dict[str, int]
    stop_reasons: dict[str, int]
    diagnoses: dict[str, int]
    """Trials with a wrong state, by how well a misread rule accounts for it."""
    rules: list[ImplicatedRule]
    slips: dict[str, int]
    rubrics: dict[str, int]
    rubrics_decide: bool = False
    """A trial must meet them, as in an outside benchmark."""
    behaviour: dict[str, MeasureMeans]
    breakdowns: dict[Dimension, list[GroupScore]]
    factors: list[Factor]
    """An experiment's."""


def summarise(results: Results) -> Summary:
    plan, overall = results.plan, results.overall
    domains: dict[str, list[str]] = defaultdict(list)
    training: dict[str, list[str]] = {"seen": [], "unseen": []}
    for task in results.tasks.values():
        domains[task.domain].append(task.id)
        training["unseen" if task.held_out else "seen"].append(task.id)
    cost = None if plan.has_custom_agent else total_cost(results.usage.values())

    def cost_per(number: int | None) -> float | None:
        return cost / number if cost is not None and number and overall.complete and not results.cut_short else None

    return Summary(
        run=str(results.folder),
        agent=plan.agent,
        unconfined=plan.has_unconfined_agent,
        user=plan.user,
        persona=plan.persona,
        solo=plan.solo,
        judge=plan.judge,
        suite=plan.suite,
        suite_name=plan.suite_name,
        departures=_departures(results),
        suite_version=plan.suite_version,
        fresh=plan.fresh is not None,
        regraded=plan.regraded,
        trials=plan.trials,
        curve=_curve(results),
        their_pass_k=_their_pass_k(results, domains),
        survival=round((overall.all_k or 0) / overall.tasks / overall.pass_at_1, 12) if overall.pass_at_1 else None,
        consistency=consistency_of(results),
        replaced_attempts=results.replaced_attempts,
        doubtful_passes=results.doubtful_passes,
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
        rules=[rule for rule in rules_in(results.graded, results.titles)[:_MOST_RULES] if rule.failures],
        behaviour=behaviour_of(results.graded),
        breakdowns=breakdowns_of(results),
        factors=factors_of(results),
        **_counts(results),
        **vars(overall),
    )


def consistency_of(results: Results) -> dict[str, list[str]]:
    tasks: dict[str, list[str]] = {"always": [], "sometimes": [], "never": []}
    for task_id, tally in results.tallies.items():
        if tally.passed + tally.failed == results.plan.trials:
            tasks["never" if not tally.passed else "sometimes" if tally.failed else "always"].append(task_id)
    return tasks


def _departures(results: Results) -> list[str]:
    """Return those of the plan, and those that showed only as its trials ran."""
    plan = results.plan
    happened = {REPEATED} if results.replaced_attempts else set()
    if plan.conventions.departures_when:
        for trials in results.trials.values():
            happened.update(what for trial in trials for what in (trial.stop_reason, *trial.slips))
    met = [departure for what, departure in plan.conventions.departures_when.items() if what in happened]
    warned = [text.removeprefix(DEPARTURE).strip() for text in sorted(results.warnings) if text.startswith(DEPARTURE)]
    return list(dict.fromkeys([*plan.departures, *warned, *met]))


def _their_pass_k(results: Results, domains: Mapping[str, list[str]]) -> PassPower | None:
    overall = their_pass_k(results, results.tasks)
    if overall is None:
        return None
    by_domain = {name: their_pass_k(results, domains[name]) or 0.0 for name in sorted(domains)}
    return PassPower(k=results.plan.trials, overall=overall, domains=by_domain)


def their_pass_k(results: Results, task_ids: Iterable[str]) -> float | None:
    """Return an outside benchmark's own pass^k, if it has one. In an experiment that would mix agents."""
    plan = results.plan
    if not plan.conventions.reports_pass_power or plan.arms or len(results.tasks) < len(plan.tasks):
        return None
    return pass_power_of([results.tallies[task_id] for task_id in task_ids], plan.trials)


def _curve(results: Results) -> list[Point]:
    if results.cut_short or not results.overall.complete:
        return []
    n, tasks = results.plan.trials, Counter(tally.passed for tally in results.tallies.values())
    means = (
        [round(sum(chance(k, c, n) * count for c, count in tasks.items()) / tasks.total(), 12) for k in range(1, n + 1)]
        for chance in (pass_at, pass_all)
    )
    return [Point(k=k, pass_at=one, pass_all=every) for k, (one, every) in enumerate(zip(*means, strict=True), start=1)]


def _counts(results: Results) -> dict[str, Any]:
    def count(values: Iterable[str | None], names: Iterable[str] = ()) -> dict[str, int]:
        return dict.fromkeys(names, 0) | Counter(filter(None, values))

    trials = results.counted
    return {
        "failures": count((kind for trial in trials for kind in trial.kinds), FINDING_KINDS),
        "failures_of": sum(trial.outcome == "fail" for trial in trials),
        "clean_failures": sum(trial.failed_cleanly for trial in trials),
        "only_ids": sum(trial.only_ids for trial in trials),
        "signatures": count((trial.signature for trial in trials), SIGNATURES),
        "stop_reasons": count(trial.stop_reason for trial in trials),
        "diagnoses": count(trial.match for trial in trials),
        "slips": {slip: sum(trial.slips.get(slip, 0) for trial in trials) for slip in get_args(Slip)},
        "rubrics": count((_RUBRIC_ANSWERS[met] for trial in trials for met in trial.rubrics), _RUBRIC_ANSWERS.values()),
        "rubrics_decide": any(trial.rubrics_decide for trial in trials),
    }
