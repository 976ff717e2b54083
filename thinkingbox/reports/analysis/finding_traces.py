"""Traces each finding of a trial to the call that caused it and to the related policy rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect, graded_effects, net_effects
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Rule, Task
from thinkingbox.base.records.trial import STATE_KINDS, Finding, Trial
from thinkingbox.grading.answered import as_answered
from thinkingbox.grading.call_matching import ComparableCall, calls_in_events, calls_in_solution, unmatched_calls
from thinkingbox.grading.evidence import Evidence
from thinkingbox.reports.analysis.sightings import step_numbers

_PLACED_BY_WORDS = ("conduct", "false_claim")
"""The findings that may quote the agent, and that are traced to the first event at fault."""
RuleRelation = Literal["enforced", "consistent", "decides"]
"""How rules relate to a finding.

`enforced`: the failed check enforces the rule. `consistent`: misreading the rule gives the trial's state.
`decides`: the rule decides this field, but nothing shows that it was misread.
"""
_FieldKey = tuple[str, str | None, str | None]
_MAX_DECIDING = 3


@dataclass(frozen=True)
class FindingTrace:
    finding: Finding
    event_index: int | None
    """The index of the event that caused the finding, or else of the agent's refused try at `wanted`."""
    wanted: Step | None
    """The reference solution's call on this row, if the agent made none like it."""
    rules: list[Rule]
    relation: RuleRelation


@dataclass(frozen=True)
class FieldDiff:
    column: str
    expected: Any
    actual: Any
    finding: int | None = None
    """The index of the finding about this field, if the field is wrong."""


@dataclass(frozen=True)
class RowDiff:
    """One row as it should be and as it is."""

    table: str
    key: str | None
    action: str
    in_expected: bool
    in_actual: bool
    cells: list[FieldDiff]
    findings: list[int]
    """The indices of the trial's findings about this row."""


def trace_findings(trial: Trial, task: Task) -> list[FindingTrace]:
    if task.level is not None:
        return [_live_trace(finding, trial, task) for finding in trial.findings]
    task = as_answered(task, trial, trial.events)
    shapes = task.setting.shapes
    made = calls_in_events(trial.events, shapes)
    required = calls_in_solution(task.solution, shapes)
    missed = [task.solution.steps[act.place] for act in unmatched_calls(required, made) if act.writes]
    unexpected = {act.place for act in unmatched_calls(made, required)}
    # The reference solution changes nothing outside its calls, so a change found at the end is unexpected too.
    unexpected |= {place for place, event in enumerate(trial.events) if event.kind == "end"}
    fields_by_rule = _fields_by_rule(task) if not trial.state_correct else {}
    traces = []
    for finding in trial.findings:
        wanted = (
            _missed_step(finding, missed, trial, task) if finding.kind in ("missing_effect", "wrong_value") else None
        )
        index = _responsible_event(finding, trial, unexpected, wanted is not None)
        if index is None and wanted:
            index = _refused_call(wanted, made)
        names, relation = _related_rules(finding, trial, fields_by_rule)
        rules = [task.setting.rules[name] for name in names if name in task.setting.rules]
        rules.sort(key=lambda rule: rule.text in task.setting.role)  # General house rules go last.
        traces.append(FindingTrace(finding, index, wanted, rules, relation))
    return traces


def _live_trace(finding: Finding, trial: Trial, task: Task) -> FindingTrace:
    """A live task has many right solutions, so no call counts as missed or unexpected. The finding names its own step."""
    if finding.kind in _PLACED_BY_WORDS:
        index = _responsible_event(finding, trial, set(), missed_one=False)
    else:
        index = _named_step(finding, trial)
    rules = [rule for rule in task.setting.policy if rule.id == finding.rule]
    return FindingTrace(finding, index, None, rules, "enforced")


def _named_step(finding: Finding, trial: Trial) -> int | None:
    return next((index for index, number in step_numbers(trial.events).items() if number == finding.step), None)


def _responsible_event(finding: Finding, trial: Trial, unexpected: set[int], missed_one: bool) -> int | None:
    """Return the index of the event that caused a finding.

    For conduct, that is the first event to touch the row or say the words. For a wrong state, it is the last event to touch
    the field that the reference solution does not have. If every such event is right and a call was missed, none is to blame.
    """
    if finding.step is not None:
        return _named_step(finding, trial)
    places = [
        place
        for place, event in enumerate(trial.events)
        for effect in event.effects
        if (effect.table, effect.key) == (finding.table, finding.row) and _touches(effect, finding.field)
    ]
    if finding.kind in _PLACED_BY_WORDS and isinstance(finding.actual, str):
        said = _alphanumerics(finding.actual)
        places = [
            n for n, e in enumerate(trial.events) if e.actor == "agent" and e.spoken and said in _alphanumerics(e.text)
        ]
    if finding.kind in _PLACED_BY_WORDS:
        return min(places, default=None)
    if culprits := unexpected.intersection(places):
        return max(culprits)
    return None if missed_one else max(places, default=None)


def _refused_call(wanted: Step, made: Sequence[ComparableCall]) -> int | None:
    """Return the index of the agent's last refused try at the wanted call.

    A refused call that is just as much like a later successful call was a try at that one instead.
    """

    def likeness(act: ComparableCall, arguments: Json) -> int:
        return sum(arguments.get(name) == value for name, value in act.arguments.items())

    calls = [act for act in made if act.tool == wanted.call[0]]
    for number, call in reversed(list(enumerate(calls))):
        later = [likeness(call, other.arguments) for other in calls[number:] if other.took_effect]
        if not call.took_effect and likeness(call, wanted.arguments) > max(later, default=-1):
            return call.place
    return None


def _alphanumerics(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _touches(effect: Effect, column: str | None) -> bool:
    if column and effect.before and effect.after:
        return effect.before.get(column) != effect.after.get(column)
    return True


def _missed_step(finding: Finding, missed: Sequence[Step], trial: Trial, task: Task) -> Step | None:
    """Return the missed step of the reference solution that would have put this finding right.

    A step that does not record the fields it changes is taken to change the rows that its arguments name.
    """
    if finding.row in task.start.get(finding.table or "", {}):
        if changing := [step for step in missed if f"{finding.row}.{finding.field}" in step.changes]:
            return changing[-1]
        naming = [step for step in missed if canonical_json(finding.row) in canonical_json(step.arguments)]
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
    """Return the row that the agent wrote, with each wrong field corrected."""
    here = (finding.table, finding.row)
    rows = [effect.row for event in trial.events for effect in event.effects if (effect.table, effect.key) == here]
    corrections = {
        other.field: other.expected for other in trial.findings if other.field and (other.table, other.row) == here
    }
    return (rows[-1] if rows else {}) | corrections


def _field_key(finding: Finding) -> _FieldKey:
    return finding.kind, finding.table, finding.field


def _fields_by_rule(task: Task) -> dict[str, set[_FieldKey]]:
    """Return, for each rule, the tables and fields that go wrong when it is misread."""
    check_state = plugins.load("check", "state")
    solution = task.solution
    fields_by_rule: dict[str, set[_FieldKey]] = {}
    for flip in solution.flips:
        fields = {_field_key(found) for found in check_state(Evidence(task, [], flip.effects, solution.effects))}
        for rule in flip.rules:
            fields_by_rule.setdefault(rule, set()).update(fields)
    return fields_by_rule


def _related_rules(
    finding: Finding, trial: Trial, fields_by_rule: dict[str, set[_FieldKey]]
) -> tuple[list[str], RuleRelation]:
    if finding.rule:
        return [finding.rule], "enforced"
    # A rule that changes few fields says more about this one than a rule that changes everything.
    deciding = [rule for rule, fields in fields_by_rule.items() if _field_key(finding) in fields]
    deciding.sort(key=lambda rule: len(fields_by_rule[rule]))
    if consistent := [rule for rule in trial.implicated if rule in deciding]:
        return consistent, "consistent"
    return deciding[:_MAX_DECIDING], "decides"


def row_diffs(trial: Trial, task: Task) -> list[RowDiff]:
    """Return every row that changed or should have changed. Rows with findings come first.

    A live task has no one expected state to compare with, so it has none.
    """
    if task.level is not None:
        return []
    findings_by_row: dict[tuple[str, str | int], dict[int, Finding]] = {}
    for place, finding in enumerate(trial.findings):
        if finding.kind in STATE_KINDS and finding.table:
            findings_by_row.setdefault((finding.table, finding.row or place), {})[place] = finding
    effects = graded_effects(
        net_effects(effect for event in trial.events for effect in event.effects), task.setting.shapes
    )
    rows = [_changed_row(effect, findings_by_row.pop((effect.table, effect.key), {}), task) for effect in effects]
    rows += [_unchanged_row(table, findings) for (table, _), findings in findings_by_row.items()]
    return sorted(rows, key=lambda row: row.findings or [len(trial.findings)])


def _changed_row(effect: Effect, findings: dict[int, Finding], task: Task) -> RowDiff:
    by_field = {finding.field: place for place, finding in findings.items()}
    is_expected = None not in by_field  # A finding without a field objects to the whole insertion or deletion.

    def cells() -> Iterator[FieldDiff]:
        shape = task.setting.shapes[effect.table]
        changed = shape.changed(effect.before, effect.after) if effect.before and effect.after else effect.row
        for column, cell in effect.row.items():
            if column in by_field:
                yield FieldDiff(column, findings[by_field[column]].expected, cell, by_field[column])
            elif column in changed and column != shape.key and cell is not None and shape.compare.get(column) != "free":
                yield FieldDiff(column, cell, cell)

    in_expected = {"insert": is_expected, "delete": not is_expected}.get(effect.action, True)
    in_actual = effect.action != "delete"
    return RowDiff(effect.table, effect.key, effect.action, in_expected, in_actual, list(cells()), list(findings))


def _unchanged_row(table: str, findings: dict[int, Finding]) -> RowDiff:
    first = next(iter(findings.values()))
    if first.field:
        cells = [FieldDiff(found.field or "", found.expected, found.actual, place) for place, found in findings.items()]
        return RowDiff(table, first.row, "update", True, True, cells, list(findings))
    row = first.actual if first.row else first.expected
    cells = [
        FieldDiff(name, cell, cell) for name, cell in (row if isinstance(row, dict) else {}).items() if cell is not None
    ]
    if first.row:
        return RowDiff(table, first.row, "delete", False, True, cells, list(findings))
    return RowDiff(table, first.row, "insert", True, False, cells, list(findings))
