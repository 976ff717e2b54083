"""Stops the clocks of the other trials in an event loop while one trial blocks it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol
from weakref import WeakKeyDictionary

MIN_LAG = 0.002
"""A block of fewer seconds than this is the ordinary cost of sharing a loop."""


class Clock(Protocol):
    def excuse(self, seconds: float) -> None: ...


_clocks: WeakKeyDictionary[asyncio.AbstractEventLoop, set[Clock]] = WeakKeyDictionary()


@contextmanager
def shielded_from_lag(clock: Clock) -> Iterator[None]:
    """Stop this clock whenever a tool or another trial's agent blocks the loop."""
    clocks = _clocks.setdefault(asyncio.get_running_loop(), set())
    clocks.add(clock)
    try:
        yield
    finally:
        clocks.remove(clock)


def excuse_lag(seconds: float, culprit: Clock | None = None) -> bool:
    """Take the time off every clock in this loop but the culprit's, and return whether there was any other clock."""
    others = [clock for clock in _clocks.get(asyncio.get_running_loop(), ()) if clock is not culprit]
    for clock in others:
        clock.excuse(seconds)
    return bool(others)
