"""Builds a trial's starting SQLite file, whose schema may use collations and functions that only the server has.

The suite can supply them. If it does not, stubs take their place, provided that the file does not depend on the
stubs' results: an index in the wrong order would hide rows from the server.
"""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.sql_names import quoted
from thinkingbox.episode.backends.external.sqlite.tables import collations_in, functions_in, schema_of

Write = Callable[[sqlite3.Connection], object]
_MISSING = re.compile(r"no such collation sequence|(no such|unknown) function|no query solution")


class MissingServerCode(Exception):
    """The file's content depends on a collation or function that only the server defines."""

    def __init__(self, names: set[str]) -> None:
        super().__init__(
            f"What is stored depends on {', '.join(sorted(names))}, which Python's SQLite lacks. Add `code: FILE.py` "
            "to the suite, with a function `prepare(database)` that calls `create_collation` or `create_function` as "
            "the server does."
        )


@dataclass(frozen=True)
class DatabaseFile:
    """The bytes of a SQLite file."""

    data: bytes = b""
    left_out: list[Json] = field(default_factory=list)
    """The schema entries of the indexes that only the server could build. They affect speed, but no query's result."""

    def open(self) -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", isolation_level=None)
        if self.data:
            database.deserialize(self.data)
        return database

    def after_writing(self, write: Write, prepare: Write | None, script: str = "") -> "DatabaseFile":
        """Return the file after `write`, which may be called several times. `script` is the SQL that it runs."""
        try:
            with closing(self.open()) as database:
                if prepare:
                    prepare(database)
                write(database)
                return DatabaseFile(_bytes_of(database), self.left_out)
        except sqlite3.OperationalError as error:
            if not _MISSING.search(str(error)):
                raise
        with closing(self.open()) as one, closing(self.open()) as other:
            stubs, opposite_stubs = _Stubs(one, 1, prepare, script), _Stubs(other, -1, prepare, script)
            left_out = stubs.run(write)
            image = DatabaseFile(_bytes_of(one), self.left_out + left_out)
            if stubs.called:
                opposite_stubs.run(write)
                if stubs.affected_a_write() or _compacted(one) != _compacted(other):
                    raise MissingServerCode(stubs.called)
            return image


class _Stubs:
    """Stubs for the missing collations and functions. Two sets with opposite signs disagree on every result."""

    def __init__(self, database: sqlite3.Connection, sign: int, prepare: Write | None, script: str) -> None:
        self._database, self._sign = database, sign
        self.called: set[str] = set()
        if prepare:
            prepare(database)
        sql = ";".join([script, *(entry["sql"] for entry in schema_of(database))])
        self._collations = collations_in(sql) - {"binary", "nocase", "rtrim"} - self._prepared_collations(prepare)
        self._functions = functions_in(sql) - {row[0].lower() for row in database.execute("PRAGMA function_list")}
        for name in self._collations:
            database.create_collation(name, partial(self._compare, name))
        for name in self._functions:
            database.create_function(name, -1, partial(self._compute, name), deterministic=True)
        database.execute("PRAGMA ignore_check_constraints = ON")

    def run(self, write: Write) -> list[Json]:
        """Run `write`, drop the indexes that depend on a stub, and return their schema entries."""
        write(self._database)
        left_out = [entry for entry in schema_of(self._database) if self._can_do_without(entry)]
        for entry in left_out:
            self._database.execute(f"DROP INDEX {quoted(entry['name'])}")
        return left_out

    def affected_a_write(self) -> bool:
        """Whether a trigger or index uses a stub that was called.

        A condition such as `f(x) = 'a'` is false with both signs, so comparing the two files would miss it.
        """
        statements = self._database.execute("SELECT sql FROM sqlite_schema WHERE type IN ('trigger', 'index')")
        return any(sql and self.called & functions_in(sql) for (sql,) in statements)

    def _can_do_without(self, entry: Json) -> bool:
        if not entry["sql"].startswith("CREATE INDEX"):
            return False
        columns = self._database.execute(f"PRAGMA index_xinfo({quoted(entry['name'])})").fetchall()
        if any(collation.lower() in self._collations for *_, collation, _ in columns):
            return True
        [(table,)] = self._database.execute("SELECT tbl_name FROM sqlite_schema WHERE name = ?", [entry["name"]])
        described = self._database.execute(f"PRAGMA table_xinfo({quoted(table)})")
        generated = {number for number, *_, hidden in described if hidden}
        calls = functions_in(entry["sql"].partition("(")[2]) & self._functions
        return bool(calls) or any(number in generated for _, number, *_ in columns)

    @staticmethod
    def _prepared_collations(prepare: Write | None) -> set[str]:
        """Return the collations after `prepare`, on an empty database: a real one also lists those it only names."""
        with closing(sqlite3.connect(":memory:")) as empty:
            if prepare:
                prepare(empty)
            return {name.lower() for _, name in empty.execute("PRAGMA collation_list")}

    def _compare(self, name: str, left: str, right: str) -> int:
        if left == right:
            return 0
        self.called.add(name)
        return self._sign if left > right else -self._sign

    def _compute(self, name: str, *arguments: Any) -> str:
        self.called.add(name)
        return f"{self._sign} {arguments}"


def _bytes_of(database: sqlite3.Connection) -> bytes:
    if not database.execute("SELECT 1 FROM sqlite_schema").fetchone():
        return b""
    data = database.serialize()
    # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
    return data[:18] + b"\1\1" + data[20:]


def _compacted(database: sqlite3.Connection) -> bytes:
    database.commit()
    database.execute("VACUUM")
    return database.serialize()
