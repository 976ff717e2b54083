"""Reads a task's starting rows, which are written inline or kept in CSV files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.parsing.csv_files import read_csv
from thinkingbox.base.parsing.date_placeholders import with_dates_filled
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.text_files import read_text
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


_sheets: LruCache[tuple[object, ...], tuple[list[TypedRow], dict[str, str]]] = LruCache(16)
"""The rows of recent CSV files, with the relative dates in them. Many task files may name the same large one."""


def read_rows(node: Node | None, tables: Mapping[str, Columns], clock: Clock | None) -> list[TypedRow]:
    """Return the rows of every table, or raise the errors of all of them."""
    errors = ErrorCollector()
    named = node.named(tables, "table", errors) if node else {}
    typing = ValueReader(clock.zone, clock=clock) if clock else ValueReader()
    rows = []
    for table, listed in named.items():
        rows += _read_table(table, listed, tables[table], typing, errors)
    errors.raise_any()
    return rows


def by_table(rows: Iterable[TypedRow]) -> dict[str, list[TypedRow]]:
    tables: dict[str, list[TypedRow]] = {}
    for row in rows:
        tables.setdefault(row.table, []).append(row)
    return tables


def _read_table(
    table: str, listed: Node, columns: Columns, typing: ValueReader, errors: ErrorCollector
) -> list[TypedRow]:
    """Read one table's rows.

    Each CSV file has its own style of dates and numbers, and the inline rows share another.
    """
    items = [item for item in listed.items() if not item.is_blank]
    written = [item for item in items if not isinstance(item.value, str)]
    inline = iter(_convert_rows(table, written, columns, typing, errors))
    rows: list[TypedRow] = []
    for item in items:
        if isinstance(item.value, str):
            with errors:
                rows += _read_sheet(table, item, columns, typing)
        else:
            rows.append(next(inline))
    return rows


def _convert_rows(
    table: str, rows: list[Node], columns: Columns, typing: ValueReader, errors: ErrorCollector
) -> list[TypedRow]:
    """Return a typed row for each node. A cell that has an error is left out."""
    if typing.clock:
        rows = [with_dates_filled(row, typing.clock, errors) for row in rows]
    filled = [_filled_cells(row, columns, errors) for row in rows]
    schemas = {name: columns.schemas.get(name, {}) for cells in filled for name in cells}
    typings = {}
    for name, schema in schemas.items():
        with errors:
            typings[name] = typing.for_column([cells[name] for cells in filled if name in cells], schema)
    typed = []
    for row, cells in zip(rows, filled, strict=True):
        values = {}
        for name, cell in cells.items():
            if name in typings:
                with errors:
                    values[name] = typings[name].read(cell, schemas[name])
        typed.append(TypedRow(table, values, row))
    return typed


def _read_sheet(table: str, item: Node, columns: Columns, typing: ValueReader) -> list[TypedRow]:
    """Return a CSV file's rows. They are converted again only if the text, the columns or the clock has changed."""
    if not item.text().lower().endswith(_CSV_SUFFIXES):
        raise item.refuse(f"{item.value!r} is neither a row nor a CSV file. Save a spreadsheet as CSV.")
    file = item.path()

    def unused_clock() -> Clock | None:
        return replace(typing.clock, used={}) if typing.clock else None

    def convert() -> tuple[list[TypedRow], dict[str, str]]:
        clock = unused_clock()
        errors = ErrorCollector()
        nodes = read_csv(file, list(columns.schemas) if columns.complete else None)
        rows = _convert_rows(table, nodes, columns, replace(typing, clock=clock), errors)
        errors.raise_any()
        return rows, clock.used if clock else {}

    key = (table, file, read_text(file), repr(columns))
    rows, used = _sheets.get_or_create((*key, _date_style(typing.clock)), convert)
    if used:  # Only a file with relative dates depends on the time itself.
        rows, used = _sheets.get_or_create((*key, repr(unused_clock())), convert)
    if typing.clock:
        typing.clock.used.update(used)
    return rows


def _date_style(clock: Clock | None) -> tuple[str, bool] | None:
    """Return what decides how a file with no relative date is read: the zone, and whether `{today}` is a date."""
    return (repr(clock.zone), clock.follows_real_day) if clock else None


def _filled_cells(row: Node, columns: Columns, errors: ErrorCollector) -> dict[str, Node]:
    cells = {}
    with errors:
        if columns.complete:
            cells = row.named(columns.schemas, "column", errors)
        else:
            cells = {match_name(name, columns.schemas) or name: cell for name, cell in row.entries().items()}
    return {name: cell for name, cell in cells.items() if not cell.is_blank}
