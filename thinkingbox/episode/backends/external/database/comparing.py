"""Compares versions of a database's contents: who changed which row, and which foreign keys are broken."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from thinkingbox.episode.backends.external.database.engine import Contents
from thinkingbox.episode.backends.external.database.tables import Row, Table

Change = Literal["added", "changed", "deleted"]


@dataclass(frozen=True)
class Merge:
    rows: list[Row]
    """The table's rows with only the trial's changes undone."""
    unseen: list[str]
    """The keys of the rows that are neither as at the start nor as the trial was seen to leave them."""


def merge(table: Table, start: Contents, seen: Contents, now: Contents) -> Merge:
    """Undo the changes from `start` to `seen` in the rows that have not changed again since."""
    first, by_trial, present = (_by_key(table, contents.tables[table.name]) for contents in (start, seen, now))
    rows, unseen = [], []
    for key in first | by_trial | present:
        row = first.get(key) if present.get(key) == by_trial.get(key) else present.get(key)
        if row != first.get(key):
            numbers = [str(cell) for cell in key[0]] if table.key else []
            unseen.append("/".join(numbers) if all(map(str.isdecimal, numbers)) else "")  # Other keys may be tokens.
        if row is not None:
            rows.append(row)
    return Merge(rows, unseen)


def changes(table: Table, before: Contents, after: Contents) -> Iterator[tuple[Change, Row]]:
    """Yield each row of a table that differs, as it is afterwards. A deleted row is given as it was."""
    earlier, later = (_by_key(table, contents.tables[table.name]) for contents in (before, after))
    for key, row in (earlier | later).items():
        if key not in later:
            yield "deleted", row
        elif key not in earlier:
            yield "added", row
        elif row != earlier[key]:
            yield "changed", row


def _by_key(table: Table, rows: list[Row]) -> dict[tuple[Row, int], Row]:
    keyed = {}
    copies = Counter[Row]()
    columns = table.key or ([table.row_number] if table.row_number else table.columns)
    for key, row in zip(table.cells(rows, columns), rows, strict=True):
        keyed[key, copies[key]] = row
        copies[key] += 1
    return keyed


def dangling(tables: Mapping[str, Table], contents: Contents) -> Iterator[tuple[str, str, Row]]:
    """Yield the table, the parent table and the value of each foreign key that points to no row."""
    for name, table in tables.items():
        for link in table.foreign_keys:
            parent = tables.get(link.parent)
            if not (parent and link.parent_columns and set(link.parent_columns) <= set(parent.columns)):
                continue  # SQLite allows a foreign key that it cannot check.
            known = {tuple(map(str, key)) for key in parent.cells(contents.tables[link.parent], link.parent_columns)}
            for value in table.cells(contents.tables[name], link.columns):
                if None not in value and tuple(map(str, value)) not in known:
                    yield name, link.parent, value
