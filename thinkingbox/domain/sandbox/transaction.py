"""The transaction of one tool call, which tracks the rows that the tool reads and writes back those that it changes."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Self, TypeVar, cast

from thinkingbox.base.records.effects import Effect
from thinkingbox.domain.sandbox.new_ids import NewIds
from thinkingbox.domain.sandbox.table_layout import Cells, TableLayout, layout_of
from thinkingbox.domain.sandbox.tables import Table

T = TypeVar("T", bound=Table)

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


class _LoadedRow(NamedTuple):
    row: Table
    values: dict[str, Any]
    """The row's values when it was last read or written."""
    cells: Cells


class Transaction:
    """One tool call's unit of work.

    A stored row is one object however it is found, and a query sees every earlier change.

    Leaving the `with` block undoes what was not committed. Touching a `hidden` table is a bug in the tool.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        tables: Sequence[type[Table]],
        hidden: Collection[str] = (),
        new_ids: NewIds | None = None,
    ) -> None:
        self.tables = tables
        self.new_ids = new_ids or NewIds()
        self.tables_used: set[str] = set()
        """The names of the tables that have been read or written."""
        self._hidden = hidden
        self._database = database
        self._loaded: dict[tuple[type[Table], str], _LoadedRow] = {}
        self._changes: list[tuple[TableLayout[Any], str, Cells | None, Cells | None]] = []
        self._committed = 0
        """How many of the changes have been committed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.rollback()
        for _, key, _, _ in self._changes[self._committed :]:
            self.new_ids.release(key)

    def commit(self) -> None:
        self.flush()
        self._database.commit()
        self._committed = len(self._changes)

    def effects(self) -> list[Effect]:
        """Return each write so far, with the row as the database held it before and after."""
        return [
            Effect(table=layout.name, key=key, before=layout.plain(before), after=layout.plain(after))
            for layout, key, before, after in self._changes
        ]

    def loaded(self, table: type[T], row_id: str) -> T | None:
        found = self._loaded.get((table, row_id))
        return cast(T, found.row) if found else None

    def select(self, layout: TableLayout[T], statement: str, values: Sequence[Any]) -> list[T]:
        self._use(layout.name)
        self.flush()
        return [
            self.loaded(layout.table, cells[layout.id_at]) or self._track(layout, layout.row(cells), cells)
            for cells in self._database.execute(statement, values).fetchall()
        ]

    def insert(self, row: Table) -> None:
        self.flush()
        layout = layout_of(type(row))
        self._use(layout.name)
        # A row from `model_copy` has not been validated, and shares its lists.
        vars(row).update(vars(layout.table(**{column: vars(row)[column] for column in layout.columns})))
        self._database.execute(layout.insert, [layout.cell(column, vars(row)[column]) for column in layout.columns])
        self._record_write(layout, row, None)

    def flush(self) -> None:
        """Write every loaded row that has been assigned to."""
        changed = [key for key, (row, values, _) in self._loaded.items() if row.__dict__ != values]
        # The order of a call's effects is part of a task's hash, so it must not follow the order of reading.
        waiting = sorted(changed, key=lambda key: (key[0].__module__, key[0].__name__, key[1]))
        while waiting:
            blocked = {}
            for key in waiting:
                try:
                    self._update(*key)
                except sqlite3.IntegrityError as error:  # Another of the rows may be about to free a unique value.
                    blocked[key] = error
            if len(blocked) == len(waiting):
                raise blocked[waiting[0]]
            waiting = list(blocked)

    def execute(self, statement: str, values: Sequence[Any]) -> list[Cells]:
        """Run any SQL statement. Its effects are found by comparing each table that it may write, before and after."""
        self.flush()
        if not self._database.in_transaction:  # sqlite3 would begin none for a write that starts with WITH.
            self._database.execute("BEGIN")
        before = {layout: self._dump(layout) for layout in self._tables_written_by(statement, values)}
        try:
            return self._database.execute(statement, values).fetchall()
        finally:  # A statement that fails may have written too.
            for layout, old in before.items():
                self._record_difference(layout, old, self._dump(layout))

    def _update(self, table: type[Table], row_id: str) -> None:
        layout = layout_of(table)
        row, values, before = self._loaded[table, row_id]
        if row.id != row_id:
            raise ValueError(f"The id of {row_id} cannot change. Insert a new row.")
        current = vars(row)
        if cells := {
            name: layout.cell(name, current[name]) for name in layout.columns if current[name] != values[name]
        }:
            self._database.execute(layout.update(list(cells)), [*cells.values(), row_id])
            self._record_write(layout, row, before)

    def _record_difference(self, layout: TableLayout[Any], old: dict[str, Cells], new: dict[str, Cells]) -> None:
        for key in sorted(key for key in old | new if old.get(key) != new.get(key)):
            self._changes.append((layout, key, old.get(key), new.get(key)))
            if key not in new:
                self.new_ids.release(key)
            stale = self._loaded.pop((layout.table, key), None)
            if stale and key in new:
                layout.refresh(stale.row, new[key])
                self._track(layout, stale.row, new[key])

    def _track(self, layout: TableLayout[T], row: T, cells: Cells) -> T:
        self._loaded[layout.table, cells[layout.id_at]] = _LoadedRow(row, layout.snapshot(row), cells)
        return row

    def _record_write(self, layout: TableLayout[T], row: T, before: Cells | None) -> None:
        after = self._database.execute(layout.select("{} IS ?", ("id",)), [row.id]).fetchone()
        self._changes.append((layout, row.id, before, after))
        layout.refresh(row, after)
        self._track(layout, row, after)

    def _tables_written_by(self, statement: str, values: Sequence[Any]) -> list[TableLayout[Any]]:
        """Return the tables that a statement may write, those that a foreign key's action reaches included.

        SQLite names them to an authorizer as it compiles the statement.
        """
        written: set[str | None] = set()
        touched: set[str | None] = set()

        def authorize(action: int, name: str | None, *_: object) -> int:
            if action in (*_WRITES, sqlite3.SQLITE_READ):
                touched.add(name)
            if action in _WRITES:
                written.add(name)
            return sqlite3.SQLITE_OK if action in _WRITES or action in _READS else sqlite3.SQLITE_DENY

        self._database.set_authorizer(authorize)
        try:
            self._database.execute(f"EXPLAIN {statement}", values).close()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_AUTH:
                raise ValueError(f"A tool may only read and write rows, which {statement!r} goes beyond.") from None
            raise
        finally:
            self._database.set_authorizer(None)
        for name in filter(None, touched):
            self._use(name)
        return [layout for layout in map(layout_of, self.tables) if layout.name in written]

    def _use(self, table: str) -> None:
        if table in self._hidden:
            raise RuntimeError(f"{table} is the user's table, which a tool of the agent's may not touch")
        self.tables_used.add(table)

    def _dump(self, layout: TableLayout[Any]) -> dict[str, Cells]:
        return {cells[layout.id_at]: cells for cells in self._database.execute(layout.select("", ()))}
