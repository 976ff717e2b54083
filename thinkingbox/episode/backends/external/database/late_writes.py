"""Handles a service that writes to its database seconds after a call, as a batched event log does."""

import threading
from collections.abc import Collection
from contextlib import closing, suppress

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.episode.backends.external import store_backend
from thinkingbox.episode.backends.external.database.address import DatabaseAddress
from thinkingbox.episode.backends.external.database.backup import Backup


class GradedLateWrites(InputError):
    """Graded tables changed after a trial's last reading, so their changes would count against another trial."""

    def __init__(self, tables: Collection[str]) -> None:
        super().__init__(f"The server writes to {', '.join(tables)} long after a call.")
        self.tables = tables


def seconds_to_watch() -> float:
    """Return how long after a trial its late writes are expected. Logs are commonly flushed every 5 seconds."""
    return 6 * store_backend.SECONDS_FOR_A_LATE_WRITE


class LateWrites:
    """What is known of one database's late writes."""

    def __init__(self, address: DatabaseAddress) -> None:
        self._address = address
        self._timer: threading.Timer | None = None
        self.times_watched = 0
        self.tables: set[str] = set()
        """The ignored tables that trials write to. No trial waits for their late rows, so they are put back once more."""

    def clean_up_later(self) -> None:
        """Put the tables back when their writes are in, unless a trial does so first. The process waits for this."""
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds_to_watch(), self._clean_up)
        self._timer.daemon = False
        self._timer.start()

    def _clean_up(self) -> None:
        # After a failure the backup stays, and the next command deals with it.
        with suppress(ServerError, InputError), closing(self._address.connect()) as database:
            if database.try_lock():
                Backup(database, database.reflect()).undo_late_writes(only_if_due=True)
