"""Reports all the columns that a server's suite must not grade, with the section `tables` that says so."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from thinkingbox.base.error_lists import ErrorCollector, ErrorList, MergeableError
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.base.parsing.yaml_writing import yaml_text
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.terminal.output import print_note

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


class UnstableColumns(MergeableError):
    """The unstable columns of one task or of many. The message ends with a block to paste into `manifest`."""

    def __init__(self, manifest: Path, columns: Sequence[UnstableColumn]) -> None:
        super().__init__(manifest, columns)
        self.manifest = manifest
        self.columns = _one_for_each_column(columns)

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
        reasons = [f"  {line}" for line in _reasons(self.columns)]
        kind = "tables" if all(each.column == WHOLE_TABLE for each in self.columns) else "columns"
        return "\n".join([f"As these {kind} are graded now, a right agent would fail.", *reasons, advice, "", block])

    def for_terminal(self) -> str:
        return str(self)


def columns_in(error: InputError) -> list[UnstableColumn]:
    """Return the unstable columns that an error, or a list of errors, reports."""
    errors = error.errors if isinstance(error, ErrorList) else [error]
    return [column for each in errors if isinstance(each, UnstableColumns) for column in each.columns]


def report_columns(columns: Sequence[UnstableColumn], manifest: Path, errors: ErrorCollector) -> None:
    """Add the columns to a command's errors, so that one paste mends all. By themselves they only get a warning."""
    if not columns:
        return
    advice = UnstableColumns(manifest, columns)
    if errors:
        errors.add(advice)
    else:
        print_note(f"warning: {advice}")


def _one_for_each_column(columns: Sequence[UnstableColumn]) -> list[UnstableColumn]:
    """Sort the findings, and keep the first for each column. A reference goes first, since it keeps its column graded."""
    ignored_tables = {each.table for each in columns if each.column == WHOLE_TABLE}
    # A reference to an ignored table is plain content, so its random ids would still be graded.
    columns = [replace(each, points_to=None) if each.points_to in ignored_tables else each for each in columns]
    first: dict[tuple[str, str], UnstableColumn] = {}
    for each in sorted(columns, key=lambda each: each.points_to is None):
        if each.column == WHOLE_TABLE or each.table not in ignored_tables:
            first.setdefault((each.table, each.column), each)
    return [first[name] for name in sorted(first)]


def _reasons(columns: Sequence[UnstableColumn]) -> Iterator[str]:
    """Yield a line for each column, and then one for all the whole tables that have the same reason."""
    tables_by_reason = defaultdict(list)
    for each in columns:
        if each.column == WHOLE_TABLE:
            tables_by_reason[each.reason].append(each.table)
            continue
        example = json.dumps(each.example, ensure_ascii=False)
        if len(example) > _LONGEST_EXAMPLE:
            example = f"{example[:_LONGEST_EXAMPLE]}..."
        yield f"{each.place}: {each.table}.{each.column} {each.reason}, such as {example}."
    for reason, tables in tables_by_reason.items():
        yield f"{', '.join(tables)} {reason}"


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
