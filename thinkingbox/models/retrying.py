"""Repeats a request that failed for a passing reason, and sends fewer at once while the provider says to slow down."""

import asyncio
import math
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from thinkingbox.models.interface import Stopped

T = TypeVar("T")

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 30.0
_LONGEST_ASKED_WAIT = 300.0


class Passing(Exception):
    """A failure that the same request may not meet again: a 5xx, a dropped connection, a hang."""

    def __init__(self, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class RateLimited(Passing):
    pass


class Throttle:
    """Halves the requests in flight at a rate limit, and allows one more for each round that succeeds.

    It counts requests and not trials, which take minutes to end. Each worker has its own, and they come to share the
    provider's limit as TCP connections share a link.
    """

    def __init__(self, max_retries: int) -> None:
        self._max_retries = max_retries
        self._limit = math.inf
        self._busy = self._cuts = self._successes = 0
        self._freed = asyncio.Event()

    async def send(self, request: Callable[[], Awaitable[T]]) -> tuple[T, float]:
        """Return the answer, and the seconds lost before the request that gave it."""
        began, failures, retries, successes = time.monotonic(), 0, 0, self._successes
        while True:
            async with self._slot():
                lost, cuts = time.monotonic() - began, self._cuts
                try:
                    answer = await request()
                except Passing as failure:
                    limited = isinstance(failure, RateLimited)
                    if limited and cuts == self._cuts:  # Requests sent before the last cut say nothing new.
                        self._limit, self._cuts = max(1.0, min(self._limit, self._busy) / 2), cuts + 1
                    # While others get through, the provider is up and this request only has to wait its turn.
                    retries += not (limited and self._successes > successes and self._max_retries)
                    if retries > self._max_retries:
                        raise Stopped("provider_error", f"{failure} (after {failures} retries)") from failure
                    backoff = min(_FIRST_WAIT * 2 ** min(failures, 10), _LONGEST_WAIT) * random.uniform(0.5, 1)
                    failures, successes = failures + 1, self._successes
                    # The slot is kept while waiting, or the next in line would be sent into the same limit.
                    await asyncio.sleep(backoff if failure.retry_after is None else failure.retry_after)
                else:
                    self._successes += 1
                    self._limit += (cuts == self._cuts) / self._limit
                    return answer, lost

    @asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        while self._busy + 1 > self._limit:
            await self._freed.wait()
        self._busy += 1
        try:
            yield
        finally:
            self._busy -= 1
            self._freed.set()
            self._freed.clear()


def retry_after(headers: Mapping[str, str]) -> float | None:
    readings: list[tuple[str, Callable[[str], float]]] = [
        ("retry-after-ms", lambda text: float(text) / 1000),
        ("retry-after", float),
        ("retry-after", lambda text: (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()),
    ]
    for header, seconds in readings:
        try:
            if (wait := seconds(headers[header])) > 0:  # No wait at all would use up every retry at once.
                return min(wait, _LONGEST_ASKED_WAIT)
        except (KeyError, ValueError, TypeError):
            continue
    return None
