"""Writes results as JUnit XML, which CI systems show as tests."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from thinkingbox.base.terminal.output import escape_controls
from thinkingbox.reports.analysis.comparison import Comparison, RateChange
from thinkingbox.reports.analysis.comparison_gates import COVERAGE_GATE
from thinkingbox.reports.analysis.gates import Gate
from thinkingbox.reports.analysis.pairing.tasks import UnpairedTask
from thinkingbox.reports.analysis.results import RunResults, TrialResult
from thinkingbox.reports.analysis.task_regressions import RegressedTask, is_regression
from thinkingbox.reports.text.comparison_tasks import NO_PAIRS, unpaired_reason

_Status = Literal["failure", "error", "skipped"] | None
"""The name of the element that marks a test as not passed, or None for a pass."""


@dataclass(frozen=True)
class _TestCase:
    group: str
    name: str
    status: _Status
    message: str
    detail: str = ""
    seconds: float = 0.0


def run_as_junit(results: RunResults, gates: Sequence[Gate]) -> str:
    """Return a test for each gate and for each task. A task passes only if all its trials do."""
    tasks = [_task_case(results, task_id, trials) for task_id, trials in results.trials.items()]
    return _document({"gates": list(map(_gate_case, gates)), "tasks": tasks}, hints=results.plan.hints)


def comparison_as_junit(comparison: Comparison) -> str:
    """Return a test for each gate, for pass@1, and for each task or rule that moved or was left out.

    A task that went from always to never passing is a failure, and so is whatever is worse beyond noise.
    """
    message = " ".join(comparison.obstacles) or NO_PAIRS
    if comparison.pass_at_1 and not comparison.obstacles:
        message = f"{comparison.pass_at_1.a:.1%} in A, {comparison.pass_at_1.b:.1%} in B"
    statuses: dict[str, _Status] = {"worse": "failure", "not_comparable": "error"}
    suites = {
        "regressed tasks": list(map(_regression_case, comparison.regressed_tasks)),
        "gates": list(map(_gate_case, comparison.gates)),
        "comparison": [_TestCase("comparison", "pass@1", statuses.get(comparison.verdict), message)],
    }
    if not comparison.obstacles:
        suites["rules"] = [_change_case("rules", change) for change in comparison.rule_changes]
        regressed = {task.name for task in comparison.regressed_tasks}
        suites["tasks"] = [_change_case("tasks", it) for it in comparison.task_changes if it.name not in regressed]
    is_accepted = any(gate.name == COVERAGE_GATE and gate.passed for gate in comparison.gates)
    suites["tasks left out"] = [_unpaired_case(task, is_accepted) for task in comparison.unpaired_tasks]
    return _document(suites, hints=comparison.a.hints or comparison.b.hints)


def _gate_case(gate: Gate) -> _TestCase:
    return _TestCase("gates", gate.name, None if gate.passed else "failure", gate.message)


def _regression_case(task: RegressedTask) -> _TestCase:
    message = "It went from always to never passing: {}/{} in A, {}/{} in B".format(*task.a, *task.b)
    return _TestCase("tasks", task.name, "failure", message, "\n".join(task.findings))


def _unpaired_case(task: UnpairedTask, is_accepted: bool) -> _TestCase:
    message = f"{unpaired_reason(task)}. {task.drift}".strip()
    if is_regression(task.a, task.b) and not is_accepted:
        return _TestCase("tasks", task.name, "failure", f"{message} It went from always to never passing.")
    return _TestCase("tasks", task.name, "skipped", message)


def _change_case(group: str, change: RateChange) -> _TestCase:
    status: _Status = "failure" if change.beyond_noise and change.difference < 0 else None
    return _TestCase(group, change.name, status, "{}/{} in A, {}/{} in B".format(*change.a, *change.b))


def _task_case(results: RunResults, task_id: str, trials: Sequence[TrialResult]) -> _TestCase:
    tally = results.tallies[task_id]
    status: _Status = None
    if tally.failed:
        status = "failure"
    elif tally.errored:
        status = "error"
    elif tally.passed < results.plan.trials:
        status = "skipped"
    message = f"{tally.passed} of {results.plan.trials} trials passed"
    detail = "\n".join(_trial_line(trial) for trial in trials if not trial.passed)
    group = f"{tally.task.domain}.{tally.task.workflow}"
    return _TestCase(group, task_id, status, message, detail, sum(t.seconds for t in trials))


def _trial_line(trial: TrialResult) -> str:
    line = f"trial {trial.trial}: {', '.join([trial.signature or trial.stop_reason, *sorted(trial.finding_kinds)])}"
    if trial.missed_kinds:
        line += f"; missed hazards: {', '.join(trial.missed_kinds)}"
    if trial.implicated:
        line += f"; implicated rules: {', '.join(trial.implicated)}"
    return "\n  ".join([line, *trial.judge_findings])


def _document(suites: dict[str, list[_TestCase]], *, hints: bool) -> str:
    title = "thinkingbox with --hints" if hints else "thinkingbox"
    root = ElementTree.Element("testsuites", _counts(case for cases in suites.values() for case in cases), name=title)
    for name, cases in suites.items():
        if not cases:
            continue
        suite = ElementTree.SubElement(root, "testsuite", _counts(cases), name=name)
        for case in cases:
            names = {"classname": _xml_safe(case.group), "name": _xml_safe(case.name), "time": f"{case.seconds:.3f}"}
            test = ElementTree.SubElement(suite, "testcase", names)
            if case.status:
                ElementTree.SubElement(test, case.status, message=_xml_safe(case.message)).text = _xml_safe(case.detail)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _counts(cases: Iterable[_TestCase]) -> dict[str, str]:
    statuses = Counter(case.status for case in cases)
    counts = {
        "tests": statuses.total(),
        "failures": statuses["failure"],
        "errors": statuses["error"],
        "skipped": statuses["skipped"],
    }
    return {name: str(count) for name, count in counts.items()}


def _xml_safe(text: str) -> str:
    """Replace the characters that XML cannot hold, even escaped."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", escape_controls(text))
