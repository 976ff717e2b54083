"""The connection to a run's SQLite file: integrity checks, transactions, checkpoints and error messages."""

import math
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.store.schema import APPLICATION_ID, BEGIN_UPGRADE_FROM_FORMAT_1, STORE_FORMAT
from thinkingbox.base.store.wal_files import require_own_log, side_files

_WRITE_AHEAD = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
_SECONDS_BETWEEN_CHECKPOINTS = 1
_VERDICT_TABLES = ("plan", "trial", "tab")
_ENVIRONMENT_ERRORS = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)


class RunDatabase:
    """An open run file. Run every statement within `reading` or `writing`."""

    def __init__(self, file: Path, lock: ExitStack | None, *, thorough: bool) -> None:
        """A writer passes the `lock` that it holds, which `close` releases. With no lock, the file is read-only."""
        self._file = file
        self._lock = lock
        self._last_checkpoint = -math.inf
        with ExitStack() as undo, self.reading():
            if lock:
                undo.enter_context(lock)
            if thorough:
                require_own_log(file)
            address = f"{file.resolve().as_uri()}?mode={'rw' if lock else 'ro'}"
            self._connection = sqlite3.connect(address, uri=True, timeout=120, check_same_thread=False)
            undo.callback(self._connection.close)
            self.execute = self._connection.execute
            self.executemany = self._connection.executemany
            self.format = self._read_format()
            if thorough:
                self._check_integrity()
            if lock and self.format == STORE_FORMAT:
                self._connection.executescript(_WRITE_AHEAD)
            undo.pop_all()

    def close(self) -> None:
        if self._lock:
            # Fold the log back in, so that the one file is the whole run. A reader may keep the log from being removed.
            with suppress(sqlite3.Error):
                self.execute("PRAGMA busy_timeout = 2000")
                self.execute("PRAGMA wal_checkpoint(FULL)")
            with suppress(sqlite3.Error):
                self.execute("PRAGMA busy_timeout = 0")
                self.execute("PRAGMA journal_mode = DELETE")
        self._connection.close()
        if self._lock:
            self._lock.close()

    def delete(self) -> None:
        self._connection.close()
        for file in [*side_files(self._file), self._file]:
            file.unlink(missing_ok=True)

    def value(self, query: str, *values: Any) -> Any:
        """Return the first cell of a query that must give a row."""
        row = self.execute(query, values).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a part of it is missing")
        return row[0]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn any error in reading or decoding the file into an `InputError` that names it."""
        try:
            yield
        except (sqlite3.Error, ValueError, KeyError, TypeError, zlib.error) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            state = "cannot be used" if code in _ENVIRONMENT_ERRORS else "is damaged"
            hint = " Is the disk full?" if code == sqlite3.SQLITE_IOERR else ""
            raise InputError(f"{self._file} {state}: {str(error).splitlines()[0]}.{hint}") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Run one transaction.

        The first write upgrades a file of an older format. Until then, the release that made it can still resume it.
        """
        with self.reading():
            if self.format == 1:
                self._connection.executescript(f"{_WRITE_AHEAD} {BEGIN_UPGRADE_FROM_FORMAT_1}")
            with self._connection:
                yield
            self.format = STORE_FORMAT
        # A checkpoint keeps the file itself up to date, for whoever copies it alone. It waits for the disk, so it is rare.
        if time.monotonic() - self._last_checkpoint > _SECONDS_BETWEEN_CHECKPOINTS:
            with suppress(sqlite3.Error):  # What was committed is safe in the log.
                self.execute("PRAGMA wal_checkpoint(PASSIVE)")
            self._last_checkpoint = time.monotonic()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self.reading():
            self.execute("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    def _read_format(self) -> int:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError(f"{self._file} is damaged, or is not a thinkingbox run.")
        found: int = self.value("PRAGMA user_version")
        if found > STORE_FORMAT:
            raise InputError(f"The run {self._file.parent} has format {found}. Upgrade thinkingbox to read it.")
        return found

    def _check_integrity(self) -> None:
        # A writer checks every table, up to the first error. A reader skips the transcripts, which it may never need
        # and which have checksums of their own.
        scopes = ["1"] if self._lock else _VERDICT_TABLES
        if any(self.value(f"PRAGMA quick_check({scope})") != "ok" for scope in scopes):
            raise sqlite3.DatabaseError("its pages do not add up")
        if self.value("SELECT count(*) FROM trial WHERE task NOT IN (SELECT id FROM task)"):
            raise sqlite3.DatabaseError("it has trials of a task that it does not hold")
