"""Finds the runs that the viewer shows, names them, and caches what has been read of them."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.store.rounds import plan_so_far
from thinkingbox.base.store.run_files import RUN_FILE_NAME
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.wal_files import side_files
from thinkingbox.reports.analysis.comparability import suite_key
from thinkingbox.reports.analysis.comparison import compare_runs
from thinkingbox.reports.analysis.curve_bands import CurveBands, curve_bands
from thinkingbox.reports.analysis.pairing.tasks import pair_tasks
from thinkingbox.reports.analysis.results import RunResults, headline_scores
from thinkingbox.reports.analysis.scores import Scores
from thinkingbox.reports.analysis.summary import Summary, summarise
from thinkingbox.reports.web.compare_page import ComparisonView
from thinkingbox.reports.web.urls import run_url

_CACHED_RUNS = 4


@dataclass(frozen=True)
class RunListing:
    """One row of the list of runs."""

    name: str
    """The end of the run's path, by which the viewer's addresses name it."""
    folder: Path
    plan: Plan
    scores: Scores
    live: bool
    """Whether the run has live tasks."""
    task_set: str
    """A digest of the tasks' ids in a folder suite, whose wording may be under test, and of their hashes in any other."""
    task_versions: str
    """A digest of the tasks' hashes."""

    @classmethod
    def of(cls, name: str, store: RunStore) -> Self:
        plan, entries = plan_so_far(store), store.planned_entries()
        live = any(entry.level is not None for entry in entries)
        versions = digest(sorted(entry.hash for entry in entries))
        task_set = digest(sorted(entry.id for entry in entries)) if plan.has_folder_suite else versions
        return cls(name, store.folder, plan, headline_scores(store), live, task_set, versions)

    @property
    def title(self) -> str:
        return self.plan.name or self.name

    @property
    def suite(self) -> str:
        plan = self.plan
        return f"{plan.suite_name or plan.suite} {plan.suite_version or ''}".strip()

    @property
    def pass_all(self) -> float | None:
        """pass^k as a share. An experiment has none, since its trials mix agents."""
        return None if self.scores.all_k is None or self.plan.arms else self.scores.all_k / self.scores.tasks

    @cached_property
    def conditions(self) -> dict[str, object]:
        """What two runs of a suite must share for a trend to join them, by the name that its legend gives each."""
        plan = self.plan
        return {
            "suite": suite_key(plan),
            "agent": plan.agent.full_name,
            "tasks": (self.task_set, plan.fresh),
            "tools": None if plan.has_folder_suite else plan.fingerprint.get("tools"),
            "user": (plan.user_spec.label, plan.fingerprint.get("user")),
            "judge": plan.fingerprint.get("judge"),
            "limits": plan.limits.model_dump_json(),
            "options": (plan.hints, plan.agent.say_stdout, *plan.departures),
        }


@dataclass(frozen=True)
class LoadedRun:
    revision: str
    results: RunResults

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.results)

    @cached_property
    def bands(self) -> CurveBands | None:
        return curve_bands(self.results)


class RunIndex:
    """The runs in some folders, by name. Each call scans the folders again, so a run that starts later shows too."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = list(map(_folder_of, folders))
        for folder in self._folders:
            if not folder.is_dir():
                raise InputError(f"There is no folder {folder}. Name a run, or a folder of runs.")
        self._listed: dict[tuple[str, Path], tuple[object, RunListing]] = {}
        self._loaded: LruCache[Path, LoadedRun] = LruCache(_CACHED_RUNS)
        self._compared: LruCache[object, ComparisonView] = LruCache(1)
        self._same_tasks: dict[tuple[str, str], bool] = {}
        self._loading = threading.Lock()

    def page_of(self, folder: Path) -> str:
        """Return the address of the run in this folder, or that of the list of runs if the folder is not a run."""
        names = {path: name for name, path in self._runs().items()}
        name = names.get(_folder_of(folder).resolve())
        return run_url(name) if name else "/"

    def open(self, name: str) -> RunStore:
        return RunStore.open(self._folder(name), thorough=False)

    def listing(self, name: str) -> RunListing:
        return self._listing(name, self._folder(name))

    def listings(self) -> tuple[list[RunListing], list[str]]:
        """Return the runs that can be read, the newest first, and the reason why each of the others cannot."""
        runs, problems = [], []
        for name, folder in self._runs().items():
            try:
                runs.append(self._listing(name, folder))
            except InputError as error:
                problems.append(str(error))
        return sorted(runs, key=lambda run: (run.plan.created, run.name), reverse=True), problems

    def load(self, store: RunStore) -> LoadedRun:
        """Return a run's results, reading them again only if the run has changed."""

        def read() -> LoadedRun:
            return LoadedRun(revision, RunResults(store))

        with self._loading:
            revision = revision_of(store)
            if self._loaded.get_or_create(store.folder, read).revision != revision:
                self._loaded.discard(store.folder)
            return self._loaded.get_or_create(store.folder, read)

    def compare(self, a: str, b: str) -> ComparisonView:
        """Return the comparison of two runs, making it again only if one of them has changed."""
        with self.open(a) as store_a, self.open(b) as store_b:
            in_a, in_b = self.load(store_a), self.load(store_b)
        return self._compared.get_or_create(
            (store_a.folder, in_a.revision, store_b.folder, in_b.revision),
            lambda: ComparisonView.of(compare_runs(in_a.results, in_b.results), in_a.results, in_b.results),
        )

    def have_same_tasks(self, a: RunListing, b: RunListing) -> bool:
        """Return whether `compare` pairs every task of two runs that have the same `task_set`."""
        versions = a.task_versions, b.task_versions
        if a.task_versions != b.task_versions and versions not in self._same_tasks:
            try:
                with RunStore.open(a.folder, thorough=False) as one, RunStore.open(b.folder, thorough=False) as other:
                    self._same_tasks[versions] = not pair_tasks(RunResults(one), RunResults(other)).unpaired
            except InputError:  # The run's own page says what is wrong with it.
                return False
        return self._same_tasks.get(versions, True)

    def _folder(self, name: str) -> Path:
        runs = self._runs()
        if name not in runs:
            raise InputError(unknown_name_message("run", name, runs, "It may have been moved."))
        return runs[name]

    def _listing(self, name: str, folder: Path) -> RunListing:
        """Return a run's row. A run whose files have not changed is not even opened."""
        stamp = _stamp_of(folder)
        if (name, folder) not in self._listed or self._listed[name, folder][0] != stamp:
            with RunStore.open(folder, thorough=False) as store:
                self._listed[name, folder] = stamp, RunListing.of(name, store)
        return self._listed[name, folder][1]

    def _runs(self) -> dict[str, Path]:
        return shortest_names(sorted({run.resolve() for folder in self._folders for run in runs_in(folder)}))


def _folder_of(path: Path) -> Path:
    return path.parent if path.name == RUN_FILE_NAME else path


def _stamp_of(folder: Path) -> list[tuple[int, int]]:
    """Return the time and size of a run's file, and of the log that holds its latest trials while it is in progress."""
    stamp = []
    for file in (folder / RUN_FILE_NAME, *side_files(folder / RUN_FILE_NAME)):
        with suppress(OSError):
            status = file.stat()
            stamp.append((status.st_mtime_ns, status.st_size))
    return stamp


def runs_in(folder: Path) -> list[Path]:
    """Return the folder if it is a run, and every run directly inside it."""
    return [file.parent for pattern in (RUN_FILE_NAME, f"*/{RUN_FILE_NAME}") for file in folder.glob(pattern)]


def revision_of(store: RunStore) -> str:
    """Return a string that changes whenever the run does.

    It includes the file's time, because a judge may add its answers to trials that are already stored.
    """
    return f"{store.progress}-{(store.folder / RUN_FILE_NAME).stat().st_mtime_ns}"


def shortest_names(folders: Iterable[Path]) -> dict[str, Path]:
    """Name each folder by the shortest end of its path that is unique. The paths must be absolute and distinct."""
    lengths = dict.fromkeys(folders, 1)

    def name(folder: Path) -> str:
        return "/".join(folder.parts[1:][-lengths[folder] :]).encode(errors="backslashreplace").decode()

    while True:
        uses = Counter(map(name, lengths))
        alike = [folder for folder in lengths if uses[name(folder)] > 1 and lengths[folder] < len(folder.parts)]
        if not alike:
            return {name(folder): folder for folder in lengths}
        for folder in alike:
            lengths[folder] += 1
