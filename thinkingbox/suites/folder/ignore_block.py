"""Reports all the columns that a server's suite must not grade, with the section `tables` that says so."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from thinkingbox.base.error_lists import MergeableError
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.base.parsing.yaml_writing import yaml_text
from thinkingbox.base.records.serialization import Json

_LONGEST_EXAMPLE = 60
WHOLE_TABLE = ""
"""The `column` of a finding that concerns all of its table."""


@dataclass(frozen=True)
class UnstableColumn:
    """A column in which a right agent would not leave what the reference solution leaves."""

    table: str
    column: str
    place: str
    """The file and line, or the task, that shows this."""
    reason: str
    """What the column does, as in "gets a random value"."""
    example: Any
    points_to: str | None = None
    """The table whose new row's id the column holds. Such a column is declared as a reference, and stays graded."""

    def __str__(self) -> str:
        if self.column == WHOLE_TABLE:
            return f"{self.place}: {self.table} {self.reason}."
        example = json.dumps(self.example, ensure_ascii=False)
        if len(example) > _LONGEST_EXAMPLE:
            example = f"{example[:_LONGEST_EXAMPLE]}..."
        return f"{self.place}: {self.table}.{self.column} {self.reason}, such as {example}."


class UnstableColumns(MergeableError):
    """The unstable columns of one task or of many. The message ends with a block to paste into `manifest`."""

    def __init__(self, manifest: Path, columns: Sequence[UnstableColumn]) -> None:
        super().__init__(manifest, columns)
        self.manifest = manifest
        first: dict[tuple[str, str], UnstableColumn] = {}
        for each in sorted(columns, key=lambda each: each.points_to is None):
            first.setdefault((each.table, each.column), each)
        self.columns = [
            first[table, column]
            for table, column in sorted(first)
            if column == WHOLE_TABLE or (table, WHOLE_TABLE) not in first
        ]

    @classmethod
    def merged(cls, errors: Sequence[Self]) -> Self:
        return cls(errors[0].manifest, [column for error in errors for column in error.columns])

    def __str__(self) -> str:
        entries = read_document(self.manifest).entries()
        section = entries.get(match_name("tables", entries) or "")
        if section:
            advice = f"Replace `tables` in {self.manifest}, from line {section.line}, with this:"
        else:
            advice = f"Add this to {self.manifest}:"
        tables = _with_columns(_as_data(section) if section and section.entries() else {}, self.columns)
        if self.manifest.suffix.lower() == ".json":
            block = f'"tables": {json.dumps(tables, indent=2, ensure_ascii=False)}\n'
        else:
            block = yaml_text({"tables": tables}, compact=True)
        reasons = [f"  {column}" for column in self.columns]
        return "\n".join(["As these columns are graded now, a right agent would fail.", *reasons, advice, "", block])

    def for_terminal(self) -> str:
        return str(self)


def _as_data(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {name: _as_data(part) for name, part in node.value.items()}
    if isinstance(node.value, list):
        return [_as_data(item) for item in node.value]
    if node.is_blank or node.is_null:
        return None
    return node.value if node.quoted else {"true": True, "false": False}.get(node.value, node.value)


def _with_columns(tables: Json, columns: Iterable[UnstableColumn]) -> Json:
    """Add the columns to the data of a section `tables`, whose names may be spelled in other ways."""
    for each in columns:
        table = _spelling(each.table, tables)
        if each.column == WHOLE_TABLE:
            tables[table] = "ignore"
            continue
        settings = tables[table] = tables.get(table) or {}
        if each.points_to:
            key = _spelling("references", settings)
            settings[key] = (settings.get(key) or {}) | {each.column: each.points_to}
        else:
            key = _spelling("ignore", settings)
            ignored = settings.get(key) or []
            settings[key] = [*(ignored if isinstance(ignored, list) else [ignored]), each.column]
    return tables


def _spelling(name: str, written: Json) -> str:
    return match_name(name, written) or name
