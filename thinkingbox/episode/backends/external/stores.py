"""What a suite needs of the store behind its own server."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from typing import Protocol

from thinkingbox.base.errors import unknown
from thinkingbox.base.parsing.nodes import Node, spelling_of
from thinkingbox.base.parsing.rows import Columns, TypedRow
from thinkingbox.base.parsing.values import Typing, flag
from thinkingbox.base.records.effects import Comparison
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.episode.backends.external.connection import Connection
from thinkingbox.episode.backends.external.snapshots import STRAYS, Layout, State, table_label

_COMPARISONS = {"enum": ["exact", "text", "set", "free"]}
TYPES: dict[str, Json] = {
    "text": {"type": ["string", "null"]},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
}


@dataclass(frozen=True)
class Session:
    """One trial's hold on a server and its store."""

    connection: Connection
    look: Callable[[], Awaitable[State]]
    leave: Callable[[], Awaitable[State]]
    """Ends the connection, so that the server writes whatever it has held back, and then reads the store."""


class Store(Protocol):
    advice: str
    """For when a trial does not start as it should."""
    is_shared: bool
    """Trials take turns at it."""
    pause: float
    """The seconds after a call in which its server may still be at work, without our being able to tell."""

    @property
    def layouts(self) -> Mapping[str, Layout]: ...

    @property
    def columns(self) -> Mapping[str, Columns]: ...

    def vet(self, rows: Sequence[TypedRow]) -> None:
        """Refuse starting rows that the store would not take, by their file and line."""

    def open(self, rows: Rows, protocol: str | None) -> AbstractAsyncContextManager[Session]:
        """The server, over a store that starts with these rows and that no other trial touches meanwhile.

        `protocol` is the version of MCP that the task needs, if it needs one.
        """


@dataclass(frozen=True)
class Found:
    """What a store itself says of a table."""

    layout: Layout
    columns: Columns = field(default_factory=Columns)


def declared(found: Mapping[str, Found], tables: Node | None) -> tuple[dict[str, Layout], dict[str, Columns]]:
    """The graded tables and the columns of all, with what the suite's file says under `tables`."""
    layouts = {name: table.layout for name, table in found.items()}
    columns = {name: table.columns for name, table in found.items()}
    for name, node in (tables.named(found, "table") if tables else {}).items():
        if isinstance(node.value, str) and node.value.casefold() == "ignore":
            del layouts[name]
        else:
            layouts[name], columns[name] = _table(node, found[name], list(found))
    made_up = {name for name, layout in layouts.items() if layout.generated}
    labelled = {}
    for name, layout in layouts.items():  # A reference to any other key is plain content.
        followed = {
            column: table_label(table)
            for column, table in layout.references.items()
            if table in made_up and column not in layout.ignore
        }
        labelled[table_label(name)] = replace(layout, references=followed)
    return labelled | {STRAYS: Layout((), generated=False)}, columns


def _table(node: Node, found: Found, tables: list[str]) -> tuple[Layout, Columns]:
    def column(name: str, place: Node) -> str:
        if (spelling := spelling_of(name, found.columns.schemas)) is None and found.columns.complete:
            raise place.error(unknown("column", name, found.columns.schemas))
        return spelling or name

    def listed(name: str) -> list[str]:
        return [column(item.text(), item) for item in parts[name].items()] if name in parts else []

    def each(name: str, schema: Json) -> dict[str, str]:
        entries = parts[name].entries() if name in parts else {}
        return {column(written, item): Typing().read(item, schema) for written, item in entries.items()}

    parts, layout = node.fields("ignore", "compare", "key", "generated", "references", "types"), found.layout
    key, ignore = tuple(listed("key")) if "key" in parts else layout.key, frozenset(listed("ignore"))
    references = {**layout.references, **each("references", {"enum": tables})}
    generated = (layout.generated if key == layout.key else key == ("id",)) and references.keys().isdisjoint(key)
    generated = flag(parts["generated"]) if "generated" in parts else generated or bool(ignore.intersection(key))
    if generated and len(key) != 1:
        raise node.refuse("a key that is generated, or ignored, must be one column.")
    compare: dict[str, Comparison] = each("compare", _COMPARISONS)  # type: ignore[assignment]
    types = {name: TYPES[kind] for name, kind in each("types", {"enum": list(TYPES)}).items()}
    columns = replace(found.columns, schemas={**found.columns.schemas, **types})
    return Layout(key, generated, ignore, compare, references, layout.in_order_of_insertion), columns
