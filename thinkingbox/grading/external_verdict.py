"""Tells whether an outside suite has failed a state for nothing but the ids of its new rows."""

import re
from collections.abc import Mapping, Sequence

from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.serialization import canonical
from thinkingbox.base.records.trial import Finding, Ruling


def explained(
    ruling: Ruling,
    findings: list[Finding],
    expected: Sequence[Effect],
    actual: Sequence[Effect],
    shapes: Mapping[str, Shape],
) -> tuple[Ruling, list[Finding]]:
    """Our check pairs new rows by content. Where it finds nothing else, one finding says what theirs has seen."""

    def new_rows(effects: Sequence[Effect]) -> set[str]:
        return {
            canonical([e.table, {column: shapes[e.table].comparable(column, cell) for column, cell in e.row.items()}])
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
    """The pairing follows a column that points to one row, and not one that lists several."""
    if finding.kind != "wrong_value" or not finding.table or finding.field in shapes[finding.table].references:
        return False
    wanted, found = (re.split(r"([\w-]+)", canonical(cell)) for cell in (finding.expected, finding.actual))
    masked = [[None if word in new_ids else word for word in words] for words in (wanted, found)]
    return masked[0] == masked[1] and len(new_ids.intersection(wanted)) == len(new_ids.intersection(found)) > 1
