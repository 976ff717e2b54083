"""Keeps built tasks on disk, under a fingerprint of the code that built them. Losing it costs only time."""

import hashlib
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

from thinkingbox import plugins
from thinkingbox.records.data import digest, pack, unpack
from thinkingbox.records.task import Setting, Task
from thinkingbox.suite.domain import Domain

_KEPT_VERSIONS = 12
_FOLDERS = "tasks-" + "[0-9a-f]" * 16


def cache_root() -> Path:
    return Path(os.environ.get("THINKINGBOX_CACHE") or user_cache_path("thinkingbox"))


@cache
def folder_of(domain: Domain) -> Path:
    modules = [*domain.modules, *domain.sandbox.modules, *domain.sandbox.user_modules]
    return folder_for([domain.procedure.__module__, *(module.__name__ for module in modules)], [domain.sandbox.policy])


def folder_for(modules: Iterable[str], others: Iterable[Path]) -> Path:
    """For tasks that are built by the engine, the checks, the packages of these modules, and these other files."""
    names = [__name__, *modules, *(point.module for point in plugins.installed("check").values())]
    files: set[Path] = set()
    for package in {name.partition(".")[0] for name in names}:
        if (spec := find_spec(package)) and spec.origin:
            folders = map(Path, spec.submodule_search_locations or [])
            files |= {Path(spec.origin), *(file for folder in folders for file in folder.rglob("*"))}
    # A manifest (JSON) lists tasks, and has no part in building them.
    sources = [
        file for file in files if file.is_file() and file.suffix != ".json" and file.parent.name != "__pycache__"
    ]
    hashes = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in [*sources, *others])
    root = cache_root()
    folder = root / f"tasks-{digest([hashes, sys.version_info[:2], version('pydantic'), version('sqlmodel')])}"
    with suppress(OSError):
        if not folder.exists():
            for old in sorted(root.glob(_FOLDERS), key=lambda old: old.stat().st_mtime)[: 1 - _KEPT_VERSIONS]:
                shutil.rmtree(old)
    return folder


@lru_cache(maxsize=16)
def _setting(file: Path) -> Setting:
    return Setting.model_validate(unpack(file.read_bytes()))


def _write(file: Path, data: bytes) -> None:
    draft = file.with_suffix(f".{uuid4().hex}")
    draft.write_bytes(data)
    draft.replace(file)


def _file(folder: Path, key: str) -> Path:
    return folder / f"{digest(key)}.task"


def is_cached(folder: Path, key: str) -> bool:
    return os.access(_file(folder, key), os.R_OK)


def cached(folder: Path, key: str, build: Callable[[], Task]) -> Task:
    file = _file(folder, key)
    with suppress(OSError, ValueError, KeyError, zlib.error):
        data = unpack(file.read_bytes())
        return Task.from_plain(data, _setting(folder / f"{data['setting']}.setting"))
    task = build()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        shared = folder / f"{task.setting.hash}.setting"
        if file.exists() or not shared.exists():  # If the task was there, it may be the setting that is damaged.
            _write(shared, pack(task.setting.plain()))
        _write(file, pack(task.plain()))
    return task
