"""Completes proposed rows with what a store insists on, and no recorded result showed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.folder.importing.proposed_rows import Proposal, parents_first
from thinkingbox.suites.folder.importing.row_finder import KnownTable

_MISSING_VALUE = (
    re.compile(r"NOT NULL constraint failed: (?P<table>[^.]+)\.(?P<column>\w+)"),  # SQLite
    re.compile(r'null value in column "(?P<column>[^"]+)" of relation "(?P<table>[^"]+)"'),  # PostgreSQL
    re.compile(r"A row of (?P<table>\S+) needs a value for (?P<column>\w+)"),  # A sandbox
)
_BY_FORMAT = {"decimal": "0", "time": "00:00", "duration": "PT0S"}
_BY_TYPE = {"integer": 0, "number": 0, "boolean": False}
_MADE_UP_KEY = 900_001


class RowCompleter:
    """Learns from the store's refusals which columns need a value. Behind a hook, there is no other way to tell."""

    def __init__(self, tables: Mapping[str, KnownTable]) -> None:
        self._tables = tables
        self._required: dict[str, list[str]] = defaultdict(list)

    def learn_from(self, problems: Iterable[str]) -> bool:
        """Return whether the problems name a column that was not yet known to need a value."""
        for found in (pattern.search(problem) for problem in problems for pattern in _MISSING_VALUE):
            if found and found["table"] in self._tables and found["column"] not in self._required[found["table"]]:
                self._required[found["table"]].append(found["column"])
                return True
        return False

    def completed(self, proposal: Proposal, day: date | None) -> Proposal:
        """Add the rows that others point to, and a value for each required column. `day` is the recording's."""
        rows = {name: [row.copy() for row in batch] for name, batch in proposal.rows.items()}
        waiting = [(self._tables[name], row) for name, batch in rows.items() for row in batch]
        made_up: dict[str, None] = {}
        while waiting:
            table, row = waiting.pop(0)
            for column in self._required[table.name]:
                if row.get(column) is None:
                    row[column] = self._value_for(table, column, row, day)
                    made_up[f"{table.name}.{column}"] = None
            for column, target in table.references.items():
                parent, key = self._tables.get(target), row.get(column)
                if parent is None or not isinstance(key, str | int):
                    continue
                if str(key) not in {*parent.held, *map(parent.key_of, rows.get(target, []))}:
                    bare = {parent.key[0]: key} | proposal.of_parents.get((target, str(key)), {})
                    rows.setdefault(target, []).insert(0, bare)
                    waiting.append((parent, bare))
                    made_up[f"{target} {key}"] = None
        notes = [f"No call returned these, so they are made up in `rows`. Check them: {', '.join(made_up)}."]
        return Proposal(parents_first(rows, self._tables), proposal.notes + (notes if made_up else []))

    def _value_for(self, table: KnownTable, column: str, row: Json, day: date | None) -> Any:
        """Return a value of the column's type. Text differs from row to row, in case the column is unique."""
        schema = table.schemas.get(column, {})
        schema = next(iter(schema.get("anyOf", [])), schema)
        kind, form = schema.get("type"), schema.get("format", "")
        parent = self._tables.get(table.references.get(column, ""))
        if parent and parent.held:
            return next(iter(parent.held.values()))[parent.key[0]]
        if "enum" in schema:
            return schema["enum"][0]
        if "uuid" in form:
            return str(uuid5(NAMESPACE_OID, parent.name if parent else f"{table.name} {table.key_of(row)} {column}"))
        if parent:
            return _MADE_UP_KEY
        if form in ("date", "date-time") or (not kind and column.endswith(("_at", "_on"))):
            return f"{day or date(2020, 1, 1)}{'' if form == 'date' else ' 00:00:00'}"
        if form == "json" or kind in ("object", "array"):
            return [] if kind == "array" else {}
        if form in _BY_FORMAT or str(kind) in _BY_TYPE:
            return _BY_FORMAT.get(form) or _BY_TYPE[str(kind)]
        text = f"{column}-{table.key_of(row)[-8:]}"
        return f"{text}@example.com" if "email" in column.casefold() else text
