"""A stdio server over a SQLite file. Each trial gets a copy of the file, and a process of its own."""

import asyncio
import json
import re
import sqlite3
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mcp import StdioServerParameters, stdio_client

from thinkingbox.errors import InputError
from thinkingbox.outside.backend import last_words_in
from thinkingbox.outside.connection import Hidden, connected
from thinkingbox.outside.snapshots import SCHEMA, Layout, State, table_label
from thinkingbox.outside.sqlite_tables import ROWID, Table, is_read_in_order_of_insertion, quoted, tables_in
from thinkingbox.outside.sqlite_watcher import Watcher
from thinkingbox.outside.stores import TYPES, Found, Session, declared
from thinkingbox.processes import private_temp
from thinkingbox.records.data import Json, Rows
from thinkingbox.typed.nodes import Node
from thinkingbox.typed.rows import Columns, TypedRow, by_table
from thinkingbox.typed.text import read_text

DATABASE = "{database}"
_KINDS = {"BOOL": "boolean", "TIME": "", "DATE": "date", "INT": "integer", "REAL|FLOA|DOUB|NUM|DEC": "number"}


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
    pause = 0.0

    def __init__(self, program: Program, template: Path, tables: Node | None, hidden: Hidden) -> None:
        self._program, self._hidden = program, hidden
        try:
            with closing(_loaded(template)) as database:
                listed = tables_in(database)
                if not listed:
                    raise InputError(f"{template} has no table.")
                found = {name: _found(database, table) for name, table in listed.items()}
                self._image = database.serialize()
        except sqlite3.Error as error:
            raise InputError(f"{template} cannot be read as SQLite: {error}.") from None
        layouts, self.columns = declared(found, tables)
        self._ignored = {name for name in listed if table_label(name) not in layouts}
        self._ignored |= {name for name, table in listed.items() if table.owner in self._ignored}
        for name, table in listed.items():
            if table.source == "elsewhere" and name not in self._ignored:
                raise InputError(
                    f"{template}: the table {name} needs the module {table.module}, which Python's SQLite lacks, so it "
                    f"cannot be graded. If that is all right, put `{name}: ignore` under `tables` in the suite."
                )
            if table.source == "other_tables" or name in self._ignored:
                layouts.pop(table_label(name), None)
        self.layouts = layouts | {SCHEMA: Layout(("name",), generated=False, compare={"sql": "text"})}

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
                found.update(database.execute(f"PRAGMA foreign_key_check({quoted(table)})"))
        return found

    @asynccontextmanager
    async def open(self, rows: Rows) -> AsyncIterator[Session]:
        with TemporaryDirectory(prefix="thinkingbox-", dir=private_temp(), ignore_cleanup_errors=True) as folder:
            (file := Path(folder, "trial.sqlite")).write_bytes(self._image)
            with closing(sqlite3.connect(file)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                for table, batch in rows.items():
                    for row in batch:
                        _insert(database, table, row)
            watcher = Watcher(file, self.layouts, self.columns, self._ignored)

            async def leave() -> State:
                await server.aclose()
                return await asyncio.to_thread(watcher.last_look)

            with Path(folder, "printed").open("a+", encoding="utf-8") as log:
                transport = stdio_client(self._program.over(file), log)
                async with AsyncExitStack() as server:
                    connection = await server.enter_async_context(
                        connected(transport, lambda: last_words_in(log), self._hidden)
                    )
                    yield Session(connection, partial(asyncio.to_thread, watcher.look), leave)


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
            # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have. Loading the image
            # anew also brings in the virtual tables that a dump writes straight into the schema.
            image = database.serialize()
            database.deserialize(image[:18] + b"\1\1" + image[20:])
    except BaseException:
        database.close()
        raise
    return database


def _found(database: sqlite3.Connection, table: Table) -> Found:
    schemas = {column.name: _schema_for(column.type, column.not_null) for column in table.columns}
    if table.module:
        number = table.numbered_by
        if number == ROWID:
            schemas[ROWID] = TYPES["integer"]
        return Found(Layout((number,) if number else (), generated=bool(number)), Columns(schemas, complete=True))
    key = sorted((column for column in table.columns if column.place_in_key), key=lambda column: column.place_in_key)
    references = _references(database, table)
    is_made_up = len(key) == 1 and (key[0].type == "INTEGER" or key[0].name.lower() == "id")
    layout = Layout(
        tuple(column.name for column in key),
        generated=is_made_up and key[0].name not in references,
        references=references,
        in_order_of_insertion=is_read_in_order_of_insertion(database, table),
    )
    return Found(layout, Columns(schemas, complete=True))


def _references(database: sqlite3.Connection, table: Table) -> dict[str, str]:
    references = {}
    spelling = "SELECT name FROM sqlite_schema WHERE name = ? COLLATE NOCASE AND type = 'table'"
    for _, _, parent, column, *_ in database.execute(f"PRAGMA foreign_key_list({quoted(table.name)})").fetchall():
        for (name,) in database.execute(spelling, [parent]):
            references[column] = name
    return references


def _schema_for(declared_type: str, not_null: bool) -> Json:
    """SQLite has no one form for a time, so that stays as it is written."""
    if re.search("CHAR|CLOB|TEXT", declared_type):
        return {"type": "string"} if not_null else TYPES["text"]
    return TYPES.get(next((kind for sign, kind in _KINDS.items() if re.search(sign, declared_type)), ""), {})


def _insert(database: sqlite3.Connection, table: str, row: Json) -> int | None:
    cells: list[Any] = [json.dumps(cell) if isinstance(cell, dict | list) else cell for cell in row.values()]
    values = f"({','.join(map(quoted, row))}) VALUES ({','.join('?' * len(row))})" if row else "DEFAULT VALUES"
    return database.execute(f"INSERT INTO {quoted(table)} {values}", cells).lastrowid
