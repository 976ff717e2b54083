"""Checks the log files that SQLite keeps beside a database, and which it ties to the database by name alone."""

import os
from pathlib import Path
from typing import NamedTuple

from thinkingbox.base.errors import InputError

_LOGS = ("-wal", "-journal")
_INDEX = "-shm"
_WRITE_AHEAD = b"\x02\x02"
"""Bytes 18 and 19 of a database that is being written, or whose writer was killed."""


def side_files(database: Path) -> list[Path]:
    return [_beside(database, ending) for ending in (*_LOGS, _INDEX)]


def require_no_orphaned_log(database: Path) -> None:
    """Check that no log is left from a database that is gone.

    SQLite would read it into any new database of the same name. It may also be all that is left of some trials.
    """
    for log in (_beside(database, ending) for ending in _LOGS):
        if _size(log):
            raise InputError(
                f"{log} is part of an earlier run, whose {database.name} is gone. "
                "Put that file back to keep the run. For a new run, delete the log or name another folder."
            )


def require_own_log(database: Path) -> None:
    """Check that no log lies beside a database that was closed.

    Such a log belongs to a database that this one replaced.
    """
    state = _state(database)
    if state.log_size and state.was_closed and _state(database) == state:
        raise InputError(
            f"{_beside(database, '-wal')} is part of another run than the {database.name} beside it, "
            "and reading them together would mix the two. Move it away."
        )


def lacks_its_log(database: Path, lock_file: Path) -> bool:
    """Return whether the database looks like a copy, made without its log, of one that was being written."""
    state = _state(database)
    return state.was_open and not state.log_size and not lock_file.exists() and _state(database) == state


class _State(NamedTuple):
    """What the files show of a database.

    A writer may open or close it meanwhile, so a state counts only if it is seen twice.
    """

    was_open: bool
    was_closed: bool
    log_size: int
    modified_ns: int


def _state(database: Path) -> _State:
    try:
        with database.open("rb") as file:
            header = file.read(20)
    except OSError as error:
        raise InputError(f"Cannot read {database}: {error.strerror}.") from error
    is_database = header.startswith(b"SQLite format 3")
    write_ahead = header[18:] == _WRITE_AHEAD
    return _State(
        was_open=is_database and write_ahead,
        was_closed=is_database and not write_ahead,
        log_size=_size(_beside(database, "-wal")),
        modified_ns=database.stat().st_mtime_ns,
    )


def _beside(database: Path, ending: str) -> Path:
    """Return the path of one of a database's side files. SQLite follows a link, and keeps them beside the real file."""
    return Path(os.path.realpath(database) + ending) if database.is_symlink() else Path(f"{database}{ending}")


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return 0
