"""Distinguishes writes that depend on each other from writes that must commute, by their effects alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from thinkingbox.base.records.effects import (
    ADDED_KEY_COLUMN,
    ANY_TABLE,
    Effect,
    Shape,
    graded_effects,
    state_digest,
    whole_word_pattern,
)
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import STATE_KINDS
from thinkingbox.suites.validation.replay import ReplayResult

_Place = tuple[str, str]
"""A table, and one of its columns or row keys."""
_WHICH_ROWS = ""
"""Takes the place of a column name when a call changed different rows than it did in the reference."""


def writes_late(task: Task, reference: ReplayResult) -> bool:
    """Whether the server writes after it has answered, so that the effects seen with a call may not be that call's."""
    steps = zip(task.solution.steps, reference.step_events, strict=False)
    misplaced = any(step.writes != bool(event.effects) for step, event in steps)
    return task.setting.is_external and (misplaced or bool(reference.late_effects))


def order_changed_effects(
    task: Task, reference: ReplayResult, run: ReplayResult, order: Sequence[int], swapped: tuple[int, int]
) -> bool:
    """Whether swapping two calls changed what some call did, because it reads what another one writes.

    A column that differs in both swapped calls does not count. It merely records their order, as a serial number
    or a running total does, and would fail a correct agent that chose the other order.
    """
    shapes = task.setting.shapes
    if writes_late(task, reference):
        is_wrong_state = any(finding.kind in STATE_KINDS for finding in run.verdict.findings)
        return is_wrong_state and not _exchanged_values(reference.effects, run.effects, shapes)
    pairs = {
        position: list(zip_longest(*(_in_order(e.effects, shapes) for e in (reference.step_events[position], moved))))
        for position, moved in zip(order, run.step_events, strict=False)
    }
    new_ids = {
        (old.table, old.key): new.key
        for call in pairs.values()
        for old, new in call
        if old and new and old.table == new.table and old.action == new.action == "insert"
    }
    differing = {
        position: {place for old, new in call for place in _differences(old, new, shapes, new_ids)}
        for position, call in pairs.items()
    }
    first, second = swapped
    records_order = differing.get(first, set()) & differing.get(second, set())
    return any(places - records_order for places in differing.values())


def _exchanged_values(ours: Sequence[Effect], theirs: Sequence[Effect], shapes: Mapping[str, Shape]) -> bool:
    """Whether two states hold the same values in different rows. This needs no knowledge of which call wrote what."""

    def cells(effects: Sequence[Effect]) -> Counter[str]:
        return Counter(
            canonical_json([effect.table, column, shapes[effect.table].comparable(column, cell)])
            for effect in effects
            for column, cell in effect.row.items()
            if column != shapes[effect.table].key and column not in shapes[effect.table].references
        )

    return cells(ours) == cells(theirs) and state_digest(ours, shapes) != state_digest(theirs, shapes)


def _in_order(effects: Sequence[Effect], shapes: Mapping[str, Shape]) -> list[Effect]:
    """Return the graded effects sorted by content, because a store may list new rows by their random keys."""

    def content(effect: Effect) -> tuple[str, str, str]:
        shape = shapes[effect.table]
        cells = [cell for column, cell in effect.row.items() if column != shape.key and column not in shape.references]
        return effect.table, effect.action, repr(cells) if effect.action == "insert" else effect.key

    return sorted(graded_effects(effects, shapes), key=content)


def _differences(
    old: Effect | None, new: Effect | None, shapes: Mapping[str, Shape], new_ids: Mapping[_Place, str]
) -> set[_Place]:
    if not old or not new or (old.table, old.action) != (new.table, new.action):
        return {(effect.table, _WHICH_ROWS) for effect in (old, new) if effect}
    shape = shapes[old.table]
    if old.action != "insert" and new_ids.get((old.table, old.key), old.key) != new.key:
        return {(old.table, _WHICH_ROWS)}
    written = {column for effect in (old, new) for column in _written(effect, shape)} - {shape.key, ADDED_KEY_COLUMN}
    return {
        (old.table, column)
        for column in written
        if not _is_the_same(old.row.get(column), new.row.get(column), column, shape, new_ids)
    }


def _written(effect: Effect, shape: Shape) -> list[str]:
    if effect.before and effect.after:
        return shape.changed(effect.before, effect.after)
    return list(effect.after or ())


def _is_the_same(old: Any, new: Any, column: str, shape: Shape, new_ids: Mapping[_Place, str]) -> bool:
    """Whether two cells are equal, once each new row's id is replaced by the id that the row got after the swap."""
    if pointed := shape.references.get(column):
        moved = (key for (table, was), key in new_ids.items() if was == str(old) and pointed in (table, ANY_TABLE))
        return next(moved, str(old)) == str(new)
    if shape.comparable(column, old) == shape.comparable(column, new):
        return True
    moved_ids = {was: key for (_, was), key in new_ids.items() if was != key}
    return whole_word_pattern(moved_ids).sub(lambda found: moved_ids[found[0]], str(old)) == str(new)
