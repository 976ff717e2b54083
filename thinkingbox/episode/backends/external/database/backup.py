"""Saves a database's contents before a trial and puts them back, also after a run was killed.

The backup is a table in the database itself. So it is there exactly while the database may hold a trial's changes,
whichever machine looks, and it goes in the same transaction that undoes them. Beside the contents at the start, it
has those that the trial was last seen to leave, which tell the trial's changes from any that people made later.
"""

import json
import time
from collections.abc import Collection, Mapping
from typing import Any, Literal

from thinkingbox.base.errors import InputError
from thinkingbox.episode.backends.external.database.comparing import Merge, dangling, merge
from thinkingbox.episode.backends.external.database.engine import BACKUP_TABLE, Contents, Database
from thinkingbox.episode.backends.external.database.tables import Row, Table
from thinkingbox.episode.backends.external.database.undone_rows import UndoneRows

Undo = Literal["trial", "all"]
"""What to undo after a kill: the changes that the trial was seen to make, or all since it began."""
_FORMAT = 1
_GIVE_UP = f"To keep the database just as it is now, drop its table {BACKUP_TABLE}, which holds the earlier rows."
_MOST_ROWS_SHOWN = 3
_SECONDS_OF_SLACK = 10


class Backup:
    """The backup of one database. `save` and `note` are for use within a transaction."""

    def __init__(self, database: Database, tables: Mapping[str, Table], undone: UndoneRows) -> None:
        self._database, self._tables, self._undone = database, tables, undone

    def save(self, start: Contents) -> None:
        mark = self._database.placeholder
        saved = {"columns": self._database.outline(), "tables": start.tables, "sequences": start.sequences}
        self._database.run(f"CREATE TABLE {BACKUP_TABLE} (part TEXT PRIMARY KEY, content TEXT NOT NULL)")
        parts = [("format", _encoded(_FORMAT)), ("start", _encoded(saved)), ("seen", "{}")]
        self._database.run(f"INSERT INTO {BACKUP_TABLE} VALUES ({mark}, {mark})", parts)

    def note(self, start: Contents, seen: Contents) -> None:
        """Record what the trial has changed so far."""
        changed = {name: seen.tables[name] for name in seen.differing_tables(start)}
        mark = self._database.placeholder
        self._database.run(f"UPDATE {BACKUP_TABLE} SET content = {mark} WHERE part = 'seen'", (_encoded(changed),))

    def restore(self, start: Contents, outline: Mapping[str, list[str]], late: Collection[str], seconds: float) -> None:
        """Put the contents back. The backup stays if the tables in `late` may get more writes within `seconds`."""
        with self._database.transaction(writes=True):
            self._database.keep_writers_out()
            if self._database.outline() != outline:
                self._undo_around_a_migration(outline)
                return
            self._put(self._tables, start, self._database.read(self._tables))
            if late:
                expected = _encoded({"tables": sorted(late), "due": time.time() + seconds})
                self._database.run(
                    f"INSERT INTO {BACKUP_TABLE} VALUES ('late', {self._database.placeholder})", (expected,)
                )
            else:
                self._discard()

    def _undo_around_a_migration(self, earlier: Mapping[str, list[str]]) -> None:
        """Undo only what the trial was seen to do, since a migration's own rows, such as its version, go with its schema.

        A table whose columns have changed is left, and then so is the backup.
        """
        outline = self._database.outline()
        intact = {name: table for name, table in self._tables.items() if outline.get(name) == earlier[name]}
        now = self._database.read(intact)
        self._put(intact, self._merged(intact, _merges(intact, self._parts(), now), now), now)
        if len(intact) == len(self._tables):
            self._discard()

    def undo_late_writes(self, *, only_if_due: bool = False) -> list[str]:
        """If the backup is that of a finished trial, put its late tables back, drop it, and return their names.

        Long after the writes were due, the rows may be anyone's, and they stay.
        """
        database = self._database
        if not database.has_backup():
            return []
        with database.transaction(writes=True):
            parts = self._parts()
            if "late" not in parts or (only_if_due and time.time() < parts["late"]["due"]):
                return []
            database.keep_writers_out()
            names: list[str] = parts["late"]["tables"]
            is_recent = time.time() < parts["late"]["due"] + _SECONDS_OF_SLACK
            if is_recent and database.outline() == parts["start"]["columns"]:
                start, now = _start_in(parts), database.read(self._tables)
                is_all_late = set(now.differing_tables(start)) <= set(names)
                rows = {**now.tables, **{name: start.tables[name] for name in names}}
                self._put(self._tables, Contents(rows, start.sequences if is_all_late else now.sequences), now)
            self._discard()
        return names

    def recover(self, undo: Undo | None = None) -> bool:
        """Undo what a killed run left, and return whether it left anything.

        Without `undo`, this refuses if the database has also changed in a way that the run did not see.
        """
        database = self._database
        self.undo_late_writes()
        if not database.has_backup():
            return False
        with database.transaction(writes=True):
            database.keep_writers_out()
            parts = self._parts()
            outline = database.outline()
            for name, columns in parts["start"]["columns"].items():
                if outline.get(name) != columns:
                    raise InputError(
                        f"{database.name} may still hold the rows of an unfinished trial. They cannot be undone, since "
                        f"the columns of {name} have changed. Make the database afresh. {_GIVE_UP}"
                    )
            tables = {name: self._tables[name] for name in parts["start"]["columns"]}
            start, now = _start_in(parts), database.read(tables)
            merges = _merges(tables, parts, now)
            unseen = [f"{name} {key}".strip() for name, each in merges.items() for key in each.unseen]
            if unseen and undo is None:
                raise InputError(_question(database.name, unseen))
            if unseen and undo == "trial":
                start = self._merged(tables, merges, now)
            self._put(tables, start, now)
            self._discard()
        return True

    def _merged(self, tables: Mapping[str, Table], merges: Mapping[str, Merge], now: Contents) -> Contents:
        """Return the present contents without the trial's changes. Counters stay, since later rows have used them."""
        database = self._database
        rows = {name: merges[name].rows for name in tables}
        for name in filter(database.is_internal, tables):
            if merges[name].unseen or len(tables) < len(self._tables):
                rows[name] = now.tables[name]
        merged = Contents(rows, now.sequences)
        broken = set(dangling(tables, merged)) - set(dangling(tables, now))
        if broken:
            child, parent, _ = broken.pop()
            raise InputError(
                f"The trial cannot be undone by itself: a row of {child} would point to a row of {parent} that is "
                f"gone. Use --all, or make the database afresh. {_GIVE_UP}"
            )
        return merged

    def _put(self, tables: Mapping[str, Table], wanted: Contents, now: Contents) -> None:
        # A row that has only moved is put back too, since a query with no ORDER BY would list it elsewhere.
        if changed := [name for name in tables if now.tables[name] != wanted.tables[name]]:
            self._undone.save([tables[name] for name in changed], wanted, now)
            self._database.write(tables, wanted, changed)
        self._database.set_sequences(wanted.sequences)

    def _parts(self) -> dict[str, Any]:
        parts = {part: _decoded(content) for part, content in self._database.run(f"SELECT * FROM {BACKUP_TABLE}")}
        if parts.get("format") != _FORMAT:
            raise InputError(
                f"{self._database.name} holds an unfinished trial of another version of thinkingbox. Run "
                f"`thinkingbox restore` with that version. {_GIVE_UP}"
            )
        return parts

    def _discard(self) -> None:
        self._database.run(f"DROP TABLE IF EXISTS {BACKUP_TABLE}")


def _merges(tables: Mapping[str, Table], parts: Mapping[str, Any], now: Contents) -> dict[str, Merge]:
    start = _start_in(parts)
    seen = Contents({**start.tables, **_as_rows(parts["seen"])}, {})
    return {name: merge(table, start, seen, now) for name, table in tables.items()}


def _question(database: str, unseen: list[str]) -> str:
    names = list(dict.fromkeys(unseen))
    shown = ", ".join(names[:_MOST_ROWS_SHOWN]) + (" and more" if len(names) > _MOST_ROWS_SHOWN else "")
    return (
        f"A run was killed during a trial, and {database} has changes that it did not see: {shown}. If someone made "
        "them since, `thinkingbox restore --suite FOLDER --keep` keeps them and undoes the trial. If they are the "
        "trial's own, `thinkingbox restore --suite FOLDER --all` undoes them too. Nothing has been changed."
    )


def _encoded(value: Any) -> str:
    return json.dumps(value, default=lambda cell: {"\0bytes": cell.hex()})


def _decoded(text: str) -> Any:
    return json.loads(text, object_hook=lambda part: bytes.fromhex(part["\0bytes"]) if "\0bytes" in part else part)


def _start_in(parts: Mapping[str, Any]) -> Contents:
    sequences = {name: tuple(value) for name, value in parts["start"]["sequences"].items()}
    return Contents(_as_rows(parts["start"]["tables"]), sequences)


def _as_rows(tables: Mapping[str, list[list[Any]]]) -> dict[str, list[Row]]:
    return {name: list(map(tuple, rows)) for name, rows in tables.items()}
