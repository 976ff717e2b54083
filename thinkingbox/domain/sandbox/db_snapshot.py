"""Builds a task's starting database as bytes, so that a fresh copy costs one `deserialize`.

SQLite parses the schema again for each copy, so the schema holds only the tables and their unique indexes.
"""

import json
import sqlite3
from contextlib import closing
from functools import cache

from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex, CreateTable

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.serialization import Json, Rows, digest
from thinkingbox.base.records.task import Setting
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.tables import sql_table

_JSON_TYPES = (list, dict)
_of_settings: LruCache[tuple[Sandbox, str], bytes] = LruCache(32)
_of_tasks: LruCache[tuple[Sandbox, str], bytes] = LruCache(32)


@cache
def _empty(sandbox: Sandbox) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("PRAGMA page_size = 1024")
        for table in sandbox.tables:
            database.execute(f"{CreateTable(sql_table(table)).compile(dialect=sqlite.dialect())} WITHOUT ROWID")
            for index in sorted(sql_table(table).indexes, key=lambda index: str(index.name)):
                if index.unique:
                    database.execute(str(CreateIndex(index).compile(dialect=sqlite.dialect())))
        return database.serialize()


def insert_rows(database: sqlite3.Connection, table: str, rows: list[Json], *, overwrite: bool = False) -> None:
    if rows:
        columns = list(rows[0])
        names = ",".join(f'"{column}"' for column in columns)
        marks = ",".join("?" * len(columns))
        cells = [[json.dumps(row[c]) if isinstance(row[c], _JSON_TYPES) else row[c] for c in columns] for row in rows]
        changes = ",".join(f'"{column}" = excluded."{column}"' for column in columns)
        on_conflict = f"ON CONFLICT (id) DO UPDATE SET {changes}" if overwrite else ""
        database.executemany(f'INSERT INTO "{table}" ({names}) VALUES ({marks}) {on_conflict}', cells)


def _with_rows(image: bytes, rows: Rows) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(image)
        for table, batch in rows.items():
            try:
                insert_rows(database, table, batch)
            except sqlite3.Error as error:
                raise AuthoringError(f"The starting rows of {table} do not fit the table: {error}") from error
        database.commit()
        if broken := database.execute("PRAGMA foreign_key_check").fetchone():
            raise AuthoringError(f"A starting row of {broken[0]} points to a row of {broken[2]} that is not there.")
        return database.serialize()


def starting_snapshot(sandbox: Sandbox, setting: Setting, rows: Rows, key: str = "") -> bytes:
    """Return the database with the setting's rows and a task's own.

    It is cached under `key`, which must identify both, or else under their digest.
    """

    def build() -> bytes:
        shared = _of_settings.get_or_create((sandbox, setting.hash), lambda: _with_rows(_empty(sandbox), setting.rows))
        return _with_rows(shared, rows)

    return _of_tasks.get_or_create((sandbox, key or digest([setting.hash, rows])), build)
