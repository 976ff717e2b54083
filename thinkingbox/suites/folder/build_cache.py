"""Keeps the built tasks of a server's suite on disk, so that a command plays each reference solution only once.

A server may depend on any file, variable or service, so no cached task is used until a playback has given the same one.
The cache saves the repeated playbacks, which show what varies from one to the next.
"""

import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import digest, pack, unpack
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.suites.task_cache import cache_folder_for


@dataclass(frozen=True)
class CachedTask:
    task: Task
    random_tables: Collection[str]
    """The tables in which repeated playbacks showed the server's ids to be random."""


@dataclass(frozen=True)
class BuildCache:
    """The cache of one suite. With no suite it holds nothing."""

    suite: str | None = None
    is_rebuilding: bool = False
    """Whether every task is built anew, and replaces what is kept."""

    def load(self, name: object, key: object, setting: Setting) -> CachedTask | None:
        """Return what is kept under `name`, if it was built from the same `key`, which must cover the setting."""
        if self.suite is None or self.is_rebuilding:
            return None
        with suppress(OSError, ValueError, KeyError, TypeError, zlib.error):
            entry = unpack(self._file(name).read_bytes())
            if entry["key"] == digest(key):
                return CachedTask(Task.from_plain(entry["task"], setting), entry["random_tables"])
        return None

    def store(self, name: object, key: object, built: CachedTask) -> None:
        """Keep a task in place of the last one of its name, so that edits do not make the cache grow."""
        if self.suite is None:
            return
        entry = {"key": digest(key), "task": built.task.plain(), "random_tables": sorted(built.random_tables)}
        with suppress(OSError, InputError):
            write_file(self._file(name), pack(entry), replace=True)

    def _file(self, name: object) -> Path:
        return cache_root() / _engine_folder_name() / f"{digest([self.suite, name])}.task"


@cache
def _engine_folder_name() -> str:
    """Return the name of the cache's folder for this version of thinkingbox and of the installed checks."""
    return cache_folder_for([], []).name
