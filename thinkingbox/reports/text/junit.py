"""Results as JUnit XML, which CI systems show as tests."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from thinkingbox.base.terminal.output import inert
from thinkingbox.reports.analysis.comparison import Comparison
from thinkingbox.reports.analysis.gates import Gate
from thinkingbox.reports.analysis.results import Result, Results


@dataclass(frozen=True)
class _Case:
    group: str
    name: str
    trouble: Literal["failure", "error", "skipped"] | None
    message: str
    detail: str = ""
    seconds: float = 0.0


def run_as_junit(results: Results, gates: Sequence[Gate]) -> str:
    """A task is a test, and passes only if all its trials do."""
    tasks = [_task(results, task_id, trials) for task_id, trials in results.trials.items()]
    return _document({"gates": list(map(_gate, gates)), "tasks": tasks})


def comparison_as_junit(comparison: Comparison) -> str:
    """A task or a rule that moved is a test, and fails if it got worse beyond noise."""
    suites = {"gates": list(map(_gate, comparison.gates))}
    overall = comparison.pass_at_1
    message = " ".join(comparison.obstacles) or (f"{overall.a:.1%} in A, {overall.b:.1%} in B" if overall else "")
    troubles: dict[str, Literal["failure", "error"]] = {"worse": "failure", "not_comparable": "error"}
    suites["comparison"] = [_Case("comparison", "pass@1", troubles.get(comparison.verdict), message)]
    for group, changes in {"rules": comparison.rule_changes, "tasks": comparison.task_changes}.items():
        suites[group] = [
            _Case(
                group,
                c.name,
                "failure" if c.beyond_noise and c.difference < 0 else None,
                "{}/{} in A, {}/{} in B".format(*c.a, *c.b),
            )
            for c in changes
            if not comparison.obstacles
        ]
    return _document(suites)


def _gate(gate: Gate) -> _Case:
    return _Case("gates", gate.name, None if gate.passed else "failure", gate.message)


def _task(results: Results, task_id: str, trials: Sequence[Result]) -> _Case:
    tally, k = results.tallies[task_id], results.plan.trials
    lines = [
        f"trial {trial.trial}: {', '.join(filter(None, [trial.signature or trial.stop_reason, *sorted(trial.kinds)]))}"
        + f"; consistent with misreading {', '.join(trial.implicated)}" * bool(trial.implicated)
        for trial in trials
        if not trial.passed
    ]
    return _Case(
        ".".join(tally.task.cluster),
        task_id,
        "failure" if tally.failed else "error" if tally.errored else "skipped" if tally.passed < k else None,
        f"{tally.passed} of {k} trials passed",
        "\n".join(lines),
        sum(trial.seconds for trial in trials),
    )


def _document(suites: dict[str, list[_Case]]) -> str:
    root = ElementTree.Element(
        "testsuites", _counts(case for cases in suites.values() for case in cases), name="thinkingbox"
    )
    for name, cases in suites.items():
        if not cases:
            continue
        suite = ElementTree.SubElement(root, "testsuite", _counts(cases), name=name)
        for case in cases:
            names = {"classname": _legal(case.group), "name": _legal(case.name), "time": f"{case.seconds:.3f}"}
            test = ElementTree.SubElement(suite, "testcase", names)
            if case.trouble:
                ElementTree.SubElement(test, case.trouble, message=_legal(case.message)).text = _legal(case.detail)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _counts(cases: Iterable[_Case]) -> dict[str, str]:
    troubles = Counter(case.trouble for case in cases)
    counts = {
        "tests": troubles.total(),
        "failures": troubles["failure"],
        "errors": troubles["error"],
        "skipped": troubles["skipped"],
    }
    return {name: str(count) for name, count in counts.items()}


def _legal(text: str) -> str:
    """XML cannot hold some characters, even escaped."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", inert(text))
