"""The files that SQLite keeps beside a database. It ties them to the database by their names alone."""

import os
from pathlib import Path
from typing import NamedTuple

from thinkingbox.base.errors import InputError

_LOGS, _INDEX = ("-wal", "-journal"), "-shm"
_WRITE_AHEAD = b"\x02\x02"
"""Bytes 18 and 19 of a database that is being written, or whose writer was killed."""


def side_files(database: Path) -> list[Path]:
    return [_beside(database, ending) for ending in (*_LOGS, _INDEX)]


def require_no_orphaned_log(database: Path) -> None:
    """SQLite would read a log into any new database of the same name. It may also be all that is left of some trials."""
    for log in (_beside(database, ending) for ending in _LOGS):
        if _size(log):
            raise InputError(
                f"{log} is part of an earlier run, whose {database.name} is gone. "
                "Put that file back to keep the run. For a new run, delete the log or name another folder."
            )


def require_own_log(database: Path) -> None:
    """A database that was closed has no log, so one beside it is that of the database that it has replaced."""
    state = _state(database)
    if state.log_size and state.was_closed and _state(database) == state:
        raise InputError(
            f"{_beside(database, '-wal')} is part of another run than the {database.name} beside it, "
            "and reading them together would mix the two. Move it away."
        )


def lacks_its_log(database: Path, lock_file: Path) -> bool:
    """Whether the database looks like a copy, made alone, of one that was being written."""
    state = _state(database)
    return state.was_open and not state.log_size and not lock_file.exists() and _state(database) == state


class _State(NamedTuple):
    """A writer may open or close the database while we look, so a state counts only if it is seen twice."""

    was_open: bool
    was_closed: bool
    log_size: int
    changed: int


def _state(database: Path) -> _State:
    try:
        with database.open("rb") as file:
            header = file.read(20)
    except OSError as error:
        raise InputError(f"Cannot read {database}: {error.strerror}.") from error
    is_database, write_ahead = header.startswith(b"SQLite format 3"), header[18:] == _WRITE_AHEAD
    return _State(
        was_open=is_database and write_ahead,
        was_closed=is_database and not write_ahead,
        log_size=_size(_beside(database, "-wal")),
        changed=database.stat().st_mtime_ns,
    )


def _beside(database: Path, ending: str) -> Path:
    """SQLite follows a link, and keeps its files beside the database itself."""
    return Path(os.path.realpath(database) + ending) if database.is_symlink() else Path(f"{database}{ending}")


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return 0
