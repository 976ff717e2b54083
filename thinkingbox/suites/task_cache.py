"""Caches built tasks on disk, under a digest of the code that built them. Losing the cache costs only time."""

# A `Path` for each source file would slow the start of every command.
# ruff: noqa: PTH113, PTH118, PTH119, PTH123, PTH204

import hashlib
import os
import re
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from thinkingbox.base import plugins
from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import digest, pack, unpack
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.generation.manifest import CORE, manifest_path
from thinkingbox.suites.task_summary import TaskSummary

_KEPT_VERSIONS = 12
_FOLDERS = "tasks-" + "[0-9a-f]" * 16
_OUR_FILE = re.compile(r"[0-9a-f]{16}\.(task|setting|summary)|\.thinkingbox-[0-9a-f]{16}\.(draft|lock)")
"""The name of a cached task, setting or summary, or of what a killed writer leaves of one."""


@cache
def domain_cache_folder(domain: Domain) -> Path | None:
    """Return the cache folder of a domain's tasks, or None if its files may differ from the code that is running."""
    return present_cache_folder(domain)


def present_cache_folder(domain: Domain) -> Path | None:
    """Return what `domain_cache_folder` does, but for the files as they are now, and not as they were at first."""
    functions = filter(None, [domain.procedure, domain.populate])
    modules = [
        *(module.__name__ for module in (*domain.modules, *domain.sandbox.modules, *domain.sandbox.user_modules)),
        *(function.__module__ for function in functions),
    ]
    if domain.name in plugins.installed("domain"):
        modules.append(plugins.installed("domain")[domain.name].module)
    # A module outside a package may read or import any file near it. With a manifest, `validate` sees such a change.
    if domain.pinned_ids is None and not all(map(_is_in_package, modules)):
        return None
    sources = _sources(modules, [domain.sandbox.policy])
    # In a notebook, a file may have been edited after it was imported. This process then still builds the old tasks.
    if any(domain.loaded_at < os.path.getmtime(file) <= time.time() for file in sources.values()):
        return None
    return _folder_named_for(sources)


def cache_folder_for(modules: Iterable[str], others: Iterable[Path]) -> Path:
    """Return the cache folder for tasks that depend on the engine, the checks, these modules' packages and these files."""
    return _folder_named_for(_sources(modules, others))


def _is_in_package(module: str) -> bool:
    spec = find_spec(module.partition(".")[0])
    return spec is not None and spec.submodule_search_locations is not None


def _sources(modules: Iterable[str], others: Iterable[Path]) -> dict[str, str]:
    """Return the source files, each under a name that is the same wherever its package is installed."""
    names = [__name__, *modules, *(point.module for point in plugins.installed("check").values())]
    files = {f"{number}/{file.name}": str(file) for number, file in enumerate(sorted(others))}
    for package in {name.partition(".")[0] for name in names}:
        spec = find_spec(package)
        if spec and spec.submodule_search_locations:
            for number, folder in enumerate(spec.submodule_search_locations):
                files |= {f"{package}/{number}/{file.removeprefix(folder)}": file for file in _files_under(folder)}
        elif spec and spec.origin:
            files[package] = spec.origin
    # Our manifests only name tasks, and a task's key holds both its id and its variant. Other JSON may be a domain's data.
    manifests = set(map(str, manifest_path(CORE).parent.glob("*.json")))
    return {name: file for name, file in files.items() if file not in manifests and os.path.isfile(file)}


def _files_under(root: str) -> Iterator[str]:
    """Yield paths as text, since making a `Path` of each of a thousand files takes longer than reading them."""
    for folder, _, names in os.walk(root):
        if os.path.basename(folder) != "__pycache__":
            yield from (os.path.join(folder, name) for name in names)


def _folder_named_for(sources: dict[str, str]) -> Path:
    hashes = {}
    for name, path in sources.items():
        with open(path, "rb", buffering=0) as file:
            hashes[name] = hashlib.sha256(file.read()).hexdigest()
    root = cache_root()
    folder = root / f"tasks-{digest([hashes, sys.version_info[:2], version('pydantic'), version('sqlmodel')])}"
    with suppress(OSError):
        if not folder.exists():
            _prune(root)
    return folder


def _prune(root: Path) -> None:
    """Make room for one more version. The root may be any folder of the user's, so only our own files are deleted."""
    folders = [folder for folder in root.glob(_FOLDERS) if folder.is_dir() and not folder.is_symlink()]
    for folder in sorted(folders, key=lambda folder: folder.stat().st_mtime)[: 1 - _KEPT_VERSIONS]:
        ours = [file for file in folder.iterdir() if _OUR_FILE.fullmatch(file.name)]
        with suppress(OSError):
            for file in ours:
                file.unlink()
            if ours:
                folder.rmdir()


@lru_cache(maxsize=16)
def _setting(file: Path) -> Setting:
    return Setting.model_validate(unpack(file.read_bytes()))


def _file(folder: Path, key: str) -> Path:
    return folder / f"{digest(key)}.task"


def is_cached(folder: Path, key: str) -> bool:
    return os.access(_file(folder, key), os.R_OK)


def cached_summary(folder: Path, key: str) -> TaskSummary | None:
    """Return a task's summary, or None if it is missing or damaged."""
    try:
        return TaskSummary.model_validate(unpack(_file(folder, key).with_suffix(".summary").read_bytes()))
    except (OSError, ValueError, zlib.error):
        return None


def store_summary(folder: Path, key: str, summary: TaskSummary) -> None:
    with suppress(OSError, InputError):
        write_file(_file(folder, key).with_suffix(".summary"), pack(summary.plain()), replace=True)


def load_or_build(folder: Path, key: str, build: Callable[[], Task]) -> Task:
    """Return a task from the cache, or build it and store it there. A damaged entry is built again."""
    file = _file(folder, key)
    with suppress(OSError, ValueError, KeyError, zlib.error):
        data = unpack(file.read_bytes())
        return Task.from_plain(data, _setting(folder / f"{data['setting']}.setting"))
    task = build()
    with suppress(OSError, InputError):
        shared = folder / f"{task.setting.hash}.setting"
        if file.exists() or not shared.exists():  # If the task was there, it may be the setting that is damaged.
            write_file(shared, pack(task.setting.plain()), replace=True)
        write_file(file, pack(task.plain()), replace=True)
    store_summary(folder, key, TaskSummary.of(task, None))
    return task
