"""Tells a trial's runner when the trial is waiting for a server that another trial is using."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class QueueWatch:
    on_change: Callable[[bool], object]
    """Takes whether the trial is now waiting."""
    seconds: float = 0.0
    """How long the trial has waited in all."""


_watch: ContextVar[QueueWatch | None] = ContextVar("queue_watch", default=None)


@contextmanager
def watching_queue(on_change: Callable[[bool], object]) -> Iterator[QueueWatch]:
    """Follow the waits of the servers that are opened in this block."""
    watch = QueueWatch(on_change)
    token = _watch.set(watch)
    try:
        yield watch
    finally:
        _watch.reset(token)


@contextmanager
def queueing() -> Iterator[None]:
    """Mark a block in which a trial only waits for its turn."""
    watch = _watch.get()
    if watch is None:
        yield
        return
    began = time.monotonic()
    watch.on_change(True)
    try:
        yield
    finally:
        watch.seconds += time.monotonic() - began
        watch.on_change(False)
