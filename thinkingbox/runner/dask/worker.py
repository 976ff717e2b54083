"""What runs on a Dask worker. The driver calls `join`, `give`, `take` and `leave` there.

A shift is one driver's use of one worker. Its trials run in a thread and a loop of their own, beside Dask's.
"""

import asyncio
import logging
import pickle
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Plan
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.manifest import manifest_of
from thinkingbox.episode.backends.isolated.modes import prepared
from thinkingbox.runner.execute.trial import Job, open_runner
from thinkingbox.runner.execute.workers import DriverLink, News, Order
from thinkingbox.runner.plan.participants import refresh_participants
from thinkingbox.suites.installed.catalog import CORE
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import suite_of

_KEPT_TASKS = 16
_SECONDS_TO_CLEAN_UP = 20
_shifts: dict[str, "_Shift"] = {}
_imported: dict[str, int] = {}


def versions(suite: Suite, domains: list[str]) -> dict[str, str]:
    """What a worker must share with the driver. Each task is held to its hash as well."""
    sandboxes = filter(None, map(suite.find_sandbox, domains))
    tools = {f"the tools of {sandbox.name}": sandbox.tools_hash for sandbox in sandboxes}
    return {"thinkingbox": version("thinkingbox"), f"the suite {CORE}": manifest_of(CORE).version, **tools}


class _Shift:
    def __init__(self, name: str, plan: Plan, suite: Suite, domains: list[str], lease: float) -> None:
        self._suite = suite
        self._name, self._plan, self._domains, self._lease = name, plan, domains, lease
        self._host, self._heard = asyncio.get_running_loop(), time.monotonic()
        self._news: list[tuple[Job, News]] = []
        self._has_news = asyncio.Event()
        self._unfit: str | None = None
        self._hashes: dict[str, str] = {}
        self._tasks: OrderedDict[str, Future[Task]] = OrderedDict()
        self._builder = ThreadPoolExecutor(1)
        self._loop, self._orders = asyncio.new_event_loop(), asyncio.Queue[Order | None]()
        self.ready = False
        self.thread = threading.Thread(target=self._work, daemon=True)
        self.thread.start()

    def give(self, orders: list[Order | None], hashes: dict[str, str]) -> None:
        self._hashes |= hashes
        with suppress(RuntimeError):  # The shift has ended, and `take` says so.
            for order in orders:
                self._loop.call_soon_threadsafe(self._orders.put_nowait, order)

    async def take(self, patience: float) -> Json:
        self._heard = time.monotonic()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_news.wait(), patience)
        self._has_news.clear()
        news, self._news = self._news, []
        return {"news": news, "ready": self.ready, "unfit": self._unfit}

    def _work(self) -> None:
        try:
            with (
                prepared(self._plan, self._suite, self._domains),
                asyncio.Runner(loop_factory=lambda: self._loop) as runner,
            ):
                runner.run(self._serve())
        except Exception as error:
            self._declare_unfit(_explained(error))
        finally:
            self._loop.close()
            self._builder.shutdown(cancel_futures=True)
            _changed_since_import()
            self._on_host(lambda: self._host.call_later(self._lease, _shifts.pop, self._name, None))

    async def _serve(self) -> None:
        def send(job: Job, news: News) -> None:
            self._on_host(lambda: self._news.append((job, news)))

        lease = asyncio.create_task(self._mind_the_lease())
        link = DriverLink(send)
        async with open_runner(self._plan, self._suite, self._domains, self._task, link.open_tab) as run:
            self.ready = True
            self._on_host(lambda: None)
            await link.serve(run, self._orders)
        lease.cancel()

    async def _mind_the_lease(self) -> None:
        """By then the driver has given the trials to others, or is gone, and they must stop spending."""
        while time.monotonic() < self._heard + self._lease:
            await asyncio.sleep(self._lease / 10)
        self.ready = False
        _shifts.pop(self._name, None)
        self._orders.put_nowait(None)

    async def _task(self, task_id: str) -> Task:
        if task_id not in self._tasks:
            self._tasks[task_id] = self._builder.submit(self._build, task_id)
            if len(self._tasks) > _KEPT_TASKS:
                self._tasks.popitem(last=False)
        self._tasks.move_to_end(task_id)
        try:
            return await asyncio.shield(asyncio.wrap_future(self._tasks[task_id]))
        except Exception as error:  # The fault is this worker's, so the trial goes to another when the driver drops it.
            self._declare_unfit(
                str(error) if isinstance(error, InputError) else f"It cannot build {task_id}: {error!r}"
            )
            return await asyncio.Future[Task]()

    def _build(self, task_id: str) -> Task:
        task = self._suite.load_task(self._suite.stable_id(task_id), self._plan.fresh)
        if task.hash != self._hashes[task_id]:
            raise InputError(f"It builds {task_id} with the hash {task.hash}, and the run has {self._hashes[task_id]}.")
        return task

    def _declare_unfit(self, reason: str) -> None:
        self._unfit = self._unfit or reason
        self._on_host(lambda: None)

    def _on_host(self, change: Callable[[], object]) -> None:
        """Do this in Dask's loop, and wake `take`."""

        def apply() -> None:
            change()
            self._has_news.set()

        with suppress(RuntimeError):
            self._host.call_soon_threadsafe(apply)


def _as_found_here(plan: Plan) -> Plan:
    """Keys come from this worker's environment, and an agent's code from its disk."""

    def found(arm: Plan) -> AgentSpec:
        agent = arm.agent
        if agent.directory and not Path(agent.directory).is_dir():
            agent = agent.model_copy(update={"directory": str(Path.cwd())})
        here = refresh_participants(arm.model_copy(update={"agent": agent})).agent
        if here.version != agent.version:
            raise InputError(f"Its copy of the agent {agent.name} is not the driver's.")
        return here

    arms = [arm.model_copy(update={"agent": found(plan.under(arm.levels))}) for arm in plan.arms]
    return plan.model_copy(update={"arms": arms} if arms else {"agent": found(plan)})


def _changed_since_import() -> str | None:
    """A worker outlasts many runs, and would score old code under the new one's digest. This also notes new imports."""
    for module in list(sys.modules.values()):
        with suppress(Exception):  # Most anything can be put there.
            file = vars(module)["__file__"]
            if _imported.setdefault(file, written := Path(file).stat().st_mtime_ns) != written:
                return str(file)
    return None


def _explained(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else repr(error)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Dask would log every exchange."""
    return record.args not in (("give",), ("take",))


async def join(shift: str, plan: str, domains: list[str], wanted: dict[str, str], lease: float) -> str | None:
    """Return why this worker cannot take part, if it cannot. Every release must take these same arguments."""
    logging.getLogger("distributed.worker").addFilter(_is_worth_logging)

    def check() -> tuple[Plan, Suite]:
        if stale := _changed_since_import():
            raise InputError(f"{stale} has changed since the worker imported it. Start the worker again.")
        suite = suite_of(Plan.model_validate_json(plan))
        ours = versions(suite, domains)
        for what, theirs in wanted.items():
            if ours.get(what) != theirs:
                raise InputError(f"Its version of {what} is {ours.get(what, 'missing')}, and the run's is {theirs}.")
        return _as_found_here(Plan.model_validate_json(plan)), suite

    try:
        local_plan, suite = await asyncio.to_thread(check)
        _shifts[shift] = _Shift(shift, local_plan, suite, domains, lease)
    except Exception as error:
        return _explained(error)
    finally:
        _changed_since_import()
    return None


def give(shift: str, orders: bytes, hashes: dict[str, str]) -> None:
    if shift in _shifts:
        _shifts[shift].give(pickle.loads(orders), hashes)


async def take(shift: str, patience: float) -> bytes | None:
    """What has happened since this was last asked, or None if the shift is over."""
    return pickle.dumps(await _shifts[shift].take(patience)) if shift in _shifts else None


async def leave(shift: str) -> bytes | None:
    """Drop the trials in flight, and return the last news."""
    if not (ending := _shifts.pop(shift, None)):
        return None
    ending.give([None], {})
    await asyncio.to_thread(ending.thread.join, _SECONDS_TO_CLEAN_UP)
    return pickle.dumps(await ending.take(0))
