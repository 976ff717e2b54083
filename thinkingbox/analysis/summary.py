"""A run's figures. Its JSON form is what `eval --json` and `report --json` print."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, get_args

from thinkingbox.analysis.scores import Scores, Tally, scores_of
from thinkingbox.records.data import Record
from thinkingbox.records.events import Slip
from thinkingbox.records.run import AgentSpec, ModelSpec
from thinkingbox.records.store import RunStore
from thinkingbox.records.trial import FINDING_KINDS, Trial
from thinkingbox.records.usage import Role, Usage, total_cost

_MOST_RULES = 10
_RUBRIC_ANSWERS = {True: "met", False: "not_met", None: "not_judged"}


class ImplicatedRule(Record):
    domain: str
    rule: str
    title: str
    failures: int


class Summary(Scores):
    format: int = 1
    run: str
    agent: AgentSpec
    user: ModelSpec | None
    persona: str | None
    judge: ModelSpec | None
    suite: str
    suite_version: str | None
    fresh: bool
    """The seed is private, so it is in the store and not here."""
    trials: int
    failures: dict[str, int]
    """How many failed trials have each kind of finding. One trial can have several."""
    failures_of: int
    """The failed trials that `failures` is out of."""
    stop_reasons: dict[str, int]
    diagnoses: dict[str, int]
    """Trials with a wrong state, by how well a misread rule accounts for it."""
    rules: list[ImplicatedRule]
    slips: dict[str, int]
    rubrics: dict[str, int]
    """Where trials were skipped, these seven count first trials alone."""
    replaced_attempts: int
    later_attempts: int
    """A player's, made after seeing a first one's findings. No other figure counts them."""
    warnings: list[str]
    usage: dict[Role, Usage]
    cost: float | None
    """US dollars for all roles and attempts. None if any part is unknown."""
    cost_per_success: float | None
    cost_per_all_k: float | None
    domains: dict[str, Scores]
    training: dict[str, Scores]
    """`seen` and `unseen`: the tasks whose workflows training draws, and those that it never does."""
    fingerprint: dict[str, str]


@dataclass
class _Breakdown:
    failures: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(FINDING_KINDS, 0)))
    failures_of: int = 0
    slips: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(get_args(Slip), 0)))
    rubrics: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(_RUBRIC_ANSWERS.values(), 0)))
    stop_reasons: Counter[str] = field(default_factory=Counter)
    diagnoses: Counter[str] = field(default_factory=Counter)
    rules: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, trial: Trial, domain: str) -> None:
        self.failures.update({finding.kind for finding in trial.findings})
        self.failures_of += trial.outcome == "fail"
        self.slips.update(trial.slips)
        self.rubrics.update(_RUBRIC_ANSWERS[rubric.met] for rubric in trial.rubrics)
        self.stop_reasons[trial.stop_reason] += 1
        self.diagnoses.update([trial.diagnosis.match] if trial.diagnosis else [])
        self.rules.update((domain, rule) for rule in trial.implicated)


def summarise(store: RunStore) -> Summary:
    plan = store.plan
    tallies = {entry.id: Tally(entry, first=Tally(entry)) for entry in store.entries()}
    of_all, of_first, replaced, later, warnings = _Breakdown(), _Breakdown(), 0, 0, set()
    for trial in store.trials():
        if trial.trial > plan.trials:
            later += 1
            continue
        tally = tallies[trial.task]
        tally.add(trial)
        of_all.add(trial, tally.task.domain)
        if trial.trial == 1 and tally.first:
            tally.first.add(trial)
            of_first.add(trial, tally.task.domain)
        replaced += trial.attempt - 1
        warnings.update(trial.warnings)
    domains: dict[str, list[Tally]] = defaultdict(list)
    training: dict[str, list[Tally]] = {"seen": [], "unseen": []}
    for tally in tallies.values():
        if plan.stop_on_fail:
            tally.skip_the_rest(plan.trials)
        domains[tally.task.domain].append(tally)
        training["unseen" if tally.task.held_out else "seen"].append(tally)
    cut_short = any(tally.skipped for tally in tallies.values())
    breakdown: dict[str, Any] = vars(of_first if cut_short else of_all)
    rules = breakdown.pop("rules")

    def scores(group: list[Tally]) -> Scores:
        return scores_of(group, plan.trials, cut_short=cut_short)

    def implicated(domain: str, rule: str) -> ImplicatedRule:
        known = store.setting(domains[domain][0].task.setting).rules
        title = known[rule].title if rule in known else ""
        return ImplicatedRule(domain=domain, rule=rule, title=title, failures=rules[domain, rule])

    overall, usage = scores(list(tallies.values())), store.usage()
    cost = None if plan.agent.is_foreign else total_cost(usage.values())

    def cost_per(number: int | None) -> float | None:
        return cost / number if cost is not None and number and overall.complete and not cut_short else None

    return Summary(
        run=str(store.folder),
        agent=plan.agent,
        user=plan.user,
        persona=plan.persona,
        judge=plan.judge,
        suite=plan.suite,
        suite_version=plan.suite_version,
        fresh=plan.fresh is not None,
        trials=plan.trials,
        rules=[implicated(*key) for key in sorted(rules, key=lambda key: (-rules[key], key))[:_MOST_RULES]],
        replaced_attempts=replaced,
        later_attempts=later,
        warnings=sorted(warnings),
        usage=usage,
        cost=cost,
        cost_per_success=cost_per(overall.passed),
        cost_per_all_k=cost_per(overall.all_k),
        domains={name: scores(domains[name]) for name in sorted(domains)},
        training={name: scores(group) for name, group in training.items() if group},
        fingerprint=plan.fingerprint,
        **breakdown,
        **vars(overall),
    )
