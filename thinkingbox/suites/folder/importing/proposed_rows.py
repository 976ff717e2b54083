"""Proposes a task's starting rows from the records that the recorded reads returned."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from thinkingbox.base.parsing.syntax_tree import match_name, normalize_name
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, ANY_TABLE
from thinkingbox.base.records.serialization import Json, Rows, canonical_json
from thinkingbox.episode.backends.external.snapshots import table_label
from thinkingbox.suites.folder.importing.conversation import Call, words_in
from thinkingbox.suites.folder.toolsets.interface import Toolset
from thinkingbox.suites.folder.toolsets.server import ServerToolset

MAX_UNUSED_ROWS = 10
"""The most rows of a table to keep that no call names, such as the rest of a search's results."""


@dataclass(frozen=True)
class _Table:
    name: str
    columns: Collection[str]
    """The known columns. A table behind hooks has none while it is empty."""
    key: tuple[str, ...]
    references: dict[str, str]
    held: dict[str, Json]
    """The rows that every task of the suite has, by key."""

    @property
    def noun(self) -> str:
        """The name in the singular, without a prefix such as Django's `shop_`."""
        return re.sub(r"(?<=s)es$|(?<!s)s$", "", re.sub("ies$", "y", self.name.casefold().rpartition("_")[2]))

    def key_of(self, row: Json) -> str:
        return _key_of(row, self.key)


@dataclass
class Proposal:
    rows: Rows = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class RowFinder:
    """Recognises the rows of a suite's tables in the results of calls."""

    def __init__(self, toolset: Toolset) -> None:
        self._tables = {}
        setting = toolset.setting
        for name, columns in toolset.columns.items():
            shape = setting.shapes.get(table_label(name))
            if shape is None:
                continue
            rows = setting.rows.get(table_label(name), [])
            key = toolset.store.layouts[table_label(name)].key if isinstance(toolset, ServerToolset) else (shape.key,)
            known = {*columns.schemas, *(column for row in rows for column in row)} - {ADDED_KEY_COLUMN}
            held = {_key_of(row, key): row for row in rows}
            self._tables[name] = _Table(name, known if columns.complete or rows else (), key, shape.references, held)

    def propose(self, calls: Sequence[Call], writes: Collection[Call]) -> Proposal:
        """Return the rows as they were first read. What a write returned is the state after it, and so is no source."""
        used = words_in([call.arguments for call in calls])
        found: dict[str, dict[str, Json]] = {name: {} for name in self._tables}
        notes = []
        touched: set[str] = set()
        made: set[str] = set()
        for call in calls:
            if call in writes:
                touched |= words_in(call.arguments)
                made |= words_in(call.result) - touched
                continue
            for table, row in self._rows_in(call.result, canonical_json([call.tool, call.arguments])):
                key = table.key_of(row)
                if key in found[table.name]:
                    if key not in touched:  # A list often has fewer fields than the record's own page.
                        found[table.name][key] = row | found[table.name][key]
                elif key in table.held:
                    if not touched and (columns := _differing(row, table.held[key])):
                        notes.append(
                            f"The suite's {table.name} {key} has another {', '.join(columns)} than the recorded."
                        )
                elif not touched or (key in used and key not in made) or touched.isdisjoint(words_in(row)):
                    found[table.name][key] = row
                    if key in touched:
                        notes.append(f"{table.name} {key} was first read after a write. Undo that write in `rows`.")
        rows = {name: _trimmed(batch, used) for name, batch in found.items() if batch}
        notes += self._add_parents(rows)
        return Proposal(
            {name: rows[name] for name in self._parents_first() if name in rows}, list(dict.fromkeys(notes))
        )

    def _rows_in(self, data: Any, hint: str, parent: Json | None = None) -> Iterator[tuple[_Table, Json]]:
        """Yield the rows in a result, at any depth. `hint` is the call or the field that the data comes from."""
        if isinstance(data, list):
            for item in data:
                yield from self._rows_in(item, hint, parent)
        elif isinstance(data, dict):
            match = self._match(data, hint, parent or {})
            if match:
                yield match
                table, row = match
                parent = {f"{table.noun}_id": row[table.key[0]]} if len(table.key) == 1 else None
            for name, item in data.items():
                yield from self._rows_in(item, name if match else f"{hint} {name}", parent)

    def _match(self, record: Json, hint: str, parent: Json) -> tuple[_Table, Json] | None:
        """Return the one table that a record fits best, and the record as its row."""
        plain_fields = sum(not isinstance(value, dict | list) for value in record.values())
        matches = []
        for table in self._tables.values():
            is_hinted = normalize_name(table.noun) in normalize_name(re.sub(r'"[^"]*":', "", hint))
            row = _as_row(record, table, parent)
            # Two fields, such as an id and a name, fit too many tables to decide by themselves.
            fits = len(row) >= (2 if is_hinted else 3) and len(row) * 3 >= plain_fields
            if fits and row.keys() >= set(table.key) and (is_hinted or table.columns):
                matches.append(((bool(table.columns), len(row), is_hinted), table, row))
        best = [(table, row) for rank, table, row in matches if rank == max(match[0] for match in matches)]
        return best[0] if len(best) == 1 else None

    def _add_parents(self, rows: Rows) -> Iterator[str]:
        """Add a bare row for each that another points to and that no read returned, and yield a note on it."""
        for name, batch in list(rows.items()):
            for column, target in self._tables[name].references.items():
                parent = self._tables.get(target)
                if target == ANY_TABLE or parent is None:
                    continue
                for key in dict.fromkeys(row[column] for row in batch if isinstance(row.get(column), str | int)):
                    if str(key) not in {*parent.held, *map(parent.key_of, rows.get(target, []))}:
                        rows.setdefault(target, []).insert(0, {parent.key[0]: key})
                        yield f"No read returned {target} {key}, which {name} points to. Fill it in under `rows`."

    def _parents_first(self) -> list[str]:
        parents = {name: set(table.references.values()) - {name} for name, table in self._tables.items()}
        with suppress(CycleError):
            return list(TopologicalSorter({name: sorted(tables) for name, tables in parents.items()}).static_order())
        return list(self._tables)


def _as_row(record: Json, table: _Table, parent: Json) -> Json:
    """Return the fields of a record that are columns of a table, under the columns' names."""
    if not table.columns:
        return {name: value for name, value in record.items() if not isinstance(value, dict | list)}
    row = {}
    for name, value in record.items():
        inner_id = value.get("id") if isinstance(value, dict) else value
        if column := match_name(name, table.columns):
            row[column] = inner_id if column in table.references else value
        elif (column := match_name(f"{name}_id", table.columns)) and not isinstance(inner_id, list):
            row[column] = inner_id
        elif len(table.key) == 1 and {normalize_name(name), normalize_name(table.key[0])} == {"id", f"{table.noun}id"}:
            row[table.key[0]] = value
    for name, value in parent.items():
        if row and (column := match_name(name, table.columns)) and (column,) != table.key:
            row.setdefault(column, value)
    return row


def _key_of(row: Json, key: Sequence[str]) -> str:
    return "/".join(str(row.get(column)) for column in key) or canonical_json(row)


def _differing(recorded: Json, held: Json) -> list[str]:
    return [column for column in recorded if column in held and str(recorded[column]) != str(held[column])]


def _trimmed(rows: dict[str, Json], used: Collection[str]) -> list[Json]:
    dropped = set([key for key in rows if key not in used][MAX_UNUSED_ROWS:])
    return [row for key, row in rows.items() if key not in dropped]
