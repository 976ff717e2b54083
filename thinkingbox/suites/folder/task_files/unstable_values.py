"""Detects values that a server will not write again, such as times. In an expected state they fail every agent."""

import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any

from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, NEW_ROW_PLACEHOLDER, Effect
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES
from thinkingbox.episode.backends.generated_ids import generated_keys, is_distinctive
from thinkingbox.suites.folder.task_files.call_playback import Playback

_RANDOM = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\w*\d\w*[a-z])(?=\w*[a-z]\w*\d)[a-z\d]{16,}", re.I)
_AN_HOUR = 3600
_SHORTEST_DOUBTFUL_NUMBER = 4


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


def require_stable_values(masked: MaskedPlayback, random_rows: Collection[str]) -> None:
    """Reject the current time, an evidently random value, and a random id in a column that is not a reference."""
    playback = masked.playback
    for effect in _own_rows(playback.task):
        _require_stable(effect, playback, playback.place)
    nodes = [played.node for played in playback.played for _ in played.effects]
    nodes += [_last_call(playback)] * len(playback.final_effects)
    for effect, with_masks, node in zip(playback.effects, masked.effects, nodes, strict=True):
        for column, cell in _written(effect, playback.task):
            unmasked = str(with_masks.row[column])
            if any(is_distinctive(key) and (key == str(cell) or key in unmasked) for key in random_rows):
                fixes = f"`references: {{{column}: TABLE}}` or `ignore: [{column}]`"
                raise node.error(f"{effect.table}.{column} holds a new row's id. {_advice(effect.table, fixes)}")
        _require_stable(with_masks, playback, node)


def require_same_result(first: MaskedPlayback, second: MaskedPlayback) -> None:
    """Reject a task whose starting rows or final state differed when its calls were repeated."""
    task, place = first.playback.task, first.playback.place
    _require_same_cells(_own_rows(task), _own_rows(second.playback.task), task, place)
    _require_same_cells(first.net, second.net, task, _last_call(first.playback))
    if first.state != second.state:
        raise _last_call(first.playback).error(
            "These steps leave another state each time. If `creates` names one of several rows that a call adds to a "
            "table, the store must list them in the order in which they were made, and not by a random key."
        )


def _require_same_cells(ours: Sequence[Effect], theirs: Sequence[Effect], task: Task, node: Node) -> None:
    first, second = (
        Counter((e.table, column, canonical_json(cell)) for e in effects for column, cell in _content(e.after).items())
        for effects in (ours, theirs)
    )
    for table, column, cell in first - second:
        shape = task.setting.shapes[table]
        if column == shape.key:
            raise node.error(f"The server draws the {column} of a starting row of {table}. Give each one its {column}.")
        if column not in shape.references:
            advice = _advice(table, f"`ignore: [{column}]`")
            raise node.error(f"{table}.{column} gets another value each time, such as {cell}. {advice}")


def _require_stable(effect: Effect, playback: Playback, node: Node) -> None:
    found = {}
    for column, cell in _written(effect, playback.task):
        if not (_is_now(cell) or _is_random(cell)):
            continue
        if _is_from_server(cell, playback):
            what = "the present time" if _is_now(cell) else "a random value"
            found[column] = f"{effect.table}.{column} gets {what}, {canonical_json(cell)}."
    if found:
        advice = _advice(effect.table, f"`ignore: [{', '.join(found)}]`")
        raise node.error(f"{' '.join(found.values())} {advice}")


def _advice(table: str, fixes: str) -> str:
    if table == NEW_TABLES:
        return "Its table is not there at the start. Add it to the template or to `snapshot`, and then to `tables`."
    return f"In the suite, under `tables` and then `{table}`, add {fixes}."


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
    return bool(re.search(r"\d", text)) and _is_from_server(cell, playback)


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


def _todays() -> set[date]:
    """Return each date that is today in some time zone, since the server may be in any."""
    return {(datetime.now(UTC) + timedelta(hours=hours)).date() for hours in (-12, 0, 14)}
