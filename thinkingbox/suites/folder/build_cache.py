"""Keeps a folder suite's built tasks on disk, so that a command need not play every reference solution again.

A task file is still read each time. What is kept is the result of playing its steps, under a digest of all that was read
and of everything else that could change the result.
"""

import time
import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import digest, pack, unpack
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.build_task import PUBLIC_SEED, Draw, build_from_draw
from thinkingbox.suites.folder.build_inputs import BuildInputs, Stamps, find_inputs
from thinkingbox.suites.task_cache import cache_folder_for, load_setting, store_setting

if TYPE_CHECKING:
    from thinkingbox.episode.backends.external.store_interface import Store


@dataclass(frozen=True)
class CachedTask:
    task: Task
    random_tables: Collection[str]
    """The tables in which repeated playbacks showed the server's ids to be random."""


@dataclass(frozen=True)
class BuildCache:
    """The cache as one command sees it. With no folder it holds nothing."""

    folder: Path | None = None
    suite: str = ""
    inputs: str = ""
    """A digest of all that a build depends on, other than the task's own files."""
    is_trusted: bool = False
    """Whether that digest covers the tools. If not, a task is used only once a playback has confirmed it."""
    is_rebuilding: bool = False
    """Whether every task is built anew, and replaces what is kept."""

    def load(self, name: object, key: object, setting: Setting | None = None) -> CachedTask | None:
        """Return what is kept under `name`, if it was built from the same `key`. `setting` is the task's likely one."""
        if self.folder is None or self.is_rebuilding:
            return None
        with suppress(OSError, ValueError, KeyError, TypeError, zlib.error):
            entry = unpack(self._file(self.folder, name).read_bytes())
            if entry["key"] == digest([self.inputs, key]):
                wanted = entry["task"]["setting"]
                setting = setting if setting and setting.hash == wanted else load_setting(self.folder, wanted)
                return CachedTask(Task.from_plain(entry["task"], setting), entry["random_tables"])
        return None

    def store(self, name: object, key: object, built: CachedTask, setting: Setting | None = None) -> None:
        """Keep a task in place of the last one of its name, so that edits do not make the cache grow."""
        if self.folder is None:
            return
        task = built.task
        entry = {"key": digest([self.inputs, key]), "task": task.plain(), "random_tables": sorted(built.random_tables)}
        with suppress(OSError, InputError):
            if setting is None or setting.hash != task.setting.hash:
                store_setting(self.folder, task.setting)
            write_file(self._file(self.folder, name), pack(entry), replace=True)

    def generated(self, draw: Draw) -> Task:
        """Return a scenario's task. Each keeps only its latest private twin."""
        name = draw.id if draw.seed == PUBLIC_SEED else [draw.id]
        kept = self.load(name, draw.key) if self.is_trusted else None
        if kept:
            return kept.task
        task = build_from_draw(draw)
        self.store(name, draw.key, CachedTask(task, random_tables=()))
        return task

    def drop(self, name: object) -> None:
        if self.folder:
            with suppress(OSError):
                self._file(self.folder, name).unlink()

    def _file(self, folder: Path, name: object) -> Path:
        return folder / f"{digest([self.suite, name])}.task"


class InputWatch:
    """Watches the inputs of an open suite, and gives the cache that fits them at the moment."""

    def __init__(self, manifest: Path, tasks: Path, store: "Store | None", opened_at: int) -> None:
        """`store` is that of the suite's server, if it has one. `opened_at` is when its files were read, in nanoseconds."""
        self._manifest, self._tasks, self._opened_at = manifest, tasks, opened_at
        self._program = store.program if store else None
        self._is_local = store is None or self._program is not None
        self._inputs: BuildInputs | None = None
        self._stamps: Stamps = {}

    def cache(self, imported: Sequence[Path], depends_on: object) -> BuildCache:
        """`imported` are the files of the suite's code, and `depends_on` is whatever else can change a task."""
        stamps, is_whole = self._inputs.stamps([self._tasks]) if self._inputs else ({}, False)
        if self._inputs is None or stamps != self._stamps:  # Edited code may import or name other files.
            self._inputs = find_inputs(self._manifest.parent, imported, self._program)
            stamps, is_whole = self._inputs.stamps([self._tasks])
            self._stamps = stamps
        if self._is_behind_its_files(self._inputs):
            return BuildCache()
        program = self._program and [self._program.command, self._program.environment, self._program.start_in]
        inputs = digest([stamps, self._inputs.variables(), program, depends_on])
        is_trusted = self._is_local and is_whole and self._inputs.is_complete
        return BuildCache(_engine_folder(), str(self._manifest), inputs, is_trusted)

    def _is_behind_its_files(self, inputs: BuildInputs) -> bool:
        """Tell whether this process may hold an older version of a file, as a notebook does after an edit.

        The suite's folder is read again when the suite is opened, but a module from elsewhere is imported only once.
        """
        elsewhere = {str(file) for file in inputs.imported if not file.is_relative_to(self._manifest.parent)}
        started_at = psutil.Process().create_time() * 1e9
        now = time.time_ns()
        return any(
            (started_at if file in elsewhere else self._opened_at) < max(times) <= now
            for file, (_, *times) in self._stamps.items()
        )


def _engine_folder() -> Path:
    return cache_root() / _engine_folder_name()


@cache
def _engine_folder_name() -> str:
    """Return the name of the cache's folder for this version of thinkingbox and of the installed checks."""
    return cache_folder_for([], []).name
