"""Validates a task on an external server. Its tools declare nothing, so an argument's role is inferred from the rows."""

import re
from collections.abc import Iterator
from typing import Any

from thinkingbox.base.parsing.dates import looks_like_a_date
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, state_digest
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.snapshots import SCHEMA
from thinkingbox.suites.validation.equivalent_solutions import validate_extra_reads, validate_other_orders
from thinkingbox.suites.validation.mutations import WrongSolutions
from thinkingbox.suites.validation.reference_solution import replay_reference, seen_before
from thinkingbox.suites.validation.replay import ReplayResult, with_arguments
from thinkingbox.suites.validation.report import ValidationReport
from thinkingbox.suites.validation.rule_proofs import validate_rules
from thinkingbox.suites.validation.write_order import writes_late

_CELLS_A_CALL = 8


async def validate_external_task(task: Task) -> ValidationReport:
    report = ValidationReport(task.id)
    if reference := await replay_reference(task, report):
        _validate_cells_were_seen(task, reference, report)
        wrong = _ExternalWrongSolutions(task, reference, report)
        await wrong.run_mutations()
        await validate_rules(task, reference, wrong.transcripts, report)
        steps = task.solution.steps
        # A call that wrote nothing might write if it came later, so only those after the last write are repeated.
        last = max((place for place, step in enumerate(steps) if step.writes), default=-1)
        await validate_extra_reads(task, [step for step in steps[last + 1 :] if step.tool], report)
        await validate_other_orders(task, reference, report)
    return report


def _sent_cells(task: Task, run: ReplayResult, position: int) -> Iterator[tuple[str, Any, bool]]:
    """Yield each graded cell that a call's arguments spell out: its column, its value, and whether it is an id."""
    event = run.step_events[position]
    if not task.solution.steps[position].writes:
        return
    effects = run.effects if writes_late(task, run) else event.effects
    for effect in effects:
        shape = task.setting.shapes[effect.table]
        changed = shape.changed(effect.before, effect.after) if effect.before and effect.after else effect.row
        for column, cell in effect.row.items():
            is_key = column != ADDED_KEY_COLUMN and str(cell) in effect.key.split("/")
            if (
                not isinstance(cell, str | int | float)
                or column == ADDED_KEY_COLUMN
                or shape.compare.get(column) == "free"
            ):
                continue
            if (is_key or column in changed) and cell != "" and _altered(event.arguments, cell) != event.arguments:
                yield f"{effect.table}.{column}", cell, is_key or column in shape.references


def _altered(value: Any, cell: str | float) -> Any:
    """Return arguments with a nearby value in place of `cell`, even inside text such as a SQL statement."""
    near = f"{cell}x" if isinstance(cell, str) else cell + 1
    match value:
        case dict():
            return {name: _altered(item, cell) for name, item in value.items()}
        case list():
            return [_altered(item, cell) for item in value]
        case str():
            return re.sub(rf"(?<![\w.]){re.escape(str(cell))}(?!\w|\.\d)", lambda _: str(near), value)
    return near if value == cell and not isinstance(value, bool) else value


def _validate_cells_were_seen(task: Task, run: ReplayResult, report: ValidationReport) -> None:
    """Require that each id, name and code was seen before it is used. Amounts and dates can be computed."""
    described = canonical_json([tool.plain() for tool in task.setting.tools]).casefold()
    for number, event in enumerate(run.step_events):
        seen = f"{seen_before(number, task, run)} {described}"
        for column, cell, is_id in _sent_cells(task, run, number):
            needs_saying = not looks_like_a_date(cell) if isinstance(cell, str) else is_id
            if needs_saying and not column.startswith(f"{SCHEMA}."):
                text = str(cell).casefold()
                known = text in seen or canonical_json(str(cell)).casefold()[1:-1] in seen
                hint = "" if is_id else " If it is the agent's own wording, ignore that column in the suite."
                report.require(known, f"{event.tool} gives {column} the value {cell!r}, which nobody said.{hint}")


class _ExternalWrongSolutions(WrongSolutions):
    """Mutations for an external server, whose arguments are found by the cells that they write."""

    def _last_step_took_effect(self, run: ReplayResult) -> bool:
        if not writes_late(self._task, self._reference):
            return super()._last_step_took_effect(run)
        ours, theirs = (
            state_digest([effect for effect in side.effects if effect.before], self._task.setting.shapes)
            for side in (self._reference, run)
        )
        return ours != theirs or len(run.effects) != len(self._reference.effects)

    async def _change_arguments(self, position: int, step: Step) -> None:
        cells = {cell: column for column, cell, _ in _sent_cells(self._task, self._reference, position)}
        for cell, column in list(cells.items())[:_CELLS_A_CALL]:
            arguments = _altered(step.arguments, cell)
            if arguments == step.arguments:
                continue
            run = await self._replay(
                [*self._steps[:position], with_arguments(step, **arguments), *self._steps[position + 1 :]]
            )
            # A number in the arguments may equal one in a row by chance.
            is_chance = not isinstance(cell, str) and str(cell) not in step.creates and run.verdict.outcome == "pass"
            if not is_chance:
                self._expect_wrong_state(f"Changing {column} in {step.tool}", run)
