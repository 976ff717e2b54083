"""The clocks of the trials that share an event loop. When one trial holds up the loop, the others' clocks stop."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol
from weakref import WeakKeyDictionary

SHORTEST_LAG = 0.002
"""Seconds. Anything shorter is the ordinary cost of sharing a loop."""


class Clock(Protocol):
    def excuse(self, seconds: float) -> None: ...


_clocks: WeakKeyDictionary[asyncio.AbstractEventLoop, set[Clock]] = WeakKeyDictionary()


@contextmanager
def shielded_from_lag(clock: Clock) -> Iterator[None]:
    """Within this block, the clock stops while a tool or another trial's agent blocks the loop."""
    clocks = _clocks.setdefault(asyncio.get_running_loop(), set())
    clocks.add(clock)
    try:
        yield
    finally:
        clocks.remove(clock)


def excuse_lag(seconds: float, culprit: Clock | None = None) -> bool:
    """Take the time off every clock in this loop but the culprit's, and return whether there was any."""
    others = [clock for clock in _clocks.get(asyncio.get_running_loop(), ()) if clock is not culprit]
    for clock in others:
        clock.excuse(seconds)
    return bool(others)
