"""Fits an answer's ranges to what an agent did.

The value that the agent chose is read from the rows, since it may have written them without a tool. The expected
state is then worked out for that value, and is compared like any other.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.base.records.ranges import FollowingCell, Range
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.quantities import (
    position_of,
    quantity_of,
    read_quantity,
    value_at,
    with_value_at,
    written_like,
)
from thinkingbox.grading.restating import ChangedValue, restated
from thinkingbox.grading.row_pairing import CellKey, RowPairing

_LAST_MINUTE_OF_A_DAY = re.compile(r"[T ]23:59(:00|(?!:))")


@dataclass(frozen=True)
class Proportion:
    """How one cell follows one range: along the straight line through the two values that were played."""

    range: Range
    cell: FollowingCell

    @property
    def slope(self) -> Fraction:
        low, high = map(position_of, self.range.played)
        at_low, at_high = map(position_of, self.cell.ends[self.range.name])
        return (at_high - at_low) / (high - low)

    def cell_for(self, value: Fraction) -> Fraction:
        return position_of(self.cell.ends[self.range.name][0]) + self.slope * (
            value - position_of(self.range.played[0])
        )

    def value_for(self, held: Any) -> Fraction | None:
        """Return the range's value that leaves this in the cell, or None if it is not of the cell's kind."""
        found, at_low = read_quantity(held), quantity_of(self.cell.ends[self.range.name][0])
        if found is None or found.kind != at_low.kind:
            return None
        return position_of(self.range.played[0]) + (found.position - at_low.position) / self.slope

    def rounding(self, value: Fraction) -> Fraction:
        """Return how far the server's rounding may put the cell from the line, at this value."""
        grain = Fraction(self.cell.grain)
        if self.cell.rounded:  # The line's own two points are rounded too, which counts for more beyond them.
            low, high = map(position_of, self.range.played)
            return grain * (abs(value - low) + abs(high - value)) / (high - low)
        units = value * abs(self.slope) / grain
        return grain if units.denominator != 1 or self._may_be_cut(value) else Fraction(0)

    def doubt(self, value: Fraction) -> Fraction:
        """Return how far the agent's value may be from one that is read from the cell."""
        if self.cell.rounded:
            return self.rounding(value) / abs(self.slope)
        grain = Fraction(self.range.grain)
        return grain if is_within(self.range, value) and self._may_be_cut(value + grain) else Fraction(0)

    def _may_be_cut(self, value: Fraction) -> bool:
        """A server that turns 19.99 into cents with `int(amount * 100)` gets 1998."""
        if Fraction(self.cell.grain) != 1 or value.denominator == 1:
            return False
        return int(float(value) * float(abs(self.slope))) != value * abs(self.slope)

    def accepts(self, column_value: Any) -> bool:
        value = self.value_for(value_at(column_value, self.cell.path[1:]))
        return value is not None and is_within(self.range, value)

    def describe(self) -> str:
        """Return the range in the cell's own units, such as "from 1 to 2500" for a column of cents."""
        example = self.cell.ends[self.range.name][0]
        ends = sorted(self.cell_for(position_of(end)) for end in (self.range.min, self.range.max))
        low, high = (_written(self.cell, example, end) for end in ends)
        return f"from {str(low).removesuffix('.0')} to {str(high).removesuffix('.0')}"


@dataclass(frozen=True)
class _Reading:
    """A range's value, as one cell shows it."""

    value: Fraction
    source: FollowingCell | None = None
    doubt: Fraction = Fraction(0)
    """How far the true value may be from it, if the cell is rounded."""


def is_within(allowed: Range, value: Fraction) -> bool:
    low, high = position_of(allowed.min), position_of(allowed.max)
    if _LAST_MINUTE_OF_A_DAY.search(str(allowed.max)):  # "By Friday" is often written as 23:59:59.
        return low <= value < high + 60
    return low <= value <= high


def reference_value(task: Task, allowed: Range) -> Any:
    first = allowed.places[0]
    return value_at(task.solution.steps[first.step].arguments, first.path)


def fitted(evidence: Evidence) -> Evidence:
    """Return the evidence with what is expected for the values that the agent chose.

    A value outside its range is expected in no case. The cell that shows it is reported, and the others follow it, so
    that one mistake gives one finding.
    """
    task = evidence.task
    if not task.solution.ranges:
        return evidence
    held = _held_values(task, evidence.effects)
    readings, allowed = {}, {}
    for each in task.solution.ranges:
        proportions = sole_proportions(task, each)
        reading = next(_readings(task, proportions, held), None)
        if reading:
            readings[each.name] = reading
        for proportion in proportions:
            if reading is None or (reading.source is proportion.cell and not is_within(each, reading.value)):
                allowed[_cell_key(proportion.cell)] = _describe(proportion)
    answer = _with_readings(task, readings, held)
    return replace(evidence, task=answer, expected=answer.solution.effects, allowed=allowed)


def with_values(task: Task, values: Mapping[str, Fraction]) -> Task:
    """Return the answer as it would be with these values, by the names of their ranges."""
    return _with_readings(task, {name: _Reading(value) for name, value in values.items()}, {})


def without_ranges(task: Task) -> Task:
    """Return the answer with no right values but those that its steps have."""
    return task.replaced(solution=task.solution.model_copy(update={"ranges": [], "following": []}))


def steps_with(steps: Sequence[Step], allowed: Range, value: Fraction) -> list[Step]:
    """Return the steps with another value for a range, whether or not it is within it."""
    steps = list(steps)
    for place in allowed.places:
        step = steps[place.step]
        written = written_like(value_at(step.arguments, place.path), value)
        steps[place.step] = step.model_copy(update={"arguments": with_value_at(step.arguments, place.path, written)})
    return steps


def _with_readings(task: Task, readings: Mapping[str, _Reading], held: Mapping[int, Any]) -> Task:
    solution = task.solution
    steps = solution.steps
    changes, wrong_cells = [], []
    for each in solution.ranges:
        reading = readings.get(each.name)
        if reading is None:
            continue
        old = reference_value(task, each)
        if is_within(each, reading.value):
            steps = steps_with(steps, each, reading.value)
        else:
            wrong_cells.append(reading.source)
        with suppress(OverflowError, ValueError):  # The agent's value may be beyond any date or float.
            changes.append(ChangedValue(each.name, old, written_like(old, reading.value)))
    effects = {(effect.table, effect.key): effect for effect in solution.effects}
    for place, cell in enumerate(solution.following):
        effect = effects[cell.table, cell.key]
        old = value_at(effect.after, cell.path)
        with suppress(OverflowError, ValueError):
            new = _expected_value(task, cell, old, readings, held.get(place))
            changes.append(ChangedValue(f"{cell.table}.{cell.path[-1]}", old, new))
            if cell not in wrong_cells:
                after = with_value_at(effect.after, cell.path, new)
                effects[cell.table, cell.key] = effect.model_copy(update={"after": after})
    solution = solution.model_copy(update={"steps": steps, "effects": list(effects.values())})
    return restated(task.replaced(solution=solution), changes)


def _expected_value(task: Task, cell: FollowingCell, old: Any, readings: Mapping[str, _Reading], held: Any) -> Any:
    """Return what a cell should hold. That is what it does hold, if the difference can be put down to rounding."""
    read = [each for each in task.solution.ranges if each.name in cell.ends and each.name in readings]
    if not read:
        return old
    start = quantity_of(old)
    position = start.position
    slack = Fraction(cell.grain) * (len(read) - 1) if cell.rounded else Fraction(0)
    for each in read:
        proportion, reading = Proportion(each, cell), readings[each.name]
        position += proportion.cell_for(reading.value) - start.position
        slack += proportion.rounding(reading.value) + abs(proportion.slope) * reading.doubt
    found = read_quantity(held)
    if found and found.kind == start.kind and abs(found.position - position) <= slack:
        return held
    return _written(cell, old, position)


def _written(cell: FollowingCell, example: Any, position: Fraction) -> Any:
    grain = Fraction(cell.grain)
    return written_like(example, round(position / grain) * grain)


def sole_proportions(task: Task, allowed: Range) -> list[Proportion]:
    """Return how the cells that follow this range alone do so. The one that shows the value best comes first."""
    return [Proportion(allowed, cell) for cell in task.solution.following if list(cell.ends) == [allowed.name]]


def _readings(task: Task, proportions: Sequence[Proportion], held: Mapping[int, Any]) -> Iterator[_Reading]:
    for proportion in proportions:
        cell = proportion.cell
        found = held[task.solution.following.index(cell)]
        value = proportion.value_for(found)
        if value is None:
            continue
        untouched = found == value_at(_expected_effect(task, cell).before, cell.path)
        if untouched and not is_within(proportion.range, value):
            continue
        doubt = proportion.doubt(value)
        grain = Fraction(proportion.range.grain)
        if 0 < 2 * doubt < grain:
            value, doubt = round(value / grain) * grain, Fraction(0)
        yield _Reading(value, cell, doubt)


def _held_values(task: Task, effects: Sequence[Effect]) -> dict[int, Any]:
    """Return what the agent's rows hold in each following cell, by the cell's index. It is None if the row is missing."""
    solution, shapes = task.solution, task.setting.shapes
    tests = {
        _cell_key(proportion.cell): proportion.accepts
        for each in solution.ranges
        for proportion in sole_proportions(task, each)
    }
    pairing = RowPairing(graded_effects(solution.effects, shapes), graded_effects(effects, shapes), shapes, tests)
    rows = {(effect.table, effect.key): effect.after for effect in effects}
    held = {}
    for place, cell in enumerate(solution.following):
        expected = _expected_effect(task, cell)
        key = pairing.actual_key(cell.table, cell.key) if expected.action == "insert" else cell.key
        held[place] = None if key is None else value_at(rows.get((cell.table, key), expected.before), cell.path)
    return held


def _expected_effect(task: Task, cell: FollowingCell) -> Effect:
    return next(effect for effect in task.solution.effects if (effect.table, effect.key) == (cell.table, cell.key))


def _cell_key(cell: FollowingCell) -> CellKey:
    return cell.table, cell.key, str(cell.path[0])


def _describe(proportion: Proportion) -> str:
    inner = ".".join(map(str, proportion.cell.path[1:]))
    return f"one whose {inner} is {proportion.describe()}" if inner else proportion.describe()
