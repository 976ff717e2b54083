"""Recognises the rows of a suite's tables in the results of recorded calls."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from thinkingbox.base.parsing.syntax_tree import normalize_name
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.episode.backends.external.snapshots import table_label
from thinkingbox.suites.folder.toolsets.interface import Toolset
from thinkingbox.suites.folder.toolsets.server import ServerToolset

_normalized = lru_cache(maxsize=10_000)(normalize_name)


@dataclass(frozen=True)
class KnownTable:
    name: str
    columns: Collection[str]
    """The known columns. A table behind hooks has none while it is empty."""
    schemas: Mapping[str, Json]
    key: tuple[str, ...]
    references: dict[str, str]
    held: dict[str, Json]
    """The rows that every task of the suite has, by key."""

    @cached_property
    def noun(self) -> str:
        """The name in the singular, without a prefix such as Django's `shop_`."""
        return re.sub(r"(?<=s)es$|(?<!s)s$", "", re.sub("ies$", "y", self.name.casefold().rpartition("_")[2]))

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {_normalized(column): column for column in sorted(self.columns)}

    def column_for(self, field: str) -> str | None:
        """Return the column that a field's name is a spelling of. Each field of a result is tried on every table."""
        return field if field in self.columns else self._by_spelling.get(_normalized(field))

    def key_of(self, row: Json) -> str:
        return _key_of(row, self.key)


class RowFinder:
    def __init__(self, toolset: Toolset) -> None:
        self.tables: dict[str, KnownTable] = {}
        setting = toolset.setting
        for name, columns in toolset.columns.items():
            shape = setting.shapes.get(table_label(name))
            if shape is None:
                continue
            rows = setting.rows.get(table_label(name), [])
            key = toolset.store.layouts[table_label(name)].key if isinstance(toolset, ServerToolset) else (shape.key,)
            known = {*columns.schemas, *(column for row in rows for column in row)} - {ADDED_KEY_COLUMN}
            held = {_key_of(row, key): row for row in rows}
            names = known if columns.complete or rows else ()
            self.tables[name] = KnownTable(name, names, columns.schemas, key, shape.references, held)

    def rows_in(self, data: Any, hint: str, parent: Json | None = None) -> Iterator[tuple[KnownTable, Json]]:
        """Yield the rows in a result, at any depth. `hint` is the call or the field that the data comes from."""
        if isinstance(data, list):
            for item in data:
                yield from self.rows_in(item, hint, parent)
        elif isinstance(data, dict):
            match = self._match(data, hint, parent or {})
            if match:
                yield match
                table, row = match
                parent = {f"{table.noun}_id": row[table.key[0]]} if len(table.key) == 1 else None
            for name, item in data.items():
                yield from self.rows_in(item, name if match else f"{hint} {name}", parent)

    def _match(self, record: Json, hint: str, parent: Json) -> tuple[KnownTable, Json] | None:
        """Return the one table that a record fits best, and the record as its row."""
        plain_fields = sum(not isinstance(value, dict | list) for value in record.values())
        named = _normalized(re.sub(r'"[^"]*":', "", hint))  # The names of arguments say what is searched by, not for.
        matches = []
        for table in self.tables.values():
            is_hinted = table.noun in named
            row = _as_row(record, table, parent)
            # Two fields, such as an id and a name, fit too many tables to decide by themselves.
            fits = len(row) >= (2 if is_hinted else 3) and len(row) * 3 >= plain_fields
            if fits and row.keys() >= set(table.key) and (is_hinted or table.columns):
                matches.append(((bool(table.columns), len(row), is_hinted), table, row))
        highest = max((rank for rank, _, _ in matches), default=None)
        best = [(table, row) for rank, table, row in matches if rank == highest]
        return best[0] if len(best) == 1 else None


def _as_row(record: Json, table: KnownTable, parent: Json) -> Json:
    """Return the fields of a record that are columns of a table, under the columns' names."""
    if not table.columns:
        return {name: value for name, value in record.items() if not isinstance(value, dict | list)}
    row = {}
    for name, value in record.items():
        inner_id = value.get("id") if isinstance(value, dict) else value
        if column := table.column_for(name):
            row[column] = inner_id if column in table.references else value
        elif (column := table.column_for(f"{name}_id")) and not isinstance(inner_id, list):
            row[column] = inner_id
        elif len(table.key) == 1 and {_normalized(name), _normalized(table.key[0])} == {"id", f"{table.noun}id"}:
            row[table.key[0]] = value
    for name, value in parent.items():
        if row and (column := table.column_for(name)) and (column,) != table.key:
            row.setdefault(column, value)
    return row


def _key_of(row: Json, key: Sequence[str]) -> str:
    return "/".join(str(row.get(column)) for column in key) or canonical_json(row)
