"""Maps the benchmark's tables to layouts for the state check, whose findings explain the benchmark's own verdict."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache

from thinkingbox.base.records.effects import Comparison
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.snapshots import State, TableLayout

_PEOPLE = ("requester", "assignee", "author", "submitter")
_KEPT_TABLES = 256


class BenchTables:
    """The tables of one server, from the description that `launcher` prints."""

    def __init__(self, described: Mapping[str, Json]) -> None:
        self._described = described
        self.layouts = {name: self._layout(name, table) for name, table in described.items()}
        # Most tables start the same in every task of a scenario.
        self._keyed = lru_cache(_KEPT_TABLES)(self._read_table)

    def read(self, texts: Mapping[str, str]) -> State:
        """Return the tables whose rows are given as JSON text. Trials share the result, so it must not be changed."""
        return {name: self._keyed(name, text) for name, text in texts.items()}

    def _read_table(self, name: str, text: str) -> dict[str, Json]:
        return self.layouts[name].keyed(self._row(name, row) for row in json.loads(text))

    def _row(self, name: str, row: Json) -> Json:
        """Normalize a row as the benchmark's hash does: sort lists of plain values, and maybe drop undeclared columns."""
        table = self._described[name]
        kept = table["columns"] if table["drops_extras"] else row
        return {column: _sorted(row[column]) for column in kept if column in row}

    def _layout(self, name: str, table: Json) -> TableLayout:
        columns = table["columns"]
        compare: dict[str, Comparison] = {column: "free" for column in table["unstable"] if column != "id"}
        targets = {column: self._target(name, column) for column in columns if column not in compare}
        references = {column: target for column, target in targets.items() if target}
        has_id = "id" in columns
        key = "id" if has_id else columns[0]
        return TableLayout((key,), generated=has_id, compare=compare, references=references)

    def _target(self, table: str, column: str) -> str | None:
        """Guess from a column's name which table it refers to, preferring its own system's. None are declared."""
        if not column.endswith("_id"):
            return None
        stem = column.split("_")[-2]
        stem = "user" if stem in _PEOPLE else stem.removesuffix("y")
        named = [
            name
            for name, other in self._described.items()
            if "id" in other["columns"]
            and re.search(rf"(^|_){re.escape(stem)}(y|ies|e?s)?(_request|_record)?s?$", name)
        ]
        return max(named, key=lambda name: (name.split("_")[0] == table.split("_")[0], -len(name)), default=None)


def _sorted(cell: object) -> object:
    if isinstance(cell, dict):
        return {name: _sorted(item) for name, item in cell.items()}
    if not isinstance(cell, list):
        return cell
    return list(map(_sorted, cell)) if any(isinstance(item, dict | list) for item in cell) else sorted(cell, key=repr)
