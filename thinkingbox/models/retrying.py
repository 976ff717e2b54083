"""Backs off and repeats a request that failed for a passing reason."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from thinkingbox.models.interface import Stopped

T = TypeVar("T")

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 30.0
_LONGEST_ASKED_WAIT = 300.0


class Passing(Exception):
    """A failure that the same request may not meet again: a rate limit, a 5xx, a dropped connection, a hang."""

    def __init__(self, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.retry_after = _retry_after(headers or {})


async def with_retries(request: Callable[[], Awaitable[T]], max_retries: int) -> tuple[T, float]:
    """Return the answer, and the seconds lost before the request that gave it."""
    began, retries = time.monotonic(), 0
    while True:
        lost = time.monotonic() - began
        try:
            return await request(), lost
        except Passing as failure:
            if retries == max_retries:
                raise Stopped("provider_error", f"{failure} (after {retries} retries)") from failure
            backoff = min(_FIRST_WAIT * 2 ** min(retries, 10), _LONGEST_WAIT) * random.uniform(0.5, 1)
            await asyncio.sleep(backoff if failure.retry_after is None else failure.retry_after)
            retries += 1


def _retry_after(headers: Mapping[str, str]) -> float | None:
    readings: list[tuple[str, Callable[[str], float]]] = [
        ("retry-after-ms", lambda text: float(text) / 1000),
        ("retry-after", float),
        ("retry-after", lambda text: (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()),
    ]
    for header, seconds in readings:
        try:
            return min(max(0.0, seconds(headers[header])), _LONGEST_ASKED_WAIT)
        except (KeyError, ValueError, TypeError):
            continue
    return None
