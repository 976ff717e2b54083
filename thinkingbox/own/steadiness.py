"""Finds what a server wrote that it will not write again. Left in the expected state, it would fail every agent."""

import re
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from thinkingbox.records.data import canonical
from thinkingbox.records.effects import Effect
from thinkingbox.records.task import Task

_RANDOM = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\w*\d\w*[a-z])(?=\w*[a-z]\w*\d)[a-z\d]{16,}", re.I)
_AN_HOUR = 3600


def looks_random(text: str) -> bool:
    return len(text) < 200 and bool(_RANDOM.search(text))


def unsteady(effects: Iterable[Effect], sent: str, task: Task, drawn: Mapping[str, str]) -> str | None:
    """`sent` is all that the server was given, as JSON, and `drawn` holds the ids that it drew."""
    for effect in effects:
        shape, found = task.setting.shapes[effect.table], {}
        under = f"In the suite, under `tables` and then `{effect.table}`, add"
        for column, cell in (effect.after or {}).items():
            if column == shape.key or column in shape.references or cell == (effect.before or {}).get(column):
                continue
            if any(key in str(cell) for key in drawn.values()):
                fixes = f"`references: {{{column}: TABLE}}` or `ignore: [{column}]`"
                return f"{effect.table}.{column} holds a new row's id. {under} {fixes}."
            what = "the present time" if _is_now(cell) else "a random value" if _is_drawn(cell) else None
            if what and canonical(cell).strip('"') not in sent and not _was_there(cell, task):
                found[column] = f"{effect.table}.{column} gets {what}, {canonical(cell)}."
        if found:
            return f"{' '.join(found.values())} {under} `ignore: [{', '.join(found)}]`."
    return None


def _is_drawn(cell: Any) -> bool:
    return isinstance(cell, str) and looks_random(cell) and "SHA-256" not in cell


def _was_there(cell: Any, task: Task) -> bool:
    return any(cell in row.values() for rows in task.setting.rows.values() for row in rows)


def _is_now(cell: Any) -> bool:
    if isinstance(cell, int | float):
        return any(abs(cell / unit - time.time()) < _AN_HOUR for unit in (1, 10**3, 10**6))
    days = {(datetime.now(UTC) + timedelta(hours=hours)).date().isoformat() for hours in (-12, 0, 14)}
    return isinstance(cell, str) and cell[:10] in days
