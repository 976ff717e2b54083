"""Finds the cells that follow the value of a range, and refuses a range whose effect cannot be followed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.ranges import ArgumentPlace, FollowingCell, Range
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.grading.check_lookup import state_findings
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.quantities import position_of, quantity_of, read_quantity, written_like
from thinkingbox.grading.range_fitting import Proportion, fitted
from thinkingbox.suites.folder.task_files.playback.call_playback import RefusedStep
from thinkingbox.suites.folder.task_files.playback.state_differences import ValuePlace, changed_values, differing_values
from thinkingbox.suites.folder.task_files.right_answers.allowances import Allowance, ReadStep
from thinkingbox.suites.folder.task_files.right_answers.range_bounds import Bounds, read_bounds
from thinkingbox.suites.folder.task_files.right_answers.range_samples import (
    BuildAnswer,
    Sample,
    describe_values,
    play_samples,
    play_with,
)

_MAX_RANGES = 8
_KEEP_ONE = "Keep one of the ranges, and list the values of the other under `one_of`."
_SPLIT_IT = "Give each side of a threshold an alternative of its own, or list the values under `one_of`."


@dataclass(frozen=True)
class _PlayedRange:
    allowance: Allowance
    range: Range
    samples: list[Sample]
    cells: dict[ValuePlace, list[Any]]
    """What each cell that the value moves holds in each sample."""


def with_ranges(
    answer: Task, steps: Sequence[Node], allowances: Sequence[Allowance], build: BuildAnswer, read_step: ReadStep
) -> Task:
    """Return the answer with these ranges. `steps` are those that it was built from."""
    if not allowances:
        return answer
    if len(allowances) > _MAX_RANGES:
        raise allowances[_MAX_RANGES].node.error(f"An answer can have at most {_MAX_RANGES} ranges.")
    calls = [place for place, step in enumerate(answer.solution.steps) if step.tool]
    typed_calls = [place for place, node in enumerate(steps) if read_step(node).step.tool]
    step_of = dict(zip(typed_calls, calls, strict=True))  # Messages may have been added around the typed steps.
    played = []
    for allowance in allowances:
        bounds = read_bounds(allowance, partial(allowance.read_value, steps=steps, read_step=read_step))
        samples = play_samples(answer, steps, allowance, bounds, build)
        cells = _moved_cells(answer, allowance, samples)
        played.append(_PlayedRange(allowance, _range(allowance, bounds, samples, step_of), samples, cells))
    update = {"ranges": [each.range for each in played], "following": _following_cells(answer, played)}
    ranged = answer.replaced(solution=answer.solution.model_copy(update=update))
    for each in played:
        _require_a_cell_of_its_own(ranged, each)
        for sample in each.samples:
            _require_pass(ranged, sample.answer, [(each.allowance, sample.value)])
            changed_values(answer, sample.answer, [(each.allowance, sample.value)])
    if len(played) > 1:
        _require_independence(ranged, steps, played, build)
    return ranged


def _range(allowance: Allowance, bounds: Bounds, samples: Sequence[Sample], step_of: dict[int, int]) -> Range:
    return Range(
        name=allowance.name,
        places=[ArgumentPlace(step=step_of[argument.step], path=argument.path) for argument in allowance.arguments],
        min=written_like(allowance.argument.value, bounds.low),
        max=written_like(allowance.argument.value, bounds.high),
        grain=str(bounds.grain),
        played=[samples[0].value, samples[-1].value],
    )


def _moved_cells(answer: Task, allowance: Allowance, samples: Sequence[Sample]) -> dict[ValuePlace, list[Any]]:
    differences = [differing_values(answer, sample.answer) for sample in samples]
    own = {place: values[0] for found in differences for place, values in found.items()}
    cells = {place: [found[place][1] if place in found else own[place] for found in differences] for place in own}
    for place, values in cells.items():
        quantities = list(map(read_quantity, values))
        kinds = {quantity.kind if quantity else None for quantity in quantities}
        if None in kinds or len(kinds) > 1 or quantities[0] == quantities[-1]:
            raise _cannot_follow(answer, allowance, samples, place, values)
    return cells


def _cannot_follow(
    answer: Task, allowance: Allowance, samples: Sequence[Sample], place: ValuePlace, values: Sequence[Any]
) -> InputError:
    other = next(number for number, value in enumerate(values) if value != values[0])
    first, second = (f"{canonical_json(values[number])[:200]} with {samples[number].value}" for number in (0, other))
    advice = _SPLIT_IT
    if all(isinstance(value, str) for value in values) and len(set(values)) > 2:
        ignore = f"`ignore: [{place.path[0]}]` under `tables` and then `{place.table}` in the suite"
        advice = f"If it is wording, {f'add {ignore}' if answer.setting.is_external else 'give it the type FreeText'}."
    return allowance.node.refuse(f"{place} cannot follow this range: it is {first}, and {second}. {advice}")


def _following_cells(answer: Task, played: Sequence[_PlayedRange]) -> list[FollowingCell]:
    """Return the cells that the ranges move. Those from which a value is read best come first."""
    movers: dict[ValuePlace, list[_PlayedRange]] = defaultdict(list)
    for each in played:
        for place in each.cells:
            movers[place].append(each)
    cells = {place: _following_cell(answer, place, ranges) for place, ranges in movers.items()}
    new_rows = {(effect.table, effect.key) for effect in answer.solution.effects if effect.action == "insert"}

    def rank(place: ValuePlace) -> tuple[bool, ...]:
        first = movers[place][0].range
        ends = list(map(position_of, cells[place].ends[first.name]))
        is_the_value_itself = ends == list(map(position_of, first.played))
        return cells[place].rounded, not is_the_value_itself, (place.table, place.key) not in new_rows

    return [cells[place] for place in sorted(cells, key=rank)]


def _following_cell(answer: Task, place: ValuePlace, ranges: Sequence[_PlayedRange]) -> FollowingCell:
    grain = min(quantity_of(value).grain for each in ranges for value in each.cells[place])
    ends = {each.range.name: [each.cells[place][0], each.cells[place][-1]] for each in ranges}
    cell = FollowingCell(table=place.table, key=place.key, path=list(place.path), ends=ends, grain=str(grain))
    for each in ranges:
        proportion, values = Proportion(each.range, cell), each.cells[place]
        on_the_line = [proportion.cell_for(sample.position) for sample in each.samples] == list(
            map(position_of, values)
        )
        if on_the_line and proportion.slope * Fraction(each.range.grain) % grain == 0:
            continue
        if _jumps(values, grain):
            raise _cannot_follow(answer, each.allowance, each.samples, place, values)
        cell = cell.model_copy(update={"rounded": True})
    return cell


def _jumps(values: Sequence[Any], grain: Fraction) -> bool:
    """Tell a small step at a threshold from rounding, which passes through the numbers between. SQLite's flags are 0 or 1."""
    positions = set(map(position_of, values))
    if len(positions) > 2 or not quantity_of(values[0]).is_number:
        return False
    return positions == {0, 1} or max(positions) - min(positions) > grain


def _require_pass(ranged: Task, other: Task, values: Sequence[tuple[Allowance, Any]], advice: str = _SPLIT_IT) -> None:
    """Require that grading accepts what the steps really leave with these values."""
    evidence = fitted(Evidence(ranged, [], other.solution.effects, ranged.solution.effects))
    findings = state_findings(evidence)
    if findings:
        raise values[0][0].node.refuse(
            f"the rows do not change in proportion to the value, so {describe_values(values)} would fail with: "
            f"{findings[0].message} {advice}"
        )


def _require_a_cell_of_its_own(ranged: Task, each: _PlayedRange) -> None:
    if not each.cells:
        raise each.allowance.node.refuse("no graded cell depends on this value, so any value passes. Leave it out.")
    if not any(list(cell.ends) == [each.range.name] for cell in ranged.solution.following):
        raise each.allowance.node.refuse(
            f"this value shows only in {next(iter(each.cells))}, together with another range's. {_KEEP_ONE}"
        )


def _require_independence(
    ranged: Task, steps: Sequence[Node], played: Sequence[_PlayedRange], build: BuildAnswer
) -> None:
    """Move all the values at once, which shows a cell that multiplies two of them or a threshold on their sum."""
    for end in (0, -1):
        values = [(each.allowance, each.samples[end].value) for each in played]
        with suppress(RefusedStep):
            _require_pass(ranged, play_with(ranged, steps, values, build), values, _KEEP_ONE)
