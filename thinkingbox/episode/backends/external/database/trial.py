"""A database while one trial has it: saved, given the task's rows, read after each call, and put back."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json, Rows, digest
from thinkingbox.episode.backends.external.database.backup import Backup
from thinkingbox.episode.backends.external.database.comparing import dangling
from thinkingbox.episode.backends.external.database.engine import Contents, Database, DatabaseError
from thinkingbox.episode.backends.external.database.late_writes import LateTable, LateWrites, seconds_to_watch
from thinkingbox.episode.backends.external.database.seed_secrets import SeedSecrets
from thinkingbox.episode.backends.external.database.tables import Table
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES, State, TableLayout, table_label

RefuseRow = Callable[[str, Json, str], InputError]
"""Makes the error for a table's row from its cause."""


class TrialDatabase:
    """The methods block, and may be called from any thread."""

    def __init__(
        self,
        database: Database,
        tables: Mapping[str, Table],
        layouts: Mapping[str, TableLayout],
        secrets: Iterable[str],
        late: LateWrites,
    ) -> None:
        self._database, self._tables, self._late, self._policy = database, tables, late, late.policy
        self._layouts = {name: layouts[table_label(name)] for name in tables if table_label(name) in layouts}
        self._secrets = SeedSecrets(self._layouts, secrets)
        self._backup = Backup(database, tables, late.undone)
        self._outline = {name: list(table.types) for name, table in tables.items()}
        self._in_use = threading.Lock()
        self._start: Contents | None = None
        self._is_over = False
        self._writes: set[str] = set()
        """The kinds of write that the calls have made, such as `orders grew`."""
        self._has_been_read = False
        self._seen = Contents({}, {})
        self._state: State = {NEW_TABLES: {}}
        self._first_state = self._state

    def begin(self, rows: Rows, refuse: RefuseRow, *, rehearse: bool) -> None:
        """Save the contents and add the rows. With `rehearse`, first prove that every table could be put back."""
        database = self._database
        with self._in_use:
            if self._is_over:
                return
            self._require_same_tables("since the suite was opened. Start again.")
            self._late.tables.update(self._backup.undo_late_writes())
            self._backup.recover()
            start = self._read_start_once_idle()
            if rehearse:
                self._rehearse()
            self._first_state = self._state
            with database.transaction(writes=True):
                self._backup.save(start)
            self._start = self._seen = start
            if rows:
                with database.transaction(writes=True):
                    self._backup.note(start, self._add(rows, start, refuse))

    def read(self) -> State:
        database = self._database
        with self._in_use:
            if self._is_over:
                return self._state
            assert self._start
            with database.transaction():
                self._require_same_tables("during a trial, which thinkingbox cannot undo. Such a service needs hooks.")
                now = database.read(self._tables)
                changed = [name for name, rows in now.tables.items() if rows != self._seen.tables[name]]
                for name in self._layouts.keys() & changed:
                    self._grade(name, database.graded_rows(self._tables[name]))
            if self._has_been_read:  # The first reading finds the task's own rows.
                self._note_writes(changed, now)
            self._seen = now
            self._has_been_read = True
            if changed:
                with database.transaction(writes=True):
                    self._backup.note(self._start, now)
            return self._state

    def needs_watch(self, pause: float) -> bool:
        return self._late.needs_watch(self._conditions(pause), self._writes)

    def learn_late_writes(self, pause: float) -> None:
        """Read again after a wait, and record the graded tables that have changed meanwhile."""
        before = self._seen
        for name in self._graded_tables_that_differ(self._state, self.read()):
            rows = self._first_state[table_label(name)]
            self._policy.late_tables[name] = LateTable(rows, self._late.undone.file)
        late = [name for name in self._seen.differing_tables(before) if not self._database.is_internal(name)]
        self._late.note_watch(self._conditions(pause, late), self._writes, late)

    def replace_texts(self, replace: Callable[[str], str]) -> None:
        """Change the text of each cell in the rows that were written since the start."""
        database = self._database
        with self._in_use:
            if self._is_over:
                return
            assert self._start

            def replaced(cell: Any) -> Any:
                return replace(cell) if isinstance(cell, str) else cell

            with database.transaction(writes=True):
                database.keep_writers_out()
                now = database.read(self._tables)
                tables = dict(now.tables)
                for name in now.differing_tables(self._start):
                    earlier = set(self._start.tables[name])
                    tables[name] = [row if row in earlier else tuple(map(replaced, row)) for row in tables[name]]
                wanted = Contents(tables, now.sequences)
                database.write(self._tables, wanted, wanted.differing_tables(now))
                self._backup.note(self._start, wanted)

    def end(self) -> None:
        """Put the contents back, and close the connection."""
        with self._in_use:
            self._is_over = True
            try:
                if self._start:
                    self._put_back(self._start)
            finally:
                self._database.close()

    def _put_back(self, start: Contents) -> None:
        late = self._late
        if self._writes:  # A log may get its rows only after the trial, which then never sees it change.
            ungraded = self._tables.keys() - self._graded
            late.tables.update(late.found_by_watches() & ungraded)
        self._backup.restore(start, self._outline, late.tables, seconds_to_watch())
        if late.tables:
            late.clean_up_later()

    def _read_start_once_idle(self) -> Contents:
        """Read the start, and refuse a database that is in use. Putting it back would undo other people's work.

        One that is as the last trial found it has had no other writer. Any other is watched first.
        """
        start, state = self._read_start(), self._state
        if self._late.notes.get("start") == digest(state):
            return start
        if self._late.notes.get("contents") != digest(repr(start.tables)):  # Else only what is graded has changed.
            time.sleep(seconds_to_watch() / 2)
            start = self._read_start()
        if busy := self._graded_tables_that_differ(state, self._state):
            raise InputError(
                f"{self._database.name} seems to be in use: {', '.join(busy)} changed while no trial was running. A trial "
                "would undo such changes, so thinkingbox has changed nothing. Give it a test server and a database that "
                "nothing else uses. If the service was finishing earlier work, try again. If it writes there by itself, "
                f"put `{busy[0]}: ignore` under `tables`."
            )
        self._late.notes.set("start", digest(state))
        self._late.notes.set("contents", digest(repr(start.tables)))
        return start

    def _read_start(self) -> Contents:
        database = self._database
        with database.transaction():
            start = database.read(self._tables, limited=True)
            graded = {name: database.graded_rows(self._tables[name]) for name in self._layouts}
        self._secrets.learn(graded)
        for name, rows in graded.items():
            self._grade(name, rows)
        return start

    def _grade(self, name: str, rows: list[Json]) -> None:
        late = self._policy.late_tables.get(name)
        keyed = late.rows if late else self._layouts[name].keyed(self._secrets.masked(name, rows))
        self._state = self._state | {table_label(name): keyed}

    @property
    def _graded(self) -> list[str]:
        return sorted(self._layouts.keys() - self._policy.late_tables.keys())

    def _graded_tables_that_differ(self, before: State, after: State) -> list[str]:
        return [name for name in self._graded if before[table_label(name)] != after[table_label(name)]]

    def _note_writes(self, changed: list[str], now: Contents) -> None:
        for name in changed:
            if name not in self._graded and not self._database.is_internal(name):
                self._late.tables.add(name)
            growth = len(now.tables[name]) - len(self._seen.tables[name])
            self._writes.add(f"{name} {'grew' if growth > 0 else 'shrank' if growth else 'was updated'}")

    def _conditions(self, pause: float, newly_late: Iterable[str] = ()) -> str:
        """A watch reads every table, so it matters whether a table is graded only if it has been written late."""
        late = self._late.found_by_watches().union(newly_late)
        return digest([self._outline, sorted(late.intersection(self._graded)), pause])

    def _require_same_tables(self, when: str) -> None:
        now = self._database.outline()
        for name in sorted(now.keys() | self._outline.keys()):
            if now.get(name) != self._outline.get(name):
                raise InputError(f"The table {name} of {self._database.name} was created, altered or dropped {when}")

    def _rehearse(self) -> None:
        database = self._database
        database.require_rights()
        try:
            with database.transaction(writes=True, keep=False):
                contents = database.read(self._tables, limited=True)
                self._backup.save(contents)
                database.write(self._tables, contents, list(self._tables))
        except DatabaseError as error:
            raise InputError(
                f"thinkingbox could not put {database.name} back after a trial, so it has changed nothing: {error.cause}."
            ) from None

    def _add(self, rows: Rows, start: Contents, refuse: RefuseRow) -> Contents:
        """Insert the rows, and return the contents with them."""
        for name, table in self._tables.items():
            for row in rows.get(name, []):
                try:
                    self._database.insert(table, row)
                except DatabaseError as error:
                    raise refuse(name, row, f"This row does not fit {name}: {error.cause}.") from None
        contents = self._database.read(self._tables)
        broken = set(dangling(self._tables, contents)) - set(dangling(self._tables, start))
        if broken:
            child, parent, value = broken.pop()
            row = next((row for row in rows.get(child, []) if value[0] in row.values()), {})
            raise refuse(child, row, f"A row of {child} points to a row of {parent} that is not there.")
        return contents
