"""Starting rows, written inline or kept in CSV files."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo

from thinkingbox.records.data import Json
from thinkingbox.typed.nodes import Node, spelling_of
from thinkingbox.typed.numbers import has_decimal_comma
from thinkingbox.typed.sheets import read_sheet
from thinkingbox.typed.values import Typing

_SHEETS = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Columns:
    schemas: Mapping[str, Json] = field(default_factory=dict)
    complete: bool = False
    """The table has no others."""


@dataclass(frozen=True)
class TypedRow:
    table: str
    cells: Json
    """A blank cell is left out."""
    node: Node


def read_rows(node: Node | None, tables: Mapping[str, Columns], zone: tzinfo | None) -> list[TypedRow]:
    named = node.named(tables, "table") if node else {}
    return [row for table, listed in named.items() for row in _table(table, listed, tables[table], zone)]


def by_table(rows: Iterable[TypedRow]) -> dict[str, list[TypedRow]]:
    tables: dict[str, list[TypedRow]] = {}
    for row in rows:
        tables.setdefault(row.table, []).append(row)
    return tables


def _table(table: str, listed: Node, columns: Columns, zone: tzinfo | None) -> Iterator[TypedRow]:
    for item in listed.items():
        rows = [(row, _cells(row, columns)) for row in _rows(item, columns)]
        written = ((name, cell.value) for _, cells in rows for name, cell in cells.items())
        commas = {name for name, value in written if isinstance(value, str) and has_decimal_comma(value)}
        for row, cells in rows:
            typed = {
                name: Typing(zone, name in commas).read(cell, columns.schemas.get(name, {}))
                for name, cell in cells.items()
                if not cell.is_blank
            }
            yield TypedRow(table, typed, row)


def _rows(item: Node, columns: Columns) -> list[Node]:
    if not isinstance(item.value, str):
        return [item]
    if item.is_blank:
        return []
    if not item.value.lower().endswith(_SHEETS):
        raise item.refuse(f"{item.value!r} is neither a row nor a CSV file. Save a spreadsheet as CSV.")
    return read_sheet(item.path(), list(columns.schemas) if columns.complete else None)


def _cells(row: Node, columns: Columns) -> dict[str, Node]:
    if columns.complete:
        return row.named(columns.schemas, "column")
    return {spelling_of(name, columns.schemas) or name: cell for name, cell in row.entries().items()}
