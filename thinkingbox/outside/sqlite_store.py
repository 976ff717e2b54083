"""A stdio server over a SQLite file. Each trial gets a copy of the file, and a process of its own."""

import json
import re
import sqlite3
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mcp import StdioServerParameters, stdio_client

from thinkingbox.errors import InputError
from thinkingbox.outside.backend import Look, last_words_in
from thinkingbox.outside.connection import Connection, Hidden, connected
from thinkingbox.outside.snapshots import Layout, State, Tables, state_of, with_strays
from thinkingbox.outside.stores import TYPES, Found, declared
from thinkingbox.records.data import Json, Rows
from thinkingbox.typed.nodes import Node
from thinkingbox.typed.rows import Columns, TypedRow, by_table
from thinkingbox.typed.text import read_text

DATABASE = "{database}"
_SCHEMA = "sqlite_schema"
"""So that an agent that makes, alters or drops a table has an effect too."""
_KINDS = {"BOOL": "boolean", "TIME": "", "DATE": "date", "INT": "integer", "REAL|FLOA|DOUB|NUM|DEC": "number"}
_USER_TABLES = (
    "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite_%'"
)


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    environment: Mapping[str, str]
    folder: Path

    def over(self, file: Path) -> StdioServerParameters:
        """Of our own environment it gets only what the SDK passes on, such as PATH and HOME."""
        name, *arguments = (word.replace(DATABASE, str(file)) for word in self.command)
        environment = {key: value.replace(DATABASE, str(file)) for key, value in self.environment.items()}
        return StdioServerParameters(command=name, args=arguments, env=environment, cwd=self.folder)


class SqliteStore:
    advice = "If the template was edited, start a new run. If it is a time or a random value, ignore it in the suite."
    is_shared = False

    def __init__(self, program: Program, template: Path, tables: Node | None, hidden: Hidden) -> None:
        self._program, self._hidden = program, hidden
        try:
            with closing(_loaded(template)) as database:
                found = {name: _found(database, name) for (name,) in database.execute(f"{_USER_TABLES} ORDER BY 1")}
                if not found:
                    raise InputError(f"{template} has no table.")
                self._image = database.serialize()
        except sqlite3.Error as error:
            raise InputError(f"{template} cannot be read as SQLite: {error}.") from None
        layouts, self.columns = declared(found, tables)
        self.layouts = layouts | {_SCHEMA: Layout(("name",), generated=False, compare={"sql": "text"})}

    def vet(self, rows: Sequence[TypedRow]) -> None:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(self._image)
            before, places = self._dangling(database), {}
            for table, batch in by_table(rows).items():
                for row in batch:
                    try:
                        places[table, _insert(database, table, row.cells)] = row.node
                    except sqlite3.Error as error:
                        raise row.node.error(f"This row does not fit {table}: {error}.") from None
            for table, number, parent, _ in self._dangling(database) - before:
                place = places.get((table, number)) or next(row.node for row in rows)
                raise place.error(f"A row of {table} points to a row of {parent} that is not there.")

    def _dangling(self, database: sqlite3.Connection) -> set[Any]:
        found = set[Any]()
        for table in self.columns:
            with suppress(sqlite3.OperationalError):  # SQLite takes a foreign key that it cannot check.
                found.update(database.execute("SELECT * FROM pragma_foreign_key_check(?)", [table]))
        return found

    @asynccontextmanager
    async def open(self, rows: Rows) -> AsyncIterator[tuple[Connection, Look]]:
        with TemporaryDirectory(prefix="thinkingbox-", ignore_cleanup_errors=True) as folder:
            (file := Path(folder, "trial.sqlite")).write_bytes(self._image)
            with closing(sqlite3.connect(file)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                for table, batch in rows.items():
                    for row in batch:
                        _insert(database, table, row)
            with (
                Path(folder, "printed").open("a+", encoding="utf-8") as log,
                closing(_Watcher(file, self.layouts, set(self.columns))) as watcher,
            ):
                transport = stdio_client(self._program.over(file), log)
                async with connected(transport, lambda: last_words_in(log), self._hidden) as connection:
                    yield connection, watcher.look


class _Watcher:
    """It reads the file again only after somebody has committed to it."""

    def __init__(self, file: Path, layouts: Mapping[str, Layout], known: set[str]) -> None:
        self._layouts, self._known = layouts, known
        self._database = sqlite3.connect(file, timeout=0.5, isolation_level=None, check_same_thread=False)
        self._database.text_factory = lambda data: data.decode(errors="replace")
        self._version: int | None = None
        self._state: State = {}

    async def look(self) -> State:
        self._database.execute("BEGIN")
        try:
            [(version,)] = self._database.execute("PRAGMA data_version")
            if version != self._version:
                self._version, self._state = version, state_of(self._tables(), self._layouts)
        except sqlite3.OperationalError as error:
            # The agent has a transaction open, so nothing more is committed yet.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or self._version is None:
                raise
        finally:
            self._database.rollback()
        return self._state

    def close(self) -> None:
        self._database.close()

    def _tables(self) -> Tables:
        names = [name for (name,) in self._database.execute(_USER_TABLES)]
        read = [name for name in names if name in self._layouts or name not in self._known]
        tables = {name: list(self._rows(f"SELECT * FROM {_quoted(name)}")) for name in read}
        schema = list(self._rows("SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%'"))
        return {**with_strays(tables, self._known), _SCHEMA: schema}

    def _rows(self, query: str) -> Iterator[Json]:
        cursor = self._database.execute(query)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)


def _loaded(template: Path) -> sqlite3.Connection:
    """A backup takes in what is still in a write-ahead log."""
    database = sqlite3.connect(":memory:")
    try:
        if template.suffix.lower() == ".sql":
            database.executescript(read_text(template))
            database.execute("PRAGMA foreign_keys = OFF")
        else:
            with closing(sqlite3.connect(f"{template.resolve().as_uri()}?mode=ro", uri=True)) as source:
                source.backup(database)
            if database.execute("SELECT 1 FROM sqlite_schema").fetchone():
                # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
                image = database.serialize()
                database.deserialize(image[:18] + b"\1\1" + image[20:])
    except BaseException:
        database.close()
        raise
    return database


def _found(database: sqlite3.Connection, table: str) -> Found:
    columns = database.execute("SELECT name, upper(type), pk, [notnull] FROM pragma_table_xinfo(?)", [table]).fetchall()
    key = tuple(name for name, _, place, _ in sorted(columns, key=lambda column: column[2]) if place)
    query = """SELECT "from", s.name FROM pragma_foreign_key_list(?) AS k JOIN sqlite_schema AS s
        ON s.name = k."table" COLLATE NOCASE AND s.type = 'table'"""
    references = dict(database.execute(query, [table]))
    counts = any((name,) == key and (kind == "INTEGER" or name.lower() == "id") for name, kind, *_ in columns)
    layout = Layout(key, counts and key[0] not in references, references=references)
    return Found(layout, Columns({name: _schema_for(kind, needed) for name, kind, _, needed in columns}, complete=True))


def _schema_for(declared_type: str, not_null: bool) -> Json:
    """SQLite has no one form for a time, so that stays as it is written."""
    if re.search("CHAR|CLOB|TEXT", declared_type):
        return {"type": "string"} if not_null else TYPES["text"]
    return TYPES.get(next((kind for sign, kind in _KINDS.items() if re.search(sign, declared_type)), ""), {})


def _insert(database: sqlite3.Connection, table: str, row: Json) -> int | None:
    cells: list[Any] = [json.dumps(cell) if isinstance(cell, dict | list) else cell for cell in row.values()]
    values = f"({','.join(map(_quoted, row))}) VALUES ({','.join('?' * len(row))})" if row else "DEFAULT VALUES"
    return database.execute(f"INSERT INTO {_quoted(table)} {values}", cells).lastrowid


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
