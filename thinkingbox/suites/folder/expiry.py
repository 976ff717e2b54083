"""Keeps a trial from running on a later day than its task is right for. See `real_day` for which tasks have a day."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import date

from thinkingbox.base.errors import ExpiredTask, InputError
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.suites.folder.clocks import SuiteClock, is_zone_in_doubt, real_days
from thinkingbox.suites.folder.real_day import has_servers_date


class ExpiryGuard:
    """Guards the tasks of a server with the real clock. `rebuild` builds a task again, as of the task's own day."""

    def __init__(self, clock: SuiteClock, rebuild: Callable[[Task], Task]) -> None:
        self._clock, self._rebuild = clock, rebuild
        self._has_changed: dict[tuple[str, tuple[date, ...]], bool] = {}

    def has_expired(self, task: Task) -> bool:
        """A task with no relative date has expired only if the server now gives its steps another result."""
        days = real_days(self._clock)
        if set(days) == {task.today}:
            return False
        if task.relative_dates:
            return task.today != days[0]
        if not has_servers_date(task):
            return False
        if (task.hash, days) not in self._has_changed:
            try:
                self._has_changed[task.hash, days] = _states_of(self._rebuild(task)) != _states_of(task)
            except InputError:
                return True
        return self._has_changed[task.hash, days]

    @asynccontextmanager
    async def guarding(self, task: Task, server: AbstractAsyncContextManager[Backend]) -> AsyncIterator[Backend]:
        """Open a trial's server, and refuse the trial if the task has expired before it begins or by when it ends."""
        if task.relative_dates and is_zone_in_doubt(self._clock):
            raise InputError(
                "Relative dates count from the server's today, and this machine's time zone is not UTC, so the server "
                "could go by either. Name the server's time zone in suite.yaml, as in `now: today UTC` or "
                "`now: today America/Los_Angeles`."
            )
        await self._require_unexpired(task)
        async with server as backend:
            yield backend
        await self._require_unexpired(task)

    async def _require_unexpired(self, task: Task) -> None:
        if task.today is not None and await asyncio.to_thread(self.has_expired, task):
            raise ExpiredTask(expiry_message(task))


def expiry_message(task: Task) -> str:
    return (
        f"{task.id} holds dates that count from {task.today}, and its server goes by the real clock, so a trial could "
        "now get a wrong verdict. Start a new run."
    )


def _states_of(task: Task) -> list[object]:
    return [task.rows, *(answer.solution.effects for answer in task.right_answers())]
