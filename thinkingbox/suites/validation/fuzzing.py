"""Validates that no arguments that fit a tool's schema crash it or a simulation, which would give the agent a retry."""

from collections.abc import Sequence
from contextlib import closing
from datetime import timedelta
from functools import cache
from random import Random
from typing import Any

from thinkingbox.base.records.dual_control import to_ask_user
from thinkingbox.base.records.effects import Effect, net_effects
from thinkingbox.base.records.live import Outcomes
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.domain.live.outcomes import failures_after
from thinkingbox.domain.sandbox.arguments import MAX_NUMBER
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.suites.validation.report import ValidationReport

_BACKGROUND_ROWS = 5
_ODD_TEXT = ["", " ", "%", "_", "'; DROP TABLE ticket; --", '"', "NEAR(", "ORD-", "é漢🙂", "\\", "x" * 5000, "0", "-1"]
_ODD_NUMBERS = [0, 1, -1, 2, 99, 10**6, MAX_NUMBER, -MAX_NUMBER]
_ODD_DAYS = ["1900-01-01", "2199-12-31", "2028-02-29"]
_ODD_FORMATS = {
    "time": ["00:00", "09:30:00", "14:30:00Z", "23:59:59"],
    "duration": ["PT0S", "PT90M", "P3D", "-PT1H"],
    "uuid": ["00000000-0000-0000-0000-000000000000"],
}


def fuzz_tools(task: Task, report: ValidationReport, calls: int) -> None:
    """Call each tool `calls` times. Half of the calls are nearly real steps, to get past the first refusals."""
    random = Random(task.hash)
    steps = [*task.solution.steps, *(step for flip in task.solution.flips for step in flip.steps)]
    with closing(SandboxInstance.of(task)) as instance:
        values = _Values(task, random)
        tools = instance.sandbox.tools | instance.sandbox.user_tools
        plan = [name for name in tools for _ in range(calls)]
        random.shuffle(plan)
        changes: list[Effect] = []
        for name in plan:
            schema = tools[name].spec.input_schema
            arguments = values.draw("", schema)
            real = [step for step in steps if step.call[0] == name]
            if real and random.random() < 0.5:
                changed = random.sample(list(arguments.items()), min(len(arguments), random.randint(0, 1)))
                arguments = random.choice(real).call[1] | dict(changed)
            report.counts["fuzzed_calls"] += 1
            call = to_ask_user(name, arguments) if name in instance.sandbox.user_tools else (name, arguments)
            try:
                instance.call(*call)
            except Exception as error:
                report.problems.append(f"{name}({str(arguments)[:300]}) crashes: {error!r}"[:600])
                return
            effects = instance.take_effects()
            values.ids += [effect.key for effect in effects]
            changes += effects
        if task.solution.outcomes:
            try:
                failures_after(task, task.solution.outcomes, net_effects(changes))
            except Exception as error:
                changed_rows = [effect.row for effect in net_effects(changes)]
                report.problems.append(f"The simulation crashes with {error!r} after changes to {changed_rows}"[:600])
            else:
                for effects in ([], net_effects(changes)):
                    _compare_with_whole_run(task, task.solution.outcomes, effects, report)


def _compare_with_whole_run(task: Task, graded: Outcomes, effects: list[Effect], report: ValidationReport) -> None:
    """Require that leaving out the unlinked background changes nothing, if the simulation claims so."""
    if task.sandbox.simulation.linked_by_ids:
        part, whole = (failures_after(task, graded, effects, whole=whole) for whole in (False, True))
        differing = [failure for failure in (*whole, *part) if failure not in whole or failure not in part]
        if differing:
            report.problems.append(
                "The simulation is declared linked_by_ids, but leaving out the unlinked background changes this: "
                f"{differing[0].message}"
            )


class _Values:
    """Draws argument values: mostly plausible ones from the task's rows, and sometimes extreme ones."""

    def __init__(self, task: Task, random: Random) -> None:
        self._task, self._random = task, random
        self._rows = {
            table: task.rows.get(table, []) + list(rows.values())[:_BACKGROUND_ROWS]
            for table, rows in task.start.items()
        }
        self.ids = [row["id"] for rows in task.rows.values() for row in rows]
        self._likely = cache(self._look_up)

    def draw(self, name: str, schema: Json) -> Any:
        pick = self._random.choice
        if "enum" in schema:
            return pick(schema["enum"])
        if schema.get("format") in _ODD_FORMATS:
            return pick(_ODD_FORMATS[schema["format"]])
        match schema.get("type"):
            case "object":
                parts, required = schema.get("properties", {}), schema.get("required", [])
                return {key: self.draw(key, part) for key, part in parts.items() if key in required or pick([0, 1])}
            case "array":
                return [self.draw(name.removesuffix("s"), schema["items"]) for _ in range(pick([0, 1, 1, 2, 3]))]
            case "boolean":
                return pick([True, False])
            case "integer" | "number":
                return pick([*_ODD_NUMBERS, *(self._random.randint(1, 10**size) for size in (1, 1, 2, 3, 4, 5))])
        if "format" in schema:
            near = self._task.now + timedelta(days=self._random.randint(-40, 40))
            day = pick([*_ODD_DAYS, *[near.date().isoformat()] * 6])
            return day if schema["format"] == "date" else day + pick(["T10:00:00Z", "T23:59:00-05:00", "T08:00:00"])
        return pick(pick([*[self._likely(name)] * 6, self.ids, _ODD_TEXT]) or _ODD_TEXT)

    def _look_up(self, name: str) -> Sequence[str]:
        """Return the ids of the table that an argument's name suggests, or else the values of a column of that name."""
        stem = name.removesuffix("_id")
        named = [rows for table, rows in self._rows.items() if stem in table or table in stem]
        if name.endswith("_id") and named:
            return [row["id"] for rows in named for row in rows]
        return [row[name] for rows in self._rows.values() for row in rows if isinstance(row.get(name), str)]
