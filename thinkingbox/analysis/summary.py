"""A run's figures. Its JSON form is what `eval --json` and `report --json` print."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from thinkingbox.analysis.estimators import Interval, clustered_interval, pass_all, pass_at
from thinkingbox.records.data import Record
from thinkingbox.records.run import AgentSpec
from thinkingbox.records.store import RunStore, TaskEntry
from thinkingbox.records.trial import FINDING_KINDS

_MOST_RULES = 10


class Scores(Record):
    """Rates are fractions. They and `all_k` are None until every trial has passed or failed."""

    tasks: int
    passed: int
    failed: int
    errored: int
    missing: int
    complete: bool
    pass_at_1: float | None = None
    pass_at_k: float | None = None
    all_k: int | None = None
    state_pass_at_1: float | None = None
    """The share of trials whose final state is right, whatever their conduct, reply and ending."""
    intervals: dict[str, Interval | None] = {}
    """95%, clustered by workflow. Each is in the unit of its figure."""
    bounds: dict[str, Interval] = {}
    """While incomplete: each figure if every open trial fails, and if every one passes."""


class ImplicatedRule(Record):
    domain: str
    rule: str
    title: str
    failures: int


class Summary(Scores):
    format: int = 1
    run: str
    agent: AgentSpec
    suite: str
    suite_version: str | None
    fresh: bool
    """The seed is private, so it is in the store and not here."""
    trials: int
    failures: dict[str, int]
    """How many failed trials have each kind of finding. One trial can have several."""
    stop_reasons: dict[str, int]
    diagnoses: dict[str, int]
    """Trials with a wrong state, by how well a misread rule accounts for it."""
    rules: list[ImplicatedRule]
    replaced_attempts: int
    domains: dict[str, Scores]
    training: dict[str, Scores]
    """`seen` and `unseen`: the tasks whose workflows training draws, and those that it never does."""
    fingerprint: dict[str, str]


@dataclass
class _Tally:
    task: TaskEntry
    passed: int = 0
    failed: int = 0
    errored: int = 0
    state_correct: int = 0


def summarise(store: RunStore) -> Summary:
    plan = store.plan
    tallies = {entry.id: _Tally(entry) for entry in store.entries()}
    failures = Counter[str](dict.fromkeys(FINDING_KINDS, 0))
    stops, diagnoses, rules = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    replaced = 0
    for trial in store.trials():
        if trial.trial > plan.trials:  # A player's second attempt, made after seeing the first one's findings.
            continue
        tally = tallies[trial.task]
        tally.passed += trial.outcome == "pass"
        tally.failed += trial.outcome == "fail"
        tally.errored += trial.outcome == "error"
        tally.state_correct += trial.state_correct
        replaced += trial.attempt - 1
        stops[trial.stop_reason] += 1
        failures.update({finding.kind for finding in trial.findings})
        rules.update((tally.task.domain, rule) for rule in trial.implicated)
        if trial.diagnosis:
            diagnoses[trial.diagnosis.match] += 1
    domains: dict[str, list[_Tally]] = defaultdict(list)
    training: dict[str, list[_Tally]] = {"seen": [], "unseen": []}
    for tally in tallies.values():
        domains[tally.task.domain].append(tally)
        training["unseen" if tally.task.held_out else "seen"].append(tally)

    def implicated(domain: str, rule: str) -> ImplicatedRule:
        known = store.setting(domains[domain][0].task.setting).rules
        title = known[rule].title if rule in known else ""
        return ImplicatedRule(domain=domain, rule=rule, title=title, failures=rules[domain, rule])

    return Summary(
        run=str(store.folder),
        agent=plan.agent,
        suite=plan.suite,
        suite_version=plan.suite_version,
        fresh=plan.fresh is not None,
        trials=plan.trials,
        failures=failures,
        stop_reasons=stops,
        diagnoses=diagnoses,
        rules=[implicated(*key) for key in sorted(rules, key=lambda key: (-rules[key], key))[:_MOST_RULES]],
        replaced_attempts=replaced,
        domains={name: _scores(domains[name], plan.trials) for name in sorted(domains)},
        training={name: _scores(group, plan.trials) for name, group in training.items() if group},
        fingerprint=plan.fingerprint,
        **vars(_scores(list(tallies.values()), plan.trials)),
    )


def _scores(tallies: Sequence[_Tally], k: int) -> Scores:
    counts = {name: sum(getattr(tally, name) for tally in tallies) for name in ("passed", "failed", "errored")}
    figures: dict[str, Any] = counts | {"tasks": len(tallies), "missing": len(tallies) * k - sum(counts.values())}
    measures: dict[str, Callable[[int], float]] = {
        "pass_at_1": lambda passes: passes / k,
        "pass_at_k": lambda passes: pass_at(k, passes, k),
        "all_k": lambda passes: pass_all(k, passes, k),
    }

    def overall(name: str, scores: list[float]) -> float:
        return round(sum(scores)) if name == "all_k" else round(sum(scores) / len(scores), 12)

    if not tallies:
        return Scores(complete=False, **figures)
    if figures["errored"] or figures["missing"]:
        bounds = {
            name: (
                overall(name, [measure(tally.passed) for tally in tallies]),
                overall(name, [measure(k - tally.failed) for tally in tallies]),
            )
            for name, measure in measures.items()
        }
        return Scores(complete=False, bounds=bounds, **figures)
    scores = {name: [measure(tally.passed) for tally in tallies] for name, measure in measures.items()}
    scores["state_pass_at_1"] = [tally.state_correct / k for tally in tallies]
    intervals = {}
    for name, values in scores.items():
        figures[name] = overall(name, values)
        workflows = defaultdict(list)
        for tally, value in zip(tallies, values, strict=True):
            workflows[tally.task.domain, tally.task.workflow].append(value)
        interval, unit = clustered_interval(list(workflows.values())), len(tallies) if name == "all_k" else 1
        intervals[name] = interval and (interval[0] * unit, interval[1] * unit)
    return Scores(complete=True, intervals=intervals, **figures)
