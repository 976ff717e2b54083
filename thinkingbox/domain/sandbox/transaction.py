"""The transaction of one tool call, which tracks the rows that the tool reads and writes back those that it changes."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, Self, TypeVar, cast

from thinkingbox.base.records.effects import Effect
from thinkingbox.domain.sandbox.new_ids import NewIds
from thinkingbox.domain.sandbox.table_layout import Cells, TableLayout, layout_of
from thinkingbox.domain.sandbox.tables import Table, assignment_logs
from thinkingbox.domain.sandbox.written_rows import WrittenRows, stored_cells

T = TypeVar("T", bound=Table)
_RowKey = tuple[type[Table], str]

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
        """The names of the tables that may have been read or written."""
        self._hidden = hidden
        self._database = database
        self._loaded: dict[_RowKey, _LoadedRow] = {}
        self._assigned: set[_RowKey] = set()
        """The loaded rows that have been assigned to since they were last written."""
        self._unwatched: set[_RowKey] = set()
        """The loaded rows that can change without an assignment, and so are compared before each statement."""
        self._changes: list[tuple[TableLayout[Any], str, Cells | None, Cells | None]] = []
        self._committed = 0
        """How many of the changes have been committed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for loaded in self._loaded.values():
            assignment_logs.pop(id(loaded.row), None)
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
        self._catch_up()
        return [
            self.loaded(layout.table, cells[layout.id_at]) or self._track(layout, layout.row(cells), cells)
            for cells in self._database.execute(statement, values).fetchall()
        ]

    def insert(self, row: Table) -> None:
        self._catch_up()
        layout = layout_of(type(row))
        self._use(layout.name)
        # A row from `model_copy` has not been validated, and shares its lists.
        vars(row).update(vars(layout.table(**{column: vars(row)[column] for column in layout.columns})))
        self._database.execute(layout.insert, [layout.cell(column, vars(row)[column]) for column in layout.columns])
        self._record_write(layout, row, None)

    def flush(self) -> None:
        """Write every loaded row that has changed."""
        self._write_changed(self._loaded)

    def _catch_up(self) -> None:
        """Write what the next statement must see. Comparing every row each time would make a long call quadratic."""
        if self._assigned or self._unwatched:
            self._write_changed(self._assigned | self._unwatched)

    def _write_changed(self, keys: Iterable[_RowKey]) -> None:
        loaded = self._loaded
        changed = [key for key in keys if loaded[key].row.__dict__ != loaded[key].values]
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
        self._assigned.clear()

    def execute(self, statement: str, values: Sequence[Any]) -> list[Cells]:
        """Run any SQL statement, and record the rows that it changes."""
        self._catch_up()
        if not self._database.in_transaction:  # sqlite3 would begin none for a write that starts with WITH.
            self._database.execute("BEGIN")
        # SQLite does not name every table that a statement reads, such as one that is joined with USING.
        self.tables_used.update(self._hidden, (layout_of(table).name for table in self.tables))
        layouts = self._tables_written_by(statement, values)
        if not layouts:
            return self._database.execute(statement, values).fetchall()
        written = WrittenRows(self._database, layouts)
        try:
            with written:
                return self._database.execute(statement, values).fetchall()
        finally:  # A statement that fails may have written too.
            for change in written.changes():
                self._record_change(*change)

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

    def _record_change(self, layout: TableLayout[Any], row_id: str, before: Cells | None, after: Cells | None) -> None:
        self._changes.append((layout, row_id, before, after))
        stale = self._loaded.get((layout.table, row_id))
        if after is None:
            self.new_ids.release(row_id)
            if stale:
                del self._loaded[layout.table, row_id]
                self._unwatched.discard((layout.table, row_id))
                assignment_logs.pop(id(stale.row), None)
        elif stale:
            layout.refresh(stale.row, after)
            self._track(layout, stale.row, after)

    def _track(self, layout: TableLayout[T], row: T, cells: Cells) -> T:
        key = (layout.table, cells[layout.id_at])
        self._loaded[key] = _LoadedRow(row, layout.snapshot(row), cells)
        if layout.changes_in_place:
            self._unwatched.add(key)
        else:
            assignment_logs[id(row)] = (self._assigned, key)
        return row

    def _record_write(self, layout: TableLayout[T], row: T, before: Cells | None) -> None:
        after = stored_cells(self._database, layout, row.id)
        assert after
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
