"""Keeps the episode of an open attempt from one action to the next, so that it need not be replayed for each."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self, TypeVar

from thinkingbox.base.errors import InputError
from thinkingbox.episode.backends.interface import open_direct
from thinkingbox.episode.episode import Episode
from thinkingbox.runner.interactive.play import OpenAttempt, open_unfinished
from thinkingbox.runner.interactive.play_store import PlayerStore
from thinkingbox.runner.plan.provenance import require_trusted_suite
from thinkingbox.suites.loading import attach_suite

T = TypeVar("T")


class Player:
    """Takes actions in a run's open attempt. Use it in a `with` block.

    The run is locked only during an action. If another process has changed the attempt in between, or the suite has been
    edited, the episode is rebuilt by replaying what is stored.
    """

    def __init__(self) -> None:
        self._loop = asyncio.Runner()
        self._episode_stack = AsyncExitStack()
        self._attempt: OpenAttempt | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._loop:
            self._loop.run(self._drop_episode())

    @property
    def holds_episode(self) -> bool:
        return self._attempt is not None

    def act(self, folder: Path, action: Callable[[OpenAttempt], Awaitable[T]]) -> T:
        """Call `action` with the run's open attempt, and return its result."""
        return self._loop.run(self._act(folder, action))

    async def _act(self, folder: Path, action: Callable[[OpenAttempt], Awaitable[T]]) -> T:
        may_keep = False
        try:
            with open_unfinished(folder) as store:
                attempt = await self._current_attempt(store)
                try:
                    result = await action(attempt)
                    may_keep = attempt.is_current(store)
                    return result
                except InputError:  # A mistyped action leaves the episode as it was.
                    may_keep = attempt.is_current(store)
                    raise
                finally:
                    # An external server's code and data can change unseen, and other commands may need its database.
                    if attempt.episode.task.setting.is_external:
                        await self._drop_episode()
        finally:
            if not may_keep:
                await self._drop_episode()

    async def _current_attempt(self, store: PlayerStore) -> OpenAttempt:
        require_trusted_suite(store.folder, store.plan)
        suite = attach_suite(store)
        if self._attempt and self._attempt.is_current(store):
            self._attempt.store = store
            return self._attempt
        await self._drop_episode()
        unfinished = store.unfinished()
        assert unfinished
        task_id, events = unfinished
        # Importing the MCP SDK would double the time that a command takes to start.
        task = suite.attach(store.task(task_id))
        episode = Episode(task, limits=store.plan.limits, backend=open_direct, hints=store.plan.hints)
        await self._episode_stack.enter_async_context(episode)
        await episode.replay(events)
        self._attempt = OpenAttempt(store, episode)
        return self._attempt

    async def _drop_episode(self) -> None:
        self._attempt = None
        await self._episode_stack.aclose()
