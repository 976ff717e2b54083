"""Retries a request after a transient error, and sends fewer requests at once while the provider is busy."""

import asyncio
import math
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from thinkingbox.models.errors.exceptions import RateLimited, TransientError
from thinkingbox.models.interface import ChatStopped, UsageMeter

T = TypeVar("T")

_FIRST_WAIT = 0.5
_DOUBLINGS = 6
"""How often the backoff doubles, so the longest is 32 seconds."""
_MAX_RETRY_AFTER = 300.0
_PERIODS_PER_RETRY = 2
"""For each retry that is allowed, a busy provider is waited for this many of its rate-limit periods."""
_PATIENCE_IF_OTHERS_SUCCEED = 3
"""A request waits this many times longer while the provider accepts other requests."""
_MAX_TOKENS_ADVICE = (
    ". Some providers count the whole output limit against a rate limit, so a lower --max-tokens may help."
)


class ConcurrencyLimit:
    """Limits the requests in flight. A rate limit halves the number, and each round of successes adds one.

    It counts requests and not trials, which take minutes to end. Each worker has its own limit, and the workers come to
    share the provider's capacity as TCP connections share a link.
    """

    def __init__(self) -> None:
        self.halvings = 0
        self._limit = math.inf
        self._in_flight = 0
        self._last_good_limit = 0.0
        """The limit after the first of the latest halvings in a row. Below it, each round doubles the limit."""
        self._was_halved_last = False
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        while self._in_flight + 1 > self._limit:
            await self._freed.wait()
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._freed.set()
            self._freed.clear()

    def halve(self) -> None:
        self._limit = max(1.0, min(self._limit, self._in_flight) / 2)
        if not self._was_halved_last:
            self._last_good_limit = self._limit
        self.halvings += 1
        self._was_halved_last = True

    def grow(self) -> None:
        self._limit += 1 if self._limit < self._last_good_limit else 1 / self._limit
        self._was_halved_last = False


class Retrier:
    """Retries a transient error `max_retries` times. A rate limit is retried for a length of time instead."""

    def __init__(self, max_retries: int) -> None:
        self._max_retries = max_retries
        self._concurrency = ConcurrencyLimit()
        self._period = 2 * _FIRST_WAIT * 2**_DOUBLINGS
        """The seconds after which a rate limit has been reset: a little over a minute."""
        self._patience = max_retries * _PERIODS_PER_RETRY * self._period
        self._busy_since: float | None = None
        """When the provider began to refuse, if it has answered nothing since."""

    async def send(self, request: Callable[[], Awaitable[T]], meter: UsageMeter | None = None) -> T:
        """Call `request` until it succeeds, and show each wait in the meter's status. Raises `ChatStopped` on giving up."""
        retries = _RetryCount()
        meter = meter or UsageMeter()
        try:
            while True:
                async with self._concurrency.slot():
                    halvings = self._concurrency.halvings
                    try:
                        return await self._try_once(request)
                    except TransientError as failure:
                        wait = self._wait_after(failure, retries)
                        meter.status = _progress_status(failure)
                        is_recent = max(self._seconds_busy, retries.seconds_refused) < self._period
                        if isinstance(failure, RateLimited):
                            retries.seconds_refused += wait
                            # A request that was sent before the last halving says nothing about the new limit.
                            if is_recent and halvings == self._concurrency.halvings:
                                self._concurrency.halve()
                    if is_recent:  # The slot is kept, or the next request would hit the same rate limit.
                        await asyncio.sleep(wait)
                if not is_recent:  # This request may never fit, and must not hold up those that do.
                    await asyncio.sleep(wait)
        finally:
            meter.status = ""

    async def _try_once(self, request: Callable[[], Awaitable[T]]) -> T:
        halvings = self._concurrency.halvings
        try:
            answer = await request()
        except RateLimited:
            if self._busy_since is None:
                self._busy_since = time.monotonic()
            raise
        except ChatStopped as stopped:
            if stopped.reason != "provider_error":
                self._busy_since = None
            raise
        self._busy_since = None
        if halvings == self._concurrency.halvings:
            self._concurrency.grow()
        return answer

    @property
    def _seconds_busy(self) -> float:
        return 0.0 if self._busy_since is None else time.monotonic() - self._busy_since

    def _wait_after(self, failure: TransientError, retries: "_RetryCount") -> float:
        """Return the seconds to wait before the next try, or raise `ChatStopped` if there will be none."""
        if isinstance(failure, RateLimited):
            has_waited_enough = (
                self._seconds_busy >= self._patience
                or retries.seconds_refused >= self._patience * _PATIENCE_IF_OTHERS_SUCCEED
            )
            gives_up = has_waited_enough and retries.count >= self._max_retries
        else:
            gives_up = retries.after_errors >= self._max_retries
            retries.after_errors += 1
        if gives_up:
            advice = _MAX_TOKENS_ADVICE if isinstance(failure, RateLimited) and "token" in str(failure).lower() else ""
            raise ChatStopped("provider_error", f"{failure} (after {retries.count} retries){advice}") from failure
        backoff: float = _FIRST_WAIT * 2 ** min(retries.count, _DOUBLINGS) * random.uniform(0.5, 1)
        retries.count += 1
        return backoff if failure.retry_after is None else min(failure.retry_after, _MAX_RETRY_AFTER)


@dataclass
class _RetryCount:
    """The retries that one request has had."""

    count: int = 0
    after_errors: int = 0
    """The retries that followed any error other than a rate limit."""
    seconds_refused: float = 0.0
    """The time spent waiting after rate limits."""


def _progress_status(failure: TransientError) -> str:
    cause = str(failure).partition(":")[0] if str(failure).startswith("HTTP") else "no answer"
    return f"waiting for a busy provider ({cause})" if isinstance(failure, RateLimited) else f"retrying ({cause})"
