"""The benchmark's tables as our check reads them, for the findings that explain its verdict."""

import re
from collections.abc import Mapping

from thinkingbox.base.records.effects import Comparison
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.episode.backends.external.snapshots import State, TableLayout, state_of

_PEOPLE = ("requester", "assignee", "author", "submitter")


class Tables:
    def __init__(self, described: Mapping[str, Json]) -> None:
        """`described` is what `launcher` prints."""
        self._described = described
        self.layouts = {name: self._layout(name, table) for name, table in described.items()}

    def state(self, rows: Rows) -> State:
        return state_of({name: [self._row(name, row) for row in batch] for name, batch in rows.items()}, self.layouts)

    def _row(self, name: str, row: Json) -> Json:
        """Their hash sorts a list of plain values, and may leave out columns that a model does not declare."""
        table = self._described[name]
        kept = table["columns"] if table["drops_extras"] else row
        return {column: _sorted(row[column]) for column in kept if column in row}

    def _layout(self, name: str, table: Json) -> TableLayout:
        columns = table["columns"]
        compare: dict[str, Comparison] = {column: "free" for column in table["unstable"] if column != "id"}
        targets = {column: self._target(name, column) for column in columns if column not in compare}
        references = {column: target for column, target in targets.items() if target}
        return TableLayout(
            ("id" if "id" in columns else columns[0],), "id" in columns, frozenset(), compare, references
        )

    def _target(self, table: str, column: str) -> str | None:
        """They declare no foreign keys, so names must tell. Of several tables, it is the one of the same system."""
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
