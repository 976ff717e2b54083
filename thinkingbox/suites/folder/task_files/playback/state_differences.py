"""Finds the values in which the expected states of two playbacks of the same steps differ."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from thinkingbox.base.cell_values import json_in_text
from thinkingbox.base.records.effects import graded_effects
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import format_stated_value
from thinkingbox.grading.restating import ChangedValue, restatements, stated_figures
from thinkingbox.grading.row_pairing import RowPairing
from thinkingbox.suites.folder.task_files.right_answers.allowances import Allowance


class ValuePlace(NamedTuple):
    """A cell of the reference's expected state, or a value inside a cell that holds JSON."""

    table: str
    key: str
    path: tuple[str | int, ...]

    def __str__(self) -> str:
        return ".".join(map(str, (self.table, *self.path)))


def differing_values(reference: Task, other: Task) -> dict[ValuePlace, tuple[Any, Any]]:
    """Return both values at each place that differs. A row that only one of them inserts or deletes is passed over."""
    shapes = {name: shape.model_copy(update={"tolerances": {}}) for name, shape in reference.setting.shapes.items()}
    ours, theirs = (graded_effects(task.solution.effects, shapes) for task in (reference, other))
    pairing = RowPairing(ours, theirs, shapes)
    rows = {(effect.table, effect.key): effect.after for effect in theirs}
    found = {}
    for effect in ours:
        key = pairing.actual_key(effect.table, effect.key) if effect.action == "insert" else effect.key
        row = None if key is None else rows.get((effect.table, key), effect.before)
        if effect.after is None or row is None:
            continue
        for column, cell in effect.after.items():
            if column == shapes[effect.table].key or pairing.cells_match(effect.table, column, cell, row.get(column)):
                continue
            for path, values in _innermost(cell, row.get(column), (column,)):
                found[ValuePlace(effect.table, effect.key, path)] = values
    return found


def changed_values(reference: Task, other: Task, values: Sequence[tuple[Allowance, Any]]) -> list[ChangedValue]:
    """Return the arguments and cells that differ with these values. Refuse a stated value that could mean two of them."""
    changes = [ChangedValue(allowance.name, allowance.argument.value, value) for allowance, value in values]
    changes += [ChangedValue(str(place), *pair) for place, pair in differing_values(reference, other).items()]
    for figure in stated_figures(reference):
        meanings = {canonical_json(meant): name for name, meant in reversed(restatements(figure, changes).items())}
        if len(meanings) > 1:
            raise values[0][0].node.refuse(
                f"{format_stated_value(figure)} under `states` could be {' or '.join(sorted(meanings.values()))}, "
                "which are equal only by chance. Give the step a value with which they differ."
            )
    return changes


def _innermost(
    ours: Any, theirs: Any, path: tuple[str | int, ...]
) -> Iterator[tuple[tuple[str | int, ...], tuple[Any, Any]]]:
    if isinstance(ours, str) and isinstance(theirs, str) and json_in_text(ours) and json_in_text(theirs):
        yield from _innermost(json_in_text(ours), json_in_text(theirs), path)
    elif isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for name in ours:
            yield from _innermost(ours[name], theirs[name], (*path, name))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for place, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from _innermost(*pair, (*path, place))
    elif ours != theirs:
        yield path, (ours, theirs)
