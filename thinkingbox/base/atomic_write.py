"""Writes a file or a folder completely or not at all.

The content goes to a hidden draft, which is renamed once it is complete. A draft's name follows from its target,
and its writer holds a lock. So a draft that is found under the lock was left by a killed writer, and the next
writer clears it.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from thinkingbox.base.errors import InputError

_LOCK_TIMEOUT = 60
"""How many seconds a writer that may replace a file waits for the one before it."""


@contextmanager
def exclusive_lock(lock_file: Path, what: str, patience: float = 0) -> Iterator[None]:
    """Hold the lock on `what`, waiting up to `patience` seconds for it.

    The system frees it if this process is killed.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, thread_local=False)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise InputError(f"Another process is writing {what}. Let it end, or stop it.") from None
    except OSError as error:
        raise InputError(f"Cannot write {what}: {error.strerror}.") from error
    try:
        yield
    finally:
        # Removing the file is safe while it is held: `filelock` tries again if the file that it locked has gone.
        with suppress(OSError):
            if lock_file.stat().st_size == 0:  # A file with content is not our lock, but the user's file of that name.
                lock_file.unlink()
        lock.release()


def write_file(file: Path, data: bytes, *, replace: bool = False) -> None:
    """Write the bytes as `new_file` does."""
    with new_file(file, replace=replace) as out:
        out.write(data)


@contextmanager
def new_file(file: Path, *, replace: bool = False) -> Iterator[BinaryIO]:
    """Yield a stream whose content becomes the file at the end. An existing file is refused, unless `replace`.

    A link is followed, and missing folders are made. A pipe or a device, such as /dev/stdout, is written directly.
    Failures are raised as `InputError`.
    """
    try:
        with _open_stream(file) if is_stream(file) else _drafted_file(file, replace) as out:
            yield out
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error


def is_stream(file: Path) -> bool:
    """Return whether the path names a pipe, a device or this process's own output, none of which can be replaced."""
    return file.exists() and not file.is_dir() and (not file.is_file() or _descriptor_of(file) is not None)


def _descriptor_of(file: Path) -> int | None:
    """Return the open descriptor that the path names, if any.

    With output sent to a file, /dev/stdout links to that file.
    """
    descriptors = [int(file.name)] if file.parent == Path("/dev/fd") else [1, 2]
    for descriptor in descriptors:
        with suppress(OSError):
            if os.path.samestat(file.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _open_stream(file: Path) -> BinaryIO:
    descriptor = _descriptor_of(file)
    return file.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


@contextmanager
def _drafted_file(file: Path, replace: bool) -> Iterator[BinaryIO]:
    target_path = _real_path(file)
    draft, lock_file = _hidden_paths(target_path.parent, target_path.name)
    refusal = InputError(f"Cannot write {file}: File exists. Name a new one.")
    target_path.parent.mkdir(parents=True, exist_ok=True)
    with exclusive_lock(lock_file, str(file), _LOCK_TIMEOUT if replace else 0):
        try:
            draft.unlink(missing_ok=True)
            if target_path.exists() and not replace:
                raise refusal
            with draft.open("xb") as out:
                yield out
                if target_path.exists():
                    if not replace:
                        raise refusal
                    shutil.copymode(target_path, draft)
                    out.flush()
                    os.fsync(out.fileno())  # Or a power cut could leave neither the old content nor the new.
            draft.replace(target_path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a draft folder to fill, which becomes the folder at the end. The folder must be absent or empty.

    An empty one may be a mount point or a shell's current folder, so it stays, and the draft's entries move into it.
    """
    target_path = _real_path(folder)
    if target_path.exists() and not target_path.is_dir():
        raise InputError(f"{folder} is not an empty folder. Name a new one.")
    existed = target_path.exists()
    workspace, lock_file = (
        _hidden_paths(target_path, "") if existed else _hidden_paths(target_path.parent, target_path.name)
    )
    draft, journal = workspace / "content", workspace / "moving.json"

    def require_empty() -> None:
        others = sorted(set(target_path.iterdir()) - {workspace, lock_file}) if target_path.exists() else []
        if others:
            raise InputError(f"{folder} is not an empty folder: it holds {others[0].name}. Name a new one.")

    def clear() -> None:
        if workspace.exists():
            _roll_back(target_path, journal)
            shutil.rmtree(workspace)

    with ExitStack() as stack:
        stack.enter_context(exclusive_lock(lock_file, str(folder)))
        clear()
        require_empty()
        stack.callback(clear)
        draft.mkdir(parents=True)
        yield draft
        require_empty()
        if not existed:
            draft.replace(target_path)
            return
        # Folders go first, since a file at the top is what marks a suite or a dataset as one.
        entries = sorted(draft.iterdir(), key=Path.is_file)
        write_file(journal, json.dumps({entry.name: _stamps(entry) for entry in entries}).encode())
        for entry in entries:
            entry.rename(target_path / entry.name)
        journal.unlink()


def _roll_back(folder: Path, journal: Path) -> None:
    """Remove the entries that an interrupted writer had moved into the folder, unless any has been changed since."""
    if not journal.exists():
        return
    stamps = json.loads(journal.read_bytes())
    moved = [entry for entry in folder.iterdir() if entry.name in stamps]
    if all(_stamps(entry) == stamps[entry.name] for entry in moved):
        for entry in moved:
            entry.rename(journal.parent / "content" / entry.name)


def _stamps(entry: Path) -> dict[str, list[int]]:
    """Return the size and modification time of each file at or below the entry."""
    files = [file for file in [entry, *entry.rglob("*")] if file.is_file()]
    return {str(file.relative_to(entry)): [file.stat().st_size, file.stat().st_mtime_ns] for file in files}


def _real_path(target: Path) -> Path:
    """Return where the target really is, with every link followed."""
    target_path = Path(os.path.realpath(target))
    if target_path.is_symlink():
        raise InputError(f"Cannot write {target}: it is a link that leads back to itself.")
    if any(parent.is_file() for parent in target_path.parents):
        raise InputError(f"Cannot write {target}: it lies in something that is not a folder.")
    return target_path


def _hidden_paths(folder: Path, name: str) -> tuple[Path, Path]:
    """Return the draft and the lock file of a target. The name is hashed, since it may be as long as a name can be."""
    stem = f".thinkingbox-{hashlib.sha256(os.fsencode(name.casefold())).hexdigest()[:16]}"
    return folder / f"{stem}.draft", folder / f"{stem}.lock"
