"""The runs that the viewer shows, by name."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.run_store import FILE_NAME, RunStore, holds_run
from thinkingbox.reports.analysis.results import Results, headline
from thinkingbox.reports.analysis.scores import Scores
from thinkingbox.reports.analysis.summary import Summary, summarise
from thinkingbox.reports.web.urls import run_address

_KEPT_RUNS = 4


@dataclass(frozen=True)
class Listed:
    name: str
    plan: Plan | None = None
    scores: Scores | None = None
    problem: str = ""
    """Why it could not be read."""


@dataclass(frozen=True)
class Read:
    edition: str
    results: Results
    summary: Summary


class RunIndex:
    """It looks at the folders each time, so a run that starts later shows too."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [folder.parent if folder.name == FILE_NAME else folder for folder in folders]
        for folder in self._folders:
            if not folder.is_dir():
                raise InputError(f"There is no folder {folder}. Name a run, or a folder of runs.")
        self._listed: dict[Path, tuple[str, Plan, Scores]] = {}
        self._read: OrderedDict[Path, Read] = OrderedDict()
        self._reading = threading.Lock()

    def first_page(self) -> str:
        only_one = len(self._folders) == 1 and holds_run(self._folders[0])
        return run_address(next(iter(self._runs()))) if only_one else "/"

    def open(self, name: str) -> RunStore:
        if name not in (runs := self._runs()):
            raise InputError(unknown("run", name, runs, "It may have been moved."))
        return RunStore.open(runs[name], thorough=False)

    def listing(self) -> list[Listed]:
        """The newest first."""
        runs = [self._list(name, folder) for name, folder in self._runs().items()]
        return sorted(runs, key=lambda run: -run.plan.created.timestamp() if run.plan else 0)

    def read(self, store: RunStore) -> Read:
        with self._reading:
            edition, known = edition_of(store), self._read.pop(store.folder, None)
            if known is None or known.edition != edition:
                results = Results(store)
                known = Read(edition, results, summarise(results))
            self._read[store.folder] = known
            if len(self._read) > _KEPT_RUNS:
                self._read.popitem(last=False)
            return known

    def _list(self, name: str, folder: Path) -> Listed:
        try:
            with RunStore.open(folder, thorough=False) as store:
                edition, known = edition_of(store), self._listed.get(folder)
                if known is None or known[0] != edition:
                    known = self._listed[folder] = edition, store.plan, headline(store)
        except InputError as error:
            return Listed(name, problem=str(error))
        return Listed(name, *known[1:])

    def _runs(self) -> dict[str, Path]:
        files = (file for top in self._folders for pattern in ("", "*/") for file in top.glob(pattern + FILE_NAME))
        return names_for(sorted({file.parent.resolve() for file in files}))


def edition_of(store: RunStore) -> str:
    """It changes when the run does. A judge may add its answers to trials that are already there."""
    return f"{store.progress}-{(store.folder / FILE_NAME).stat().st_mtime_ns}"


def names_for(folders: Iterable[Path]) -> dict[str, Path]:
    """The shortest end of each path that tells it from the others. The paths are absolute, and all differ."""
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
