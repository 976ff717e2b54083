"""Repeats a request that failed for a passing reason, and sends fewer at once while the provider says to slow down."""

import asyncio
import math
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from thinkingbox.models.interface import Stopped, UsageMeter

T = TypeVar("T")

_FIRST_WAIT = 0.5
_DOUBLINGS = 6
"""The backoff doubles this often, so the longest is 32 seconds."""
_LONGEST_ASKED_WAIT = 300.0
_WINDOWS_A_RETRY = 2
"""A busy provider is waited for this many of its windows for each retry that is allowed."""
_LONGER_WHILE_OTHERS_PASS = 3
"""A request waits this many times as long if the provider is taking other requests."""
_FEWER_TOKENS = ". Some providers count the whole output limit against a rate limit, so a lower --max-tokens may help."


class TransientError(Exception):
    """A failure that the same request may not meet again: a 5xx, a dropped connection, a hang."""

    def __init__(self, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class RateLimited(TransientError):
    """The provider is up, and has no room for the request now: a rate limit, or an overload."""


class Slots:
    """The requests that may be in flight. A refusal halves them, and each round that succeeds adds one.

    They count requests and not trials, which take minutes to end. Each worker has its own, and they come to share the
    provider's limit as TCP connections share a link.
    """

    def __init__(self) -> None:
        self.cuts = 0
        self._limit = math.inf
        self._busy = 0
        self._last_good_limit = 0.0
        """The limit after the first of the last cuts in a row. Up to this, each round that succeeds doubles it."""
        self._was_cut_last = False
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        while self._busy + 1 > self._limit:
            await self._freed.wait()
        self._busy += 1
        try:
            yield
        finally:
            self._busy -= 1
            self._freed.set()
            self._freed.clear()

    def halve(self) -> None:
        self._limit = max(1.0, min(self._limit, self._busy) / 2)
        if not self._was_cut_last:
            self._last_good_limit = self._limit
        self.cuts += 1
        self._was_cut_last = True

    def grow(self) -> None:
        self._limit += 1 if self._limit < self._last_good_limit else 1 / self._limit
        self._was_cut_last = False


class Throttle:
    """Retries a failure `max_retries` times, and waits by the clock for a provider that is only busy."""

    def __init__(self, max_retries: int) -> None:
        self._max_retries = max_retries
        self._slots = Slots()
        self._window = 2 * _FIRST_WAIT * 2**_DOUBLINGS
        """The seconds within which a rate limit is renewed, which is a minute and a little more."""
        self._patience = max_retries * _WINDOWS_A_RETRY * self._window
        self._busy_since: float | None = None
        """When the provider began to refuse, if it has answered nothing since."""

    async def send(self, request: Callable[[], Awaitable[T]], meter: UsageMeter | None = None) -> T:
        """Return the first answer. The meter is told of each wait."""
        retries, meter = _Retries(), meter or UsageMeter()
        try:
            while True:
                async with self._slots.take():
                    cuts = self._slots.cuts
                    try:
                        return await self._answer(request)
                    except TransientError as failure:
                        wait = self._wait_after(failure, retries)
                        meter.status = _status(failure)
                        is_fresh = max(self._seconds_busy, retries.seconds_refused) < self._window
                        if isinstance(failure, RateLimited):
                            retries.seconds_refused += wait
                            # A request that was sent before the last cut says nothing new.
                            if is_fresh and cuts == self._slots.cuts:
                                self._slots.halve()
                    if is_fresh:  # The slot is kept, or the next in line would be sent into the same limit.
                        await asyncio.sleep(wait)
                if not is_fresh:  # This request may never fit, and must not hold up those that do.
                    await asyncio.sleep(wait)
        finally:
            meter.status = ""

    async def _answer(self, request: Callable[[], Awaitable[T]]) -> T:
        cuts = self._slots.cuts
        try:
            answer = await request()
        except RateLimited:
            if self._busy_since is None:
                self._busy_since = time.monotonic()
            raise
        except Stopped as stopped:
            if stopped.reason != "provider_error":
                self._busy_since = None
            raise
        self._busy_since = None
        if cuts == self._slots.cuts:
            self._slots.grow()
        return answer

    @property
    def _seconds_busy(self) -> float:
        return 0.0 if self._busy_since is None else time.monotonic() - self._busy_since

    def _wait_after(self, failure: TransientError, retries: "_Retries") -> float:
        """Return the seconds until the next try. Raises `Stopped` if there is to be none."""
        if isinstance(failure, RateLimited):
            has_waited_enough = (
                self._seconds_busy >= self._patience
                or retries.seconds_refused >= self._patience * _LONGER_WHILE_OTHERS_PASS
            )
            gives_up = has_waited_enough and retries.count >= self._max_retries
        else:
            gives_up = retries.after_faults >= self._max_retries
            retries.after_faults += 1
        if gives_up:
            advice = _FEWER_TOKENS if isinstance(failure, RateLimited) and "token" in str(failure).lower() else ""
            raise Stopped("provider_error", f"{failure} (after {retries.count} retries){advice}") from failure
        backoff: float = _FIRST_WAIT * 2 ** min(retries.count, _DOUBLINGS) * random.uniform(0.5, 1)
        retries.count += 1
        return backoff if failure.retry_after is None else min(failure.retry_after, _LONGEST_ASKED_WAIT)


@dataclass
class _Retries:
    """The retries that one request has had."""

    count: int = 0
    after_faults: int = 0
    """Those that followed anything but a refusal by a busy provider."""
    seconds_refused: float = 0.0
    """The time that it has waited after such refusals."""


def _status(failure: TransientError) -> str:
    cause = str(failure).partition(":")[0] if str(failure).startswith("HTTP") else "no answer"
    return f"waiting for a busy provider ({cause})" if isinstance(failure, RateLimited) else f"retrying ({cause})"


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a response's headers ask to wait."""
    readings: list[tuple[str, Callable[[str], float]]] = [
        ("retry-after-ms", lambda text: float(text) / 1000),
        ("retry-after", float),
        ("retry-after", lambda text: (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()),
    ]
    for header, seconds in readings:
        try:
            if (wait := seconds(headers[header])) > 0:  # No wait at all would use up every retry at once.
                return wait
        except (KeyError, ValueError, TypeError):
            continue
    return None
