"""Finds the rows that an SQL statement writes, at a cost that does not grow with their tables."""

import sqlite3
from collections.abc import Sequence
from typing import Any, Self

from thinkingbox.domain.sandbox.table_layout import Cells, TableLayout

_EVENTS = (("BEFORE UPDATE", "OLD"), ("BEFORE DELETE", "OLD"), ("AFTER UPDATE", "NEW"), ("AFTER INSERT", "NEW"))


class WrittenRows:
    """Within its `with` block, temporary triggers note each row of these tables that is written."""

    def __init__(self, database: sqlite3.Connection, layouts: Sequence[TableLayout[Any]]) -> None:
        self._database = database
        self._layouts = layouts
        self._before: list[dict[str, Cells | None]] = [{} for _ in layouts]
        """For each table, what the written rows held at first."""
        self._triggers: list[str] = []

    def __enter__(self) -> Self:
        self._database.create_function("note_write", 3, self._note)
        # Otherwise the rows that REPLACE deletes would set off no trigger.
        self._database.execute("PRAGMA recursive_triggers = ON")
        for place, layout in enumerate(self._layouts):
            for event, row in _EVENTS:
                name = f"note_write_{len(self._triggers)}"
                note = f"SELECT note_write({place}, {row}.id, {int(row == 'OLD')})"
                self._database.execute(f'CREATE TEMP TRIGGER {name} {event} ON "{layout.name}" BEGIN {note}; END')
                self._triggers.append(name)
        return self

    def __exit__(self, *exception: object) -> None:
        for name in self._triggers:
            self._database.execute(f"DROP TRIGGER IF EXISTS temp.{name}")

    def changes(self) -> list[tuple[TableLayout[Any], str, Cells | None, Cells | None]]:
        """Return each row that now differs, with its cells before and after, by table and then by id."""
        rows = [
            (layout, key, before[key], stored_cells(self._database, layout, key))
            for layout, before in zip(self._layouts, self._before, strict=True)
            for key in sorted(before)
        ]
        return [(layout, key, old, new) for layout, key, old, new in rows if old != new]

    def _note(self, place: int, key: str, was_there: int) -> None:
        before = self._before[place]
        if key not in before:
            before[key] = stored_cells(self._database, self._layouts[place], key) if was_there else None


def stored_cells(database: sqlite3.Connection, layout: TableLayout[Any], key: str) -> Cells | None:
    cells: Cells | None = database.execute(layout.select("{} IS ?", ("id",)), [key]).fetchone()
    return cells
