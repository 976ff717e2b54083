"""Reads a task's starting rows, which are written inline or kept in CSV files."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo

from thinkingbox.base.parsing.csv_files import read_csv
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.serialization import Json

_CSV_SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Columns:
    """The JSON schema of each known column of a table."""

    schemas: Mapping[str, Json] = field(default_factory=dict)
    complete: bool = False
    """Whether the table has no other columns."""


@dataclass(frozen=True)
class TypedRow:
    """A row whose cells have their columns' types, with the node that it was read from."""

    table: str
    cells: Json
    """The cells that are not blank."""
    node: Node


def read_rows(node: Node | None, tables: Mapping[str, Columns], zone: tzinfo | None) -> list[TypedRow]:
    named = node.named(tables, "table") if node else {}
    return [row for table, listed in named.items() for row in _read_table(table, listed, tables[table], zone)]


def by_table(rows: Iterable[TypedRow]) -> dict[str, list[TypedRow]]:
    tables: dict[str, list[TypedRow]] = {}
    for row in rows:
        tables.setdefault(row.table, []).append(row)
    return tables


def _read_table(table: str, listed: Node, columns: Columns, zone: tzinfo | None) -> list[TypedRow]:
    """Read one table's rows.

    Each CSV file has its own style of dates and numbers, and the inline rows share another.
    """
    items = [item for item in listed.items() if not item.is_blank]
    inline = _convert_rows(table, [item for item in items if not isinstance(item.value, str)], columns, zone)
    rows: list[TypedRow] = []
    for item in items:
        if isinstance(item.value, str):
            rows.extend(_convert_rows(table, _read_csv(item, columns), columns, zone))
        else:
            rows.append(next(inline))
    return rows


def _convert_rows(table: str, rows: list[Node], columns: Columns, zone: tzinfo | None) -> Iterator[TypedRow]:
    filled = [{name: cell for name, cell in _cells(row, columns).items() if not cell.is_blank} for row in rows]
    schemas = {name: columns.schemas.get(name, {}) for cells in filled for name in cells}
    typings = {
        name: ValueReader(zone).for_column([cells[name] for cells in filled if name in cells], schema)
        for name, schema in schemas.items()
    }
    for row, cells in zip(rows, filled, strict=True):
        yield TypedRow(table, {name: typings[name].read(cell, schemas[name]) for name, cell in cells.items()}, row)


def _read_csv(item: Node, columns: Columns) -> list[Node]:
    if not item.text().lower().endswith(_CSV_SUFFIXES):
        raise item.refuse(f"{item.value!r} is neither a row nor a CSV file. Save a spreadsheet as CSV.")
    return read_csv(item.path(), list(columns.schemas) if columns.complete else None)


def _cells(row: Node, columns: Columns) -> dict[str, Node]:
    if columns.complete:
        return row.named(columns.schemas, "column")
    return {match_name(name, columns.schemas) or name: cell for name, cell in row.entries().items()}
