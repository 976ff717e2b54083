"""Reads the committed state of a SQLite file while a server is using it.

The file is copied, and never opened as a database. So the server's locks cannot block the read, the read cannot
make a write fail, and a replaced file is read like any other. SQLite recovers the copy as it would after a crash,
which rolls back an open transaction and applies the write-ahead log.
"""

import hashlib
import sqlite3
import time
from collections.abc import Container, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from thinkingbox.base.errors import ServerError
from thinkingbox.base.processes import private_temp_dir
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.snapshots import (
    NEW_TABLES,
    SCHEMA,
    UNREADABLE,
    State,
    TableLayout,
    state_of,
    with_new_tables,
)
from thinkingbox.episode.backends.external.sqlite.tables import (
    allow_any_collation,
    has_consistent_index,
    operators_in,
    rows_of,
    schema_of,
    tables_in,
)

_PARTS = ("", "-journal", "-wal")
_TRIES_TO_COPY = 20
_COARSEST_FILE_TIME = 2.0
"""The coarsest timestamp resolution, in seconds. A file that changed more recently could change again unnoticed."""

_Files = dict[str, bytes]


class SqliteReader:
    """Reads one trial's SQLite file, and skips the work when the file has not changed.

    `known` names the template's tables, and `ignored` those that the suite does not grade. `left_out` lists the
    template's indexes that the file lacks. They count as present, so that all trials start alike.
    """

    def __init__(
        self,
        file: Path,
        layouts: Mapping[str, TableLayout],
        known: Container[str],
        ignored: Container[str],
        left_out: Sequence[Json] = (),
    ) -> None:
        self._file, self._layouts, self._known, self._ignored = file, layouts, known, ignored
        self._left_out = left_out
        self._stamps: object = None
        self._digests: object = None
        self._state: State = {}
        self._first_operators: set[tuple[str, str]] = set()
        self._unsound_at_first: set[str] = set()

    def read(self) -> State:
        """Return the current state. If the file is unreadable just now, return the last state: a later read catches up."""
        try:
            self._refresh()
        except (sqlite3.DatabaseError, BlockingIOError) as error:
            if not self._state:
                raise ServerError(f"The server's file cannot be read as SQLite: {error}.") from None
        return self._state

    def read_final(self) -> State:
        """Return the state after the server has stopped. A file that is unreadable by now counts as an effect."""
        self._stamps = None
        try:
            self._refresh()
        except BlockingIOError:
            raise ServerError("Something still writes to the server's file, though the server has stopped.") from None
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL):
                raise  # A disk failure is a harness error.
            damage = self._layouts[SCHEMA].keyed([{"name": UNREADABLE, "error": str(error)}])
            return self._state | {SCHEMA: self._state[SCHEMA] | damage}
        return self._state

    def _refresh(self) -> None:
        stamps = self._settled_stamps()
        if stamps is not None and stamps == self._stamps:
            return
        files = self._read_files()
        if _digests(files) != self._digests:
            files = self._consistent_copy(files)
            self._state, self._digests = self._state_in(files), _digests(files)
        self._stamps = stamps

    def _settled_stamps(self) -> object:
        """Return the files' inodes, sizes and times, or None if the times are too recent to prove that nothing changed."""
        found = {}
        for part, path in self._paths().items():
            with suppress(FileNotFoundError):
                status = path.stat()
                if time.time() - max(status.st_mtime, status.st_ctime) < _COARSEST_FILE_TIME:
                    return None
                found[part] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return found

    def _paths(self) -> dict[str, Path]:
        file = self._file.resolve()
        return {part: file.with_name(file.name + part) for part in _PARTS}

    def _read_files(self) -> _Files:
        files = {}
        for part, path in self._paths().items():
            with suppress(FileNotFoundError):
                files[part] = path.read_bytes()
        return files

    def _consistent_copy(self, files: _Files) -> _Files:
        """Reread the files until two reads agree, which shows that no write came in between."""
        for _ in range(_TRIES_TO_COPY):
            earlier, files = files, self._read_files()
            if files == earlier:
                return files
        raise BlockingIOError("it never stops changing")

    def _state_in(self, files: _Files) -> State:
        with TemporaryDirectory(prefix="thinkingbox-", dir=private_temp_dir()) as folder:
            for part, content in files.items():
                Path(folder, f"copy{part}").write_bytes(content)
            with closing(sqlite3.connect(Path(folder, "copy"), isolation_level=None)) as database:
                database.text_factory = lambda data: data.decode(errors="replace")
                database.execute("PRAGMA synchronous = OFF")
                return self._state_of(database)

    def _state_of(self, database: sqlite3.Connection) -> State:
        allow_any_collation(database)
        graded = [table for table in tables_in(database).values() if table.name not in self._ignored]
        rows = {table.name: rows_of(database, table) for table in graded if table.source in ("itself", "index")}
        unsound = {table.name for table in graded if not has_consistent_index(database, table)}
        schema = schema_of(database)
        names = {entry["name"] for entry in schema}
        schema += [entry for entry in self._left_out if entry["name"] not in names]
        if not self._state:
            self._unsound_at_first = unsound
            self._first_operators = {(entry["name"], operators_in(entry["sql"])) for entry in schema}
        tables = with_new_tables(rows, self._known)
        for name in sorted(unsound - self._unsound_at_first):
            tables[NEW_TABLES].append({"table": name, "index": "does not match its rows"})
        tables[SCHEMA] = [self._with_operators(entry) for entry in schema]
        return state_of(tables, self._layouts)

    def _with_operators(self, entry: Json) -> Json:
        """Add a column to a schema entry whose operators changed. As text, `stock < 5` would equal `stock > 5`."""
        name = entry["name"]
        operators = operators_in(entry["sql"])
        if (name, operators) in self._first_operators:
            return entry
        if not operators and all(name != first for first, _ in self._first_operators):
            return entry
        return entry | {"operators": operators}


def _digests(files: _Files) -> dict[str, bytes]:
    return {part: hashlib.sha256(content).digest() for part, content in files.items()}
