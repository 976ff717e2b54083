"""The two tools with which an agent reads any table of a live sandbox."""

from collections.abc import Sequence
from math import ceil
from typing import Annotated

from pydantic import Field

from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.sandbox.db import Db, Refusal
from thinkingbox.domain.sandbox.live.search_filters import Filter, search_words, searchable_text
from thinkingbox.domain.sandbox.live.tables import LiveTable
from thinkingbox.domain.sandbox.tables import FreeText, Graded, Table, sql_table
from thinkingbox.domain.sandbox.tools import Choices, tool

PAGE_SIZE = 25
MAX_IDS = 20
_MAX_FILTERS = 12


@tool()
def get_records(db: Db, ids: Annotated[list[str], Field(min_length=1, max_length=MAX_IDS)]) -> list[Json]:
    """Read records of any tables in full, by their ids. Fields with no value are left out."""
    records = []
    for row_id in ids:
        try:
            row = db.require_any(row_id)
        except Refusal as refusal:
            records.append({"id": row_id, "error": str(refusal)})
        else:
            assert isinstance(row, LiveTable)
            records.append({name: value for name, value in row.shown(db).items() if value not in (None, "", [])})
    return records


@tool()
def search_records(
    db: Db,
    table: Annotated[str, Choices("table")],
    filters: Annotated[list[str], Graded("free"), Field(max_length=_MAX_FILTERS)] = [],  # noqa: B006  It is never changed.
    text: FreeText = "",
    page: Annotated[int, Field(ge=1)] = 1,
) -> Json:
    """List the records of one table, 25 to a page, with only their main fields.

    Each filter tests any stored field with =, !=, <, <=, > or >=, as in "status=open" or "day>=2027-03-08".
    `text` finds records that hold all of its words or ids anywhere. With neither, the whole table is listed.
    """
    model = next(each for each in db.tables if sql_table(each).name == table)
    assert issubclass(model, LiveTable)
    found = _matching_ids(db, model, [Filter.parse(model, each) for each in filters], search_words(text))
    fields = ["id", *model.listed]
    shown = [db.require(model, row_id).shown(db) for row_id in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]]
    return {
        "found": len(found),
        "page": page,
        "pages": max(1, ceil(len(found) / PAGE_SIZE)),
        "fields": fields,
        "rows": [[row[field] for field in fields] for row in shown],
    }


def _matching_ids(db: Db, table: type[LiveTable], filters: Sequence[Filter], words: Sequence[str]) -> list[str]:
    """Return the ids of the rows that pass every filter and hold every word, in the table's order."""
    columns = list(dict.fromkeys(["id", *(table.model_fields if words else (each.column for each in filters))]))
    names = ", ".join(f'"{column}"' for column in columns)
    order = f'"{table.sorted_by.lstrip("-")}"' + (" DESC" if table.sorted_by.startswith("-") else "")
    rows = db.sql(f'SELECT {names} FROM "{sql_table(table).name}" ORDER BY {order}, id')
    for each in filters:
        position = columns.index(each.column)
        rows = [cells for cells in rows if each.passes(cells[position])]
    if words:
        texts = map(searchable_text(table, columns), rows)
        rows = [cells for cells, text in zip(rows, texts, strict=True) if all(word in text for word in words)]
    return [cells[0] for cells in rows]


def table_catalog(tables: Sequence[type[Table]]) -> str:
    """Return the part of the system prompt that lists the tables."""
    lines = ["These are the tables, each with the start of its ids. Read them with search_records and get_records."]
    for table in tables:
        lines.append(f"- {sql_table(table).name} ({table.prefix}): {' '.join((table.__doc__ or '').split())}")
    return "\n".join(lines)
