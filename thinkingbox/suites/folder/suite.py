"""A suite in a folder: the tasks that its scenarios generate, and one task for each file under `tasks/`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.importing import FOLDER_PACKAGE
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.processes import parallel_map
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.domain.generation.build_task import Draw, build_from_draw
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.training_ids import TRAINING_ID, training_draw
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.grading.check_lookup import OwnCheck
from thinkingbox.suites.folder.broken_suite import raise_with_task_errors
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.clocks import real_days
from thinkingbox.suites.folder.expiry import ExpiryGuard, expiry_message
from thinkingbox.suites.folder.ignore_block import UnstableColumn, report_columns
from thinkingbox.suites.folder.judged_tasks import file_needs_judge, read_suite_judging
from thinkingbox.suites.folder.manifest import data_files_of, read_manifest_parts
from thinkingbox.suites.folder.real_day import with_servers_day
from thinkingbox.suites.folder.task_files.checks import with_suite_checks
from thinkingbox.suites.folder.task_files.listing import find_task_files, read_workflows
from thinkingbox.suites.folder.task_files.playback.own_wording import wording_columns
from thinkingbox.suites.folder.task_files.reading import read_task
from thinkingbox.suites.folder.toolsets.interface import Toolset
from thinkingbox.suites.folder.toolsets.sandbox import SandboxToolset
from thinkingbox.suites.interface import TASKS_WORTH_WORKERS, Suite, with_link_targets
from thinkingbox.suites.selection import TaskListing

TASKS = "tasks"
_opened: dict[Path, "FolderSuite"] = {}
"""A cache by manifest, since opening a suite runs its code and may start its server."""


class FolderSuite(Suite):
    """The suite whose `suite.yaml` is at `place`."""

    server_draws_random_ids = True

    def __init__(self, place: str, today: date | None = None) -> None:
        """`today` is the day that relative dates count from, if that is not the real one."""
        super().__init__(place)
        self.folder = Path(place).parent
        errors = ErrorCollector()
        manifest = read_manifest_parts(Path(place), today, errors)
        with errors:
            judging = read_suite_judging(Path(place))
        if errors:
            files = find_task_files(self.folder / TASKS, lambda _: False, errors)
            raise_with_task_errors(errors, files.values(), manifest.toolset, manifest.rules)
        self._toolset = manifest.complete_toolset()
        self._data_files = data_files_of(Path(place))
        self._toolset.judging = judging
        self.name = self._toolset.name
        self._opened_stamps = self._file_stamps()
        self._on_other_days: dict[date, FolderSuite] = {}
        self._expiry = ExpiryGuard(self._toolset.clock, partial(self.reload, fresh=None))
        self._files: dict[str, Path] = {}
        self._cache = BuildCache(place)

    @classmethod
    def open(cls, place: str) -> "FolderSuite":
        """The suite is read again once one of its files has changed or the day is over, as happens in a notebook."""
        manifest = Path(place).resolve()
        suite = _opened.get(manifest)
        if suite is None or suite._opened_stamps != suite._file_stamps() or not suite._is_of_today():
            suite = _opened[manifest] = cls(str(manifest))
        return suite

    @property
    def toolset(self) -> Toolset:
        return self._toolset

    @property
    def reference(self) -> str:
        return str(self.folder)

    def list_tasks(self) -> list[TaskListing]:
        """If a file cannot even be listed, the other files are built too, so that all errors come at once."""
        errors = ErrorCollector()
        files = self._find_files(errors)
        workflows = read_workflows(files, errors)
        if errors:
            with errors:
                self.check_files(list(files), workers=1)
            errors.raise_any()
        tasks = [TaskListing(slot.id, self.name, slot.workflow, slot.level) for slot in self._toolset.slots.values()]
        tasks += [TaskListing(task_id, self.name, workflow) for task_id, workflow in workflows.items()]
        if not tasks:
            raise InputError(f"{self.folder} has no task. Put a YAML or JSON file for each in {self.folder / TASKS}.")
        return tasks

    def load_tasks(self, ids: Sequence[str], fresh: str | None = None, workers: int = 1) -> Iterator[Task]:
        """Yield the tasks that can be built, and then raise the errors of all the others."""
        self.check_fresh(ids, fresh)
        return self._build_all(ids, fresh, workers, self._cache)

    def check_files(self, ids: Sequence[str], workers: int, *, rebuild: bool = False) -> None:
        cache = replace(self._cache, is_rebuilding=rebuild)
        files = [task_id for task_id in ids if not self._slot_named(task_id)]
        for _ in self._build_all(files, None, workers, cache):
            pass

    def build_task(self, task_id: str, fresh: str | int | None) -> Task:
        return self._build(task_id, fresh, self._cache)

    def build_uncached(self, task_id: str) -> Task:
        return self._build(task_id, None, BuildCache())

    def draw(self, task_id: str, fresh: str | int | None = None) -> Draw | None:
        """The draw keeps the id that it was asked for by, even if that is a position. Scenarios have training tasks too."""
        slot = self._slot_named(task_id)
        first = next(iter(self._toolset.slots.values()), None)
        training = TRAINING_ID.fullmatch(task_id)
        if first and training and training["domain"] == self.name and not self._file_of(task_id):
            return training_draw(first.domain, training)
        return replace(Draw.of(slot, fresh), id=task_id) if slot else None

    def reload(self, stored: Task, fresh: str | None) -> Task:
        return Suite.reload(self._on(stored.today), stored, fresh)

    def first_changed(self, entries: Sequence[TaskEntry], plan: Plan) -> str | None:
        """A task that follows the real day is built for the day on which the run began."""
        began = plan.created.astimezone(self._toolset.clock.now.tzinfo).date()
        tasks = self.load_tasks([entry.id for entry in entries], plan.fresh)
        for entry, task in zip(entries, tasks, strict=True):
            if task.hash == entry.hash:
                continue
            if task.today in (None, began):
                return entry.id
            then = self._on(began).load_task(entry.id, plan.fresh)
            if self._toolset.uses_real_clock and (then.relative_dates or then.hash != entry.hash):
                raise InputError(f"The run cannot be resumed. {expiry_message(then)}")
            if then.hash != entry.hash:
                return entry.id
        return None

    def has_expired(self, task: Task) -> bool:
        return self._toolset.uses_real_clock and self._expiry.has_expired(task)

    def check_fresh(self, ids: Sequence[str], fresh: str | int | None) -> None:
        if fresh is None:
            return
        for task_id in ids:
            if not self._slot_named(task_id) and self._file_of(task_id):
                message = f"{task_id} is a task file, which has no fresh twin."
                if self._toolset.slots:
                    message += f" Select the tasks that scenarios make, with '{self.name}-*'."
                raise InputError(message)

    def check_plan(self, plan: Plan, *, remote: bool) -> None:
        if not isinstance(self._toolset, SandboxToolset):
            self._toolset.check_plan(plan, remote=remote)

    def tasks_needing_judge(self, ids: Sequence[str]) -> list[str]:
        files, judging = self._find_files(ErrorCollector()), self._toolset.judging
        return [i for i in ids if (file_needs_judge(files[i], judging) if i in files else judging.needs_judge)]

    def with_suite_settings(self, generated: Task) -> Task:
        judging = self._toolset.judging.for_task(Clock(generated.now))
        return with_suite_checks(judging.applied_to(generated), self._toolset)

    def find_check(self, name: str) -> OwnCheck | None:
        return self._toolset.rules.own_checks.get(name)

    def find_sandbox(self, domain: str) -> Sandbox | None:
        if isinstance(self._toolset, SandboxToolset) and domain == self.name:
            return self._toolset.sandbox
        return super().find_sandbox(domain)

    def sandbox_address(self, domain: str) -> str:
        if isinstance(self._toolset, SandboxToolset) and self._toolset.address:
            return self._toolset.address
        return super().sandbox_address(domain)

    def open_server(self, task: Task) -> AbstractAsyncContextManager[Backend]:
        toolset = self._on(task.today)._toolset
        if isinstance(toolset, SandboxToolset):
            return super().open_server(task)
        server = toolset.open_server(task)
        return self._expiry.guarding(task, server) if toolset.uses_real_clock else server

    def answer_paths(self) -> list[Path]:
        """The task files, the suite's own checks, and code that holds scenarios. The policy and the server stay readable."""
        paths = with_link_targets(self.folder / TASKS) + self._toolset.rules.files
        if self._toolset.slots:
            paths += self._imported_files()
        return paths

    def _on(self, today: date | None) -> "FolderSuite":
        """Return the suite as it is for a task that was built on this day."""
        if today is None or today == self._toolset.clock.opened_on:
            return self
        if today not in self._on_other_days:
            self._on_other_days[today] = FolderSuite(self.place, today)
        return self._on_other_days[today]

    def _is_of_today(self) -> bool:
        return self._toolset.clock.opened_on == real_days(self._toolset.clock)[0]

    def _build_all(self, ids: Sequence[str], fresh: str | None, workers: int, cache: BuildCache) -> Iterator[Task]:
        self._files = self._find_files(ErrorCollector())
        if not all(map(self._slot_named, ids)):
            self._require_setting(ids)
        if workers == 1 or len(ids) < TASKS_WORTH_WORKERS:
            results: Iterator[Task | InputError] = (self._build_or_error(task_id, fresh, cache) for task_id in ids)
        else:
            results = parallel_map(partial(_build_in_worker, self.place, fresh, cache), ids, workers)
        errors = ErrorCollector()
        wording: list[UnstableColumn] = []
        for built in results:
            if isinstance(built, InputError):
                errors.add(built)
            else:
                wording += wording_columns(built)
                yield self.attach(built)
        report_columns(wording, Path(self.place), errors)
        errors.raise_any()

    def _require_setting(self, ids: Sequence[str]) -> None:
        """Raise an error of the whole suite once, together with what can still be found in these tasks' files."""
        errors = ErrorCollector()
        with errors:
            _ = self._toolset.setting
        files = (self._files[task_id] for task_id in ids if task_id in self._files)
        raise_with_task_errors(errors, files, self._toolset, self._toolset.rules)

    def _build_or_error(self, task_id: str, fresh: str | None, cache: BuildCache) -> Task | InputError:
        try:
            return self._build(task_id, fresh, cache)
        except InputError as error:
            return error

    def _build(self, task_id: str, fresh: str | int | None, cache: BuildCache) -> Task:
        if draw := self.draw(task_id, fresh):
            return self.with_suite_settings(build_from_draw(draw))
        file = self._file_of(task_id)
        if file is None:
            known = [*(slot.position for slot in self._toolset.slots.values()), *self._files]
            raise InputError(unknown_name_message("task", task_id, known, "`thinkingbox tasks` lists them."))
        task = read_task(file, self._toolset, cache)
        return with_servers_day(task, self._toolset.clock) if self._toolset.uses_real_clock else task

    def _find_files(self, errors: ErrorCollector) -> dict[str, Path]:
        return find_task_files(self.folder / TASKS, lambda name: bool(self._slot_named(name)), errors)

    def _file_of(self, task_id: str) -> Path | None:
        """Return a task's file. The folder is listed again only if the file is not where it was."""
        if task_id not in self._files or not self._files[task_id].exists():
            errors = ErrorCollector()
            files = self._find_files(errors)
            errors.raise_any()
            self._files = files
        return self._files.get(task_id)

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
        for file in [*nearby, *self._data_files, *self._imported_files()]:
            with suppress(OSError):
                if file.is_file() and not file.name.endswith(("-shm", ".log")):
                    stamps[file] = file.stat().st_mtime_ns, file.stat().st_size
        return stamps


@lru_cache(maxsize=1)
def _open_in_worker(place: str) -> FolderSuite:
    return FolderSuite.open(place)


def _build_in_worker(place: str, fresh: str | None, cache: BuildCache, task_id: str) -> Task | InputError:
    return _open_in_worker(place)._build_or_error(task_id, fresh, cache)
