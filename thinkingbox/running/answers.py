"""Finds the files on this machine that hold answers, so that they can be hidden from a command."""

import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import cache_from_source, find_spec
from itertools import islice
from pathlib import Path

from platformdirs import user_cache_path

from thinkingbox import plugins
from thinkingbox.dataset import layout
from thinkingbox.importing import FOLDER_PACKAGE
from thinkingbox.processes import private_temp
from thinkingbox.records.run import Plan
from thinkingbox.records.store import FILE_NAME
from thinkingbox.running.provenance import recent_runs
from thinkingbox.sources import BENCH, is_dataset, open_dataset, reopen
from thinkingbox.suite.cache import cache_root

_SECONDS_BETWEEN_SEARCHES = 5
_MOST_RECENT_RUNS = 200
_MOST_ENTRIES = 5_000
"""The search for runs reads this many entries at each depth, since a working folder may hold millions."""
_LIBRARIES = ("site-packages", "dist-packages", "node_modules")


class Answers:
    """The places to hide from the commands of one run. The run's suite must be open in this process."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._working_folders = {Path(arm.agent.directory or ".").resolve() for arm in plan.by_arm}
        self._places: list[Path] = []
        self._searched = -math.inf

    def places(self) -> list[Path]:
        """Other runs begin while this one goes on, so they are looked for again every few seconds."""
        if time.monotonic() - self._searched > _SECONDS_BETWEEN_SEARCHES:
            found = [*self._tasks, *self._caches(), private_temp(), *self._runs_and_datasets(), *_readable_disks()]
            self._places = list(dict.fromkeys(Path(os.path.realpath(place)) for place in found))
            self._searched = time.monotonic()
        return self._places

    @cached_property
    def _tasks(self) -> list[Path]:
        places = [*self._installed_tasks(), *_suite_tasks(self._plan)]
        return [*places, *(objects for place in places for objects in _git_objects(place.resolve()))]

    def _installed_tasks(self) -> Iterator[Path]:
        """A domain's procedure and scenarios stand beside the module that declares it, so its whole package goes."""
        for module in sorted({point.module for point in plugins.installed("domain").values()}):
            top, *inner = module.split(".")
            spec = find_spec(top)
            if spec is None:
                continue
            if not spec.submodule_search_locations:
                yield from _python_file(Path(str(spec.origin)))
            for root in spec.submodule_search_locations or ():
                package, own = Path(root, *inner[:-1]), Path(root, *inner)
                if self._is_needed(package):
                    yield from [own, *_python_file(own.with_suffix(".py"))]
                else:
                    yield package

    def _caches(self) -> Iterator[Path]:
        with suppress(OSError):  # Only what exists can be hidden, and another run may be about to fill it.
            cache_root().mkdir(parents=True, exist_ok=True)
        for cache in (cache_root(), user_cache_path("thinkingbox")):
            yield from cache.glob("tasks-*") if self._is_needed(cache) else [cache]

    def _runs_and_datasets(self) -> Iterator[Path]:
        """Only a run's store is hidden, so an agent may keep its logs in the run's folder."""
        folders = recent_runs(_MOST_RECENT_RUNS)
        if self._plan.folder:
            folders += [Path(self._plan.folder), *_folders_below(Path(self._plan.folder).parent, depth=1)]
        for folder in self._working_folders:
            folders += [*_folders_below(folder, depth=3), *_folders_below(folder.parent, depth=2)]
        for folder in dict.fromkeys(folders):
            with suppress(OSError):
                if (folder / FILE_NAME).exists():
                    yield from folder.glob(f"{FILE_NAME}*")
                    yield folder / f"{FILE_NAME}-wal"
                if (folder / layout.MANIFEST).exists():
                    yield from (folder / layout.TASKS).glob("*.parquet")

    def _is_needed(self, folder: Path) -> bool:
        """Whether the folder holds something that any command needs."""
        needed = [*self._working_folders, Path(sys.prefix), private_temp(), Path(os.environ.get("HOME", "/"))]
        return any(path.resolve().is_relative_to(folder.resolve()) for path in needed)


def _suite_tasks(plan: Plan) -> Iterator[Path]:
    """The answers of a suite that is not installed. Its policy and its server stay readable."""
    from thinkingbox.own.folder import TASKS, Folder

    suite = reopen(plan)
    if isinstance(suite, Folder):
        yield from _with_link_targets(suite.path / TASKS)
        if suite.ground.slots:  # Scenarios and a procedure in its code give the answers.
            for name, module in list(sys.modules.items()):
                file = getattr(module, "__file__", None) if name.startswith(FOLDER_PACKAGE) else None
                if file and Path(file).is_relative_to(suite.path):
                    yield from _python_file(Path(file))
    elif suite:
        yield Path(plan.suite.removeprefix(f"{BENCH}:"), "dataset")
    elif is_dataset(plan.suite):
        yield from _with_link_targets(open_dataset(plan.suite).folder / layout.TASKS)


def _python_file(file: Path) -> list[Path]:
    return [file, *Path(cache_from_source(str(file))).parent.glob(f"{file.stem}.*.pyc")]


def _with_link_targets(folder: Path) -> list[Path]:
    """The files of a dataset from the Hub are links into its cache."""
    return [folder, *(link for link in folder.rglob("*") if link.is_symlink())]


def _git_objects(place: Path) -> Iterator[Path]:
    """The history of a repository that tracks the place. `git diff` would print all that is hidden, as deleted."""
    for root in place.parents:
        with suppress(OSError):
            git = root / ".git"
            if git.is_file():  # A worktree or a submodule.
                git = root / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
            if bytes(place.relative_to(root)) in (git / "index").read_bytes():
                if (git / "commondir").exists():
                    git = git / os.fsdecode((git / "commondir").read_bytes()).strip()
                yield git / "objects"


def _folders_below(top: Path, depth: int) -> Iterator[Path]:
    level = [top]
    yield top
    for _ in range(depth):
        entries = islice((entry for folder in level for entry in _entries(folder)), _MOST_ENTRIES)
        level = [Path(entry.path) for entry in entries if _may_hold_runs(entry)]
        yield from level


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from entries


def _may_hold_runs(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(".") or entry.name in _LIBRARIES or entry.path in ("/proc", "/sys", "/dev"):
        return False
    try:
        return entry.is_dir()
    except OSError:
        return False


def _readable_disks() -> list[Path]:
    """Root could read any file from its disk."""
    return [device for device in Path("/dev").iterdir() if device.is_block_device() and os.access(device, os.R_OK)]
