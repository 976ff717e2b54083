"""PostgreSQL. Cells are saved in their text form, as `pg_dump` does, so that every type comes back exactly."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal

import sqlalchemy as sa

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.database.engine import BACKUP_TABLE, LOCK_TIMEOUT, Database, DatabaseError
from thinkingbox.episode.backends.external.database.tables import Row, Table, reflect
from thinkingbox.episode.backends.external.sql_names import quoted

_LOCK_KEY = 0x7468696E6B626F78
# With row security off, a query that a policy would filter fails, so no hidden row is missing from the backup.
_SETTINGS = f"""
    SET TIME ZONE 'UTC'; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = 'postgres'; SET extra_float_digits = 3;
    SET bytea_output = 'hex'; SET client_encoding = 'UTF8'; SET row_security = off; SET lock_timeout = '{LOCK_TIMEOUT}s';
    SET jit = off; SET max_parallel_workers_per_gather = 0; SET synchronize_seqscans = off
"""
_OF_THE_SERVICE = f"""
    pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND c.relname <> '{BACKUP_TABLE}'
    AND NOT c.relispartition
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
"""
_TABLES = f"""
    SELECT n.nspname, c.relname, n.nspname = current_schema(), c.relkind = 'p', ARRAY(
        SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
    )
    FROM {_OF_THE_SERVICE} AND c.relkind IN ('r', 'p') ORDER BY 1, 2
"""


class Postgres(Database):
    placeholder = "%s"
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_writing = "BEGIN"

    def __init__(self, connection: sa.Connection, name: str) -> None:
        super().__init__(connection, name)
        self.run(_SETTINGS)
        self._partitioned = {f"{quoted(row[0])}.{quoted(row[1])}" for row in self.run(_TABLES) if row[3]}

    def try_lock(self) -> bool:
        return bool(self.run(f"SELECT pg_try_advisory_lock({_LOCK_KEY})")[0][0])

    def reflect(self) -> dict[str, Table]:
        names: dict[str | None, list[str]] = {}
        for schema, name, *_ in self.run(_TABLES):
            names.setdefault(schema, []).append(name)
        [(path,)] = self.run("SHOW search_path")
        self.run("SET search_path = pg_catalog")  # Reflection leaves out the schema of a table that is on the path.
        try:
            return reflect(self.connection, names)
        finally:
            self.run("SELECT set_config('search_path', %s, false)", (path,))

    def outline(self) -> dict[str, list[str]]:
        return {
            name if is_default else f"{schema}.{name}": columns
            for schema, name, is_default, _, columns in self.run(_TABLES)
        }

    def has_backup(self) -> bool:
        """Look in every schema, since the killed run may have had another role, with another default schema."""
        found = self.run(
            f"SELECT oid::regclass::text, pg_table_is_visible(oid) FROM pg_class WHERE relname = '{BACKUP_TABLE}'"
        )
        for name, is_visible in found:
            if not is_visible:
                raise InputError(
                    f"{self.name} holds an unfinished trial in {name}, which is not on this role's search path. Run "
                    "`thinkingbox restore` as the role that the killed run had."
                )
        return bool(found)

    def graded_rows(self, table: Table) -> list[Json]:
        order = ", ".join(f"t.{quoted(column)}" for column in table.key) or "1"
        found = self.run(f"SELECT to_json(t.*)::text FROM {self._own_rows(table)} t ORDER BY {order}")
        rows = [json.loads(text, parse_float=Decimal) for (text,) in found]
        for column, kind in table.types.items():
            if isinstance(kind, sa.LargeBinary):
                for row in rows:
                    if row[column] is not None:
                        row[column] = bytes.fromhex(row[column].removeprefix("\\x"))
        return rows

    def insert(self, table: Table, row: Json) -> None:
        if not row:
            self.run(f"INSERT INTO {table.sql} DEFAULT VALUES")
            return
        source = self.escaped(f"SELECT {', '.join(map(quoted, row))} FROM json_populate_record(NULL::{table.sql}, ")
        self.run(f"{self._insert_into(table, list(row))} {source}%s)", (json.dumps(row),))
        for column, cell in row.items():
            if isinstance(cell, int) and column in table.key:
                self._count_past(table, column, cell)

    def _count_past(self, table: Table, column: str, number: int) -> None:
        """Keep a column's sequence from giving out a number that a task's row has taken."""
        [(sequence,)] = self.run("SELECT pg_get_serial_sequence(%s, %s)", (table.sql, column))
        if sequence:
            self.run(
                f"SELECT setval(%s, %s) FROM {self.escaped(sequence)} WHERE last_value <= %s",
                (sequence, number, number),
            )

    def keep_writers_out(self) -> None:
        if tables := [f"{quoted(schema)}.{quoted(name)}" for schema, name, *_ in self.run(_TABLES)]:
            self.run(f"LOCK TABLE {', '.join(tables)} IN SHARE ROW EXCLUSIVE MODE")

    def sequences(self) -> dict[str, Row]:
        listed = self.run(f"SELECT n.nspname, c.relname FROM {_OF_THE_SERVICE} AND c.relkind = 'S'")
        names = [f"{quoted(schema)}.{quoted(name)}" for schema, name in listed]
        queries = [f"SELECT {place}, last_value, is_called FROM {name}" for place, name in enumerate(names)]
        return {names[row[0]]: row[1:] for row in self.run(" UNION ALL ".join(queries))} if names else {}

    def set_sequences(self, values: Mapping[str, Row]) -> None:
        for name, value in self.sequences().items():
            if values.get(name, value) != value:
                self.run("SELECT setval(%s, %s, %s)", (name, *values[name]))

    def require_rights(self) -> None:
        [(user,)] = self.run("SELECT quote_ident(current_user)")
        try:
            with self.transaction(writes=True, keep=False), self._without_triggers():
                pass
        except DatabaseError:
            raise InputError(
                f"To put {self.name} back after a trial, thinkingbox must switch off its triggers, which {user} may not "
                f"do. Connect as a superuser, or have one run: GRANT SET ON PARAMETER session_replication_role TO {user}"
            ) from None
        for name in self.sequences():
            if not self.run("SELECT has_sequence_privilege(%s, 'UPDATE')", (name,))[0][0]:
                raise InputError(f"{user} may not set the sequence {name} of {self.name}. Connect as its owner.")

    def _read_exactly(self, tables: Mapping[str, Table], limit: int | None) -> dict[str, list[Row]]:
        """One query reads every table, since a service may have hundreds."""
        names = list(tables)
        queries = []
        for place, table in enumerate(tables.values()):
            cells = ", ".join(f'{quoted(column)}::text COLLATE "C"' for column in table.columns)
            queries.append(f"SELECT {place}, ARRAY[{cells}]::text[] FROM {self._own_rows(table)}")
        found: dict[str, list[Row]] = {name: [] for name in names}
        if queries:
            for place, cells in self.run(f"{' UNION ALL '.join(queries)} LIMIT {limit or 'ALL'}"):
                found[names[place]].append(tuple(cells))
        return found

    @contextmanager
    def _without_triggers(self) -> Iterator[None]:
        self.run("SET LOCAL session_replication_role = replica")
        yield

    def _own_rows(self, table: Table) -> str:
        """A table that inherits from this one is saved by itself, and a partition is not."""
        return table.sql if table.sql in self._partitioned else f"ONLY {table.sql}"

    def _insert_into(self, table: Table, columns: Sequence[str]) -> str:
        return f"{super()._insert_into(table, columns)} OVERRIDING SYSTEM VALUE"
