"""The code that runs on a Dask worker. The driver calls `join`, `give`, `take` and `leave` there."""

import asyncio
import logging
import pickle
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.plan import AgentSpec, Plan
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.episode.backends.isolated.modes import prepare_isolation
from thinkingbox.runner.execute.job import Job
from thinkingbox.runner.execute.trial import open_runner
from thinkingbox.runner.execute.workers import DriverLink, DriverMessage, WorkerMessage
from thinkingbox.runner.plan.participants import refresh_participants
from thinkingbox.suites.installed.catalog import CORE
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import suite_of

_KEPT_TASKS = 16
_SECONDS_TO_CLEAN_UP = 20
_connections: dict[str, "_DriverConnection"] = {}
_import_times: dict[str, int] = {}


def versions(suite: Suite, domains: list[str]) -> dict[str, str]:
    """Return the versions that a worker must share with the driver. Each task's hash is checked as well, when it is built."""
    sandboxes = filter(None, map(suite.find_sandbox, domains))
    tools = {f"the tools of {sandbox.name}": sandbox.tools_hash for sandbox in sandboxes}
    return {"thinkingbox": version("thinkingbox"), f"the suite {CORE}": load_manifest(CORE).version, **tools}


class _DriverConnection:
    """One driver's use of this worker. Its trials run in a thread and an event loop of their own, beside Dask's."""

    def __init__(self, name: str, plan: Plan, suite: Suite, domains: list[str], lease: float) -> None:
        self._suite = suite
        self._name = name
        self._plan = plan
        self._domains = domains
        self._lease = lease
        self._dask_loop = asyncio.get_running_loop()
        self._last_contact = time.monotonic()
        self._outbox: list[tuple[Job, WorkerMessage]] = []
        self._has_update = asyncio.Event()
        self._unfit: str | None = None
        self._hashes: dict[str, str] = {}
        self._tasks: LruCache[str, Future[Task]] = LruCache(_KEPT_TASKS)
        self._builder = ThreadPoolExecutor(1)
        self._loop = asyncio.new_event_loop()
        self._inbox = asyncio.Queue[DriverMessage | None]()
        self.ready = False
        self.thread = threading.Thread(target=self._work, daemon=True)
        self.thread.start()

    def give(self, messages: list[DriverMessage | None], hashes: dict[str, str]) -> None:
        self._hashes |= hashes
        with suppress(RuntimeError):  # The connection has ended, and `take` says so.
            for message in messages:
                self._loop.call_soon_threadsafe(self._inbox.put_nowait, message)

    async def take(self, seconds: float) -> Json:
        self._last_contact = time.monotonic()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_update.wait(), seconds)
        self._has_update.clear()
        messages, self._outbox = self._outbox, []
        return {"messages": messages, "ready": self.ready, "unfit": self._unfit}

    def _work(self) -> None:
        try:
            with (
                prepare_isolation(self._plan, self._suite, self._domains),
                asyncio.Runner(loop_factory=lambda: self._loop) as runner,
            ):
                runner.run(self._serve())
        except Exception as error:
            self._declare_unfit(_describe_error(error))
        finally:
            self._loop.close()
            self._builder.shutdown(cancel_futures=True)
            _file_changed_since_import()
            self._in_dask_loop(lambda: self._dask_loop.call_later(self._lease, _connections.pop, self._name, None))

    async def _serve(self) -> None:
        def send(job: Job, message: WorkerMessage) -> None:
            self._in_dask_loop(lambda: self._outbox.append((job, message)))

        lease = asyncio.create_task(self._end_when_lease_expires())
        link = DriverLink(send)
        async with open_runner(self._plan, self._suite, self._domains, self._task, link.open_meter) as run:
            self.ready = True
            self._in_dask_loop(lambda: None)
            await link.serve(run, self._inbox)
        lease.cancel()

    async def _end_when_lease_expires(self) -> None:
        """Stop the trials once the driver has been silent for a whole lease. By then it has reassigned them, or is gone."""
        while time.monotonic() < self._last_contact + self._lease:
            await asyncio.sleep(self._lease / 10)
        self.ready = False
        _connections.pop(self._name, None)
        self._inbox.put_nowait(None)

    async def _task(self, task_id: str) -> Task:
        building = self._tasks.get_or_create(task_id, lambda: self._builder.submit(self._build, task_id))
        try:
            return await asyncio.shield(asyncio.wrap_future(building))
        except Exception as error:
            reason = str(error) if isinstance(error, InputError) else f"It cannot build {task_id}: {error!r}"
            self._declare_unfit(reason)
            # The fault is this worker's, so the job waits here until the driver drops the worker and reassigns it.
            return await asyncio.Future[Task]()

    def _build(self, task_id: str) -> Task:
        task = self._suite.load_task(self._suite.stable_id(task_id), self._plan.fresh)
        if task.hash != self._hashes[task_id]:
            raise InputError(f"It builds {task_id} with the hash {task.hash}, and the run has {self._hashes[task_id]}.")
        return task

    def _declare_unfit(self, reason: str) -> None:
        if not self._unfit:
            self._unfit = reason
        self._in_dask_loop(lambda: None)

    def _in_dask_loop(self, change: Callable[[], object]) -> None:
        """Make a change in Dask's event loop, and wake `take`."""

        def apply() -> None:
            change()
            self._has_update.set()

        with suppress(RuntimeError):
            self._dask_loop.call_soon_threadsafe(apply)


def _resolve_locally(plan: Plan) -> Plan:
    """Return the plan with the agent's code as found on this worker, after checking that code and this worker's keys."""

    def found(arm: Plan) -> AgentSpec:
        agent = arm.agent
        if agent.directory and not Path(agent.directory).is_dir():
            agent = agent.model_copy(update={"directory": str(Path.cwd())})
        here = refresh_participants(arm.model_copy(update={"agent": agent})).agent
        if here.version != agent.version:
            raise InputError(f"Its copy of the agent {agent.name} is not the driver's.")
        return here

    arms = [arm.model_copy(update={"agent": found(plan.for_levels(arm.levels))}) for arm in plan.arms]
    return plan.model_copy(update={"arms": arms} if arms else {"agent": found(plan)})


def _file_changed_since_import() -> str | None:
    """Return a module's file that has changed since it was imported, and note the times of newly imported ones.

    A worker outlasts many runs, and would otherwise score old code under the digest of the new.
    """
    for module in list(sys.modules.values()):
        with suppress(Exception):  # `sys.modules` may hold objects that are not modules.
            file = vars(module)["__file__"]
            written = Path(file).stat().st_mtime_ns
            if _import_times.setdefault(file, written) != written:
                return str(file)
    return None


def _describe_error(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else repr(error)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Filter out the line that Dask would log for every exchange."""
    return record.args not in (("give",), ("take",))


async def join(connection: str, plan: str, domains: list[str], wanted: dict[str, str], lease: float) -> str | None:
    """Open a connection, or return why this worker cannot take part. Every release must take these same arguments."""
    logging.getLogger("distributed.worker").addFilter(_is_worth_logging)

    def check() -> tuple[Plan, Suite]:
        if stale := _file_changed_since_import():
            raise InputError(f"{stale} has changed since the worker imported it. Start the worker again.")
        suite = suite_of(Plan.model_validate_json(plan))
        ours = versions(suite, domains)
        for what, theirs in wanted.items():
            if ours.get(what) != theirs:
                raise InputError(f"Its version of {what} is {ours.get(what, 'missing')}, and the run's is {theirs}.")
        return _resolve_locally(Plan.model_validate_json(plan)), suite

    try:
        local_plan, suite = await asyncio.to_thread(check)
        _connections[connection] = _DriverConnection(connection, local_plan, suite, domains, lease)
    except Exception as error:
        return _describe_error(error)
    finally:
        _file_changed_since_import()
    return None


def give(connection: str, messages: bytes, hashes: dict[str, str]) -> None:
    """Deliver the driver's pickled messages, with the hashes of the tasks that they name."""
    if connection in _connections:
        _connections[connection].give(pickle.loads(messages), hashes)


async def take(connection: str, seconds: float) -> bytes | None:
    """Return the pickled messages since the last call, waiting up to `seconds` for one. Return None once disconnected."""
    return pickle.dumps(await _connections[connection].take(seconds)) if connection in _connections else None


async def leave(connection: str) -> bytes | None:
    """Cancel the trials in flight, and return the last messages."""
    ending = _connections.pop(connection, None)
    if not ending:
        return None
    ending.give([None], {})
    await asyncio.to_thread(ending.thread.join, _SECONDS_TO_CLEAN_UP)
    return pickle.dumps(await ending.take(0))
