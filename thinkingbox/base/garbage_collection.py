"""Makes the garbage collector run less often than it does by default."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS_PER_COLLECTION = 50_000


def collect_rarely() -> None:
    """Call this in a process of our own, before its imports.

    Imports, tasks and transcripts make many objects that live long. By default Python walks them so often that
    collecting takes a quarter of a short command's time.
    """
    gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Do the same for a while, in a process that may be a user's."""
    thresholds = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
