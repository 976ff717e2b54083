"""Keeps an external benchmark's own verdict on the state, and explains it with our findings."""

import re
from collections.abc import Mapping, Sequence

from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.events import Event, StopReason
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import ExternalVerdict, Finding, Verdict
from thinkingbox.grading.evidence import evidence_of
from thinkingbox.grading.verdict import run_checks, verdict_from


def grade_by_ruling(task: Task, events: Sequence[Event], stop_reason: StopReason, ruling: ExternalVerdict) -> Verdict:
    """Build a verdict whose state is right or wrong as the benchmark has ruled."""
    evidence = evidence_of(task, events)
    findings: list[Finding] = []
    if not ruling.passed:
        shapes = task.setting.shapes
        ruling, findings = explain_failure(ruling, run_checks(evidence), evidence.expected, evidence.effects, shapes)
    return verdict_from(evidence, stop_reason, findings).model_copy(update={"ruling": ruling})


def explain_failure(
    ruling: ExternalVerdict,
    findings: list[Finding],
    expected: Sequence[Effect],
    actual: Sequence[Effect],
    shapes: Mapping[str, Shape],
) -> tuple[ExternalVerdict, list[Finding]]:
    """Return the ruling, and at least one finding that explains why it failed.

    Our check pairs new rows by content, so it accepts a state that differs only in their ids. Where the benchmark does not,
    one finding says so.
    """

    def new_rows(effects: Sequence[Effect]) -> set[str]:
        return {
            canonical_json(
                [e.table, {column: shapes[e.table].comparable(column, cell) for column, cell in e.row.items()}]
            )
            for e in effects
            if e.action == "insert"
        }

    new_ids = {
        effect.key for effect in (*expected, *actual) if effect.action == "insert" and not effect.key.isdecimal()
    }
    if not all(_lists_other_ids(finding, new_ids, shapes) for finding in findings):
        return ruling, findings
    only_ids = bool(findings) or new_rows(actual) != new_rows(expected)
    why = "Only the ids of new rows differ" if only_ids else "Only the order of rows or the type of a value differs"
    message = f"{why}, which the suite's own check fails: {'; '.join(ruling.differences)}"
    return ruling.model_copy(update={"only_ids": only_ids}), [Finding(kind="wrong_value", message=message)]


def _lists_other_ids(finding: Finding, new_ids: set[str], shapes: Mapping[str, Shape]) -> bool:
    """Tell whether a cell lists several new rows, and is wrong only in their ids. Pairing follows single references only."""
    if finding.kind != "wrong_value" or not finding.table or finding.field in shapes[finding.table].references:
        return False
    wanted, found = (re.split(r"([\w-]+)", canonical_json(cell)) for cell in (finding.expected, finding.actual))
    masked = [[None if word in new_ids else word for word in words] for words in (wanted, found)]
    return masked[0] == masked[1] and len(new_ids.intersection(wanted)) == len(new_ids.intersection(found)) > 1
