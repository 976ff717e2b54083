"""Counts the policy rules that a run's failures implicate."""

from collections import Counter
from collections.abc import Iterable, Mapping

from thinkingbox.base.records.serialization import Record
from thinkingbox.reports.analysis.results import TrialResult


class ImplicatedRule(Record):
    domain: str
    rule: str
    title: str
    failures: int
    trials: int
    """The number of trials that the rule decides or was implicated in."""


def implicated_rules(graded: Iterable[TrialResult], titles: Mapping[tuple[str, str], str]) -> list[ImplicatedRule]:
    """Return every rule that could have been implicated, the most often implicated first.

    Misreading two rules may give the same state. Of the two, the one that was followed in fewer other trials comes first.
    """
    failures: Counter[tuple[str, str]] = Counter()
    relevant_trials: Counter[tuple[str, str]] = Counter()
    trial_counts = Counter((result.task.domain, tuple(result.task.rules), result.implicated) for result in graded)
    for (domain, deciding, implicated), trials in trial_counts.items():
        for rule in {*deciding, *implicated}:
            relevant_trials[domain, rule] += trials
        for rule in implicated:
            failures[domain, rule] += trials
    return [
        ImplicatedRule(
            domain=key[0], rule=key[1], title=titles.get(key, ""), failures=failures[key], trials=relevant_trials[key]
        )
        for key in sorted(relevant_trials, key=lambda key: (-failures[key], relevant_trials[key], key))
    ]
