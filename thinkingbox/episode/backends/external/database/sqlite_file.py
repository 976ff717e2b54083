"""A SQLite file that a running service holds open. It is changed through SQL, and never replaced."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from thinkingbox.base.atomic_write import exclusive_lock
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.database.engine import BACKUP_TABLE, Database
from thinkingbox.episode.backends.external.database.tables import Row, Table, reflect
from thinkingbox.episode.backends.external.sql_names import quoted

_COUNTERS = "sqlite_sequence"
_TABLES = f"""
    SELECT name, type, wr FROM pragma_table_list
    WHERE schema = 'main' AND type IN ('table', 'shadow') AND name NOT IN ('{BACKUP_TABLE}', 'sqlite_schema')
    AND (name = '{_COUNTERS}' OR name NOT LIKE 'sqlite\\_%' ESCAPE '\\') ORDER BY name
"""


class SqliteFile(Database):
    placeholder = "?"
    begin_reading = "BEGIN"
    begin_writing = "BEGIN IMMEDIATE"

    def __init__(self, connection: sa.Connection, file: Path) -> None:
        super().__init__(connection, str(file))
        self._file = file
        self._lock = ExitStack()
        self.run("PRAGMA foreign_keys = OFF")
        # A virtual table, such as a search index, keeps its data in these.
        self._internal = {_COUNTERS, *(name for name, kind, _ in self.run(_TABLES) if kind == "shadow")}

    def try_lock(self) -> bool:
        try:
            self._lock.enter_context(exclusive_lock(Path(f"{self._file}-thinkingbox.lock"), self.name))
        except InputError as error:
            if isinstance(error.__cause__, OSError):
                raise
            return False
        return True

    def close(self) -> None:
        with self._lock:
            super().close()

    def reflect(self) -> dict[str, Table]:
        listed = {name: has_no_rowid for name, _, has_no_rowid in self.run(_TABLES)}
        tables = reflect(self.connection, {None: [name for name in listed if name != _COUNTERS]} if listed else {})
        if _COUNTERS in listed:
            types = dict.fromkeys(["name", "seq"], sa.types.NullType())
            tables[_COUNTERS] = Table(_COUNTERS, _COUNTERS, types, frozenset(), ("name",), [], frozenset())
        for name, table in tables.items():
            declared = self.run("SELECT upper(type) FROM pragma_table_info(?) WHERE pk", (name,))
            if not listed[name] and declared != [("INTEGER",)]:
                free = [word for word in ("rowid", "_rowid_", "oid") if word not in map(str.lower, table.types)]
                tables[name] = replace(table, row_number=next(iter(free), None))
        return tables

    def outline(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for table, column in self.run(f"SELECT t.name, c.name FROM ({_TABLES}) t, pragma_table_xinfo(t.name) c"):
            found.setdefault(table, []).append(column)
        return found

    def has_backup(self) -> bool:
        return bool(self.run(f"SELECT 1 FROM sqlite_schema WHERE name = '{BACKUP_TABLE}'"))

    def is_internal(self, table: str) -> bool:
        return table in self._internal

    def graded_rows(self, table: Table) -> list[Json]:
        return [
            {name: _typed(cell, kind) for (name, kind), cell in zip(table.types.items(), row, strict=False)}
            for row in self.run(self._select_exactly(table))
        ]

    def insert(self, table: Table, row: Json) -> None:
        if not row:
            self.run(f"INSERT INTO {table.sql} DEFAULT VALUES")
            return
        cells = tuple(_stored(cell, table.types[name]) for name, cell in row.items())
        self.run(f"{self._insert_into(table, list(row))} VALUES ({', '.join('?' * len(row))})", cells)

    def _read_exactly(self, tables: Mapping[str, Table], limit: int | None) -> dict[str, list[Row]]:
        found = {}
        for name, table in tables.items():
            found[name] = self.run(f"{self._select_exactly(table)} LIMIT {-1 if limit is None else limit}")
            if limit is not None:
                limit -= len(found[name])
        return found

    def _select_exactly(self, table: Table) -> str:
        order = f" ORDER BY {table.row_number}" if table.row_number else ""
        return f"SELECT {', '.join(map(quoted, table.columns))} FROM {table.sql}{order}"

    @contextmanager
    def _without_triggers(self) -> Iterator[None]:
        """SQLite has no switch for triggers. No other connection sees them gone, since this is in a transaction."""
        triggers = self.run("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' ORDER BY rowid")
        for name, _ in triggers:
            self.run(f"DROP TRIGGER {quoted(name)}")
        yield
        for _, sql in triggers:
            self.run(sql)


def _typed(cell: Any, kind: sa.types.TypeEngine[Any]) -> Any:
    if isinstance(kind, sa.JSON) and isinstance(cell, str):
        with suppress(ValueError):
            return json.loads(cell)
    if isinstance(kind, sa.Boolean) and cell in (0, 1):
        return bool(cell)
    return cell


def _stored(cell: Any, kind: sa.types.TypeEngine[Any]) -> Any:
    """Return a typed value as SQLite's own functions, Django, Rails and SQLAlchemy write it."""
    if cell is None:
        return None
    if isinstance(kind, sa.JSON) or isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(kind, sa.DateTime):
        with suppress(ValueError, TypeError):
            moment = datetime.fromisoformat(cell)
            return str(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
    if isinstance(kind, sa.LargeBinary):
        return str(cell).encode()
    return cell
