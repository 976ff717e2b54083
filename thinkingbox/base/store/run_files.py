"""The files in a run's folder: creating them, finding them, and locking them for one writer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from thinkingbox.base.atomic_write import exclusive_lock, write_file
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.store.wal_files import lacks_its_log, require_no_orphaned_log, side_files
from thinkingbox.base.terminal.output import print_note

RUN_FILE_NAME = "run.sqlite"
_LOCK_NAME = "run.lock"


@contextmanager
def creating_run(folder: Path, content: bytes) -> Iterator[ExitStack]:
    """Write a new run's file, and yield its writer's lock. The lock ends with the block, unless it is taken over."""
    require_no_run(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with lock_run(folder, 0) as lock:
            require_no_run(folder)  # This also checks that the side files hold no data.
            for stale in side_files(folder / RUN_FILE_NAME):
                stale.unlink(missing_ok=True)
            write_file(folder / RUN_FILE_NAME, content)
            yield lock
    except OSError as error:
        raise InputError(f"Cannot start a run in {folder}: {error.strerror}.") from error


def find_run(path: Path) -> Path:
    """Return the folder of an existing run, given that folder or its file."""
    folder = path.parent if path.name == RUN_FILE_NAME else path
    if not holds_run(folder):
        runs = [str(file.parent) for near in (folder, folder.parent) for file in near.glob(f"*/{RUN_FILE_NAME}")]
        raise InputError(
            unknown_name_message("run", str(folder), runs, f"A run is a folder that holds {RUN_FILE_NAME}.")
        )
    return folder


def warn_of_missing_log(folder: Path) -> None:
    if lacks_its_log(folder / RUN_FILE_NAME, folder / _LOCK_NAME):
        print_note(
            f"warning: {folder / RUN_FILE_NAME} was not closed, and its log is not beside it, so its last trials may be "
            f"missing. To copy a run that is in progress or was killed, copy its whole folder, with {RUN_FILE_NAME}-wal."
        )


def lock_run(folder: Path, patience: float) -> ExitStack:
    lock = ExitStack()
    lock.enter_context(exclusive_lock(folder / _LOCK_NAME, f"the run {folder}", patience))
    return lock


def holds_run(folder: Path) -> bool:
    try:
        return (folder / RUN_FILE_NAME).is_file()
    except OSError as error:
        raise InputError(f"Cannot look in {folder}: {error.strerror}.") from error


def require_no_run(folder: Path) -> None:
    """Check that a new run can be started in the folder."""
    if holds_run(folder):
        raise InputError(f"{folder} already holds a run. Name another folder, or continue that run with --resume.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a run needs a folder.")
    require_no_orphaned_log(folder / RUN_FILE_NAME)
