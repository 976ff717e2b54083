"""Pairs the rows that an agent inserted with the expected ones, by content and never by generated id or order."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from thinkingbox.base.records.effects import (
    ANY_TABLE,
    NEW_ROW_PLACEHOLDER,
    NEW_ROW_PREFIX,
    Effect,
    Shape,
    map_texts,
    new_row_placeholder,
    whole_word_pattern,
)
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.grading.cheapest_pairs import Candidate, CellTest, cheapest_pairs

RowKey = tuple[str, str]
CellKey = tuple[str, str, str]
"""A table, the key of an expected row, and a column."""
_UNPAIRED = object()
_REFERENCE_DEPTH = 3
"""How many references are followed to tell two otherwise equal rows apart."""


class _State:
    """The new rows of one state, expected or actual, and the references to them."""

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
        self.words: re.Pattern[str] = NEW_ROW_PLACEHOLDER

    def split_off_ids(self, table: str, column: str, cell: Any) -> tuple[Any, list[RowKey]]:
        """Return a cell in comparable form with the ids of new rows taken out, and the rows that those ids name."""
        rows = []

        def take_out(found: re.Match[str]) -> str:
            if found[0] not in self.mentioned:
                return found[0]
            rows.append(self.mentioned[found[0]])
            return NEW_ROW_PREFIX

        if (table, column) in self.mentioning:
            cell = map_texts(cell, lambda text: self.words.sub(take_out, text))
        return self.shapes[table].comparable(column, cell), rows

    def target(self, table: str, column: str, value: Any) -> RowKey | None:
        """Return the new row that a cell points to, if any."""
        target_table = self.shapes[table].references.get(column)
        if target_table is None:
            return None
        tables = self.tables if target_table == ANY_TABLE else [target_table]
        keys = ((name, str(value)) for name in tables)
        return next((key for key in keys if key in self.new), None)

    def links(self, table: str, row: Json) -> Iterator[tuple[str, RowKey]]:
        """Yield each column of a row that points to a new row, with that row."""
        for column in self.shapes[table].references:
            if target := self.target(table, column, row.get(column)):
                yield column, target

    def has_links(self) -> bool:
        """Return whether any changed row points to a new row, or mentions one."""
        return bool(self.mentioning) or any(dict(self.links(effect.table, effect.row)) for effect in self.effects)

    def signatures(self) -> dict[RowKey, int]:
        """Return a hash of each changed row's content and its neighbours', with generated ids left out."""
        signatures = {}
        edges = []
        for effect in self.effects:
            key = (effect.table, effect.key)
            shape = self.shapes[effect.table]
            links = dict(self.links(effect.table, effect.row))
            left_out = {*links, shape.key} if key in self.new else set(links)
            content = {}
            for name in effect.row.keys() - left_out:
                content[name], mentioned = self.split_off_ids(effect.table, name, effect.row[name])
                edges += [(key, name, target) for target in mentioned]
            signatures[key] = hash((effect.table, canonical_json(content)))
            edges += [(key, column, target) for column, target in links.items()]
        for _ in range(_REFERENCE_DEPTH):
            around = defaultdict(list)
            for source, column, target in edges:
                around[source].append(("to", column, signatures[target]))
                around[target].append(("from", column, signatures[source]))
            signatures = {key: hash((signature, *sorted(around[key]))) for key, signature in signatures.items()}
        return signatures


class RowPairing:
    """Says which of the agent's new rows stands for each expected new row.

    New rows get generated ids, so the two states cannot be compared by id. The pairing is the one with the fewest
    differing cells, and references between new rows follow it.

        pairing = RowPairing(evidence.expected, evidence.effects, evidence.task.setting.shapes)
        pairing.actual_key("refund", "REF-482913")  # The id of the agent's refund, or None.
    """

    def __init__(
        self,
        expected: Sequence[Effect],
        actual: Sequence[Effect],
        shapes: Mapping[str, Shape],
        ranges: Mapping[CellKey, CellTest] | None = None,
    ) -> None:
        """`ranges` has a test for each expected cell in which other values are just as good a match."""
        self._shapes = shapes
        self._ranges = ranges or {}
        self._expected, self._actual = _State(expected, shapes), _State(actual, shapes)
        self._find_mentions()
        self._partners: dict[RowKey, RowKey] = {}
        """The agent's row that stands for each expected new row."""
        contested = []
        for table, wanted in self._expected.tables.items():
            found = self._actual.tables.get(table, [])
            if len(wanted) == len(found) == 1:
                self._partners[wanted[0]] = found[0]
            elif found:
                contested.append(table)
        if contested:
            self._assign(contested)

    def actual_key(self, table: str, expected_key: str) -> str | None:
        """Return the key of the agent's row that stands for an expected new row, or None if the agent made none."""
        partner = self._partners.get((table, expected_key))
        return partner[1] if partner else None

    def cells_match(self, table: str, column: str, expected: Any, actual: Any) -> bool:
        """Return whether two cells are graded as equal. A reference to a new row must point to that row's partner."""
        if target := self._expected.target(table, column, expected):
            return target in self._partners and self._partners[target] == self._actual.target(table, column, actual)
        shape = self._shapes[table]
        if shape.is_close(column, expected, actual):
            return True
        expected = self._text_with_actual_ids(table, column, expected)
        return bool(shape.comparable(column, expected) == shape.comparable(column, actual))

    def with_actual_ids(self, table: str, column: str, expected: Any) -> Any:
        """Return an expected cell as it should read in the agent's database, with the agent's ids for new rows."""
        target = self._expected.target(table, column, expected)
        if target and target in self._partners:
            return self._partners[target][1]
        return self._text_with_actual_ids(table, column, expected)

    def _find_mentions(self) -> None:
        """Find the texts that hold the id of a new row.

        An expected text marks where it holds one. The agent's text may hold the id of any new row of that table.
        """
        expected, actual = self._expected, self._actual
        marked: set[str] = set()
        for effect in expected.effects:
            shape = self._shapes[effect.table]
            for column, cell in effect.row.items():
                is_text = isinstance(cell, str | list | dict) and column != shape.key and column not in shape.references
                if is_text and NEW_ROW_PREFIX in str(cell):
                    expected.mentioning.add((effect.table, column))
                    marked.update(found[0] for found in NEW_ROW_PLACEHOLDER.finditer(str(cell)))
        if not marked:
            return
        expected.mentioned = {
            new_row_placeholder(key): (table, key) for table, key in expected.new if new_row_placeholder(key) in marked
        }
        tables = {table for table, _ in expected.mentioned.values()}
        actual.mentioned = {key: (table, key) for table, key in actual.new if table in tables}
        actual.mentioning, actual.words = expected.mentioning, whole_word_pattern(actual.mentioned)

    def _text_with_actual_ids(self, table: str, column: str, expected: Any) -> Any:
        def actual_id(found: re.Match[str]) -> str:
            row = self._expected.mentioned.get(found[0])
            return self._partners[row][1] if row and row in self._partners else found[0]

        if (table, column) not in self._expected.mentioning:
            return expected
        return map_texts(expected, lambda text: NEW_ROW_PLACEHOLDER.sub(actual_id, text))

    def _assign(self, tables: list[str]) -> None:
        """Pair the new rows of the tables in which there is a choice, at the lowest total cost."""
        # Only references between new rows can make the best pairing in one table depend on another's.
        linked = self._expected.has_links()
        expected = self._expected.signatures() if linked else {}
        actual = self._actual.signatures() if linked else {}
        # Parents are inserted first, so one pass settles most; a second follows references that point the other way.
        order = [*tables, *tables] if linked else tables
        for table in order:
            wanted, found = self._candidates(table, expected, actual)
            pairs = cheapest_pairs(list(wanted.values()), list(found.values()))
            for key in wanted:
                self._partners.pop(key, None)
            wanted_keys, found_keys = list(wanted), list(found)
            for wanted_at, found_at in pairs:
                self._partners[wanted_keys[wanted_at]] = found_keys[found_at]

    def _candidates(
        self, table: str, expected_signatures: Mapping[RowKey, int], actual_signatures: Mapping[RowKey, int]
    ) -> tuple[dict[RowKey, Candidate], dict[RowKey, Candidate]]:
        """Return a table's expected new rows and its actual ones, in the form in which they are paired."""
        shape = self._shapes[table]
        wanted, found = self._expected.tables[table], self._actual.tables[table]
        columns = list({column: None for key in wanted for column in self._expected.new[key] if column != shape.key})

        def cells(state: _State, key: RowKey, rename: Callable[[RowKey], Hashable]) -> tuple[Hashable, ...]:
            row = state.new[key]
            links = dict(state.links(table, row))
            found: list[Hashable] = []
            for column in columns:
                if column in links:
                    found.append(rename(links[column]))
                else:
                    content, mentioned = state.split_off_ids(table, column, row.get(column))
                    found.append((_hashable(content), *map(rename, mentioned)))
            return tuple(found)

        def expected(key: RowKey) -> Candidate:
            tests = {place: test for place, column in enumerate(columns) if (test := self._loose_test(key, column))}
            compared = cells(self._expected, key, lambda target: self._partners.get(target, _UNPAIRED))
            return Candidate(compared, expected_signatures.get(key), tests=tests)

        def actual(key: RowKey) -> Candidate:
            values = [self._actual.new[key].get(column) for column in columns]
            return Candidate(cells(self._actual, key, lambda target: target), actual_signatures.get(key), values)

        return {key: expected(key) for key in wanted}, {key: actual(key) for key in found}

    def _loose_test(self, key: RowKey, column: str) -> CellTest | None:
        """Return the test for an expected cell that has a range or a tolerance."""
        shape = self._shapes[key[0]]
        if (*key, column) in self._ranges:
            return self._ranges[(*key, column)]
        if column in shape.tolerances:
            return partial(shape.is_close, column, self._expected.new[key].get(column))
        return None


def _hashable(cell: Any) -> Hashable:
    """Return a form of JSON data that can be hashed, and that is equal exactly when the data is."""
    if isinstance(cell, dict):
        return frozenset((name, _hashable(item)) for name, item in cell.items())
    if isinstance(cell, list):
        return tuple(map(_hashable, cell))
    scalar: Hashable = cell
    return scalar
