"""Applies the section `tables` of a suite's manifest to the tables that a store reports."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.starting_rows import Columns
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.tolerances import read_tolerance
from thinkingbox.base.parsing.values import DECIMAL_TEXT, ValueReader, read_flag, read_texts
from thinkingbox.base.records.effects import Comparison
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES, TableLayout, table_label

_COMPARISONS = {"enum": ["exact", "text", "set", "free"]}
COLUMN_TYPES: dict[str, Json] = {
    "text": {"type": ["string", "null"]},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "decimal": DECIMAL_TEXT,
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "time": {"type": "string", "format": "time"},
    "duration": {"type": "string", "format": "duration"},
    "json": {"format": "json"},
    "hex_uuid": {"type": "string", "format": "hex-uuid"},
}


@dataclass(frozen=True)
class DiscoveredTable:
    """A table as the store describes it, before the suite's settings are applied."""

    layout: TableLayout
    columns: Columns = field(default_factory=Columns)


class DiscoveringStore(ABC):
    """The base class of stores that must be asked for their tables, which is put off until they are needed."""

    def __init__(self, tables: Node | None) -> None:
        self._table_settings = tables

    @property
    def layouts(self) -> dict[str, TableLayout]:
        return self._configured[0]

    @property
    def columns(self) -> dict[str, Columns]:
        return self._configured[1]

    @abstractmethod
    def _discover_tables(self) -> Mapping[str, DiscoveredTable]: ...

    @cached_property
    def _configured(self) -> tuple[dict[str, TableLayout], dict[str, Columns]]:
        return apply_table_settings(self._discover_tables(), self._table_settings)


def apply_table_settings(
    found: Mapping[str, DiscoveredTable], tables: Node | None
) -> tuple[dict[str, TableLayout], dict[str, Columns]]:
    """Apply the suite's `tables` settings. Return the layouts of the graded tables, and the columns of all tables."""
    layouts = {name: table.layout for name, table in found.items()}
    columns = {name: table.columns for name, table in found.items()}
    errors = ErrorCollector()
    settings = tables.named(found, "table", errors) if tables else {}
    for name, node in settings.items():
        if isinstance(node.value, str) and node.value.casefold() == "ignore":
            del layouts[name]
        else:
            with errors:
                layouts[name], columns[name] = _configured_table(node, found[name], list(found), errors)
    errors.raise_any()
    made_up = {name for name, layout in layouts.items() if layout.generated}
    labelled = {}
    for name, layout in layouts.items():  # A reference to any other key is plain content.
        followed = {
            column: table_label(table)
            for column, table in layout.references.items()
            if table in made_up and column not in layout.ignore
        }
        labelled[table_label(name)] = replace(layout, references=followed)
    return labelled | {NEW_TABLES: TableLayout((), generated=False)}, columns


def _configured_table(
    node: Node, found: DiscoveredTable, tables: list[str], errors: ErrorCollector
) -> tuple[TableLayout, Columns]:
    def column(name: str, place: Node) -> str:
        spelling = match_name(name, found.columns.schemas)
        if spelling is None and found.columns.complete:
            errors.add(place.error(unknown_name_message("column", name, found.columns.schemas)))
        return spelling or name

    def listed(name: str) -> list[str]:
        return [column(item.text(), item) for item in parts[name].items()] if name in parts else []

    def each(name: str, schema: Json) -> dict[str, str]:
        entries = parts[name].entries() if name in parts else {}
        return {column(written, item): ValueReader().read(item, schema) for written, item in entries.items()}

    parts = node.fields("ignore", "compare", "key", "generated", "references", "types", errors=errors)
    layout = found.layout
    key = tuple(listed("key")) if "key" in parts else layout.key
    ignore = frozenset(listed("ignore"))
    references = {**layout.references, **each("references", {"enum": tables})}
    if "generated" in parts:
        generated = read_flag(parts["generated"])
    elif ignore.intersection(key):
        generated = True
    else:
        looks_generated = layout.generated if key == layout.key else key == ("id",)
        generated = looks_generated and references.keys().isdisjoint(key)
    if generated and len(key) != 1:
        raise node.refuse("a key that is generated, or ignored, must be one column.")
    compare: dict[str, Comparison] = {}
    tolerances = {}
    for written, item in parts["compare"].entries().items() if "compare" in parts else ():
        with errors:
            if isinstance(item.value, dict):
                tolerances[column(written, item)] = read_tolerance(item.fields(required=["within"])["within"])
            else:
                compare[column(written, item)] = ValueReader().read(item, _COMPARISONS)
    typed = parts["types"].entries() if "types" in parts else {}
    types = dict(errors.each(lambda name: (column(name, typed[name]), _column_schema(typed[name])), typed))
    columns = replace(found.columns, schemas={**found.columns.schemas, **types})
    formats = {**layout.formats, **{name: schema.get("format", "") for name, schema in types.items()}}
    in_order = layout.in_order_of_insertion
    return TableLayout(key, generated, ignore, compare, references, in_order, formats, tolerances), columns


def _column_schema(node: Node) -> Json:
    """Return the schema for an entry of `types`: the name of a type, or the list of an enum's values."""
    if isinstance(node.value, list) and node.value:
        return {"enum": read_texts(node)}
    return COLUMN_TYPES[ValueReader().read(node, {"enum": list(COLUMN_TYPES)}) or "text"]
