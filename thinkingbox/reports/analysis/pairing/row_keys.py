"""Gives the rows of two versions of a task the same names, although their keys may differ.

A counter's keys move when a shared row is added, and a database that is set up for each run draws new random ones.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, ANY_TABLE, Effect, Shape, map_texts, whole_word_pattern
from thinkingbox.base.records.serialization import Json, Rows, canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.reports.analysis.pairing.matching import Matcher

RowIndex = dict[str, dict[str, Json]]
"""Rows by table and key."""


def index_rows(rows: Rows, shapes: Mapping[str, Shape]) -> RowIndex:
    return {table: {str(row[shape.key]): row for row in rows.get(table, [])} for table, shape in shapes.items()}


class StartingKeys:
    """Finds the key that each of A's starting rows has in B. A task's own rows and the shared ones are kept apart."""

    def __init__(self, a: Task, b: Task, shared_a: RowIndex, shared_b: RowIndex) -> None:
        own = index_rows(a.rows, a.setting.shapes), index_rows(b.rows, b.setting.shapes)
        self._sources = [own, (shared_a, shared_b)]
        self._shapes = a.setting.shapes
        self._matcher = Matcher(a, b)
        self._found: dict[tuple[str, str], str] = {}

    def in_b(self, table: str, key: str) -> str:
        if (table, key) not in self._found:
            self._found[table, key] = self._find(table, key)
        return self._found[table, key]

    def _find(self, table: str, key: str) -> str:
        for rows_a, rows_b in self._sources:
            for name in rows_a if table == ANY_TABLE else [table]:
                if key in rows_a.get(name, ()):
                    return self._most_alike(key, rows_a[name], rows_b.get(name, {}), self._shapes[name].key)
        return key

    def _most_alike(self, key: str, rows: Mapping[str, Json], candidates: Mapping[str, Json], key_column: str) -> str:
        """Return the key of the candidate that has the most cells in common with the row of this key."""
        if not candidates:
            return key
        likeliest = key
        if key_column == ADDED_KEY_COLUMN and len(rows) == len(candidates):  # Such a key may hold a relative date.
            likeliest = dict(zip(rows, candidates, strict=True))[key]
        cells = [(column, value) for column, value in rows[key].items() if column != key_column]

        def likeness(other: str) -> tuple[int, bool]:
            same = sum(self._matcher.same(value, candidates[other].get(column)) for column, value in cells)
            return same, other == likeliest

        if likeliest in candidates and likeness(likeliest)[0] == len(cells):
            return likeliest
        return max(candidates, key=likeness)


class RowNames:
    """Names the rows that one answer mentions: a new row by its table, and a starting row by its key in B."""

    def __init__(self, effects: Iterable[Effect], starting: StartingKeys | None) -> None:
        """`starting` is None for an answer of B."""
        inserts = [effect for effect in effects if effect.action == "insert"]
        self._new = {(effect.table, effect.key): f"a new row of {effect.table}" for effect in inserts}
        self._new |= {(ANY_TABLE, key): name for (_, key), name in self._new.items()}
        self._starting = starting

    def of(self, table: str, key: object) -> str:
        if (table, str(key)) in self._new:
            return self._new[table, str(key)]
        return self._starting.in_b(table, str(key)) if self._starting else str(key)

    def within(self, value: Any) -> Any:
        """Return JSON data with the ids in its texts replaced. A bare number might be an amount, so it stays."""
        words = set(re.findall(r"[\w-]+", canonical_json(value)))
        ids = [word for word in words if re.search(r"\d", word) and re.search(r"[^\W\d]", word)]
        names = {word: self.of(ANY_TABLE, word) for word in ids}
        pattern = whole_word_pattern(word for word, name in names.items() if name != word)
        return map_texts(value, lambda text: pattern.sub(lambda found: names[found[0]], text))
