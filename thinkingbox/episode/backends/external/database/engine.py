"""What thinkingbox does to a service's database, with the parts that PostgreSQL and SQLite do differently left open."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.database.tables import Row, Table
from thinkingbox.episode.backends.external.snapshots import MAX_ROWS
from thinkingbox.episode.backends.external.sql_names import quoted

BACKUP_TABLE = "thinkingbox_backup"
LOCK_TIMEOUT = 10
"""How many seconds a statement waits for a lock that the service holds."""


@dataclass(frozen=True)
class Contents:
    """All that a database holds, exactly."""

    tables: Mapping[str, list[Row]]
    sequences: Mapping[str, Row]

    def differing_tables(self, other: "Contents") -> list[str]:
        return [
            name
            for name, rows in self.tables.items()
            if rows != other.tables[name] and Counter(rows) != Counter(other.tables[name])
        ]


class Database(ABC):
    """One open connection. A driver's error is raised as `ServerError`."""

    placeholder: str
    begin_reading: str
    begin_writing: str

    def __init__(self, connection: sa.Connection, name: str) -> None:
        self.connection = connection
        self.name = name
        """What messages call the database. It holds no password."""

    @abstractmethod
    def try_lock(self) -> bool:
        """Take the database for one trial, unless another has it. Closing, or being killed, frees it."""

    @abstractmethod
    def reflect(self) -> dict[str, Table]: ...

    @abstractmethod
    def outline(self) -> dict[str, list[str]]:
        """Return the names of each table's columns. This is much quicker than `reflect`."""

    @abstractmethod
    def has_backup(self) -> bool: ...

    @abstractmethod
    def graded_rows(self, table: Table) -> list[Json]:
        """Return a table's rows as typed values, in an order that does not change."""

    @abstractmethod
    def insert(self, table: Table, row: Json) -> None:
        """Add a row of a task file as the service would, with the table's defaults and triggers."""

    @abstractmethod
    def _read_exactly(self, tables: Mapping[str, Table], limit: int | None) -> dict[str, list[Row]]:
        """Return each table's rows, but no more than `limit` in all."""

    @abstractmethod
    def _without_triggers(self) -> AbstractContextManager[None]:
        """Switch triggers and foreign keys off, within a transaction."""

    def is_internal(self, table: str) -> bool:
        """Whether a table is the database's own bookkeeping, which is put back and not graded."""
        return False

    def require_rights(self) -> None:  # noqa: B027
        """Check for the rights that `write` and `set_sequences` need, if an error of theirs would not say what to do."""

    def keep_writers_out(self) -> None:  # noqa: B027
        """Wait for the writes that are under way, and hold back others until this writing transaction ends."""

    def sequences(self) -> dict[str, Row]:
        return {}

    def set_sequences(self, values: Mapping[str, Row]) -> None:  # noqa: B027
        """Set the sequences. A transaction's rollback does not undo this."""

    def close(self) -> None:
        self.connection.close()

    def run(self, statement: str, values: Row | list[Row] = ()) -> list[Row]:
        """Run a statement. With `values`, it has a `placeholder` for each, and its names have been through `escaped`."""
        options = {"no_parameters": not values}
        try:
            result = self.connection.exec_driver_sql(statement, values or None, execution_options=options)
            return list(map(tuple, result)) if result.returns_rows else []
        except sa.exc.SQLAlchemyError as error:
            raise DatabaseError(self.name, error) from None

    def escaped(self, sql: str) -> str:
        return sql.replace("%", "%%") if self.placeholder == "%s" else sql

    @contextmanager
    def transaction(self, *, writes: bool = False, keep: bool = True) -> Iterator[None]:
        self.run(self.begin_writing if writes else self.begin_reading)
        try:
            yield
            self.run("COMMIT" if keep else "ROLLBACK")
        except BaseException:
            with suppress(ServerError):
                self.run("ROLLBACK")
            raise

    def read(self, tables: Mapping[str, Table], *, limited: bool = False) -> Contents:
        """Read these tables and the sequences. If `limited`, a database that is too large is refused at once."""
        found = self._read_exactly(tables, MAX_ROWS + 1 if limited else None)
        if limited and sum(map(len, found.values())) > MAX_ROWS:
            raise InputError(
                f"{self.name} has more than the limit of {MAX_ROWS:,} rows. Use a database that is only for tests."
            )
        return Contents(found, self.sequences())

    def write(self, tables: Mapping[str, Table], wanted: Contents, names: Sequence[str]) -> None:
        """Give the named tables exactly the wanted rows, within a transaction, and check that all of `tables` have them."""
        with self._without_triggers():
            for name in names:
                self._replace_rows(tables[name], wanted.tables[name])
            internal = {name: table for name, table in tables.items() if self.is_internal(name)}
            if internal:  # Inserting rows moves SQLite's counters.
                for name in self.read(internal).differing_tables(wanted):
                    self._replace_rows(tables[name], wanted.tables[name])
        if differing := self.read(tables).differing_tables(wanted):
            raise ServerError(f"The table {differing[0]} of {self.name} does not keep the rows that are written to it.")

    def _replace_rows(self, table: Table, rows: list[Row]) -> None:
        self.run(f"DELETE FROM {self._own_rows(table)}")
        columns = [column for column in table.columns if column not in table.computed]
        if rows and columns:
            marks = ", ".join([self.placeholder] * len(columns))
            self.run(f"{self._insert_into(table, columns)} VALUES ({marks})", table.cells(rows, columns))

    def _own_rows(self, table: Table) -> str:
        return table.sql

    def _insert_into(self, table: Table, columns: Sequence[str]) -> str:
        return self.escaped(f"INSERT INTO {table.sql} ({', '.join(map(quoted, columns))})")


class DatabaseError(ServerError):
    def __init__(self, database: str, error: Any) -> None:
        # SQLAlchemy's own message quotes the statement's values, and PostgreSQL's details may quote a row.
        self.cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")
        super().__init__(f"The database {database} failed: {self.cause}.")
