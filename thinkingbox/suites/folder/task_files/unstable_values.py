"""Finds what a server wrote that it will not write again. Left in the expected state, it would fail every agent."""

import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any

from thinkingbox.base.parsing.nodes import Node
from thinkingbox.base.records.effects import MENTION, OWN_KEY, Effect
from thinkingbox.base.records.serialization import canonical
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES
from thinkingbox.episode.backends.generated_ids import generated_keys, is_telling
from thinkingbox.suites.folder.task_files.call_playback import Attempt

_RANDOM = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\w*\d\w*[a-z])(?=\w*[a-z]\w*\d)[a-z\d]{16,}", re.I)
_AN_HOUR = 3600
_SHORTEST_DOUBTFUL_NUMBER = 4


@dataclass(frozen=True)
class Masked:
    """An attempt's changes, with one mask for all the drawn ids that the task file does not name."""

    attempt: Attempt
    effects: Sequence[Effect]
    """One for each of the attempt's."""
    net: Sequence[Effect]

    @cached_property
    def state(self) -> Counter[str]:
        """It is the same for two attempts that come to the same."""
        return Counter(
            canonical([effect.table, _content(effect.before), _content(effect.after)]) for effect in self.net
        )


def looks_random(text: str) -> bool:
    return len(text) < 200 and bool(_RANDOM.search(text))


def holds_the_clock(key: str) -> bool:
    """An id that is made of the date or the time may be the same in two attempts, and another one tomorrow."""
    if any(_is_now(int(seconds)) for seconds in re.findall(r"(?<!\d)\d{10}", key)):
        return True
    forms = ["%Y%m%d", "%Y-%m-%d"] if key.isdecimal() else ["%Y%m%d", "%Y-%m-%d", "%y%m%d"]
    return any(re.search(rf"(?<!\d){day.strftime(form)}", key) for day in _todays() for form in forms)


def has_doubtful_cell(masked: Masked) -> bool:
    """Whether the server wrote something like a code or a long number, which it may or may not write again."""
    attempt = masked.attempt
    task, own_rows = attempt.task, _own_rows(attempt.task)
    keys = [
        row.row[task.setting.shapes[row.table].key] for row in own_rows if generated_keys([row], task.setting.shapes)
    ]
    cells = [cell for effect in (*own_rows, *masked.effects) for _, cell in _written(effect, task)]
    return any(_is_code(cell, attempt) for cell in (*keys, *cells))


def require_no_passing_value(masked: Masked, drawn: Collection[str]) -> None:
    """Refuse the present time, a value that is plainly random, and a drawn id in a column that is no reference."""
    attempt = masked.attempt
    for effect in _own_rows(attempt.task):
        _require_steady(effect, attempt, attempt.place)
    nodes = [taken.node for taken in attempt.taken for _ in taken.effects]
    nodes += [_last_call(attempt)] * len(attempt.at_the_end)
    for effect, with_masks, node in zip(attempt.effects, masked.effects, nodes, strict=True):
        for column, cell in _written(effect, attempt.task):
            unmasked = str(with_masks.row[column])
            if any(is_telling(key) and (key == str(cell) or key in unmasked) for key in drawn):
                fixes = f"`references: {{{column}: TABLE}}` or `ignore: [{column}]`"
                raise node.error(f"{effect.table}.{column} holds a new row's id. {_advice(effect.table, fixes)}")
        _require_steady(with_masks, attempt, node)


def require_the_same(first: Masked, second: Masked) -> None:
    """Refuse a task whose starting rows or answer came out otherwise when its calls were made again."""
    task, place = first.attempt.task, first.attempt.place
    _require_same_cells(_own_rows(task), _own_rows(second.attempt.task), task, place)
    _require_same_cells(first.net, second.net, task, _last_call(first.attempt))
    if first.state != second.state:
        raise _last_call(first.attempt).error(
            "These steps leave another state each time. If `creates` names one of several rows that a call adds to a "
            "table, the store must list them in the order in which they were made, and not by a random key."
        )


def _require_same_cells(ours: Sequence[Effect], theirs: Sequence[Effect], task: Task, node: Node) -> None:
    first, second = (
        Counter((e.table, column, canonical(cell)) for e in effects for column, cell in _content(e.after).items())
        for effects in (ours, theirs)
    )
    for table, column, cell in first - second:
        shape = task.setting.shapes[table]
        if column == shape.key:
            raise node.error(f"The server draws the {column} of a starting row of {table}. Give each one its {column}.")
        if column not in shape.references:
            advice = _advice(table, f"`ignore: [{column}]`")
            raise node.error(f"{table}.{column} gets another value each time, such as {cell}. {advice}")


def _require_steady(effect: Effect, attempt: Attempt, node: Node) -> None:
    found = {}
    for column, cell in _written(effect, attempt.task):
        what = "the present time" if _is_now(cell) else "a random value" if _is_drawn(cell) else None
        if what and _is_the_servers(cell, attempt):
            found[column] = f"{effect.table}.{column} gets {what}, {canonical(cell)}."
    if found:
        advice = _advice(effect.table, f"`ignore: [{', '.join(found)}]`")
        raise node.error(f"{' '.join(found.values())} {advice}")


def _advice(table: str, fixes: str) -> str:
    if table == NEW_TABLES:
        return "Its table is not there at the start. Add it to the template or to `snapshot`, and then to `tables`."
    return f"In the suite, under `tables` and then `{table}`, add {fixes}."


def _last_call(attempt: Attempt) -> Node:
    return next((taken.node for taken in reversed(attempt.taken) if taken.step.tool), attempt.place)


def _own_rows(task: Task) -> list[Effect]:
    shapes = task.setting.shapes
    shared = {(table, row[shapes[table].key]): row for table, rows in task.setting.rows.items() for row in rows}
    return [
        Effect(table=table, key=str(key), before=shared.get((table, key)), after=row)
        for table, rows in task.rows.items()
        for row in rows
        for key in [row[shapes[table].key]]
    ]


def _written(effect: Effect, task: Task) -> Iterator[tuple[str, Any]]:
    """The cells that an effect sets, but for its key and its references."""
    shape = task.setting.shapes[effect.table]
    for column, cell in (effect.after or {}).items():
        if column != shape.key and column not in shape.references and cell != (effect.before or {}).get(column):
            yield column, cell


def _content(row: dict[str, Any] | None) -> dict[str, Any]:
    return {column: cell for column, cell in (row or {}).items() if column != OWN_KEY}


def _is_code(cell: Any, attempt: Attempt) -> bool:
    text = MENTION.sub("", str(cell))
    if isinstance(cell, int) and len(text) < _SHORTEST_DOUBTFUL_NUMBER:
        return False
    return bool(re.search(r"\d", text)) and _is_the_servers(cell, attempt)


def _is_the_servers(cell: Any, attempt: Attempt) -> bool:
    """Nobody gave it to the server."""
    return canonical(cell).strip('"') not in attempt.sent and not _was_there(cell, attempt.task)


def _is_drawn(cell: Any) -> bool:
    return isinstance(cell, str) and looks_random(cell) and "SHA-256" not in cell


def _was_there(cell: Any, task: Task) -> bool:
    return any(cell in row.values() for rows in task.setting.rows.values() for row in rows)


def _is_now(cell: Any) -> bool:
    if isinstance(cell, int | float):
        return any(abs(cell / unit - time.time()) < _AN_HOUR for unit in (1, 10**3, 10**6))
    return isinstance(cell, str) and cell[:10] in {day.isoformat() for day in _todays()}


def _todays() -> set[date]:
    """The server may be in any time zone."""
    return {(datetime.now(UTC) + timedelta(hours=hours)).date() for hours in (-12, 0, 14)}
