"""Builds a run's remaining tasks while its trials run.

Building is bound by the CPU, so a run with several workers does it in other processes. They pack each task too, and
the driver's event loop, which may have requests in flight, only inserts the bytes. A run with one worker starts none.
"""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from functools import partial

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.packing import PackedTask
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.runner.building.builder import Order
from thinkingbox.runner.building.late_pairing import paired_plan
from thinkingbox.runner.building.requirements import require_runnable
from thinkingbox.runner.building.sources import BuilderDied, built_elsewhere, built_here
from thinkingbox.runner.plan.build_plan import allow_source_to_change, completed_plan, mark_unbuilt
from thinkingbox.suites.interface import Suite

_HEAD_START = 20.0
"""The most seconds for which the first trials have the machine to themselves."""


class BackgroundBuild:
    """The building of the tasks with these ids, shared between a number of processes. Call `begin`, and then `run`.

    `source` is the suite's digest of what all the run's tasks are built from. With 0 `processes`, this one builds.
    """

    def __init__(self, store: RunStore, suite: Suite, ids: list[str], source: str, processes: int) -> None:
        self._store = store
        self._suite = suite
        self._plan = store.plan
        self._ids = list(ids)
        self._source = source
        self._processes = processes
        self._unbuilt = self._untried = len(ids)
        self._errors = ErrorCollector()
        self._is_needed = asyncio.Event()

    async def begin(self) -> TaskEntry | None:
        """Make the store ready for trials. If it has no task, build the first in this process, and return its entry.

        No trial is in flight yet, and a new process would take longer to start than the task takes to build.
        """
        first = None
        if len(self._ids) == len(self._plan.tasks):
            task = await asyncio.to_thread(self._suite.load_task, self._ids.pop(0), self._plan.fresh)
            self._store.add_task(require_runnable(task, has_judge=self._plan.judge is not None))
            self._unbuilt = self._untried = len(self._ids)
            first = TaskEntry.of(task)
        mark_unbuilt(self._store, self._suite, self._source)
        return first

    @property
    def is_held_back(self) -> bool:
        """Whether the first trials still have their head start."""
        return not self._is_needed.is_set()

    def hurry(self) -> None:
        """End the head start, since a trial has finished or there is room for more."""
        self._is_needed.set()

    def describe(self) -> str:
        """Return a few words for the progress line, or nothing once the building has ended."""
        total = len(self._plan.tasks)
        return f"{total - self._unbuilt:,} of {total:,} tasks built" if self._untried else ""

    async def run(self, on_built: Callable[[TaskEntry], object], on_failure: Callable[[], object]) -> None:
        """Store each task as it is built. After a failure, the others are still tried, to find every error at once."""
        await self._wait_until_needed(_HEAD_START)
        self._is_needed.set()
        shares = max(1, self._processes)
        async with asyncio.TaskGroup() as group:
            for start in range(min(shares, len(self._ids))):
                group.create_task(self._build(self._ids[start::shares], on_built, on_failure))
        if self._errors and not self._untried:
            allow_source_to_change(self._store)

    def raise_errors(self) -> None:
        self._errors.raise_any()

    async def _build(
        self, ids: list[str], on_built: Callable[[TaskEntry], object], on_failure: Callable[[], object]
    ) -> None:
        order = Order(self._plan.suite, ids, self._plan.fresh, has_judge=self._plan.judge is not None)
        if self._processes:
            # The agent or its model may need this machine's CPU, and its time is limited.
            results = built_elsewhere(order, low_priority=self._plan.agent.kind != "baseline")
        else:
            results = built_here(order, self._rest)
        async with aclosing(results):
            try:
                async for result in results:
                    self._untried -= 1
                    if isinstance(result, InputError):
                        self._errors.add(result)
                        on_failure()
                    else:
                        await self._add(result)
                        on_built(result.entry)
            except BuilderDied as error:
                self._errors.add(error)
                on_failure()

    async def _rest(self, seconds: float) -> None:
        """Leave this process to the trials for a while, or until they need another task."""
        self._is_needed.clear()
        if not self._errors:
            await self._wait_until_needed(seconds)
        await asyncio.sleep(0)

    async def _wait_until_needed(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._is_needed.wait()

    async def _add(self, task: PackedTask) -> None:
        """Store a task. The plan is completed before the last one has a trial, so no whole run lacks its fingerprint."""
        self._store.add_packed_task(task)
        self._unbuilt -= 1
        if not self._unbuilt:
            await self._update_plan(partial(completed_plan, suite=self._suite))
            await self._update_plan(paired_plan)

    async def _update_plan(self, updated: Callable[[RunStore], Plan]) -> None:
        def read() -> Plan:
            with RunStore.open(self._store.folder, thorough=False) as store:
                return updated(store)

        self._store.set_plan(await asyncio.to_thread(read))
