"""A store in a SQLite file behind a stdio server. Each trial gets a copy of the file and its own server process."""

import asyncio
import json
import re
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import AuthoringError, InputError
from thinkingbox.base.importing import describe_error_in
from thinkingbox.base.parsing.starting_rows import Columns, TypedRow, by_table
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.episode.backends.external.snapshots import SCHEMA, State, TableLayout, table_label
from thinkingbox.episode.backends.external.sql_names import quoted
from thinkingbox.episode.backends.external.sqlite.reader import SqliteReader
from thinkingbox.episode.backends.external.sqlite.starting_file import DatabaseFile, MissingServerCode, Write
from thinkingbox.episode.backends.external.sqlite.tables import (
    ROWID,
    SqliteTable,
    allow_any_collation,
    is_read_in_order_of_insertion,
    tables_in,
)
from thinkingbox.episode.backends.external.stdio_server import DATABASE_FILE, NOW, StdioServer, trial_folder
from thinkingbox.episode.backends.external.store_interface import StoreSession
from thinkingbox.episode.backends.external.table_settings import COLUMN_TYPES, DiscoveredTable, apply_table_settings

_KINDS = {"BOOL": "boolean", "TIME": "", "DATE": "date", "INT": "integer", "REAL|FLOA|DOUB|NUM|DEC": "number"}


class SqliteStore:
    """A store that starts from a template, a SQLite file or a SQL script, and reads its tables from there."""

    advice = "If the template was edited, start a new run. If it is a time or a random value, ignore it in the suite."
    is_shared = False
    pause = 0.0

    def __init__(self, program: StdioServer, template: Path, code: ModuleType | None, tables: Node | None) -> None:
        self.program = program
        self.is_told_the_time = program.mentions(NOW)
        self._prepare = _prepare_hook(code) if code else None
        try:
            self._image = _load_template(template, self._prepare)
            # Reopening the file loads the virtual tables that a dump writes straight into the schema.
            with closing(self._image.open()) as database:
                allow_any_collation(database)
                listed = tables_in(database)
                if not listed:
                    raise InputError(f"{template} has no table.")
                found = {name: _discovered(database, table) for name, table in listed.items()}
        except MissingServerCode as error:
            raise InputError(f"{template}: {error}") from None
        except sqlite3.Error as error:
            raise InputError(f"{template} cannot be read as SQLite: {error}.") from None
        layouts, self.columns = apply_table_settings(found, tables)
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
        self.layouts = layouts | {SCHEMA: TableLayout(("name",), generated=False, compare={"sql": "text"})}

    def check_rows(self, rows: Sequence[TypedRow]) -> None:
        """Check that the starting rows can be inserted and break no foreign key."""
        places = {}
        errors = ErrorCollector()
        last = None

        def insert(database: sqlite3.Connection) -> None:
            nonlocal last
            for table, batch in by_table(rows).items():
                for row in batch:
                    last = table, row.node
                    try:
                        places[table, _insert(database, table, row.cells)] = row.node
                    except sqlite3.IntegrityError as error:
                        errors.add(row.node.error(f"This row does not fit {table}: {error}."))

        try:
            image = self._image.after_writing(insert, self._prepare)
        except MissingServerCode as error:
            raise rows[0].node.error(f"These rows cannot be added. {error}") from None
        except sqlite3.Error as error:
            assert last
            raise last[1].error(f"This row does not fit {last[0]}: {error}.") from None
        errors.raise_any()  # Other rows may point to one that was left out.
        for table, number, parent, _ in self._dangling(image) - self._dangling(self._image):
            place = places.get((table, number)) or next(row.node for row in rows)
            errors.add(place.error(f"A row of {table} points to a row of {parent} that is not there."))
        errors.raise_any()

    def _dangling(self, image: DatabaseFile) -> set[Any]:
        found = set[Any]()
        with closing(image.open()) as database:
            for table in self.columns:
                with suppress(sqlite3.OperationalError):  # SQLite allows a foreign key that it cannot check.
                    found.update(database.execute(f"PRAGMA foreign_key_check({quoted(table)})"))
        return found

    @asynccontextmanager
    async def open(self, rows: Rows, protocol: str | None, now: datetime | None = None) -> AsyncIterator[StoreSession]:
        def insert(database: sqlite3.Connection) -> None:
            for table, batch in rows.items():
                for row in batch:
                    _insert(database, table, row)

        image = self._image.after_writing(insert, self._prepare) if rows else self._image
        with trial_folder() as folder:
            (folder / DATABASE_FILE).write_bytes(image.data)
            reader = SqliteReader(folder / DATABASE_FILE, self.layouts, self.columns, self._ignored, image.left_out)

            async def close_and_read() -> State:
                await server.aclose()
                return await asyncio.to_thread(reader.read_final)

            async with AsyncExitStack() as server:
                connection = await server.enter_async_context(self.program.running(folder, protocol, now))
                yield StoreSession(connection, partial(asyncio.to_thread, reader.read), close_and_read)


def _prepare_hook(code: ModuleType) -> Write:
    if not callable(getattr(code, "prepare", None)):
        raise AuthoringError(
            f"{code.__file__} must define prepare(database). A server with a `database` needs no other hook, since it "
            "is graded by its SQLite file."
        )

    def prepare(database: sqlite3.Connection) -> None:
        try:
            code.prepare(database)
        except Exception as error:
            raise AuthoringError(
                f"The hook prepare failed. {describe_error_in(error, Path(str(code.__file__)).parent)}"
            ) from error

    return prepare


def _load_template(template: Path, prepare: Write | None) -> DatabaseFile:
    """Load a template from a SQL script or a database file. The backup API includes what is in a write-ahead log."""
    if template.suffix.lower() == ".sql":
        script = read_text(template)
        return DatabaseFile().after_writing(lambda database: database.executescript(script), prepare, script)
    with closing(sqlite3.connect(f"{template.resolve().as_uri()}?mode=ro", uri=True)) as source:
        return DatabaseFile().after_writing(source.backup, None)


def _discovered(database: sqlite3.Connection, table: SqliteTable) -> DiscoveredTable:
    schemas = {column.name: _schema_for(column.type, column.not_null) for column in table.columns}
    if table.module:
        number = table.numbered_by
        if number == ROWID:
            schemas[ROWID] = COLUMN_TYPES["integer"]
        return DiscoveredTable(
            TableLayout((number,) if number else (), generated=bool(number)), Columns(schemas, complete=True)
        )
    key = sorted((column for column in table.columns if column.place_in_key), key=lambda column: column.place_in_key)
    references = _references(database, table)
    is_made_up = len(key) == 1 and (key[0].type == "INTEGER" or key[0].name.lower() == "id")
    layout = TableLayout(
        tuple(column.name for column in key),
        generated=is_made_up and key[0].name not in references,
        references=references,
        in_order_of_insertion=is_read_in_order_of_insertion(database, table),
    )
    return DiscoveredTable(layout, Columns(schemas, complete=True))


def _references(database: sqlite3.Connection, table: SqliteTable) -> dict[str, str]:
    references = {}
    spelling = "SELECT name FROM sqlite_schema WHERE name = ? COLLATE NOCASE AND type = 'table'"
    for _, _, parent, column, *_ in database.execute(f"PRAGMA foreign_key_list({quoted(table.name)})").fetchall():
        for (name,) in database.execute(spelling, [parent]):
            references[column] = name
    return references


def _schema_for(declared_type: str, not_null: bool) -> Json:
    """Return the JSON schema for a column's declared type. Times stay as written, since SQLite has no format for them."""
    if re.search("CHAR|CLOB|TEXT", declared_type):
        return {"type": "string"} if not_null else COLUMN_TYPES["text"]
    for pattern, kind in _KINDS.items():
        if re.search(pattern, declared_type):
            return COLUMN_TYPES.get(kind, {})
    return {}


def _insert(database: sqlite3.Connection, table: str, row: Json) -> int | None:
    cells: list[Any] = [json.dumps(cell) if isinstance(cell, dict | list) else cell for cell in row.values()]
    values = f"({','.join(map(quoted, row))}) VALUES ({','.join('?' * len(row))})" if row else "DEFAULT VALUES"
    return database.execute(f"INSERT INTO {quoted(table)} {values}", cells).lastrowid
