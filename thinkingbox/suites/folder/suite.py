"""A suite in a folder: the tasks that its scenarios make, and one for each file under `tasks/`."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.importing import FOLDER_PACKAGE
from thinkingbox.base.parsing.yaml_files import SUFFIXES
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.build_task import Draw, build
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.suites.folder.manifest import NAME, read_manifest
from thinkingbox.suites.folder.task_files.reading import parts_of, read_task, workflow_of
from thinkingbox.suites.selection import Listing

TASKS = "tasks"
_opened: dict[Path, "FolderSuite"] = {}


def open_folder(manifest: Path) -> "FolderSuite":
    """It is read again once a file that went into it has changed, as in a notebook or a test."""
    manifest = manifest.resolve()
    if manifest not in _opened or not _opened[manifest].is_current():
        _opened[manifest] = FolderSuite(manifest)
    folder = _opened[manifest]
    for name in (folder.name, folder.pinned):
        folder.host.mount(name)
    return folder


class FolderSuite:
    version = None

    def __init__(self, manifest: Path) -> None:
        self.path, self.pinned = manifest.parent, str(manifest.parent)
        self.host = read_manifest(manifest)
        self.name = self.host.name
        self._stamps = self._stamped()

    def is_current(self) -> bool:
        return self._stamps == self._stamped()

    def listing(self) -> list[Listing]:
        made = [Listing(slot.id, self.name, slot.workflow) for slot in self.host.slots.values()]
        typed = [Listing(name, self.name, workflow_of(file, parts_of(file))) for name, file in self.files().items()]
        if not made and not typed:
            raise InputError(f"{self.path} has no task. Put a YAML or JSON file for each in {self.path / TASKS}.")
        return made + typed

    def files(self) -> dict[str, Path]:
        """A file's name is its task's id. An editor's leftovers start with a dot or the like."""
        found: dict[str, Path] = {}
        for file in sorted((self.path / TASKS).rglob("*")):
            hidden = any(part.startswith((".", "_", "~", "#")) for part in file.relative_to(self.path).parts)
            if hidden or file.suffix.lower() not in SUFFIXES:
                continue
            if not NAME.fullmatch(file.stem):
                raise InputError(
                    f"{file}: its name is its id, so use only letters, digits, dots, dashes and underscores."
                )
            if self._slot(file.stem) or found.setdefault(file.stem, file) != file:
                raise InputError(f"{file} has the id {file.stem}, and so has {found.get(file.stem, 'a scenario')}.")
        return found

    def draw(self, task_id: str, fresh: str | int | None) -> Draw | None:
        """The draw keeps the id that it was asked for by, even if that is a position."""
        slot = self._slot(task_id)
        return replace(Draw.of(slot, fresh), id=task_id) if slot else None

    def task(self, task_id: str, fresh: str | int | None) -> Task:
        if draw := self.draw(task_id, fresh):
            return build(draw).replaced(origin=self.pinned)
        if task_id not in (files := self.files()):
            known = [*(slot.position for slot in self.host.slots.values()), *files]
            raise InputError(unknown("task", task_id, known, "`thinkingbox tasks` lists them."))
        self.require_twin(task_id, fresh)
        return read_task(files[task_id], self.host).replaced(origin=self.pinned)

    def require_twin(self, task_id: str, fresh: str | int | None) -> None:
        if fresh is not None and not self._slot(task_id):
            others = f" Select the tasks that scenarios make, with '{self.name}-*'." * bool(self.host.slots)
            raise InputError(f"{task_id} is a task file, which has no fresh twin.{others}")

    def require_fit(self, plan: Plan, *, remote: bool) -> None:
        self.host.require_fit(plan, remote=remote)

    def require_provable(self) -> None:
        """Its tasks are graded by our checks."""

    def departures(self, plan: Plan) -> list[str]:
        return []

    def _slot(self, task_id: str) -> Slot | None:
        """The scenario's task that answers to this id."""
        first = next(iter(self.host.slots.values()), None)
        return first.domain.slot_named(task_id) if first else None

    def _stamped(self) -> dict[Path, tuple[int, int]]:
        """All but the task files, which are read each time."""
        modules = [module for name, module in list(sys.modules.items()) if name.startswith(FOLDER_PACKAGE)]
        code = [Path(file) for module in modules if (file := getattr(module, "__file__", None))]
        near = [file for pattern in ("*", "*/*.csv", "*/*.md") for file in self.path.glob(pattern)]
        stamps = {}
        for file in (*near, *(file for file in code if file.is_relative_to(self.path))):
            with suppress(OSError):
                if file.is_file() and not file.name.endswith(("-shm", ".log")):
                    stamps[file] = file.stat().st_mtime_ns, file.stat().st_size
        return stamps
