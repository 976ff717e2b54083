"""Splits a live business's background into parts that have no bearing on each other, such as separate sites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.base.records.task import Setting
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.table_layout import layout_of


class BackgroundParts:
    """The background rows of a simulation that is `linked_by_ids`.

    Two rows are in one part if one holds the other's id. *Shared* rows, which others only look up, join no parts.
    """

    def __init__(self, sandbox: Sandbox, rows: Rows) -> None:
        assert sandbox.simulation
        self._only_looks_up = sandbox.simulation.only_looks_up
        self._layouts = {layout.name: layout for layout in map(layout_of, sandbox.tables)}
        self._rows = {row["id"]: (table, row) for table, batch in rows.items() for row in batch}
        self._lookups: dict[tuple[str, str], bool] = {}
        held = {row_id: list(self._held_by(row)) for row_id, (_, row) in self._rows.items()}
        self._shared = self._find_shared(held)
        self._neighbours: defaultdict[str, list[str]] = defaultdict(list)
        for holder, links in held.items():
            for row_id, column in links:
                if holder not in self._shared and self._joins(row_id, column):
                    self._neighbours[holder].append(row_id)
                    self._neighbours[row_id].append(holder)
        self._is_one_piece = not self._shared.isdisjoint(self._neighbours)

    def linked_to(self, rows: Iterable[Json], changed: Iterable[str], watched: Iterable[str]) -> Rows | None:
        """Return the shared rows, and the parts that these rows link to or that have one of these ids.

        Return None if a shared row is changed or is more than looked up, since that may bear on every part.
        """
        waiting = [row_id for row_id in changed if row_id in self._rows]
        waiting += [row_id for row_id in watched if row_id in self._rows and row_id not in self._shared]
        waiting += [row_id for row in rows for row_id, column in self._held_by(row) if self._joins(row_id, column)]
        reached = set()
        while waiting:
            row_id = waiting.pop()
            if row_id not in reached:
                reached.add(row_id)
                waiting += self._neighbours.get(row_id, [])
        if self._is_one_piece or not self._shared.isdisjoint(reached):
            return None
        linked: Rows = defaultdict(list)
        for row_id in reached | self._shared:
            table, row = self._rows[row_id]
            linked[table].append(row)
        return linked

    def _held_by(self, row: Json) -> Iterator[tuple[str, str]]:
        """Yield the id of each other background row that a row holds, with the column that holds it."""
        known = self._rows
        for column, cell in row.items():
            if type(cell) is str:
                if cell in known and column != "id":
                    yield cell, column
            elif cell and type(cell) in (list, dict):
                yield from ((text, column) for text in _texts_in(cell) if text in known)

    def _joins(self, row_id: str, column: str) -> bool:
        return not (row_id in self._shared and self._is_lookup(row_id, column))

    def _is_lookup(self, row_id: str, column: str) -> bool:
        if (row_id, column) not in self._lookups:
            table, row = self._rows[row_id]
            self._lookups[row_id, column] = self._only_looks_up(self._layouts[table].row_from_plain(row), column)
        return self._lookups[row_id, column]

    def _find_shared(self, held: Mapping[str, list[tuple[str, str]]]) -> set[str]:
        """Return the rows that are looked up, and all that can be read by way of them."""
        waiting = [row_id for links in held.values() for row_id, column in links if self._is_lookup(row_id, column)]
        shared = set()
        while waiting:
            row_id = waiting.pop()
            if row_id not in shared:
                shared.add(row_id)
                waiting += [further for further, _ in held[row_id]]
        return shared


def _texts_in(cell: Any) -> Iterator[str]:
    for item in [*cell, *cell.values()] if isinstance(cell, dict) else cell:
        if isinstance(item, str):
            yield item
        elif isinstance(item, list | dict):
            yield from _texts_in(item)


_of_settings: LruCache[tuple[Sandbox, str], BackgroundParts] = LruCache(32)


def background_parts(sandbox: Sandbox, setting: Setting) -> BackgroundParts:
    return _of_settings.get_or_create((sandbox, setting.hash), lambda: BackgroundParts(sandbox, setting.rows))
