"""Handles a service that writes to its database seconds after a call, as a batched event log does."""

import threading
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external import store_backend
from thinkingbox.episode.backends.external.database.address import DatabaseAddress
from thinkingbox.episode.backends.external.database.backup import Backup
from thinkingbox.episode.backends.external.database.notes import DatabaseNotes
from thinkingbox.episode.backends.external.database.undone_rows import UndoneRows


@dataclass(frozen=True)
class LateTable:
    """A graded table that changed after a trial's last reading, so that its changes would count against another trial."""

    rows: dict[str, Json]
    """The rows that later trials are shown in place of its own, so that the suite's other errors can be found."""
    undone: Path
    """The file with the rows that were undone."""


@dataclass
class WatchPolicy:
    """When a trial is followed by a watch for late writes."""

    times: int = 1
    """How many trials that write are watched."""
    each_kind_of_write: bool = False
    """Whether a trial is also watched if it writes as no watched trial did. A service may log only some operations."""
    late_tables: dict[str, LateTable] = field(default_factory=dict)
    """What the watches have found."""


def seconds_to_watch() -> float:
    """Return how long after a trial its late writes are expected. Logs are commonly flushed every 5 seconds."""
    return 6 * store_backend.SECONDS_FOR_A_LATE_WRITE


class LateWrites:
    """What is known of one database's late writes."""

    def __init__(self, address: DatabaseAddress, policy: WatchPolicy) -> None:
        self._address, self.policy = address, policy
        self._timer: threading.Timer | None = None
        self.notes = DatabaseNotes(address)
        self.undone = UndoneRows(address)
        self.tables: set[str] = set()
        """The ignored tables that trials write to. No trial waits for their late rows, so they are put back once more."""

    def needs_watch(self, conditions: str, writes: Collection[str]) -> bool:
        """`conditions` stands for the tables and settings. A watch under other conditions shows nothing."""
        watches = self._watches(conditions)
        if self.policy.each_kind_of_write and set(writes).difference(*watches):
            return True
        return bool(writes) and len(watches) < self.policy.times

    def note_watch(self, conditions: str, writes: Collection[str], late_tables: Collection[str]) -> None:
        watches = {conditions: [*self._watches(conditions), sorted(writes)]}
        self.notes.set("watches", self.notes.get("watches", {}) | watches)
        self.notes.set("late", sorted({*self.found_by_watches(), *late_tables}))

    def found_by_watches(self) -> set[str]:
        """Return the tables that any command has seen written late, whether or not they were graded."""
        return set(self.notes.get("late", []))

    def _watches(self, conditions: str) -> list[list[str]]:
        return list(self.notes.get("watches", {}).get(conditions, []))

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
                Backup(database, database.reflect(), self.undone).undo_late_writes(only_if_due=True)
