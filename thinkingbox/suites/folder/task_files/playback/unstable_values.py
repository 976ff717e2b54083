"""Detects values that a server will not write again, such as times. In an expected state they fail every agent."""

import json
import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, NEW_ROW_PLACEHOLDER, Effect
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.secret_detection import is_plain_text
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES
from thinkingbox.episode.backends.generated_ids import generated_keys, is_distinctive
from thinkingbox.suites.folder.ignore_block import UnstableColumn, UnstableColumns
from thinkingbox.suites.folder.real_day import follows_tasks_clock
from thinkingbox.suites.folder.task_files.playback.call_playback import Playback
from thinkingbox.suites.folder.task_files.playback.own_wording import wording_columns

_RANDOM = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\w*\d\w*[a-z])(?=\w*[a-z]\w*\d)[a-z\d]{16,}", re.I)
_AN_HOUR = 3600
_SHORTEST_DOUBTFUL_NUMBER = 4
_SMALLEST_ZONE_STEP = 900
"""Time zones differ by multiples of this many seconds."""
_JUST_NOW = 15

_Found = tuple[Node, UnstableColumn]


@dataclass(frozen=True)
class MaskedPlayback:
    """A playback's effects, with one mask in place of every random id that the task file does not name."""

    playback: Playback
    effects: Sequence[Effect]
    """The masked effects, one for each of the playback's."""
    net: Sequence[Effect]

    @cached_property
    def state(self) -> Counter[str]:
        """The final state, which is equal for two playbacks with the same result."""
        return Counter(
            canonical_json([effect.table, _content(effect.before), _content(effect.after)]) for effect in self.net
        )


def looks_random(text: str) -> bool:
    return len(text) < 200 and bool(_RANDOM.search(text))


def contains_current_time(key: str) -> bool:
    """Whether an id contains the date or time. It may be the same in two playbacks, and different tomorrow."""
    if any(_is_now(int(seconds)) for seconds in re.findall(r"(?<!\d)\d{10}", key)):
        return True
    forms = ["%Y%m%d", "%Y-%m-%d"] if key.isdecimal() else ["%Y%m%d", "%Y-%m-%d", "%y%m%d"]
    return any(re.search(rf"(?<!\d){day.strftime(form)}", key) for day in _todays() for form in forms)


def may_have_random_cell(masked: MaskedPlayback) -> bool:
    """Whether the server wrote something like a code or a long number, which it may or may not write again."""
    playback = masked.playback
    task = playback.task
    own_rows = _own_rows(task)
    keys = [
        row.row[task.setting.shapes[row.table].key] for row in own_rows if generated_keys([row], task.setting.shapes)
    ]
    cells = [cell for effect in (*own_rows, *masked.effects) for _, cell in _written(effect, task)]
    return any(_is_code(cell, playback) for cell in (*keys, *cells))


def has_fresh_timestamp(task: Task) -> bool:
    """Whether one of the suite's shared rows was stamped just now. Two resets within a second would hide that."""
    cells = (cell for rows in task.setting.rows.values() for row in rows for cell in row.values())
    days = tuple(day.isoformat() for day in _todays())
    stamps = (_timestamp(cell) for cell in cells if not isinstance(cell, str) or cell.startswith(days))
    return any((time.time() + 1 - stamp) % _SMALLEST_ZONE_STEP < _JUST_NOW for stamp in stamps if stamp)


def require_stable_values(
    first: MaskedPlayback, others: Sequence[MaskedPlayback], random_rows: Collection[tuple[str, str]], manifest: Path
) -> None:
    """Reject a task whose starting rows or final state would differ in a trial, and name every column that is why.

    `others` are repetitions of the playback, and `random_rows` the new rows with random ids, by table and key.
    """
    found = list(_evidently_unstable(first, random_rows))
    for other in others:
        found += _differing(first, other)
    errors = ErrorCollector()
    columns = []
    for node, each in found:
        shape = first.playback.task.setting.shapes[each.table]
        if each.table == NEW_TABLES:
            advice = (
                "Its table is not there at the start. Add it to the template or to `snapshot`, and then to `tables`."
            )
            errors.add(node.error(f"{each.table}.{each.column} {each.reason}. {advice}"))
        elif each.column == shape.key:
            advice = (
                f"Give each one its {each.column}. If the server fills the table by itself, as it does a log, "
                f"put `{each.table}: ignore` under `tables`."
            )
            errors.add(node.error(f"The server draws the {each.column} of a starting row of {each.table}. {advice}"))
        else:
            columns.append(each)
    if columns:
        task = first.playback.task
        solved = task.replaced(solution=task.solution.model_copy(update={"effects": list(first.net)}))
        errors.add(UnstableColumns(manifest, [*columns, *wording_columns(solved)]))
    errors.raise_any()
    if any(first.state != other.state for other in others):
        raise _last_call(first.playback).error(
            "These steps leave another state each time. If `creates` names one of several rows that a call adds to a "
            "table, the store must list them in the order in which they were made, and not by a random key."
        )


def _evidently_unstable(masked: MaskedPlayback, random_rows: Collection[tuple[str, str]]) -> Iterator[_Found]:
    """Yield the cells that hold the current time, a random value, or a random id and yet are not a reference."""
    playback = masked.playback
    for effect in _own_rows(playback.task):
        yield from _times_and_random_values(effect, playback, playback.place)
    nodes = [played.node for played in playback.played for _ in played.effects]
    nodes += [_last_call(playback)] * len(playback.final_effects)
    tables = {key: table for table, key in random_rows if is_distinctive(key)}
    for effect, with_masks, node in zip(playback.effects, masked.effects, nodes, strict=True):
        for column, cell in _written(effect, playback.task):
            if str(cell) in tables or any(key in str(with_masks.row[column]) for key in tables):
                yield _found(node, effect.table, column, "holds a new row's id", cell, tables.get(str(cell)))
        yield from _times_and_random_values(with_masks, playback, node)


def _times_and_random_values(effect: Effect, playback: Playback, node: Node) -> Iterator[_Found]:
    for column, cell in _written(effect, playback.task):
        if follows_tasks_clock(cell, playback.task):
            continue
        if (_is_now(cell) or _is_random(cell)) and _is_from_server(cell, playback):
            reason = "gets the present time" if _is_now(cell) else "gets a random value"
            yield _found(node, effect.table, column, reason, cell)


def _differing(first: MaskedPlayback, second: MaskedPlayback) -> Iterator[_Found]:
    """Yield the cells of the starting rows, and then of the final state, that another playback did not have."""
    tasks = first.playback.task, second.playback.task
    own = sorted({(row.table, row.key) for task in tasks for row in _own_rows(task)})
    starts = [[(table, task.start[table].get(key)) for table, key in own] for task in tasks]
    ends = [[(effect.table, effect.after) for effect in masked.net] for masked in (first, second)]
    for sides, node, reason in (
        (starts, first.playback.place, "starts with another value each time"),
        (ends, _last_call(first.playback), "gets another value each time"),
    ):
        ours, theirs = (
            Counter(
                (table, column, canonical_json(cell)) for table, row in rows for column, cell in _content(row).items()
            )
            for rows in sides
        )
        for table, column, cell in ours - theirs:
            if column not in tasks[0].setting.shapes[table].references:
                yield _found(node, table, column, reason, json.loads(cell))


def _found(node: Node, table: str, column: str, reason: str, cell: Any, points_to: str | None = None) -> _Found:
    return node, UnstableColumn(table, column, f"{node.file}, line {node.line}", reason, cell, points_to)


def _last_call(playback: Playback) -> Node:
    return next((played.node for played in reversed(playback.played) if played.step.tool), playback.place)


def _own_rows(task: Task) -> list[Effect]:
    """Return the task's own starting rows as effects on the suite's shared rows."""
    shapes = task.setting.shapes
    shared = {(table, row[shapes[table].key]): row for table, rows in task.setting.rows.items() for row in rows}
    effects = []
    for table, rows in task.rows.items():
        for row in rows:
            key = row[shapes[table].key]
            effects.append(Effect(table=table, key=str(key), before=shared.get((table, key)), after=row))
    return effects


def _written(effect: Effect, task: Task) -> Iterator[tuple[str, Any]]:
    """Yield the cells that an effect sets, except its key and references."""
    shape = task.setting.shapes[effect.table]
    for column, cell in (effect.after or {}).items():
        if column != shape.key and column not in shape.references and cell != (effect.before or {}).get(column):
            yield column, cell


def _content(row: dict[str, Any] | None) -> dict[str, Any]:
    return {column: cell for column, cell in (row or {}).items() if column != ADDED_KEY_COLUMN}


def _is_code(cell: Any, playback: Playback) -> bool:
    text = NEW_ROW_PLACEHOLDER.sub("", str(cell))
    if isinstance(cell, int) and len(text) < _SHORTEST_DOUBTFUL_NUMBER:
        return False
    return (bool(re.search(r"\d", text)) or not is_plain_text(text)) and _is_from_server(cell, playback)


def _is_from_server(cell: Any, playback: Playback) -> bool:
    """Whether the server produced a value itself: it is in neither the calls nor the starting rows."""
    return canonical_json(cell).strip('"') not in playback.sent and not _was_there(cell, playback.task)


def _is_random(cell: Any) -> bool:
    return isinstance(cell, str) and looks_random(cell) and "SHA-256" not in cell


def _was_there(cell: Any, task: Task) -> bool:
    return any(cell in row.values() for rows in task.setting.rows.values() for row in rows)


def _is_now(cell: Any) -> bool:
    if isinstance(cell, int | float):
        return any(abs(cell / unit - time.time()) < _AN_HOUR for unit in (1, 10**3, 10**6))
    return isinstance(cell, str) and cell[:10] in {day.isoformat() for day in _todays()}


def _timestamp(cell: Any) -> float | None:
    """Return the seconds since 1970 of a cell that holds a time of today. One with no zone is read as UTC."""
    if not _is_now(cell):
        return None
    if not isinstance(cell, str):
        return float(str(cell)[:10])
    with suppress(ValueError):
        if ":" in cell:
            return datetime.fromisoformat(cell).replace(tzinfo=UTC).timestamp()
    return None


def _todays() -> set[date]:
    """Return each date that is today in some time zone, since the server may be in any."""
    return {(datetime.now(UTC) + timedelta(hours=hours)).date() for hours in (-12, 0, 14)}
