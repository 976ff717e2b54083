"""A database's tables, as SQLAlchemy's reflection describes them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import INTERVAL
from sqlalchemy.types import TypeEngine

from thinkingbox.base.parsing.starting_rows import Columns
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.snapshots import TableLayout
from thinkingbox.episode.backends.external.sql_names import quoted
from thinkingbox.episode.backends.external.table_settings import COLUMN_TYPES, DiscoveredTable

Row = tuple[Any, ...]
"""A row exactly as the database holds it, with a cell for each of its table's `columns`."""
_KINDS: dict[Any, str] = {
    sa.Boolean: "boolean",
    sa.Integer: "integer",
    sa.Float: "number",
    sa.Numeric: "decimal",
    sa.Time: "time",
    INTERVAL: "duration",
    sa.JSON: "json",
    sa.DateTime: "datetime",
    sa.Date: "date",
}


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    name: str
    """The name in a suite, which has the schema in front unless that is the default one."""
    sql: str
    """The quoted name."""
    types: Mapping[str, TypeEngine[Any]]
    """The type of each column."""
    computed: frozenset[str]
    key: tuple[str, ...]
    foreign_keys: Sequence[ForeignKey]
    not_null: frozenset[str]
    row_number: str | None = None
    """SQLite's hidden `rowid`, which must be put back too: search indexes refer to it, and it orders the rows."""

    @property
    def columns(self) -> list[str]:
        return [*self.types, self.row_number] if self.row_number else list(self.types)

    def cells(self, rows: Sequence[Row], columns: Sequence[str]) -> list[Row]:
        """Return some of the columns of these rows."""
        places = [self.columns.index(column) for column in columns]
        return [tuple(row[place] for place in places) for row in rows]


def reflect(connection: sa.Connection, names: Mapping[str | None, list[str]]) -> dict[str, Table]:
    """Describe these tables, which are listed by schema. Each comes after the tables that it refers to."""
    inspector = sa.inspect(connection)

    def label(schema: str | None, name: str) -> str:
        return name if schema in (None, inspector.default_schema_name) else f"{schema}.{name}"

    tables = {}
    for schema, listed in names.items():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", sa.exc.SAWarning)  # A type that SQLAlchemy lacks is handled as text.
            columns = inspector.get_multi_columns(schema, filter_names=listed)
            keys = inspector.get_multi_pk_constraint(schema, filter_names=listed)
            links = inspector.get_multi_foreign_keys(schema, filter_names=listed)
        for name in listed:
            described = columns[schema, name]
            tables[label(schema, name)] = Table(
                name=label(schema, name),
                sql=".".join(map(quoted, filter(None, [schema, name]))),
                types={each["name"]: getattr(each["type"], "data_type", each["type"]) for each in described},
                computed=frozenset(each["name"] for each in described if "computed" in each),
                key=tuple(keys[schema, name]["constrained_columns"]),
                foreign_keys=[
                    ForeignKey(
                        tuple(link["constrained_columns"]),
                        label(link["referred_schema"], link["referred_table"]),
                        tuple(link["referred_columns"]),
                    )
                    for link in links[schema, name]
                ],
                not_null=frozenset(each["name"] for each in described if not each["nullable"]),
            )
    return {name: tables[name] for name in _parents_first(tables)}


def _parents_first(tables: Mapping[str, Table]) -> list[str]:
    parents = {
        name: sorted({link.parent for link in tables[name].foreign_keys if link.parent in tables} - {name})
        for name in sorted(tables)
    }
    while True:
        try:
            return list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            cycle = error.args[1]
            edges = list(zip(cycle[1:], cycle, strict=False))
            child, parent = next((edge for edge in edges if not _needs(tables[edge[0]], edge[1])), edges[0])
            parents[child].remove(parent)


def _needs(child: Table, parent: str) -> bool:
    return any(link.parent == parent and child.not_null.issuperset(link.columns) for link in child.foreign_keys)


def discovered(table: Table, tables: Mapping[str, Table]) -> DiscoveredTable:
    """Return how a table is graded and how its typed rows are read, unless the suite says otherwise."""
    references = {
        link.columns[0]: link.parent
        for link in table.foreign_keys
        if len(link.columns) == 1 and link.parent in tables and link.parent_columns == tables[link.parent].key
    }
    is_counted = is_made_up = False
    if len(table.key) == 1 and table.key[0] not in references:
        name = table.key[0]
        is_counted = isinstance(table.types[name], sa.Integer)
        is_made_up = is_counted or isinstance(table.types[name], sa.Uuid) or name.lower() in ("id", "uuid")
    layout = TableLayout(
        table.key,
        generated=is_made_up,
        references=references,
        in_order_of_insertion=is_counted or table.row_number is not None,
    )
    schemas = {name: _schema_for(kind, name in table.not_null) for name, kind in table.types.items()}
    # On SQLite, SQLAlchemy and Django keep a UUID as 32 hex digits, and the API shows it with dashes.
    uuids = [name for name in (*table.key, *references) if repr(table.types[name]) == "CHAR(length=32)"]
    schemas |= dict.fromkeys(uuids, COLUMN_TYPES["hex_uuid"])
    layout = replace(layout, formats=dict.fromkeys(uuids, "hex-uuid"))
    return DiscoveredTable(layout, Columns(schemas, complete=True))


def _schema_for(kind: TypeEngine[Any], not_null: bool) -> Json:
    if isinstance(kind, sa.Enum):
        return {"enum": list(kind.enums)}
    if isinstance(kind, sa.ARRAY):
        return {"type": "array", "items": _schema_for(kind.item_type, not_null=True)}
    if isinstance(kind, sa.types.NullType):
        return {}
    for base, name in _KINDS.items():
        if isinstance(kind, base):
            return COLUMN_TYPES[name]
    return {"type": "string"} if not_null else COLUMN_TYPES["text"]
