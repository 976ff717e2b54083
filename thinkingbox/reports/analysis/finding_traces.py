"""Follows each finding of a trial to the call that wrote it, and to the rules that bear on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect, graded, net
from thinkingbox.base.records.serialization import Json, canonical
from thinkingbox.base.records.task import Rule, Step, Task
from thinkingbox.base.records.trial import STATE_KINDS, Finding, Trial
from thinkingbox.grading.call_matching import ComparableCall, acts_in, acts_of, unmatched
from thinkingbox.grading.verdict import Evidence

Ground = Literal["enforced", "consistent", "decides"]
"""A check enforces the rule; the trial's state is consistent with misreading it; or it only decides this field."""
_Spot = tuple[str, str | None, str | None]
_MOST_DECIDING = 3


@dataclass(frozen=True)
class Trace:
    finding: Finding
    place: int | None
    """Of the event that did it, or else of the agent's refused try at `wanted`."""
    wanted: Step | None
    """The reference's call on this row, if the agent made none like it."""
    rules: list[Rule]
    ground: Ground


@dataclass(frozen=True)
class Cell:
    column: str
    expected: Any
    actual: Any
    finding: int | None = None


@dataclass(frozen=True)
class RowPair:
    table: str
    key: str | None
    action: str
    in_expected: bool
    in_actual: bool
    cells: list[Cell]
    findings: list[int]
    """Their places among the trial's."""


def traces_of(trial: Trial, task: Task) -> list[Trace]:
    shapes = task.setting.shapes
    made, due = acts_in(trial.events, shapes), acts_of(task.solution, shapes)
    missed = [task.solution.steps[act.place] for act in unmatched(due, made) if act.writes]
    astray = {act.place for act in unmatched(made, due)}
    # The reference changes nothing outside its calls.
    astray |= {place for place, event in enumerate(trial.events) if event.kind == "end"}
    touched = _fields_by_rule(task) if not trial.state_correct else {}
    traces = []
    for finding in trial.findings:
        wanted = _wanted(finding, missed, trial, task) if finding.kind in ("missing_effect", "wrong_value") else None
        place = _culprit(finding, trial, astray, wanted is not None)
        if place is None and wanted:
            place = _refused_try(wanted, made)
        names, ground = _bearing(finding, trial, touched)
        rules = [task.setting.rules[name] for name in names if name in task.setting.rules]
        rules.sort(key=lambda rule: rule.text in task.setting.role)  # A house rule says least of what to do.
        traces.append(Trace(finding, place, wanted, rules, ground))
    return traces


def _culprit(finding: Finding, trial: Trial, astray: set[int], missed_one: bool) -> int | None:
    """For conduct, the first call to touch it. For a state, the last that is `astray`, which the reference does not make.

    If all that touch it are right and one was missed, none is to blame.
    """
    places = [
        place
        for place, event in enumerate(trial.events)
        for effect in event.effects
        if (effect.table, effect.key) == (finding.table, finding.row) and _touches(effect, finding.field)
    ]
    if finding.kind == "conduct" and isinstance(finding.actual, str):
        said = _letters(finding.actual)
        places = [n for n, e in enumerate(trial.events) if e.actor == "agent" and e.spoken and said in _letters(e.text)]
    if finding.kind == "conduct":
        return min(places, default=None)
    return max(astray.intersection(places) or ([] if missed_one else places), default=None)


def _refused_try(wanted: Step, made: Sequence[ComparableCall]) -> int | None:
    """A refused call that is as much like a later one that worked was a try at that one."""

    def likeness(act: ComparableCall, arguments: Json) -> int:
        return sum(arguments.get(name) == value for name, value in act.arguments.items())

    calls = [act for act in made if act.tool == wanted.call[0]]
    tries = [
        act
        for n, act in enumerate(calls)
        if not act.took_effect
        and all(likeness(act, wanted.arguments) > likeness(act, b.arguments) for b in calls[n:] if b.took_effect)
    ]
    return tries[-1].place if tries else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _touches(effect: Effect, column: str | None) -> bool:
    return not (column and effect.before and effect.after) or effect.before.get(column) != effect.after.get(column)


def _wanted(finding: Finding, missed: Sequence[Step], trial: Trial, task: Task) -> Step | None:
    """A step says which rows it creates, and not which it changes. It is taken to change those that it names."""
    if finding.row in task.start.get(finding.table or "", {}):
        if changing := [step for step in missed if f"{finding.row}.{finding.field}" in step.changes]:
            return changing[-1]
        naming = [step for step in missed if canonical(finding.row) in canonical(step.arguments)]
        setting = [step for step in naming if finding.expected in step.arguments.values()]
        return next(iter(setting or naming), None)
    row = finding.expected if finding.field is None else _expected_row(finding, trial)
    inserts = [effect for effect in task.solution.effects if effect.table == finding.table and not effect.before]
    if not inserts or not isinstance(row, dict):
        return None
    nearest = max(
        inserts, key=lambda e: sum(e.row.get(column) == cell for column, cell in row.items() if cell != e.key)
    )
    return next((step for step in missed if nearest.key in step.creates), None)


def _expected_row(finding: Finding, trial: Trial) -> Json:
    here = (finding.table, finding.row)
    rows = [effect.row for event in trial.events for effect in event.effects if (effect.table, effect.key) == here]
    mended = {
        other.field: other.expected for other in trial.findings if other.field and (other.table, other.row) == here
    }
    return (rows[-1] if rows else {}) | mended


def _spot(finding: Finding) -> _Spot:
    return finding.kind, finding.table, finding.field


def _fields_by_rule(task: Task) -> dict[str, set[_Spot]]:
    """The tables and fields that misreading each rule gets wrong."""
    state, solution = plugins.load("check", "state"), task.solution
    touched: dict[str, set[_Spot]] = {}
    for flip in solution.flips:
        fields = {_spot(found) for found in state(Evidence(task, [], flip.effects, solution.effects))}
        for rule in flip.rules:
            touched.setdefault(rule, set()).update(fields)
    return touched


def _bearing(finding: Finding, trial: Trial, touched: dict[str, set[_Spot]]) -> tuple[list[str], Ground]:
    if finding.rule:
        return [finding.rule], "enforced"
    # A rule that changes little else says more of this field than one that changes everything.
    deciding = [rule for rule, fields in touched.items() if _spot(finding) in fields]
    deciding.sort(key=lambda rule: len(touched[rule]))
    if consistent := [rule for rule in trial.implicated if rule in deciding]:
        return consistent, "consistent"
    return deciding[:_MOST_DECIDING], "decides"


def rows_of(trial: Trial, task: Task) -> list[RowPair]:
    """Every row that changed or should have. Those with findings come first."""
    about: dict[tuple[str, str | int], dict[int, Finding]] = {}
    for place, finding in enumerate(trial.findings):
        if finding.kind in STATE_KINDS and finding.table:
            about.setdefault((finding.table, finding.row or place), {})[place] = finding
    effects = graded(net(effect for event in trial.events for effect in event.effects), task.setting.shapes)
    rows = [_changed_row(effect, about.pop((effect.table, effect.key), {}), task) for effect in effects]
    rows += [_untouched_row(table, findings) for (table, _), findings in about.items()]
    return sorted(rows, key=lambda row: row.findings or [len(trial.findings)])


def _changed_row(effect: Effect, findings: dict[int, Finding], task: Task) -> RowPair:
    by_field = {finding.field: place for place, finding in findings.items()}
    due = None not in by_field

    def cells() -> Iterator[Cell]:
        shape = task.setting.shapes[effect.table]
        changed = shape.changed(effect.before, effect.after) if effect.before and effect.after else effect.row
        for column, cell in effect.row.items():
            if (place := by_field.get(column)) is not None:
                yield Cell(column, findings[place].expected, cell, place)
            elif column in changed and column != shape.key and cell is not None and shape.compare.get(column) != "free":
                yield Cell(column, cell, cell)

    inserted, deleted = effect.action == "insert", effect.action == "delete"
    in_expected = due if inserted else not due if deleted else True
    return RowPair(effect.table, effect.key, effect.action, in_expected, not deleted, list(cells()), list(findings))


def _untouched_row(table: str, findings: dict[int, Finding]) -> RowPair:
    [first, *_] = findings.values()
    if first.field:
        cells = [Cell(found.field or "", found.expected, found.actual, place) for place, found in findings.items()]
        return RowPair(table, first.row, "update", True, True, cells, list(findings))
    row = first.actual if first.row else first.expected
    cells = [
        Cell(name, cell, cell) for name, cell in (row if isinstance(row, dict) else {}).items() if cell is not None
    ]
    return RowPair(
        table, first.row, "delete" if first.row else "insert", not first.row, bool(first.row), cells, list(findings)
    )
