"""Maps the benchmark's tables to layouts for the state check, whose findings explain the benchmark's own verdict."""

import re
from collections.abc import Mapping

from thinkingbox.base.records.effects import Comparison
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.episode.backends.external.snapshots import State, TableLayout, state_of

_PEOPLE = ("requester", "assignee", "author", "submitter")


class BenchTables:
    """The tables of one server, from the description that `launcher` prints."""

    def __init__(self, described: Mapping[str, Json]) -> None:
        self._described = described
        self.layouts = {name: self._layout(name, table) for name, table in described.items()}

    def state(self, rows: Rows) -> State:
        return state_of({name: [self._row(name, row) for row in batch] for name, batch in rows.items()}, self.layouts)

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
