"""One tool call's transaction: the rows that it has read, and the writing back of those that it has changed."""

import sqlite3
from collections.abc import Sequence
from typing import Any, Self, TypeVar, cast

from thinkingbox.world.rows import Layout, layout_of
from thinkingbox.world.tables import Table

T = TypeVar("T", bound=Table)


class Transaction:
    """A stored row is one object however it is found, and a query sees each change made before it.

    Leaving the `with` block undoes what was not committed.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._rows: dict[tuple[type[Table], str], tuple[Table, dict[str, Any]]] = {}
        """Each row in use, beside its values as they are stored."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.rollback()

    def commit(self) -> None:
        self.flush()
        self._database.commit()

    def held(self, table: type[T], row_id: str) -> T | None:
        pair = self._rows.get((table, row_id))
        return cast(T, pair[0]) if pair else None

    def select(self, layout: Layout[T], statement: str, values: Sequence[Any]) -> list[T]:
        self.flush()
        return [
            self.held(layout.table, cells[layout.id_at]) or self._hold(layout, layout.row(cells))
            for cells in self._database.execute(statement, values).fetchall()
        ]

    def insert(self, row: Table) -> None:
        self.flush()
        layout = layout_of(type(row))
        self._database.execute(layout.insert, [layout.cell(column, vars(row)[column]) for column in layout.columns])
        self._hold(layout, row)

    def delete(self, row: Table) -> None:
        self.execute(layout_of(type(row)).delete, [row.id])

    def execute(self, statement: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
        self.flush()
        if not self._database.in_transaction:  # sqlite3 would begin none for a write that starts with WITH.
            self._database.execute("BEGIN")
        written = self._database.total_changes
        found = self._database.execute(statement, values).fetchall()
        if self._database.total_changes != written:
            self._read_again()
        return found

    def flush(self) -> None:
        changed = [key for key, (row, stored) in self._rows.items() if row.__dict__ != stored]
        # The order of a call's effects is part of a task's hash, so it must not follow the order of reading.
        for table, row_id in sorted(changed, key=lambda key: (key[0].__module__, key[0].__name__, key[1])):
            layout, (row, stored) = layout_of(table), self._rows[table, row_id]
            if row.id != row_id:
                raise ValueError(f"The id of {row_id} cannot change. Insert a new row.")
            cells = {name: layout.cell(name, value) for name, value in vars(row).items() if value != stored[name]}
            self._database.execute(layout.update(list(cells)), [*cells.values(), row_id])
            self._hold(layout, row)

    def _hold(self, layout: Layout[T], row: T) -> T:
        self._rows[layout.table, row.__dict__["id"]] = row, layout.snapshot(row)
        return row

    def _read_again(self) -> None:
        for (table, row_id), (row, _) in list(self._rows.items()):
            layout = layout_of(table)
            if cells := self._database.execute(layout.select("{} IS ?", ("id",)), [row_id]).fetchone():
                vars(row).update(layout.values(cells))
                self._hold(layout, row)
            else:
                del self._rows[table, row_id]
