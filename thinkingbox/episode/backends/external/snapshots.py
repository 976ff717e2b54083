"""An outside store's rows, as plain data under keys, and what changed between two looks at them."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.effects import ANY_TABLE, OWN_KEY, Comparison, Effect, Shape, content_key
from thinkingbox.base.records.serialization import Json, Rows, storable

State = dict[str, dict[str, Json]]
"""Rows by table and key."""
Tables = Mapping[str, Iterable[Mapping[str, Any]]]
MOST_ROWS = 100_000
STRAYS = "(new tables)"
"""Holds the rows of tables that were not there at first, so that writing one is an effect too."""
SCHEMA = "sqlite_schema"
"""A SQLite file's schema is graded as a table, so that making, altering or dropping one is an effect too."""
UNREADABLE = "(the file)"
"""The name of a row that says why a trial's files can no longer be read. It is in `SCHEMA`, or for a folder in `STRAYS`."""


def table_label(name: str) -> str:
    """The name under which a table is graded. It is in quotes if it would be taken for a name of ours."""
    return _apart_from(name, (STRAYS, ANY_TABLE))


def _column_label(name: str) -> str:
    return _apart_from(name, (OWN_KEY,))


def _apart_from(name: str, ours: Container[str]) -> str:
    return f'"{name}"' if name.strip('"') in ours else name


@dataclass(frozen=True)
class Layout:
    """How one table is read and graded."""

    key: tuple[str, ...] = ("id",)
    """With none, rows are told apart by all their content, and a change is a deletion and an insertion."""
    generated: bool = True
    """The server makes the key up, so it is not graded."""
    ignore: frozenset[str] = frozenset()
    compare: Mapping[str, Comparison] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    in_order_of_insertion: bool = False
    """The store is known to list the rows so, whatever their keys."""

    @property
    def shape(self) -> Shape:
        return Shape(
            key=_column_label(self.key[0]) if self.generated else OWN_KEY,
            compare={_column_label(column): how for column, how in self.compare.items()},
            references={_column_label(column): table for column, table in self.references.items()},
        )

    def keyed(self, rows: Iterable[Mapping[str, Any]]) -> dict[str, Json]:
        """An agent may leave rows with no key, or with the same one, and must then fail like any other."""
        found: dict[str, Json] = {}
        seen = Counter[str]()
        key_columns = list(map(_column_label, self.key))
        for given in rows:
            row = {
                _column_label(str(name)): _plain(cell)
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
            found[key] = row if self.generated else {OWN_KEY: key, **row}
        return found


def state_of(tables: Tables, layouts: Mapping[str, Layout]) -> State:
    return {name: layout.keyed(tables.get(name, ())) for name, layout in layouts.items()}


def with_strays(tables: Tables, known: Container[str]) -> dict[str, list[Mapping[str, Any]]]:
    """The known tables under their labels, and the rows of all the others in one."""
    labelled = {table_label(name): list(rows) for name, rows in tables.items() if name in known}
    labelled[STRAYS] = [
        {"table": name} | {_apart_from(str(column), ("table",)): cell for column, cell in row.items()}
        for name in sorted(tables)
        if name not in known
        for row in tables[name]
    ]
    return labelled


def require_keys(state: State, layouts: Mapping[str, Layout]) -> None:
    for table, rows in state.items():
        names = list(map(_column_label, layouts[table].key))
        for key, row in rows.items():
            if missing := [name for name in names if name not in row]:
                raise InputError(f"A row of {table} has no {missing[0]}. Give the table's `key` in the suite's file.")
            if layouts[table].generated and key != str(row[names[0]]):
                raise InputError(f"Two starting rows of {table} have the {names[0]} {row[names[0]]!r}.")


def rows_in(state: State) -> Rows:
    if (size := sum(map(len, state.values()))) > MOST_ROWS:
        raise InputError(f"The starting state has {size:,} rows, and the limit is {MOST_ROWS:,}.")
    return {table: list(rows.values()) for table, rows in state.items() if rows}


def changes(before: State, after: State) -> list[Effect]:
    return [
        Effect(table=table, key=key, before=before[table].get(key), after=rows.get(key))
        for table, rows in after.items()
        if rows is not before[table] and rows != before[table]
        for key in before[table] | rows
        if before[table].get(key) != rows.get(key)
    ]


def _plain(cell: Any) -> Any:
    match cell:
        case None | str() | int() | float():
            return storable(cell)
        case Decimal():
            return float(cell) if cell.is_finite() and Decimal(str(float(cell))) == cell else str(cell)
        case date() | time():
            return cell.isoformat()
        case bytes() | bytearray() | memoryview():
            return f"{len(cell)} bytes, SHA-256 {hashlib.sha256(cell).hexdigest()[:16]}"
        case Mapping():
            return {str(name): _plain(item) for name, item in cell.items()}
        case list() | tuple():
            return [_plain(item) for item in cell]
        case set() | frozenset():
            return sorted(map(_plain, cell), key=str)
    return str(cell)
