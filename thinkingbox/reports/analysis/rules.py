"""Which rules a run's failures point to."""

from collections import Counter
from collections.abc import Iterable, Mapping

from thinkingbox.base.records.serialization import Record
from thinkingbox.reports.analysis.results import Result


class ImplicatedRule(Record):
    domain: str
    rule: str
    title: str
    failures: int
    trials: int
    """Those that it decides, or was implicated in."""


def rules_in(graded: Iterable[Result], titles: Mapping[tuple[str, str], str]) -> list[ImplicatedRule]:
    """Every rule that could have been implicated, the most often first.

    Two rules may give one state. The one that is not also got right elsewhere then comes first.
    """
    failures: Counter[tuple[str, str]] = Counter()
    chances: Counter[tuple[str, str]] = Counter()
    alike = Counter((result.task.domain, tuple(result.task.rules), result.implicated) for result in graded)
    for (domain, deciding, implicated), trials in alike.items():
        for rule in {*deciding, *implicated}:
            chances[domain, rule] += trials
        for rule in implicated:
            failures[domain, rule] += trials
    return [
        ImplicatedRule(
            domain=key[0], rule=key[1], title=titles.get(key, ""), failures=failures[key], trials=chances[key]
        )
        for key in sorted(chances, key=lambda key: (-failures[key], chances[key], key))
    ]
