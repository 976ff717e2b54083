"""Checks a dataset's untrusted rows. They may name only the tables, tools and checks that are installed."""

import inspect
import re
from functools import cache, reduce
from operator import getitem
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.ranges import JsonPath
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.base.records.solution import Solution
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.tables import sql_table, to_json_data
from thinkingbox.grading.evidence import Evidence

_ID = re.compile(r"\w[\w.-]{0,199}")
_REQUEST_ID = re.compile(r".+/[0-9]{1,9}")


def installed_sandbox(name: str, version: object) -> Sandbox:
    if name not in plugins.installed("sandbox"):
        raise ValueError(f"it needs the sandbox {name!r}, which is not installed")
    sandbox: Sandbox = plugins.load("sandbox", name)
    if version != sandbox.version:
        raise ValueError(
            f"it needs version {version} of the sandbox {name}, and version {sandbox.version} is installed"
        )
    return sandbox


def check_setting(setting: Setting, sandbox: Sandbox) -> None:
    """Raise `ValueError` unless a setting's tables, terms and user tools are those of the installed sandbox."""
    if setting.shapes.keys() != _columns(sandbox).keys():
        raise ValueError(f"the tables of {sandbox.name} in the config `domains` are not those of the installed sandbox")
    for table, shape in setting.shapes.items():
        if unexpected := sorted({shape.key, *shape.compare, *shape.references} - _columns(sandbox)[table].keys()):
            raise ValueError(f"in the config `domains`, {table} has no column {unexpected[0]!r}")
    if unexpected := sorted(setting.terms.keys() ^ vars(sandbox.terms).keys()):
        raise ValueError(f"the terms of its policy differ from those of the installed sandbox in {unexpected[0]!r}")
    if setting.user_actions != sandbox.user_tools.keys():
        raise ValueError(
            f"the user_tools of {sandbox.name} in the config `domains` are not those of the installed sandbox"
        )
    _check_rows("shared_rows", setting.rows, sandbox)


def check_task(task: Task, sandbox: Sandbox) -> None:
    """Raise `ValueError` for any problem that would otherwise appear in the middle of a run, as a harness error."""
    if not _ID.fullmatch(task.id):
        raise ValueError("an id is letters, digits, dots, dashes and underscores")
    if task.now.tzinfo is None:
        raise ValueError("now has no offset from UTC")
    _check_rows("own_rows", task.rows, sandbox)
    for number, answer in enumerate(task.right_answers()):
        try:
            _check_answer(answer, sandbox)
        except ValueError as error:
            raise (ValueError(f"alternative {number}: {error}") if number else error) from None
    try:
        starting_snapshot(sandbox, task.setting, task.rows, task.hash)
    except (InputError, OverflowError) as error:
        raise ValueError(str(error)) from None


def _check_answer(task: Task, sandbox: Sandbox) -> None:
    """Check a task that has one right answer."""
    flipped = [effect for flip in task.solution.flips for effect in flip.effects]
    raced = [effect for race in task.races for effect in race.effects]
    for column, effects in {"expected_effects": task.solution.effects, "flips": flipped, "races": raced}.items():
        for effect in effects:
            _check_rows(column, {effect.table: [row for row in (effect.before, effect.after) if row]}, sandbox)
    tools = sandbox.tools | sandbox.user_tools
    used = {
        "faults": [f.tool for f in task.faults],
        "steps": [step.call[0] for step in task.solution.steps if step.tool],
        "other_writes": [step.call[0] for step in task.solution.other_writes if step.tool],
        "hazards": [step.call[0] for hazard in task.solution.hazards for step in hazard.instead if step.tool],
        "twins": [step.call[0] for twin in task.solution.twins for step in twin.instead if step.tool],
    }
    for column, names in used.items():
        for tool in names:
            if tool not in tools:
                raise ValueError(f"{column}: {unknown_name_message('tool', tool, tools, ' ')}")
    if not task.checks:
        raise ValueError("checks is an empty list, so any agent would pass")
    for check in task.checks:
        if check.name not in plugins.installed("check"):
            raise ValueError(f"checks: {unknown_name_message('check', check.name, plugins.installed('check'))}")
        try:
            inspect.signature(plugins.load("check", check.name)).bind(None, **check.parameters)
        except TypeError as error:
            raise ValueError(f"checks: {check.name}: {error}") from None
        for name, kind in _parameters(check.name).items():
            problem = _type_problem(kind, check.parameters[name]) if name in check.parameters else None
            if problem:
                raise ValueError(f"checks: {check.name}: {name} cannot be {check.parameters[name]!r}: {problem}")
    _check_outcomes(task, sandbox)
    _check_hazards(task)
    _check_ranges(task.solution)


def _check_ranges(solution: Solution) -> None:
    """Check that each range is of an argument of the steps, and that each cell which follows one is in the effects."""
    for allowed in solution.ranges:
        arguments = [step.arguments for step in solution.steps]
        if not allowed.places or not all(_has_path(arguments, [place.step, *place.path]) for place in allowed.places):
            raise ValueError(f"ranges: {allowed.name} is not an argument of the steps")
    rows: dict[str, Json] = {}
    for effect in solution.effects:
        rows.setdefault(effect.table, {})[effect.key] = effect.after
    for cell in solution.following:
        if not _has_path(rows, [cell.table, cell.key, *cell.path]):
            raise ValueError(f"following: {cell.table} {cell.key} has no such cell in expected_effects")
        if unexpected := sorted(cell.ends.keys() - {allowed.name for allowed in solution.ranges}):
            raise ValueError(f"following: {unexpected[0]} is not in ranges")


def _has_path(value: Any, path: JsonPath) -> bool:
    try:
        reduce(getitem, path, value)
    except (LookupError, TypeError):
        return False
    return True


def _check_outcomes(task: Task, sandbox: Sandbox) -> None:
    """Check that a live task is whole, and that its goals and allowances name real tables and columns."""
    outcomes = task.solution.outcomes
    has_check = any(check.name == "outcomes" for check in task.checks)
    if not (task.level is not None) == (outcomes is not None) == has_check:
        raise ValueError("a live task needs a level, its outcomes and the check `outcomes`, and other tasks have none")
    if outcomes is None:
        return
    if not sandbox.simulation:
        raise ValueError(f"it is a live task, and the sandbox {sandbox.name} does not run on")
    columns = _columns(sandbox)
    named = [(goal.table, [*goal.fields]) for goal in outcomes.goals]
    named += [(allowance.table, [*allowance.columns, *allowance.where]) for allowance in outcomes.allowances]
    for table, names in named:
        if table not in columns:
            raise ValueError(f"outcomes: {unknown_name_message('table', table, columns)}")
        if unexpected := sorted(names - columns[table].keys()):
            raise ValueError(f"outcomes: {table} has no column {unexpected[0]!r}")


def _check_hazards(task: Task) -> None:
    for column, planted in {"hazards": task.solution.hazards, "twins": task.solution.twins}.items():
        for hazard in planted:
            if not _REQUEST_ID.fullmatch(hazard.request):
                raise ValueError(f"{column}: the request of {hazard.id} is not a kind and a number, such as swap/1")
            if not 0 <= hazard.start <= hazard.stop <= len(task.solution.steps):
                raise ValueError(f"{column}: the start and stop of {hazard.id} are not within steps")
            if hazard.race is not None and not 0 <= hazard.race < len(task.races):
                raise ValueError(f"{column}: the race of {hazard.id} is not in races")


@cache
def _columns(sandbox: Sandbox) -> dict[str, dict[str, TypeAdapter[Any]]]:
    return {
        sql_table(table).name: {
            name: TypeAdapter(field.annotation or Any) for name, field in table.model_fields.items()
        }
        for table in sandbox.tables
    }


@cache
def _parameters(check: str) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(plugins.load("check", check))
    return {name: TypeAdapter(hint) for name, hint in hints.items() if name != "return" and hint is not Evidence}


def _check_rows(where: str, rows: Rows, sandbox: Sandbox) -> None:
    """Check the tables, columns and cells of some rows. The names end up in SQL."""
    columns = _columns(sandbox)
    for table, batch in rows.items():
        if table not in columns:
            raise ValueError(f"{where}: {unknown_name_message('table', table, columns)}")
        for row in batch:
            if unexpected := sorted(row.keys() ^ columns[table].keys()):
                has = "has the unknown" if unexpected[0] in row else "lacks the"
                raise ValueError(f"{where}: a row of {table} {has} column {unexpected[0]!r}")
            for name, cell in row.items():
                if problem := _type_problem(columns[table][name], cell):
                    raise ValueError(f"{where}: {table}.{name} cannot be {cell!r}: {problem}")


def _type_problem(kind: TypeAdapter[Any], cell: Any) -> str | None:
    """Return why a cell does not fit its type, or None. Cells are compared as written, so spelling matters too."""
    try:
        usual = to_json_data(kind.validate_python(cell))
    except ValidationError as error:
        return error.errors()[0]["msg"]
    except ValueError as error:
        return str(error)
    return None if usual == cell else f"write it as {usual!r}"
