"""Writes a file or a folder whole or not at all.

The content goes to a hidden draft, which is renamed once it is complete. A draft's name follows from its target, and its
writer holds a lock. So a draft that is found under the lock is what a kill left, and the next writer clears it.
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

_PATIENCE = 60
"""The seconds that a writer who may replace a file waits for the one before it."""


@contextmanager
def locked(lock_file: Path, what: str, patience: float = 0) -> Iterator[None]:
    """Be the only writer of `what`. The system frees the lock when its process dies, so a kill leaves none to clear."""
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
            if lock_file.stat().st_size == 0:  # One that holds anything is somebody's own file of that name.
                lock_file.unlink()
        lock.release()


def write_file(file: Path, data: bytes, *, replace: bool = False) -> None:
    """Write the bytes as `new_file` does."""
    with new_file(file, replace=replace) as out:
        out.write(data)


@contextmanager
def new_file(file: Path, *, replace: bool = False) -> Iterator[BinaryIO]:
    """Give a stream whose content becomes the file at the end. A file that exists is refused, unless `replace`.

    A link is followed, and missing folders are made. A pipe or a device, such as /dev/stdout, is written as it is.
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
    """Whether the path names a pipe, a device or this process's own output, none of which can be replaced."""
    return file.exists() and not file.is_dir() and (not file.is_file() or _descriptor_of(file) is not None)


def _descriptor_of(file: Path) -> int | None:
    """Where a shell has sent the output to a file, /dev/stdout and /dev/fd/N are links to that file."""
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
    place = _place_of(file)
    draft, lock_file = _hidden_paths(place.parent, place.name)
    refusal = InputError(f"Cannot write {file}: File exists. Name a new one.")
    place.parent.mkdir(parents=True, exist_ok=True)
    with locked(lock_file, str(file), _PATIENCE if replace else 0):
        try:
            draft.unlink(missing_ok=True)
            if place.exists() and not replace:
                raise refusal
            with draft.open("xb") as out:
                yield out
                if place.exists():
                    if not replace:
                        raise refusal
                    shutil.copymode(place, draft)
                    out.flush()
                    os.fsync(out.fileno())  # Or a power cut could leave neither the old content nor the new.
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Give a draft to fill, which becomes the folder at the end. The folder must be absent or empty.

    An empty one may be a mount point or a shell's current folder, so it stays, and the draft's entries move into it.
    """
    place = _place_of(folder)
    if place.exists() and not place.is_dir():
        raise InputError(f"{folder} is not an empty folder. Name a new one.")
    existed = place.exists()
    workspace, lock_file = _hidden_paths(place, "") if existed else _hidden_paths(place.parent, place.name)
    draft, journal = workspace / "content", workspace / "moving.json"

    def require_empty() -> None:
        others = sorted(set(place.iterdir()) - {workspace, lock_file}) if place.exists() else []
        if others:
            raise InputError(f"{folder} is not an empty folder: it holds {others[0].name}. Name a new one.")

    def clear() -> None:
        if workspace.exists():
            _take_back(place, journal)
            shutil.rmtree(workspace)

    with ExitStack() as stack:
        stack.enter_context(locked(lock_file, str(folder)))
        clear()
        require_empty()
        stack.callback(clear)
        draft.mkdir(parents=True)
        yield draft
        require_empty()
        if not existed:
            draft.replace(place)
            return
        # Folders go first, since a file at the top is what marks a suite or a dataset as one.
        entries = sorted(draft.iterdir(), key=Path.is_file)
        write_file(journal, json.dumps({entry.name: _stamps(entry) for entry in entries}).encode())
        for entry in entries:
            entry.rename(place / entry.name)
        journal.unlink()


def _take_back(folder: Path, journal: Path) -> None:
    """Remove the entries that an interrupted writer had moved into the folder, unless any has been changed since."""
    if not journal.exists():
        return
    stamps = json.loads(journal.read_bytes())
    moved = [entry for entry in folder.iterdir() if entry.name in stamps]
    if all(_stamps(entry) == stamps[entry.name] for entry in moved):
        for entry in moved:
            entry.rename(journal.parent / "content" / entry.name)


def _stamps(entry: Path) -> dict[str, list[int]]:
    """The size and the time of each file at or below the entry."""
    files = [file for file in [entry, *entry.rglob("*")] if file.is_file()]
    return {str(file.relative_to(entry)): [file.stat().st_size, file.stat().st_mtime_ns] for file in files}


def _place_of(target: Path) -> Path:
    """Where the target really is, with every link followed."""
    place = Path(os.path.realpath(target))
    if place.is_symlink():
        raise InputError(f"Cannot write {target}: it is a link that leads back to itself.")
    if any(parent.is_file() for parent in place.parents):
        raise InputError(f"Cannot write {target}: it lies in something that is not a folder.")
    return place


def _hidden_paths(folder: Path, name: str) -> tuple[Path, Path]:
    """The draft and the lock of a target. The name is digested, since it may be as long as a name can be."""
    stem = f".thinkingbox-{hashlib.sha256(os.fsencode(name.casefold())).hexdigest()[:16]}"
    return folder / f"{stem}.draft", folder / f"{stem}.lock"
