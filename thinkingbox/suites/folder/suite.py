"""A suite in a folder: the tasks that its scenarios generate, and one task for each file under `tasks/`."""

import sys
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from pathlib import Path

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.importing import FOLDER_PACKAGE
from thinkingbox.base.parsing.yaml_files import SUFFIXES
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.build_task import Draw, build_from_draw
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.suites.folder.manifest import NAME_PATTERN, read_manifest
from thinkingbox.suites.folder.task_files.reading import read_task, read_task_fields, workflow_of
from thinkingbox.suites.folder.toolsets.sandbox import SandboxToolset
from thinkingbox.suites.interface import Suite, with_link_targets
from thinkingbox.suites.selection import TaskListing

TASKS = "tasks"
_opened: dict[Path, "FolderSuite"] = {}
"""A cache by manifest, since opening a suite runs its code and may start its server."""


class FolderSuite(Suite):
    """The suite whose `suite.yaml` is at `place`."""

    server_draws_random_ids = True

    def __init__(self, place: str) -> None:
        super().__init__(place)
        self.folder = Path(place).parent
        self._toolset = read_manifest(Path(place))
        self.name = self._toolset.name
        self._opened_stamps = self._file_stamps()

    @classmethod
    def open(cls, place: str) -> "FolderSuite":
        """The suite is read again once one of its files has changed, as happens in a notebook."""
        manifest = Path(place).resolve()
        suite = _opened.get(manifest)
        if suite is None or suite._opened_stamps != suite._file_stamps():
            suite = _opened[manifest] = cls(str(manifest))
        return suite

    @property
    def reference(self) -> str:
        return str(self.folder)

    def list_tasks(self) -> list[TaskListing]:
        tasks = [TaskListing(slot.id, self.name, slot.workflow, slot.level) for slot in self._toolset.slots.values()]
        for task_id, file in self._task_files().items():
            tasks.append(TaskListing(task_id, self.name, workflow_of(file, read_task_fields(file))))
        if not tasks:
            raise InputError(f"{self.folder} has no task. Put a YAML or JSON file for each in {self.folder / TASKS}.")
        return tasks

    def build_task(self, task_id: str, fresh: str | int | None) -> Task:
        if draw := self.draw(task_id, fresh):
            return build_from_draw(draw)
        files = self._task_files()
        if task_id not in files:
            known = [*(slot.position for slot in self._toolset.slots.values()), *files]
            raise InputError(unknown_name_message("task", task_id, known, "`thinkingbox tasks` lists them."))
        return read_task(files[task_id], self._toolset)

    def draw(self, task_id: str, fresh: str | int | None = None) -> Draw | None:
        """The draw keeps the id that it was asked for by, even if that is a position."""
        slot = self._slot_named(task_id)
        return replace(Draw.of(slot, fresh), id=task_id) if slot else None

    def check_fresh(self, ids: Sequence[str], fresh: str | int | None) -> None:
        if fresh is None:
            return
        for task_id in ids:
            if not self._slot_named(task_id) and task_id in self._task_files():
                message = f"{task_id} is a task file, which has no fresh twin."
                if self._toolset.slots:
                    message += f" Select the tasks that scenarios make, with '{self.name}-*'."
                raise InputError(message)

    def check_plan(self, plan: Plan, *, remote: bool) -> None:
        if not isinstance(self._toolset, SandboxToolset):
            self._toolset.check_plan(plan, remote=remote)

    def find_sandbox(self, domain: str) -> Sandbox | None:
        if isinstance(self._toolset, SandboxToolset) and domain == self.name:
            return self._toolset.sandbox
        return super().find_sandbox(domain)

    def sandbox_address(self, domain: str) -> str:
        if isinstance(self._toolset, SandboxToolset) and self._toolset.address:
            return self._toolset.address
        return super().sandbox_address(domain)

    def open_server(self, task: Task) -> AbstractAsyncContextManager[Backend]:
        if isinstance(self._toolset, SandboxToolset):
            return super().open_server(task)
        return self._toolset.open_server(task)

    def answer_paths(self) -> list[Path]:
        """The task files, and code that holds scenarios and a procedure. The policy and the server stay readable."""
        paths = with_link_targets(self.folder / TASKS)
        if self._toolset.slots:
            paths += self._imported_files()
        return paths

    def _task_files(self) -> dict[str, Path]:
        """Return each task file by its name, which is its task's id. An editor's leftovers are skipped."""
        found: dict[str, Path] = {}
        for file in sorted((self.folder / TASKS).rglob("*")):
            hidden = any(part.startswith((".", "_", "~", "#")) for part in file.relative_to(self.folder).parts)
            if hidden or file.suffix.lower() not in SUFFIXES:
                continue
            if not NAME_PATTERN.fullmatch(file.stem):
                raise InputError(
                    f"{file}: its name is its id, so use only letters, digits, dots, dashes and underscores."
                )
            if self._slot_named(file.stem) or file.stem in found:
                raise InputError(f"{file} has the id {file.stem}, and so has {found.get(file.stem, 'a scenario')}.")
            found[file.stem] = file
        return found

    def _slot_named(self, task_id: str) -> Slot | None:
        """Return the scenario's task that has this id or position."""
        first = next(iter(self._toolset.slots.values()), None)
        return first.domain.find_slot(task_id) if first else None

    def _imported_files(self) -> list[Path]:
        modules = [module for name, module in list(sys.modules.items()) if name.startswith(FOLDER_PACKAGE)]
        files = [Path(str(module.__file__)) for module in modules if getattr(module, "__file__", None)]
        return [file for file in files if file.is_relative_to(self.folder)]

    def _file_stamps(self) -> dict[Path, tuple[int, int]]:
        """Return the time and size of each file that went into the suite. Task files are read each time instead."""
        nearby = [file for pattern in ("*", "*/*.csv", "*/*.md") for file in self.folder.glob(pattern)]
        stamps = {}
        for file in [*nearby, *self._imported_files()]:
            with suppress(OSError):
                if file.is_file() and not file.name.endswith(("-shm", ".log")):
                    stamps[file] = file.stat().st_mtime_ns, file.stat().st_size
        return stamps
