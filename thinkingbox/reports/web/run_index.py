"""Finds the runs that the viewer shows, names them, and caches what has been read of them."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.run_store import RUN_FILE_NAME, RunStore
from thinkingbox.reports.analysis.results import RunResults, headline_scores
from thinkingbox.reports.analysis.scores import Scores
from thinkingbox.reports.analysis.summary import Summary, summarise
from thinkingbox.reports.web.urls import run_url

_CACHED_RUNS = 4


@dataclass(frozen=True)
class RunListing:
    """One row of the list of runs."""

    name: str
    plan: Plan | None = None
    scores: Scores | None = None
    live: bool = False
    """Whether the run has live tasks."""
    problem: str = ""
    """The reason why the run could not be read."""


@dataclass(frozen=True)
class LoadedRun:
    revision: str
    results: RunResults
    summary: Summary


class RunIndex:
    """The runs in some folders, by name. Each call scans the folders again, so a run that starts later shows too."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = list(map(_folder_of, folders))
        for folder in self._folders:
            if not folder.is_dir():
                raise InputError(f"There is no folder {folder}. Name a run, or a folder of runs.")
        self._listed: dict[Path, tuple[str, Plan, Scores, bool]] = {}
        self._loaded: LruCache[Path, LoadedRun] = LruCache(_CACHED_RUNS)
        self._loading = threading.Lock()

    def page_of(self, folder: Path) -> str:
        """Return the address of the run in this folder, or that of the list of runs if the folder is not a run."""
        names = {path: name for name, path in self._runs().items()}
        name = names.get(_folder_of(folder).resolve())
        return run_url(name) if name else "/"

    def open(self, name: str) -> RunStore:
        runs = self._runs()
        if name not in runs:
            raise InputError(unknown_name_message("run", name, runs, "It may have been moved."))
        return RunStore.open(runs[name], thorough=False)

    def listings(self) -> list[RunListing]:
        """Return every run, the newest first."""
        runs = [self._listing(name, folder) for name, folder in self._runs().items()]
        return sorted(runs, key=lambda run: -run.plan.created.timestamp() if run.plan else 0)

    def load(self, store: RunStore) -> LoadedRun:
        """Return a run's results, reading them again only if the run has changed."""

        def read() -> LoadedRun:
            results = RunResults(store)
            return LoadedRun(revision, results, summarise(results))

        with self._loading:
            revision = revision_of(store)
            if self._loaded.get_or_create(store.folder, read).revision != revision:
                self._loaded.discard(store.folder)
            return self._loaded.get_or_create(store.folder, read)

    def _listing(self, name: str, folder: Path) -> RunListing:
        try:
            with RunStore.open(folder, thorough=False) as store:
                revision = revision_of(store)
                if folder not in self._listed or self._listed[folder][0] != revision:
                    live = any(entry.level is not None for entry in store.entries())
                    self._listed[folder] = revision, store.plan, headline_scores(store), live
        except InputError as error:
            return RunListing(name, problem=str(error))
        _, plan, scores, live = self._listed[folder]
        return RunListing(name, plan, scores, live)

    def _runs(self) -> dict[str, Path]:
        return shortest_names(sorted({run.resolve() for folder in self._folders for run in runs_in(folder)}))


def _folder_of(path: Path) -> Path:
    return path.parent if path.name == RUN_FILE_NAME else path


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
