"""An in-memory cache of built tasks. The rollouts of a group all ask for one task at once, and it is built once."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.build_task import build_without_flips, without_flips
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.suites.installed.catalog import draw_of, is_built, load_task

_CACHE_SIZE = 512
"""The size of the cache, which is enough for all of the suite `core`."""
_LIVE_CACHE_SIZE = 128
"""Fewer live tasks are kept, since each starting database takes nearly 2 MB."""


@dataclass(frozen=True)
class ReadyTask:
    task: Task
    image: bytes = b""
    """The task's starting database, unless a suite's own server holds that."""


class ReadyTasks:
    def __init__(self, build: Callable[[str, str | None], Task], is_live: Callable[[str], bool]) -> None:
        """`build` takes a task's id and the seed of its twin."""
        self._build, self._is_live = build, is_live
        self._kept: LruCache[tuple[str, str | None], Future[ReadyTask]] = LruCache(_CACHE_SIZE)
        self._kept_live: LruCache[tuple[str, str | None], Future[ReadyTask]] = LruCache(_LIVE_CACHE_SIZE)
        self._lock = threading.Lock()
        self._builder = ThreadPoolExecutor(1, "thinkingbox-builder")

    async def get(self, task_id: str, fresh: str | None) -> ReadyTask:
        """Return a task. It is built in a thread, so that other episodes can continue meanwhile."""
        key = (task_id, fresh)
        kept = self._kept_live if self._is_live(task_id) else self._kept
        with self._lock:
            work = kept.get_or_create(key, lambda: self._builder.submit(self._prepare, *key))
        try:
            # One client that leaves must not cancel the task for the rest of its group.
            return work.result() if work.done() else await asyncio.shield(asyncio.wrap_future(work))
        except Exception:
            with self._lock:
                kept.discard(key)
            raise

    def _prepare(self, task_id: str, fresh: str | None) -> ReadyTask:
        task = self._build(task_id, fresh)
        return ReadyTask(task, starting_snapshot(task.sandbox, task.setting, task.rows))


@cache
def ready_tasks() -> ReadyTasks:
    """Return this process's cache of installed tasks."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=ready_tasks.cache_clear)
    return ReadyTasks(_build_installed, lambda task_id: draw_of(task_id).slot.level is not None)


def _build_installed(task_id: str, fresh: str | None) -> Task:
    draw = draw_of(task_id, fresh)
    return without_flips(load_task(task_id, fresh=fresh)) if is_built(draw) else build_without_flips(draw)
