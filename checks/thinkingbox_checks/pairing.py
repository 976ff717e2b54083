"""Pairs the rows that an agent inserted with those expected: by content, never by generated id or order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import ne
from typing import Any

from thinkingbox.base.records.effects import (
    ANY_TABLE,
    MENTION,
    NEW_ROW,
    Effect,
    Shape,
    mention_of,
    whole_words,
    with_texts,
)
from thinkingbox.base.records.serialization import Json, canonical

RowKey = tuple[str, str]
_UNPAIRED = object()
_ROUNDS = 3
"""How many references deep two otherwise equal rows are told apart."""


class _Side:
    """The new rows of one state, and the references to them."""

    def __init__(self, effects: Sequence[Effect], shapes: Mapping[str, Shape]) -> None:
        self.effects, self.shapes = effects, shapes
        self.new = {(effect.table, effect.key): effect.row for effect in effects if effect.action == "insert"}
        self.tables: dict[str, list[RowKey]] = defaultdict(list)
        for key in self.new:
            self.tables[key[0]].append(key)
        self.mentioning: set[tuple[str, str]] = set()
        """The columns, each with its table, whose text holds the id of a new row, as in "Refund re_3fa9 was paid"."""
        self.mentioned: dict[str, RowKey] = {}
        """The new rows that such a text can mean, by the words that stand for them."""
        self.words: re.Pattern[str] = MENTION

    def split(self, table: str, column: str, cell: Any) -> tuple[Any, list[RowKey]]:
        """A cell in its comparable form with the ids of new rows taken out, and those rows."""
        rows = []

        def take_out(found: re.Match[str]) -> str:
            if found[0] not in self.mentioned:
                return found[0]
            rows.append(self.mentioned[found[0]])
            return NEW_ROW

        if (table, column) in self.mentioning:
            cell = with_texts(cell, lambda text: self.words.sub(take_out, text))
        return self.shapes[table].comparable(column, cell), rows

    def target(self, table: str, column: str, value: Any) -> RowKey | None:
        """The new row that this cell points to, if any."""
        pointed = self.shapes[table].references.get(column)
        if pointed is None:
            return None
        keys = ((name, str(value)) for name in (self.tables if pointed == ANY_TABLE else [pointed]))
        return next((key for key in keys if key in self.new), None)

    def links(self, table: str, row: Json) -> Iterator[tuple[str, RowKey]]:
        for column in self.shapes[table].references:
            if target := self.target(table, column, row.get(column)):
                yield column, target

    def colours(self) -> dict[RowKey, int]:
        """A digest of each changed row's content and its neighbours', with generated ids left out."""
        colours, edges = {}, []
        for effect in self.effects:
            key, shape = (effect.table, effect.key), self.shapes[effect.table]
            links = dict(self.links(effect.table, effect.row))
            left_out = {*links, shape.key} if key in self.new else set(links)
            content = {}
            for name in effect.row.keys() - left_out:
                content[name], mentioned = self.split(effect.table, name, effect.row[name])
                edges += [(key, name, target) for target in mentioned]
            colours[key] = hash((effect.table, canonical(content)))
            edges += [(key, column, target) for column, target in links.items()]
        for _ in range(_ROUNDS):
            around = defaultdict(list)
            for source, column, target in edges:
                around[source].append(("to", column, colours[target]))
                around[target].append(("from", column, colours[source]))
            colours = {key: hash((colour, *sorted(around[key]))) for key, colour in colours.items()}
        return colours


class Pairing:
    def __init__(self, expected: Sequence[Effect], actual: Sequence[Effect], shapes: Mapping[str, Shape]) -> None:
        self._shapes = shapes
        self._expected, self._actual = _Side(expected, shapes), _Side(actual, shapes)
        self._find_mentions()
        self.actual_of: dict[RowKey, RowKey] = {}
        """For each expected new row, the agent's row that stands for it."""
        contested = []
        for table, wanted in self._expected.tables.items():
            found = self._actual.tables.get(table, [])
            if len(wanted) == len(found) == 1:
                self.actual_of[wanted[0]] = found[0]
            elif found:
                contested.append(table)
        if contested:
            self._assign(contested)

    def agree(self, table: str, column: str, expected: Any, actual: Any) -> bool:
        """Whether two cells are the same, with references to new rows following the pairing."""
        if target := self._expected.target(table, column, expected):
            return target in self.actual_of and self.actual_of[target] == self._actual.target(table, column, actual)
        shape = self._shapes[table]
        expected = self._with_actual_ids(table, column, expected)
        return bool(shape.comparable(column, expected) == shape.comparable(column, actual))

    def translate(self, table: str, column: str, expected: Any) -> Any:
        """An expected cell as it should read in the agent's database."""
        target = self._expected.target(table, column, expected)
        if target and target in self.actual_of:
            return self.actual_of[target][1]
        return self._with_actual_ids(table, column, expected)

    def _find_mentions(self) -> None:
        """An expected text marks where it holds a drawn id. The agent's may hold the id of any new row of that table."""
        expected, actual = self._expected, self._actual
        marked: set[str] = set()
        for effect in expected.effects:
            shape = self._shapes[effect.table]
            for column, cell in effect.row.items():
                is_text = isinstance(cell, str | list | dict) and column != shape.key and column not in shape.references
                if is_text and NEW_ROW in str(cell):
                    expected.mentioning.add((effect.table, column))
                    marked.update(found[0] for found in MENTION.finditer(str(cell)))
        if not marked:
            return
        expected.mentioned = {mention_of(key): (table, key) for table, key in expected.new if mention_of(key) in marked}
        tables = {table for table, _ in expected.mentioned.values()}
        actual.mentioned = {key: (table, key) for table, key in actual.new if table in tables}
        actual.mentioning, actual.words = expected.mentioning, whole_words(actual.mentioned)

    def _with_actual_ids(self, table: str, column: str, expected: Any) -> Any:
        def actual_id(found: re.Match[str]) -> str:
            row = self._expected.mentioned.get(found[0])
            return self.actual_of[row][1] if row and row in self.actual_of else found[0]

        if (table, column) not in self._expected.mentioning:
            return expected
        return with_texts(expected, lambda text: MENTION.sub(actual_id, text))

    def _assign(self, tables: list[str]) -> None:
        from scipy.optimize import linear_sum_assignment  # Half a second to import, and most states never need it.

        # Only references between new rows can make the best pairing in one table depend on another's.
        linked = any(True for effect in self._expected.effects for _ in self._expected.links(effect.table, effect.row))
        linked = linked or bool(self._expected.mentioning)
        ours, theirs = (self._expected.colours(), self._actual.colours()) if linked else ({}, {})
        # Parents are inserted first, so one pass settles most; a second follows references that point the other way.
        for table in tables * (2 if linked else 1):
            wanted, found = self._expected.tables[table], self._actual.tables[table]
            tie = 1 / (len(wanted) + 1)
            costs = [
                [distance + tie * (ours.get(a) != theirs.get(b)) for b, distance in zip(found, row, strict=True)]
                for a, row in zip(wanted, self._distances(table, wanted, found), strict=True)
            ]
            for key in wanted:
                self.actual_of.pop(key, None)
            for row, column in zip(*linear_sum_assignment(costs), strict=True):
                self.actual_of[wanted[row]] = found[column]

    def _distances(self, table: str, wanted: list[RowKey], found: list[RowKey]) -> list[list[int]]:
        """How many cells differ, for each expected row and each actual one."""
        shape = self._shapes[table]
        columns = list({column: None for key in wanted for column in self._expected.new[key] if column != shape.key})

        def cells(side: _Side, key: RowKey, rename: Callable[[RowKey], object]) -> list[object]:
            row = side.new[key]
            links = dict(side.links(table, row))
            found: list[object] = []
            for column in columns:
                content, mentioned = side.split(table, column, row.get(column))
                found.append(rename(links[column]) if column in links else (content, *map(rename, mentioned)))
            return found

        ours = [cells(self._expected, key, lambda target: self.actual_of.get(target, _UNPAIRED)) for key in wanted]
        theirs = [cells(self._actual, key, lambda target: target) for key in found]
        return [[sum(map(ne, a, b)) for b in theirs] for a in ours]
