"""Compares the final state with the expected one, by table, row and field."""

import json
from collections.abc import Iterator
from typing import Any

from thinkingbox.base.records.effects import Effect, Shape, graded
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.trial import Finding, FindingKind
from thinkingbox.grading.verdict import Evidence
from thinkingbox_checks.pairing import Pairing


def state(evidence: Evidence) -> list[Finding]:
    shapes = evidence.task.setting.shapes
    expected, actual = graded(evidence.expected, shapes), graded(evidence.effects, shapes)
    pairing = Pairing(expected, actual, shapes)
    unclaimed = {(effect.table, effect.key): effect for effect in actual}
    findings: list[Finding] = []
    for wanted in expected:
        key = (wanted.table, wanted.key)
        partner = pairing.actual_of.get(key) if wanted.action == "insert" else key
        if partner in unclaimed and unclaimed[partner].action == wanted.action:
            findings += _differences(wanted, unclaimed.pop(partner), shapes[wanted.table], pairing)
        else:
            findings += _absent(wanted, shapes[wanted.table], pairing)
    for effect in unclaimed.values():
        findings += _surplus(effect, shapes[effect.table])
    return findings


def _differences(wanted: Effect, found: Effect, shape: Shape, pairing: Pairing) -> Iterator[Finding]:
    if wanted.after is None or found.after is None:
        return
    due = shape.changed(wanted.before, wanted.after) if wanted.before else wanted.after | found.after
    for column in wanted.after | found.after:
        value, actual = wanted.after.get(column), found.after.get(column)
        if column != shape.key and not pairing.agree(wanted.table, column, value, actual):
            kind: FindingKind = "wrong_value" if column in due else "extra_effect"
            yield _field(kind, found, column, pairing.translate(wanted.table, column, value), actual)


def _absent(wanted: Effect, shape: Shape, pairing: Pairing) -> Iterator[Finding]:
    if wanted.before and wanted.after:
        for column in shape.changed(wanted.before, wanted.after):
            value = pairing.translate(wanted.table, column, wanted.after.get(column))
            yield _field("missing_effect", wanted, column, value, wanted.before.get(column))
    elif wanted.after:
        row = {name: pairing.translate(wanted.table, name, cell) for name, cell in _content(wanted, shape).items()}
        message = f"No new {wanted.table} row with {_cells(row)}."
        yield Finding(kind="missing_effect", message=message, table=wanted.table, expected=row)
    else:
        message = f"{wanted.table} {wanted.key} should have been deleted."
        yield Finding(kind="missing_effect", message=message, table=wanted.table, row=wanted.key, actual=wanted.before)


def _surplus(found: Effect, shape: Shape) -> Iterator[Finding]:
    if found.before and found.after:
        for column in shape.changed(found.before, found.after):
            yield _field("extra_effect", found, column, found.before.get(column), found.after.get(column))
    elif found.after:
        row = _content(found, shape)
        message = f"{found.table} {found.key} should not have been created: {_cells(row)}."
        yield Finding(kind="extra_effect", message=message, table=found.table, row=found.key, actual=row)
    else:
        message = f"{found.table} {found.key} should not have been deleted."
        yield Finding(kind="extra_effect", message=message, table=found.table, row=found.key, expected=found.before)


def _field(kind: FindingKind, effect: Effect, column: str, expected: Any, actual: Any) -> Finding:
    should = "should have stayed" if kind == "extra_effect" else "should be"
    return Finding(
        kind=kind,
        message=f"{effect.table} {effect.key}: {column} is {_show(actual)} and {should} {_show(expected)}.",
        table=effect.table,
        row=effect.key,
        field=column,
        expected=expected,
        actual=actual,
    )


def _content(effect: Effect, shape: Shape) -> Json:
    return {name: cell for name, cell in effect.row.items() if name != shape.key and shape.compare.get(name) != "free"}


def _cells(row: Json) -> str:
    return ", ".join(f"{name}={_show(cell)}" for name, cell in row.items() if cell is not None)


def _show(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
