"""The two tools with which an agent reads any table of a live sandbox."""

import re
from collections.abc import Sequence
from math import ceil
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import join_text
from thinkingbox.domain.sandbox.db import Db, Refusal
from thinkingbox.domain.sandbox.live.tables import LiveTable
from thinkingbox.domain.sandbox.tables import FreeText, Graded, Table, sql_table, to_json_data, unwrap
from thinkingbox.domain.sandbox.tools import Choices, tool

PAGE_SIZE = 25
MAX_IDS = 20
_MAX_TESTS = 12
_FILTER = re.compile(r"\s*(\w+)\s*(>=|<=|!=|==|=|>|<)\s*(.*?)\s*", re.DOTALL)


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
    filters: Annotated[list[str], Graded("free"), Field(max_length=_MAX_TESTS)] = [],  # noqa: B006  It is never changed.
    text: FreeText = "",
    page: Annotated[int, Field(ge=1)] = 1,
) -> Json:
    """List the records of one table, 25 to a page, with only their main fields.

    Each filter tests any stored field with =, !=, <, <=, > or >=, as in "status=open" or "day>=2027-03-08".
    `text` finds records that hold all of its words or ids anywhere. With neither, the whole table is listed.
    """
    model = next(each for each in db.tables if sql_table(each).name == table)
    assert issubclass(model, LiveTable)
    tests = [_filter_test(model, each) for each in filters]
    columns = [f"""coalesce("{column}", '')""" for column in model.model_fields]
    words = list(dict.fromkeys(text.replace(",", " ").split()))[:_MAX_TESTS]
    tests += [(f"""instr(lower({" || ' ' || ".join(columns)}), lower(?)) > 0""", [word]) for word in words]
    where = " AND ".join(test for test, _ in tests) or "1"
    order = f'"{model.sorted_by.lstrip("-")}"' + (" DESC" if model.sorted_by.startswith("-") else "")
    values = [value for _, given in tests for value in given]
    found = db.sql(f'SELECT id FROM "{table}" WHERE {where} ORDER BY {order}, id', *values)
    fields = ["id", *model.listed]
    shown = [db.require(model, row_id).shown(db) for (row_id,) in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]]
    return {
        "found": len(found),
        "page": page,
        "pages": max(1, ceil(len(found) / PAGE_SIZE)),
        "fields": fields,
        "rows": [[row[field] for field in fields] for row in shown],
    }


def _filter_test(table: type[Table], written: str) -> tuple[str, list[Any]]:
    """Return a filter as an SQL test and its values."""
    parts = _FILTER.fullmatch(written)
    if not parts:
        raise Refusal(f'{written!r} is not a filter. Write a field, a comparison and a value, as in "status=open".')
    column, operator, text = parts.groups()
    if column not in table.model_fields:
        fields = f"The fields are {', '.join(table.model_fields)}."
        raise Refusal(join_text([unknown_name_message("field", column, table.model_fields, " ").strip(), fields]))
    operator = {"=": "IS", "==": "IS", "!=": "IS NOT"}.get(operator, operator)
    text = text.strip("\"'")
    if text.lower() in ("", "null"):
        return f"""nullif("{column}", '') {operator} NULL""", []
    kind = unwrap(table.model_fields[column])[0]
    if getattr(kind, "__origin__", None) is list:
        if not operator.startswith("IS"):
            raise Refusal(f"{column} is a list, so it can be tested only with = (holds) or != (does not hold).")
        holds = f'EXISTS (SELECT 1 FROM json_each("{column}") WHERE lower(value) = lower(?))'
        return (holds if operator == "IS" else f"NOT {holds}"), [text]
    try:  # A value that the field cannot have would otherwise find nothing, and look like a real answer.
        value = to_json_data(TypeAdapter(kind).validate_python(text))
    except (ValidationError, ValueError) as error:
        problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise Refusal(f"{column} cannot be {text!r}: {problem}.") from None
    if isinstance(value, int) and value.bit_length() > 63:
        raise Refusal(f"{column} cannot be {text!r}: the number is too large.")
    return f'"{column}" {operator} ? COLLATE NOCASE', [value]


def table_catalog(tables: Sequence[type[Table]]) -> str:
    """Return the part of the system prompt that lists the tables."""
    lines = ["These are the tables, each with the start of its ids. Read them with search_records and get_records."]
    for table in tables:
        lines.append(f"- {sql_table(table).name} ({table.prefix}): {' '.join((table.__doc__ or '').split())}")
    return "\n".join(lines)
