"""A training episode on a suite's own MCP server or REST API."""

import asyncio
import atexit
import threading
from collections.abc import Awaitable
from concurrent.futures import Future, wait
from functools import cache
from typing import TypeVar

from thinkingbox.base.async_bridge import run_in_background
from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.trial import Verdict
from thinkingbox.base.secret_detection import redact_possible_keys
from thinkingbox.base.terminal.output import format_count
from thinkingbox.integrations.rl.rollout import Rollout
from thinkingbox.suites.folder.suite import FolderSuite

T = TypeVar("T")
_SECONDS_TO_CLOSE = 60


class ServerRollout(Rollout):
    """A connection must be opened, used and closed on one event loop, so the episode lives on the background loop."""

    async def start(self) -> None:
        self._opened: Future[None] = Future()
        self._released = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_abandoned = False
        self.closed: Future[Exception | None] = Future()
        """Done once the server has been let go, with the error that this met, if any."""
        open_rollouts().add(self)
        self._holding = run_in_background(self._hold())
        try:
            await _outcome_of(self._opened)
        except ServerError as fault:
            raise InputError(f"{self.task.id} cannot start. {redact_possible_keys(str(fault))}") from None
        except asyncio.CancelledError:
            self.abandon()
            raise

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        return await _outcome_of(run_in_background(super().call(tool, arguments)))

    async def finish(self) -> Verdict:
        return await _outcome_of(run_in_background(super().finish()))

    def close(self) -> None:
        """Wait until the server is let go. On the background loop itself, use `aclose`."""
        self.abandon()
        wait([self.closed], _SECONDS_TO_CLOSE)

    async def aclose(self) -> None:
        self.abandon()
        await _outcome_of(self.closed)

    def abandon(self) -> None:
        """Start to let the server go."""
        self._is_abandoned = True
        if self._loop:
            self._loop.call_soon_threadsafe(self._released.set)

    async def _graded(self) -> Verdict:
        """Closing may show that the verdict cannot be trusted, as when the task's day ended during the episode."""
        try:
            verdict = await super()._graded()
        finally:
            await self.aclose()
        error = self.closed.result()
        if isinstance(error, InputError):
            raise error
        if error and verdict.outcome != "fail":  # An error while cleaning up does not undo a failure.
            raise InputError(repr(error))
        return verdict

    async def _hold(self) -> None:
        self._loop = asyncio.get_running_loop()
        error = None
        try:
            async with self.episode:
                self._opened.set_result(None)
                if not self._is_abandoned:
                    await self._released.wait()
        except Exception as caught:
            error = caught
        finally:
            open_rollouts().remove(self)
            self.closed.set_result(error)
        if error and not self._opened.done():
            self._opened.set_exception(error)


class OpenRollouts:
    """The episodes of this process that hold a server."""

    def __init__(self) -> None:
        self._rollouts: set[ServerRollout] = set()
        self._lock = threading.RLock()

    def require_room(self, suite: FolderSuite) -> None:
        """Refuse to wait for a URL. A trainer opens a whole batch before it steps any, so none would come free."""
        capacity = suite.toolset.capacity
        with self._lock:
            held = sum(rollout.task.host.place == suite.place for rollout in self._rollouts)
        if capacity is not None and held >= capacity:
            raise InputError(
                f"The suite {suite.name} has {format_count(capacity, 'URL')}, and each serves one episode at a time. "
                "Finish or close an open episode, or list a server under `url` for each episode that runs at once."
            )

    def add(self, rollout: ServerRollout) -> None:
        with self._lock:
            self.require_room(rollout.task.host)
            self._rollouts.add(rollout)

    def remove(self, rollout: ServerRollout) -> None:
        with self._lock:
            self._rollouts.discard(rollout)

    def close_all(self) -> None:
        with self._lock:
            rollouts = list(self._rollouts)
        for rollout in rollouts:
            rollout.abandon()
        wait([rollout.closed for rollout in rollouts], _SECONDS_TO_CLOSE)


@cache
def open_rollouts() -> OpenRollouts:
    """Return this process's episodes. They are closed before it exits, which puts a service's database back."""
    rollouts = OpenRollouts()
    atexit.register(rollouts.close_all)
    return rollouts


def _outcome_of(work: Future[T]) -> Awaitable[T]:
    """Wait from any loop. A client that leaves must not cancel a write, or the closing of a server."""
    return asyncio.shield(asyncio.wrap_future(work))
