"""Saves an open attempt after each action, in a time that hardly grows with the length of its transcript."""

import json
import zlib

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.secret_detection import known_keys
from thinkingbox.base.store.redaction import keys_in
from thinkingbox.base.store.run_store import RunStore


class PlayerStore(RunStore):
    """A run's store, with access to the open attempt in its packed form."""

    def unfinished_state(self) -> tuple[object, ...] | None:
        """Return a value that differs whenever the open attempt, its task or the plan does, or None if none is open."""
        query = "SELECT task.id, hash, setting, plan.body, events FROM unfinished JOIN task ON task = task.id, plan"
        with self._db.reading():
            state: tuple[object, ...] | None = self._db.execute(query).fetchone()
        return state

    def unfinished_task(self) -> Task:
        with self._db.reading():
            return self.task(self._db.value("SELECT task FROM unfinished"))

    def replace_unfinished_events(self, packed: bytes) -> None:
        with self._db.writing():
            self._db.execute("UPDATE unfinished SET events = ?", [packed])


class Transcript:
    """The events of a running episode, of which each is converted, searched for keys and compressed only once."""

    def __init__(self, task: Task, events: list[Event]) -> None:
        """`events` is the episode's own list, which grows as the episode goes on."""
        self._task = task
        self._events = events
        self._plain: list[Json] = []
        self._packed_count = 0
        self._compressor = zlib.compressobj(1)
        self._packed = self._compressor.compress(b"[")
        self._known_keys = known_keys()
        self._holds_key = False

    def plain(self) -> list[Json]:
        self._plain += [event.plain() for event in self._events[len(self._plain) :]]
        return self._plain

    def save(self, store: PlayerStore) -> None:
        plain = self.plain()
        added = plain[self._packed_count :]
        if keys_in(added, self._task, plain) or known_keys() != self._known_keys:
            self._holds_key = True
        if self._holds_key:  # A later event can show that what looked like a key is an id, so all are searched again.
            store.set_unfinished(self._task.id, self._events)
            return
        for event in added:
            separator = "," if self._packed_count else ""
            self._packed += self._compressor.compress((separator + json.dumps(event)).encode())
            self._packed_count += 1
        ending = self._compressor.copy()
        store.replace_unfinished_events(self._packed + ending.compress(b"]") + ending.flush())
