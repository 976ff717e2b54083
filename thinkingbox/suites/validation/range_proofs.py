"""Validates that a range passes at both ends and fails just outside them, and the same of a column's tolerance."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from thinkingbox.base.records.effects import Effect, graded_effects, state_digest
from thinkingbox.base.records.ranges import Range
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.grading.check_lookup import state_findings
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.quantities import (
    SECONDS_A_DAY,
    SECONDS_AN_HOUR,
    position_of,
    quantity_of,
    read_quantity,
    with_value_at,
    written_like,
)
from thinkingbox.grading.range_fitting import is_within, reference_value, sole_proportions, steps_with, with_values
from thinkingbox.suites.folder.task_files.right_answers.range_samples import DAYS_TO_TRY
from thinkingbox.suites.validation.equivalent_solutions import expect_pass
from thinkingbox.suites.validation.mutations import expect_failure
from thinkingbox.suites.validation.replay import ReplayResult, replay
from thinkingbox.suites.validation.report import ValidationReport


async def validate_ranges(task: Task, answer: Task, report: ValidationReport) -> None:
    for allowed in answer.solution.ranges:
        for end, played, direction in ((allowed.min, allowed.played[0], -1), (allowed.max, allowed.played[1], 1)):
            if end != played and quantity_of(end).kind in ("number", "numeral"):
                report.warnings.add(
                    f"In {task.id}, the tools refuse {allowed.name} {end}, which is an end of its range."
                )
            inside = await replay(task, with_values(answer, {allowed.name: position_of(played)}).solution.steps)
            expect_pass(f"Giving {allowed.name} {played}", inside, report)
            await _validate_outside(task, answer, allowed, direction, inside, report)


async def _validate_outside(
    task: Task, answer: Task, allowed: Range, direction: int, inside: ReplayResult, report: ValidationReport
) -> None:
    """Play values past one end until the tools take one, and require that it fails."""
    digest = partial(state_digest, shapes=task.setting.shapes)
    end = allowed.max if direction > 0 else allowed.min
    for position in _outside(answer, allowed, direction):
        if _can_swap(answer, allowed, position):
            return
        run = await replay(task, steps_with(answer.solution.steps, allowed, position))
        refused = any(old.error != new.error for old, new in zip(inside.step_events, run.step_events, strict=False))
        if refused or len(run.effects) < len(inside.effects) or digest(run.effects) == digest(inside.effects):
            continue
        if run.verdict.outcome == "pass" and run.verdict.answer != answer.solution.label:
            return  # Another answer's range starts where this one ends.
        if run.verdict.answer != answer.solution.label:  # It may be nearer to that one, and lack only its words.
            run = await replay(answer, steps_with(answer.solution.steps, allowed, position))
        expect_failure(f"Giving {allowed.name} {written_like(end, position)}", run, {"wrong_value"}, report)
        return
    if direction > 0 or position_of(end) > Fraction(allowed.grain):  # That an amount of zero is refused is no news.
        report.warnings.add(
            f"In {task.id}, the tools themselves refuse or correct {allowed.name} just {'above' if direction > 0 else 'below'} "
            f"{end}, so that end of its range is not put to the test."
        )


def _can_swap(answer: Task, allowed: Range, position: Fraction) -> bool:
    """Tell whether a value outside one range is right for a twin call, whose own value is right for the first.

    Of two credits, one up to 25 and one from 10 to 45, either may be the credit of 9.99.
    """

    def call_without_value(span: Range) -> tuple[str | None, Json]:
        place = span.places[0]
        step = answer.solution.steps[place.step]
        return step.tool, with_value_at(step.arguments, place.path, None)

    return any(
        call_without_value(other) == call_without_value(allowed)
        and is_within(other, position)
        and is_within(allowed, position_of(reference_value(answer, other)))
        for other in answer.solution.ranges
    )


def _outside(answer: Task, allowed: Range, direction: int) -> Iterator[Fraction]:
    """Yield the nearest value past an end, and then others that a server is more likely to take."""
    end = quantity_of(allowed.max if direction > 0 else allowed.min)
    best = sole_proportions(answer, allowed)[0]
    # If the value shows only in a rounded cell, it takes a longer step to show.
    shows = 2 * Fraction(best.cell.grain) / abs(best.slope) if best.cell.rounded else Fraction(0)
    tolerance = answer.setting.shapes[best.cell.table].tolerances.get(str(best.cell.path[0]))
    if tolerance:
        shows += 2 * Fraction(tolerance.margin(float(best.cell_for(end.position)))) / abs(best.slope)
    grain = Fraction(allowed.grain)
    step = max(1, math.ceil(shows / grain)) * grain
    yield end.position + direction * step
    if end.is_number:
        if step < 1:
            yield Fraction(math.floor(end.position) + 1 if direction > 0 else math.ceil(end.position) - 1)
        return
    played = position_of(allowed.played[1 if direction > 0 else 0])
    unit = SECONDS_AN_HOUR if end.kind == "time" else SECONDS_A_DAY
    first = abs(end.position - played) // unit + 1
    for count in range(first, first + DAYS_TO_TRY):
        yield played + direction * count * unit


def validate_tolerances(answer: Task, report: ValidationReport) -> None:
    """Move one expected number of each column that has a tolerance. No call can do that, so the rows are graded as they are."""
    shapes = answer.setting.shapes
    cells = {
        (effect.table, column): effect
        for effect in graded_effects(answer.solution.effects, shapes)
        for column in shapes[effect.table].tolerances
        if effect.after and effect.after.get(column) != (effect.before or {}).get(column)
    }
    for (table, column), effect in cells.items():
        value, tolerance = effect.row[column], shapes[table].tolerances[column]
        quantity = read_quantity(value)
        if quantity is None or not quantity.is_number:
            report.problems.append(f"{table}.{column} has a tolerance, and holds {value!r}, which is not a number.")
            continue
        margin = position_of(tolerance.margin(float(quantity.position)))
        if effect.before and tolerance.accepts(value, effect.before.get(column)):
            report.problems.append(f"{table}.{column} is {tolerance} of {value} at the start, so it need not change.")
        near, far = (written_like(value, quantity.position + by) for by in (margin / 2, margin * 2 or quantity.grain))
        passed = report.require(_passes(answer, effect, column, near), f"{table}.{column} {near} should pass.")
        caught = report.require(not _passes(answer, effect, column, far), f"{table}.{column} {far} should fail.")
        report.counts.update(right_tried=1, right_passed=passed, wrong_tried=1, wrong_caught=caught)


def _passes(answer: Task, effect: Effect, column: str, value: object) -> bool:
    moved = effect.model_copy(update={"after": effect.row | {column: value}})
    effects = [moved if each is effect else each for each in answer.solution.effects]
    return not state_findings(Evidence(answer, [], effects, answer.solution.effects))
