"""Finds the files on this machine that hold the tasks' answers, so that they can be hidden from a command agent."""

import json
import math
import os
import re
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.metadata import EntryPoint
from importlib.util import cache_from_source, find_spec
from itertools import islice
from pathlib import Path
from urllib.parse import unquote, urlsplit

from platformdirs import user_cache_path

from thinkingbox.base import plugins
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.processes import private_temp_dir
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.run_files import RUN_FILE_NAME
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.live.domain import LiveDomain
from thinkingbox.runner.plan.provenance import recent_runs
from thinkingbox.suites.dataset import layout
from thinkingbox.suites.installed.catalog import domain_named
from thinkingbox.suites.installed.suite import InstalledSuite
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.task_cache import domain_cache_folder

_SECONDS_BETWEEN_SEARCHES = 5
_MAX_RECENT_RUNS = 200
_MAX_ENTRIES = 5_000
"""The search for runs reads this many entries at each depth, since a working folder may hold millions."""
_SHELL_HISTORIES = (".bash_history", ".zsh_history", ".local/share/fish/fish_history")
_LIBRARIES = ("site-packages", "dist-packages", "node_modules")


class AnswerFiles:
    """The places to hide from the commands of one run."""

    def __init__(self, plan: Plan, suite: Suite, domains: Collection[str] = ()) -> None:
        self._plan = plan
        self._suite = suite
        self._domains = domains
        self._working_folders = {Path(arm.agent.directory or ".").resolve() for arm in plan.arm_plans}
        self._places: list[Path] = []
        self._searched = -math.inf

    def places(self) -> list[Path]:
        """Return the paths to hide. Other runs may begin meanwhile, so the search is repeated every few seconds."""
        if time.monotonic() - self._searched > _SECONDS_BETWEEN_SEARCHES:
            found = [
                *self._fixed_places,
                *self._caches(),
                private_temp_dir(),
                *self._runs_and_datasets(),
                *_readable_disks(),
            ]
            self._places = list(dict.fromkeys(Path(os.path.realpath(place)) for place in found))
            self._searched = time.monotonic()
        return self._places

    @cached_property
    def _fixed_places(self) -> list[Path]:
        """The places that do not change during a run."""
        places = [*self._installed_tasks(), *self._suite_answers(), *self._copies_of_seed()]
        return [*places, *(objects for place in places for objects in _git_objects(place.resolve()))]

    def _suite_answers(self) -> Iterator[Path]:
        for path in self._suite.answer_paths():
            yield from _python_file(path) if path.suffix == ".py" else [path]

    def _installed_tasks(self) -> Iterator[Path]:
        """Yield each package that publishes a suite, whole.

        Of any other domain only the modules are hidden, since its package may hold the agent too.
        """
        suite_packages = {point.module.partition(".")[0]: point for point in plugins.installed("suite").values()}
        for package, point in suite_packages.items():
            yield from _files_of(package)
            # `pip install .` leaves a copy in the checkout, and a run is often started there.
            for top in [*self._working_folders, *_installed_from(point)]:
                copies = [folder for folder in _folders_below(top, depth=3) if folder.name == package]
                yield from (copy for copy in copies if (copy / "__init__.py").exists() and not self._is_needed(copy))
        for name, point in plugins.installed("domain").items():
            if point.module.partition(".")[0] not in suite_packages:
                for module in [point.module, *_modules_of_domain(name)]:
                    yield from _files_of(module)

    def _copies_of_seed(self) -> Iterator[Path]:
        """Yield the files that may hold the --fresh seed: shell histories, and experiment files in the working folder."""
        if self._plan.fresh is None:
            return
        yield from (Path(os.environ.get("HOME", "/"), name) for name in _SHELL_HISTORIES)
        setting = re.compile(rf"""\bfresh\s*=\s*["']?{re.escape(self._plan.fresh)}(?![^\s"',}}])""", re.IGNORECASE)
        for folder in self._working_folders:
            for file in folder.glob("*.toml"):
                with suppress(OSError):
                    if setting.search(file.read_text(encoding="utf-8", errors="replace")):
                        yield file

    def _caches(self) -> Iterator[Path]:
        with suppress(OSError):  # Only what exists can be hidden, and another run may be about to fill it.
            cache_root().mkdir(parents=True, exist_ok=True)
        for cache in (cache_root(), user_cache_path("thinkingbox")):
            if self._is_needed(cache):
                yield from self._own_cache_folders
                yield from cache.glob("tasks-*")
            else:
                yield cache

    @cached_property
    def _own_cache_folders(self) -> list[Path]:
        """The cache folders of this run's domains. They are made now, since tasks may be built while a command runs."""
        if not isinstance(self._suite, InstalledSuite):
            return []
        folders = list(filter(None, (domain_cache_folder(domain_named(name)) for name in self._domains)))
        for folder in folders:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
        return folders

    def _runs_and_datasets(self) -> Iterator[Path]:
        """Yield the stores of nearby runs and the tasks of datasets. An agent may still keep its logs in a run's folder."""
        folders = recent_runs(_MAX_RECENT_RUNS)
        if self._plan.folder:
            folders += [Path(self._plan.folder), *_folders_below(Path(self._plan.folder).parent, depth=1)]
        for folder in self._working_folders:
            folders += [*_folders_below(folder, depth=3), *_folders_below(folder.parent, depth=2)]
        for folder in dict.fromkeys(folders):
            with suppress(OSError):
                if (folder / RUN_FILE_NAME).exists():
                    yield from folder.glob(f"{RUN_FILE_NAME}*")
                    yield folder / f"{RUN_FILE_NAME}-wal"
                if (folder / layout.MANIFEST).exists():
                    yield from (folder / layout.TASKS).glob("*.parquet")

    def _is_needed(self, folder: Path) -> bool:
        """Return whether the folder holds something that every command needs."""
        needed = [*self._working_folders, Path(sys.prefix), private_temp_dir(), Path(os.environ.get("HOME", "/"))]
        return any(path.resolve().is_relative_to(folder.resolve()) for path in needed)


def _files_of(module: str) -> Iterator[Path]:
    """Yield the file or the folder of an installed module, without importing it."""
    top, *inner = module.split(".")
    spec = find_spec(top)
    if spec and spec.submodule_search_locations:
        for root in spec.submodule_search_locations:
            yield Path(root, *inner)
            if inner:
                yield from _python_file(Path(root, *inner).with_suffix(".py"))
    elif spec and spec.origin:
        yield from _python_file(Path(spec.origin))


def _modules_of_domain(name: str) -> list[str]:
    try:
        domain: Domain = plugins.load("domain", name)
    except Exception:  # A broken third-party domain must not stop a run that has no use for it.
        return []
    modules = [module.__name__ for module in domain.modules]
    if isinstance(domain, LiveDomain):  # It has no procedure. Its requests and hazards hold the solutions.
        planters = [*domain.requests, *(hazard.plant for hazard in domain.hazards)]
        return [*modules, *(planter.__module__ for planter in planters)]
    return [domain.procedure.__module__, *modules]


def _installed_from(point: EntryPoint) -> list[Path]:
    """Return the checkout from which pip installed the entry point's distribution, if there is one."""
    note = point.dist.read_text("direct_url.json") if point.dist else None
    address = urlsplit(json.loads(note)["url"] if note else "")
    return [Path(unquote(address.path))] if address.scheme.endswith("file") else []


def _python_file(file: Path) -> list[Path]:
    return [file, *Path(cache_from_source(str(file))).parent.glob(f"{file.stem}.*.pyc")]


def _git_objects(place: Path) -> Iterator[Path]:
    """Yield the object store of each git repository that tracks the place, since `git diff` would print what is hidden."""
    for root in place.parents:
        with suppress(OSError):
            git = root / ".git"
            if git.is_file():  # The root is a worktree or a submodule.
                git = root / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
            if bytes(place.relative_to(root)) in (git / "index").read_bytes():
                if (git / "commondir").exists():
                    git = git / os.fsdecode((git / "commondir").read_bytes()).strip()
                yield git / "objects"


def _folders_below(top: Path, depth: int) -> Iterator[Path]:
    level = [top]
    yield top
    for _ in range(depth):
        entries = islice((entry for folder in level for entry in _entries(folder)), _MAX_ENTRIES)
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
    """Return the block devices that this user can read, since root could read any file from its disk."""
    return [device for device in Path("/dev").iterdir() if device.is_block_device() and os.access(device, os.R_OK)]
