"""Compares the final state with the expected one, by table, row and field."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from thinkingbox import Evidence, Finding
from thinkingbox.checks import Effect, RowPairing, Shape, graded_effects

_FieldKind = Literal["wrong_value", "extra_effect", "missing_effect"]
_Ranges = Mapping[str, str]
"""The range of some of a row's columns, in words."""
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_NAMING_COLUMNS = ("name", "title", "slug")
_WIDE_ROW = 15


@dataclass(frozen=True)
class _SeveralValues:
    """What is expected of a cell that has a range or a tolerance, such as "from 0.01 to 25"."""

    words: str


def state(evidence: Evidence) -> list[Finding]:
    """Check that the agent changed the rows that the reference solution changes, in the same way, and no others."""
    shapes = evidence.task.setting.shapes
    expected = graded_effects(evidence.expected, shapes)
    actual = graded_effects(evidence.effects, shapes)
    pairing = RowPairing(expected, actual, shapes)
    unclaimed: dict[tuple[str, str | None], Effect] = {(effect.table, effect.key): effect for effect in actual}
    findings: list[Finding] = []
    for wanted in expected:
        allowed = {cell[2]: words for cell, words in evidence.allowed.items() if cell[:2] == (wanted.table, wanted.key)}
        key = pairing.actual_key(wanted.table, wanted.key) if wanted.action == "insert" else wanted.key
        partner = (wanted.table, key)
        if partner in unclaimed and unclaimed[partner].action == wanted.action:
            findings += _wrong_fields(wanted, unclaimed.pop(partner), shapes[wanted.table], pairing, allowed)
        else:
            findings += _missing(wanted, shapes[wanted.table], pairing, allowed)
    for effect in unclaimed.values():
        findings += _extra(effect, shapes[effect.table])
    return findings


def _wrong_fields(
    wanted: Effect, found: Effect, shape: Shape, pairing: RowPairing, allowed: _Ranges
) -> Iterator[Finding]:
    if wanted.after is None or found.after is None:
        return
    meant_to_change = shape.changed(wanted.before, wanted.after) if wanted.before else wanted.after | found.after
    for column in wanted.after | found.after:
        value, actual = wanted.after.get(column), found.after.get(column)
        if column != shape.key and not pairing.cells_match(wanted.table, column, value, actual):
            kind: _FieldKind = "wrong_value" if column in meant_to_change else "extra_effect"
            yield _field_finding(kind, found, column, _expected(wanted, column, shape, pairing, allowed), actual)


def _missing(wanted: Effect, shape: Shape, pairing: RowPairing, allowed: _Ranges) -> Iterator[Finding]:
    if wanted.before and wanted.after:
        for column in shape.changed(wanted.before, wanted.after):
            if not shape.is_close(column, wanted.after.get(column), wanted.before.get(column)):
                value = _expected(wanted, column, shape, pairing, allowed)
                yield _field_finding("missing_effect", wanted, column, value, wanted.before.get(column))
    elif wanted.after:
        row = {name: _expected(wanted, name, shape, pairing, allowed) for name in _graded_cells(wanted, shape)}
        message = f"No new {wanted.table} row with {_format_cells(row)}."
        yield Finding(kind="missing_effect", message=message, table=wanted.table, expected=_plain(row))
    else:
        message = f"{_row_label(wanted)} should have been deleted."
        yield Finding(kind="missing_effect", message=message, table=wanted.table, row=wanted.key, actual=wanted.before)


def _extra(found: Effect, shape: Shape) -> Iterator[Finding]:
    if found.before and found.after:
        for column in shape.changed(found.before, found.after):
            before, after = found.before.get(column), found.after.get(column)
            if not shape.is_close(column, before, after):
                yield _field_finding("extra_effect", found, column, before, after)
    elif found.after:
        row = _graded_cells(found, shape)
        message = f"{found.table} {found.key} should not have been created: {_format_cells(row)}."
        yield Finding(kind="extra_effect", message=message, table=found.table, row=found.key, actual=row)
    else:
        message = f"{_row_label(found)} should not have been deleted."
        yield Finding(kind="extra_effect", message=message, table=found.table, row=found.key, expected=found.before)


def _expected(wanted: Effect, column: str, shape: Shape, pairing: RowPairing, allowed: _Ranges) -> Any:
    """Return what a cell should hold: a value, or the values that would do."""
    value = pairing.with_actual_ids(wanted.table, column, wanted.row.get(column))
    if column in allowed:
        return _SeveralValues(allowed[column])
    if shape.is_close(column, value, value):
        return _SeveralValues(f"{shape.tolerances[column]} of {value}")
    return value


def _plain(expected: Any) -> Any:
    if isinstance(expected, dict):
        return {name: _plain(cell) for name, cell in expected.items()}
    return expected.words if isinstance(expected, _SeveralValues) else expected


def _field_finding(kind: _FieldKind, effect: Effect, column: str, expected: Any, actual: Any) -> Finding:
    should = "should have stayed" if kind == "extra_effect" else "should be"
    return Finding(
        kind=kind,
        message=f"{_row_label(effect)}: {column} is {_format(actual)} and {should} {_format(expected)}.",
        table=effect.table,
        row=effect.key,
        field=column,
        expected=_plain(expected),
        actual=actual,
    )


def _row_label(effect: Effect) -> str:
    """Name a row by its table and key. A UUID tells a reader nothing, so the row's own name follows it."""
    row = effect.before or effect.row
    names = [row[column] for column in _NAMING_COLUMNS if row.get(column)]
    if names and _UUID.fullmatch(str(effect.key)):
        return f"{effect.table} {effect.key} ({_format(names[0])})"
    return f"{effect.table} {effect.key}"


def _graded_cells(effect: Effect, shape: Shape) -> dict[str, Any]:
    return {name: cell for name, cell in effect.row.items() if name != shape.key and shape.compare.get(name) != "free"}


def _format_cells(row: dict[str, Any]) -> str:
    if len(row) > _WIDE_ROW:  # Reports cut a long line, so the cells that say something go first.
        row = dict(sorted(row.items(), key=lambda item: not item[1]))
    return ", ".join(
        f"{name} {cell.words}" if isinstance(cell, _SeveralValues) else f"{name}={_format(cell)}"
        for name, cell in row.items()
        if cell is not None
    )


def _format(value: Any) -> str:
    return value.words if isinstance(value, _SeveralValues) else json.dumps(value, ensure_ascii=False)
