"""Finds the argument that made a call go wrong, and the value that it should have had.

An argument is wrong only if it differs from the reference solution's, and one of two things shows that this mattered:

- The two values are the actual and the expected value of a finding, in the column's unit or in another.
- It is the only difference between the two calls, the same writes came before both, and no other was missed.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.ranges import ArgumentPlace, Range
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import STATE_KINDS, Finding, Trial
from thinkingbox.grading.answered import answer_of, as_answered
from thinkingbox.grading.call_matching import ComparableCall, calls_in_events, calls_in_solution, unmatched_calls
from thinkingbox.grading.quantities import quantity_of, read_quantity
from thinkingbox.grading.range_fitting import is_within
from thinkingbox.reports.analysis.finding_traces import FindingTrace
from thinkingbox.reports.analysis.value_differences import (
    ValueDifference,
    ValuePath,
    as_number,
    same_value,
    value_differences,
)

_UNIT_FACTORS = (1, 24, 60, 100, 1000, 3600, 86_400, 1_000_000)
"""The factors between common units, such as dollars and cents, or hours and minutes."""


@dataclass(frozen=True)
class WrongArgument:
    path: ValuePath
    expected: Any
    """The reference solution's value, or None if the argument should have been left out."""
    allowed: Range | None = None
    """The range of right values, if the task accepts several."""


def with_incomplete_calls(traces: Sequence[FindingTrace], trial: Trial, task: Task) -> list[FindingTrace]:
    """Trace work that was left undone to the call that should have done it, such as one that left out an argument.

    That call is known only if it is the agent's one unexpected write with the tool, and one call to the tool was missed.
    """
    made = calls_in_events(trial.events, task.setting.shapes)
    required = calls_in_solution(as_answered(task, trial, trial.events).solution, task.setting.shapes)
    unexpected, missed = unmatched_calls(made, required), unmatched_calls(required, made)

    def traced(trace: FindingTrace) -> FindingTrace:
        if trace.event_index is not None or trace.wanted is None:
            return trace
        tool = trace.wanted.call[0]
        tries = [call for call in unexpected if call.tool == tool and call.writes]
        if len(tries) == 1 and sum(call.tool == tool for call in missed) == 1:
            return replace(trace, event_index=tries[0].place)
        return trace

    return list(map(traced, traces))


def wrong_arguments(trial: Trial, task: Task, traces: Sequence[FindingTrace]) -> dict[int, list[WrongArgument]]:
    """Return the wrong arguments of each call that has any, by the index of its event.

    A live task has many right solutions, so no argument of its trials is known to be wrong.
    """
    if task.level is not None:
        return {}
    ranges = answer_of(task, trial).solution.ranges
    task = as_answered(task, trial, trial.events)
    made = calls_in_events(trial.events, task.setting.shapes)
    required = [call for call in calls_in_solution(task.solution, task.setting.shapes) if call.writes]
    missed = unmatched_calls(required, made)
    caused = defaultdict(list)
    for trace in traces:
        if trace.finding.kind in STATE_KINDS and trace.event_index is not None:
            caused[trace.event_index].append(trace.finding)
    found = {}
    for call in made:
        if call.place not in caused:
            continue
        event = trial.events[call.place]
        pairs = [_CallPair(task, ranges, event, call, other) for other in required if other.tool == call.tool]
        pairs = [pair for pair in pairs if pair.reference in missed] or pairs
        wrong = []
        if call.took_effect:
            wrong = _best_explanation(pairs, list(_wrong_cells(caused[call.place], trial.findings)))
        if not wrong and len(pairs) == 1 and call.place == min(caused):
            # Another missed write may be the cause of the finding, unless this call was refused.
            is_only_suspect = not call.took_effect or all(other is pairs[0].reference for other in missed)
            if is_only_suspect and _same_writes_before(pairs[0], made, required):
                wrong = pairs[0].only_difference()
        if wrong:
            found[call.place] = wrong
    return found


@dataclass(frozen=True)
class _CallPair:
    """A call of the agent's, and a call of the reference solution's to the same tool."""

    task: Task
    ranges: Sequence[Range]
    event: Event
    call: ComparableCall
    reference: ComparableCall

    @cached_property
    def differences(self) -> list[ValueDifference]:
        """The arguments that differ, apart from free text, the ids of new rows, and values within their ranges."""
        return [
            difference
            for difference in value_differences(self.call.arguments, self.reference.arguments)
            if not (self.call.is_incidental(difference.actual) and self.reference.is_incidental(difference.expected))
            and not _is_in_range(difference.actual, self._range_of(difference))
        ]

    def explain(self, cells: Sequence[ValueDifference]) -> list[WrongArgument]:
        """Return the arguments whose values ended up in these wrong cells."""
        wrong = {}
        for cell in cells:
            # The reference solution's id for a new row is not this trial's, which only the finding knows.
            differences = [
                replace(found, expected=cell.expected) if self._is_new_id(found.expected) else found
                for found in self.differences
            ]
            sources = [difference for difference in differences if self._flows_into(difference, cell)]
            if len(sources) > 1:
                sources = [difference for difference in sources if _name(difference) == _name(cell)]
            if len(sources) == 1:
                wrong[sources[0].path] = self._wrong(sources[0])
        return list(wrong.values())

    def only_difference(self) -> list[WrongArgument]:
        differences = self.differences
        may_have_timed_out = self.event.error and any(fault.tool == self.call.tool for fault in self.task.faults)
        if len(differences) != 1 or may_have_timed_out or self._is_new_id(differences[0].expected):
            return []
        return [self._wrong(differences[0])] if self.event.call else []

    def _is_new_id(self, value: Any) -> bool:
        return any(effect.action == "insert" and effect.key == value for effect in self.task.solution.effects)

    def _flows_into(self, argument: ValueDifference, cell: ValueDifference) -> bool:
        """Return whether an argument differs from the reference's in the way that a cell does."""
        names_agree = bool(_words(argument) & _words(cell))
        if argument.actual is None:  # The tool then used its default.
            return names_agree and _same_quantity([argument.expected], [cell.expected])
        if self._range_of(argument):  # The finding then gives the range in words.
            return _same_quantity([argument.actual], [cell.actual])
        if argument.expected is None:
            return names_agree and _same_quantity([argument.actual], [cell.actual])
        if isinstance(argument.actual, bool) and not names_agree:  # Any two flags agree half of the time.
            return False
        return _same_quantity([argument.actual, argument.expected], [cell.actual, cell.expected])

    def _range_of(self, difference: ValueDifference) -> Range | None:
        place = ArgumentPlace(step=self.reference.place, path=list(difference.expected_path))
        return next((allowed for allowed in self.ranges if place in allowed.places), None)

    def _wrong(self, difference: ValueDifference) -> WrongArgument:
        return WrongArgument(difference.path, difference.expected, self._range_of(difference))


def _is_in_range(value: Any, allowed: Range | None) -> bool:
    quantity = read_quantity(value)
    if allowed is None or quantity is None:
        return False
    return quantity.kind == quantity_of(allowed.min).kind and is_within(allowed, quantity.position)


def _wrong_cells(caused: Sequence[Finding], findings: Sequence[Finding]) -> Iterator[ValueDifference]:
    """Yield the wrong values of these findings. If one row was changed in place of another, their keys are such a pair."""
    for finding in caused:
        if finding.field:
            yield from value_differences(finding.actual, finding.expected, (finding.field,))
        if finding.kind == "extra_effect" and finding.row:
            place = "missing_effect", finding.table, finding.field
            neglected = [other.row for other in findings if (other.kind, other.table, other.field) == place]
            if len(neglected) == 1 and neglected[0]:
                yield ValueDifference((f"{finding.table}_id",), (), finding.row, neglected[0])


def _best_explanation(pairs: Sequence[_CallPair], cells: Sequence[ValueDifference]) -> list[WrongArgument]:
    """Explain the cells by the nearest reference call that can. If two are as near and disagree, explain nothing."""
    explained = [(len(pair.differences), wrong) for pair in pairs if (wrong := pair.explain(cells))]
    if not explained:
        return []
    fewest = min(distance for distance, _ in explained)
    nearest = [wrong for distance, wrong in explained if distance == fewest]
    return nearest[0] if all(wrong == nearest[0] for wrong in nearest) else []


def _same_quantity(values: Sequence[Any], cells: Sequence[Any]) -> bool:
    """Return whether the values equal the cells, as they are or after one change of unit."""
    if all(map(same_value, values, cells)):
        return True
    numbers = [float(number) for number in map(as_number, [*values, *cells]) if number is not None]
    if len(numbers) < 2 * len(values):
        return False
    pairs = list(zip(numbers[: len(values)], numbers[len(values) :], strict=True))
    scales = [scale for factor in _UNIT_FACTORS for scale in (factor, 1 / factor)]
    return any(all(math.isclose(value * scale, cell) for value, cell in pairs) for scale in scales)


def _name(difference: ValueDifference) -> str:
    return next((part for part in reversed(difference.path) if isinstance(part, str)), "")


def _words(difference: ValueDifference) -> set[str]:
    """Return the words of a name such as `amount_cents` or `orderId`, apart from those that say nothing."""
    return {word.casefold() for word in re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", _name(difference))} - {"id", "is"}


def _same_writes_before(pair: _CallPair, made: Sequence[ComparableCall], required: Sequence[ComparableCall]) -> bool:
    ours = [call for call in made if call.writes and call.place < pair.call.place]
    theirs = [call for call in required if call.place < pair.reference.place]
    return len(ours) == len(theirs) and not unmatched_calls(theirs, ours)
