"""Snapshots of an external store as keyed rows of plain data, and the effects between two snapshots."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.effects import (
    ADDED_KEY_COLUMN,
    ANY_TABLE,
    Comparison,
    Effect,
    Shape,
    Tolerance,
    content_key,
)
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.episode.backends.external.cells import plain_cell

State = dict[str, dict[str, Json]]
"""Rows by table and key."""
RawTables = Mapping[str, Iterable[Mapping[str, Any]]]
MAX_ROWS = 100_000
NEW_TABLES = "(new tables)"
"""A pseudo-table for the rows of tables that did not exist at first, so that writing to one is also an effect."""
SCHEMA = "sqlite_schema"
"""A pseudo-table for a SQLite file's schema, so that creating, altering or dropping a table is also an effect."""
UNREADABLE = "(the file)"
"""The key of a row that says why a trial's files became unreadable: in `SCHEMA`, or in `NEW_TABLES` for a folder."""


def table_label(name: str) -> str:
    """Return the name under which a table is graded. It is quoted if it would clash with a reserved name."""
    return _quoted_if_reserved(name, (NEW_TABLES, ANY_TABLE))


def _column_label(name: str) -> str:
    return _quoted_if_reserved(name, (ADDED_KEY_COLUMN,))


def _quoted_if_reserved(name: str, reserved: Container[str]) -> str:
    return f'"{name}"' if name.strip('"') in reserved else name


@dataclass(frozen=True)
class TableLayout:
    """How one table is read and graded."""

    key: tuple[str, ...] = ("id",)
    """The key columns. With none, rows are identified by content, and an update is a delete and an insert."""
    generated: bool = True
    """Whether the server generates the key, in which case the key is not graded."""
    ignore: frozenset[str] = frozenset()
    compare: Mapping[str, Comparison] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    in_order_of_insertion: bool = False
    """Whether the store is known to list rows in insertion order, whatever their keys."""
    formats: Mapping[str, str] = field(default_factory=dict)
    """The format, such as `decimal`, of each column that the store may hold as text."""
    tolerances: Mapping[str, Tolerance] = field(default_factory=dict)

    @property
    def shape(self) -> Shape:
        return Shape(
            key=_column_label(self.key[0]) if self.generated else ADDED_KEY_COLUMN,
            compare={_column_label(column): how for column, how in self.compare.items()},
            references={_column_label(column): table for column, table in self.references.items()},
            tolerances={_column_label(column): tolerance for column, tolerance in self.tolerances.items()},
        )

    def keyed(self, rows: Iterable[Mapping[str, Any]]) -> dict[str, Json]:
        """Return rows by key. Rows that an agent left with no key or a duplicate are kept, so the trial just fails."""
        found: dict[str, Json] = {}
        seen = Counter[str]()
        key_columns = list(map(_column_label, self.key))
        for given in rows:
            row = {
                _column_label(str(name)): plain_cell(cell, self.formats.get(name, ""))
                for name, cell in given.items()
                if name in self.key or name not in self.ignore
            }
            has_key = key_columns and all(name in row for name in key_columns)
            key = stem = "/".join(str(row[name]) for name in key_columns) if has_key else content_key(row)
            seen[stem] += 1
            if seen[stem] > 1:
                key = f"{stem} #{seen[stem]}"
            while key in found:  # Another row's own key may look like that of a second copy.
                key += " #2"
            found[key] = row if self.generated else {ADDED_KEY_COLUMN: key, **row}
        return found


def state_of(tables: RawTables, layouts: Mapping[str, TableLayout]) -> State:
    return {name: layout.keyed(tables.get(name, ())) for name, layout in layouts.items()}


def with_new_tables(tables: RawTables, known: Container[str]) -> dict[str, list[Mapping[str, Any]]]:
    """Return the known tables under their labels, and the rows of all other tables under `NEW_TABLES`."""
    labelled = {table_label(name): list(rows) for name, rows in tables.items() if name in known}
    labelled[NEW_TABLES] = [
        {"table": name} | {_quoted_if_reserved(str(column), ("table",)): cell for column, cell in row.items()}
        for name in sorted(tables)
        if name not in known
        for row in tables[name]
    ]
    return labelled


def require_keys(state: State, layouts: Mapping[str, TableLayout]) -> None:
    """Check that every starting row has its key columns, and that no generated key appears twice."""
    for table, rows in state.items():
        names = list(map(_column_label, layouts[table].key))
        for key, row in rows.items():
            if missing := [name for name in names if name not in row]:
                raise InputError(f"A row of {table} has no {missing[0]}. Give the table's `key` in the suite's file.")
            if layouts[table].generated and key != str(row[names[0]]):
                raise InputError(f"Two starting rows of {table} have the {names[0]} {row[names[0]]!r}.")


def rows_in(state: State) -> Rows:
    size = sum(map(len, state.values()))
    if size > MAX_ROWS:
        raise InputError(f"The starting state has {size:,} rows, and the limit is {MAX_ROWS:,}.")
    return {table: list(rows.values()) for table, rows in state.items() if rows}


def effects_between(before: State, after: State) -> list[Effect]:
    return [
        Effect(table=table, key=key, before=before[table].get(key), after=rows.get(key))
        for table, rows in after.items()
        if rows is not before[table] and rows != before[table]
        for key in before[table] | rows
        if before[table].get(key) != rows.get(key)
    ]
