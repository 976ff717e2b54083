"""Makes the bytes of a trial's SQLite file, whose schema may use collations and functions that only its server has.

The suite can supply those. If it does not, stand-ins take their place, provided that the file does not depend on what
they answer: an index in the wrong order would hide rows from the server.
"""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.sqlite.tables import collations_in, functions_in, quoted, schema_of

Write = Callable[[sqlite3.Connection], object]
_MISSING = re.compile(r"no such collation sequence|(no such|unknown) function|no query solution")


class NeedsServersCode(Exception):
    def __init__(self, names: set[str]) -> None:
        super().__init__(
            f"What is stored depends on {', '.join(sorted(names))}, which Python's SQLite lacks. Add `code: FILE.py` "
            "to the suite, with a function `prepare(database)` that calls `create_collation` or `create_function` as "
            "the server does."
        )


@dataclass(frozen=True)
class Image:
    data: bytes = b""
    left_out: list[Json] = field(default_factory=list)
    """The schema's entries for the indexes that only the server could fill. They speed up queries and change no result."""

    def opened(self) -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", isolation_level=None)
        if self.data:
            database.deserialize(self.data)
        return database

    def after(self, write: Write, prepare: Write | None, script: str = "") -> "Image":
        """Return the image that `write` leaves, which may be called several times. `script` is the SQL that it runs."""
        try:
            with closing(self.opened()) as database:
                if prepare:
                    prepare(database)
                write(database)
                return Image(_bytes_of(database), self.left_out)
        except sqlite3.OperationalError as error:
            if not _MISSING.search(str(error)):
                raise
        with closing(self.opened()) as one, closing(self.opened()) as other:
            stand_ins, opposites = _StandIns(one, 1, prepare, script), _StandIns(other, -1, prepare, script)
            left_out = stand_ins.run(write)
            image = Image(_bytes_of(one), self.left_out + left_out)
            if stand_ins.called:
                opposites.run(write)
                if stand_ins.steered_a_write() or _compacted(one) != _compacted(other):
                    raise NeedsServersCode(stand_ins.called)
            return image


class _StandIns:
    """Stand-ins with opposite signs disagree on every answer."""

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
        """Return the entries of the indexes that were left out."""
        write(self._database)
        left_out = [entry for entry in schema_of(self._database) if self._can_do_without(entry)]
        for entry in left_out:
            self._database.execute(f"DROP INDEX {quoted(entry['name'])}")
        return left_out

    def steered_a_write(self) -> bool:
        """A condition such as `f(x) = 'a'` is false with both signs, so comparing the files would miss it."""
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
        """A database's own list also has the collations that its schema only names, so an empty one is asked."""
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
