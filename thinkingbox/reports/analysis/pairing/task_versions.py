"""Compares two versions of one task of a folder suite.

Everything counts but the wording that the agent reads, the rules of `suite.yaml`, the route that the reference solution
takes, and the labels that only reports use. So a field that is added to a task counts unless it is listed here.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from thinkingbox.base.parsing.dates import ISO_DATE
from thinkingbox.base.records.effects import Effect, map_texts
from thinkingbox.base.records.serialization import Json, Rows, canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.reports.analysis.pairing.matching import Matcher, Unordered
from thinkingbox.reports.analysis.pairing.row_keys import RowNames, StartingKeys
from thinkingbox.reports.analysis.pairing.schemas import SchemaChanges
from thinkingbox.reports.analysis.pairing.suite_rules import check_as_rule, rubric_as_rule, suite_rules

EXPECTED_STATE = "expected state"
_STARTING_ROWS = "starting rows"
_LABELS = {"format", "id", "workflow", "variant", "tags", "held_out", "wrong_examples"}
_WORDING_AND_CLOCK = {"setting", "now", "today", "relative_dates"}
_READ_APART = {"rows", "given", "solution", "checks", "rubrics", "alternatives"}
_ROUTE = {"steps", "choices", "name", "heard", "figures", "other_writes"}
_DIAGNOSIS = {"outcome", "deciding_rules", "flips", "hazards", "twins"}
_PART_NAMES = {
    "truth_decides": "truth check",
    "given": "setup or answers",
    "effects": EXPECTED_STATE,
    "following": "ranges",
}


@dataclass(frozen=True)
class VersionDifference:
    parts: list[str]
    """The parts of the task that differ, such as `brief`. If there are none, the versions can be paired."""
    drift: str = ""
    """How the expected state differs, if it does although the task itself was not edited."""


def compare_versions(
    a: Task, b: Task, keys: StartingKeys, schema: SchemaChanges, renamed_tools: Mapping[str, str]
) -> VersionDifference:
    matcher = Matcher(a, b)
    old = _Content(a, keys, schema, renamed_tools)
    new = _Content(b, None, schema, {})
    of_suite = [*suite_rules(a, renamed_tools), *suite_rules(b, {})]  # A task's own rule may have moved to the suite.
    parts_a, parts_b = old.parts(of_suite), new.parts(of_suite)
    differing = [name for name in parts_a | parts_b if not matcher.same(parts_a.get(name), parts_b.get(name))]
    parts = list(dict.fromkeys(_PART_NAMES.get(name, name.replace("_", " ")) for name in differing))
    if EXPECTED_STATE not in parts or _STARTING_ROWS in parts or "given" in differing:
        return VersionDifference(parts)
    if b.solution.outcome:  # A procedure chose the calls from what the tools returned, so a bug can change them too.
        was_edited = "brief" in parts
    else:
        was_edited = not any(matcher.same(old.calls(writes), new.calls(writes)) for writes in (False, True))
    if was_edited:
        return VersionDifference(parts)
    changes_a, changes_b = ([change for state in side["effects"] for change in state] for side in (parts_a, parts_b))
    drift = _describe_drift(*matcher.leftovers(changes_a, changes_b), matcher)
    if a.today and b.today and a.today != b.today:
        drift += f" A was run on {a.today} and B on {b.today}. If the day is the cause, run A again."
    return VersionDifference(parts, drift)


class _Content:
    """One version of a task as JSON data, in the terms that both versions share."""

    def __init__(
        self, task: Task, keys: StartingKeys | None, schema: SchemaChanges, renamed_tools: Mapping[str, str]
    ) -> None:
        self._task = task
        self._schema = schema
        self._renamed_tools = renamed_tools
        self._starting_names = RowNames([], keys)
        self._answers = [(answer, RowNames(answer.solution.effects, keys)) for answer in task.right_answers()]

    def parts(self, of_suite: Sequence[Json]) -> Json:
        """Return the parts by name, without these rules."""
        task = self._task
        parts: Json = self._with_new_tool_names(_without(task.plain(), _LABELS | _WORDING_AND_CLOCK | _READ_APART))
        # A server fills in the rows that it is given, with ids and times that may differ in each run.
        rows = task.given.get("rows", {}) if task.setting.is_external else self._starting_names.within(task.rows)
        parts[_STARTING_ROWS] = self._shared_columns(rows)
        parts["given"] = self._with_new_tool_names(_without(task.given, {"rows", "protocol", "now"}))
        answers = [self._answer(answer, names, of_suite) for answer, names in self._answers]
        for name in dict.fromkeys(name for answer in answers for name in answer):
            parts[name] = Unordered(answer[name] for answer in answers if answer.get(name))
        return parts

    def calls(self, only_writes: bool) -> Unordered:
        calls = []
        for answer, names in self._answers:
            steps = [step for step in answer.solution.steps if step.tool and (step.writes or not only_writes)]
            calls.append(names.within(self._with_new_tool_names([[step.tool, step.arguments] for step in steps])))
        return Unordered(calls)

    def _answer(self, answer: Task, names: RowNames, of_suite: Sequence[Json]) -> Json:
        solution = answer.solution
        changes = (self._change(effect, names) for effect in solution.effects)
        following = [cell for cell in solution.following if self._schema.is_shared(cell.table, str(cell.path[0]))]
        checks = self._with_new_tool_names([check_as_rule(check) for check in answer.checks])
        rubrics = [rubric_as_rule(rubric) for rubric in answer.rubrics if rubric.must_be_met]
        return _without(solution.plain(), _ROUTE | _DIAGNOSIS) | {
            "effects": Unordered(filter(None, changes)),
            "ranges": Unordered([span.min, span.max] for span in solution.ranges),
            "following": Unordered([cell.table, cell.path] for cell in following),
            "checks": Unordered(names.within([check for check in checks if check not in of_suite])),
            "deciding_rubrics": Unordered(rubric for rubric in rubrics if rubric not in of_suite),
        }

    def _change(self, effect: Effect, names: RowNames) -> Json | None:
        """Return what an effect does to the cells that both versions grade, or None if it does nothing to them."""
        table = effect.table
        if table not in self._schema.shapes:
            return None
        shapes = self._schema.shapes[table]
        own = self._task.setting.shapes[table]
        after = effect.after or {}
        cells = {}
        for column in own.changed(effect.before, after) if effect.before and after else after:
            is_free = any(shape.compare.get(column) == "free" for shape in shapes)
            if column == own.key or is_free or not self._schema.is_shared(table, column):
                continue
            target = next(filter(None, (shape.references.get(column) for shape in shapes)), None)
            value = after.get(column)
            if target and isinstance(value, str | int):
                value = names.of(target, value)
            else:
                value = names.within(value)
                if not ISO_DATE.search(str(value)):  # A date must stay recognizable.
                    value = shapes[1].comparable(column, shapes[0].comparable(column, value))
            cells[column] = value
        if effect.action == "update" and not cells:
            return None
        row = names.of(table, effect.key)
        if effect.action != "insert":
            row = f"the row {row} of {table}"
        return {"action": effect.action, "row": row, "cells": cells}

    def _shared_columns(self, rows: Rows) -> dict[str, Unordered]:
        is_shared = self._schema.is_shared
        return {
            table: Unordered({name: cell for name, cell in row.items() if is_shared(table, name)} for row in batch)
            for table, batch in rows.items()
            if batch and table in self._schema.shapes
        }

    def _with_new_tool_names(self, value: Any) -> Any:
        return map_texts(value, lambda text: self._renamed_tools.get(text, text))


def _without(data: Json, names: Iterable[str]) -> Json:
    return {name: value for name, value in data.items() if name not in names}


def _describe_drift(only_a: list[Json], only_b: list[Json], matcher: Matcher) -> str:
    """Describe one difference between what the reference solution did in A and what it does in B."""
    for old in only_a:
        for new in only_b:
            if (old["action"], old["row"]) != (new["action"], new["row"]):
                continue
            for column in old["cells"] | new["cells"]:
                then, now = (canonical_json(change["cells"].get(column)) for change in (old, new))
                if column not in new["cells"]:
                    return f"In {old['row']}, the steps no longer set {column} to {then}."
                if column not in old["cells"]:
                    return f"In {old['row']}, the steps now set {column} to {now} too."
                if not matcher.same(then, now):
                    return f"In {old['row']}, {column} was {then}, and is now {now}."
    if only_a:
        return f"The steps no longer {only_a[0]['action']} {only_a[0]['row']}."
    if only_b:
        return f"The steps now {only_b[0]['action']} {only_b[0]['row']} too."
    return "The right answers leave other combinations of rows."
