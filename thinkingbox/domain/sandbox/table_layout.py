"""Converts rows to and from SQLite's cells.

SQLAlchemy declares the tables, and its column types convert the values. Its ORM is not used, because a session
would take 70% of an episode's time.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

import sqlalchemy
from sqlalchemy.dialects import sqlite
from sqlalchemy.orm import class_mapper

from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.sandbox.tables import Table, sql_table, to_json_data

T = TypeVar("T", bound=Table)
Cells = tuple[Any, ...]

_DIALECT = sqlite.dialect()


class _ClassOnly:
    """Stands in for the ORM's attribute of a column, which would run Python code on every read of a row.

    It has no `__set__`, so Python reads a row's own value directly. The table still answers with the ORM's attribute.
    """

    def __init__(self, attribute: Any) -> None:
        self._attribute = attribute

    def __get__(self, row: Table | None, table: type[Table]) -> Any:
        return self._attribute.__get__(row, table)


class TableLayout(Generic[T]):
    """One table's columns, their conversions, and its SQL statements."""

    def __init__(self, table: type[T]) -> None:
        mapper = class_mapper(table)  # Until the mapper is configured, no row's columns can be read.
        # The ORM's own `__init__` gives each new row a state for a session, which takes as long as validating the row.
        type.__setattr__(table, "__init__", mapper.class_manager.original_init)
        declared = sql_table(table)
        self.table = table
        self.name = declared.name
        self.columns = tuple(column.name for column in declared.columns)
        for name in self.columns:
            type.__setattr__(table, name, _ClassOnly(getattr(table, name)))
        self.id_at = self.columns.index("id")
        kinds = {column.name: column.type.dialect_impl(_DIALECT) for column in declared.columns}
        readers = {name: kind.result_processor(_DIALECT, None) for name, kind in kinds.items()}
        self._readers = {name: read for name, read in readers.items() if read}
        self._writers = {name: kind.bind_processor(_DIALECT) for name, kind in kinds.items()}
        self._mutable = [name for name, kind in kinds.items() if isinstance(kind, sqlalchemy.JSON)]
        self.changes_in_place = bool(self._mutable)
        """Whether a row has a list or a dict, and so can change without an assignment."""
        self._encoded = [name for name, kind in kinds.items() if isinstance(kind, sqlalchemy.JSON | sqlalchemy.Boolean)]
        self._plain_readers: list[tuple[str, Callable[[Any], Any]]] = [(name, _copied) for name in self._mutable]
        self._plain_readers += [(name, read) for name, read in self._readers.items() if name not in self._encoded]
        self._statements: dict[tuple[Any, ...], str] = {}
        self.insert = f'INSERT INTO "{self.name}" VALUES ({",".join("?" * len(self.columns))})'
        self.delete = f'DELETE FROM "{self.name}" WHERE id = ?'

    def select(self, test: str, columns: tuple[str, ...]) -> str:
        """Return a query for the rows in which `test` holds for each column, in order of id.

        `{}` stands for the column.
        """
        statement = self._statements.get((test, columns))
        if statement is None:
            tests = " AND ".join(test.format(self._quoted(column)) for column in columns) or "1"
            statement = self._statements[test, columns] = f'SELECT * FROM "{self.name}" WHERE {tests} ORDER BY id'
        return statement

    def update(self, columns: Sequence[str]) -> str:
        changes = ",".join(f"{self._quoted(column)} = ?" for column in columns)
        return f'UPDATE "{self.name}" SET {changes} WHERE id = ?'

    def cell(self, column: str, value: Any) -> Any:
        write: Callable[[Any], Any] | None = self._writers.get(column)
        if column in self._mutable:
            value = to_json_data(value)
        return write(value) if write else value

    def values(self, cells: Cells) -> dict[str, Any]:
        values = dict(zip(self.columns, cells, strict=True))
        for column, read in self._readers.items():
            values[column] = read(values[column])
        return values

    def plain(self, cells: Cells | None) -> Json | None:
        """Convert cells to the JSON data that is graded."""
        if cells is None:
            return None
        values = dict(zip(self.columns, cells, strict=True))
        for column in self._encoded:
            values[column] = self._readers[column](values[column])
        return values

    def row(self, cells: Cells) -> T:
        """Convert cells to a row."""
        return self._row_with(self.values(cells))

    def row_from_plain(self, plain: Json) -> T:
        """Convert JSON data to a row, which shares nothing with it."""
        values = plain.copy()
        for column, read in self._plain_readers:
            if values[column] is not None:
                values[column] = read(values[column])
        return self._row_with(values)

    def _row_with(self, values: dict[str, Any]) -> T:
        """This is pydantic's `model_construct` without its slow search for defaults and aliases."""
        row = object.__new__(self.table)
        fill = object.__setattr__
        fill(row, "__dict__", values)
        fill(row, "__pydantic_fields_set__", set())
        fill(row, "__pydantic_extra__", None)
        fill(row, "__pydantic_private__", None)
        return row

    def refresh(self, row: T, cells: Cells) -> None:
        """Update a row to match its cells. A list or dict that already matches is kept, since a tool may be holding it."""
        current = vars(row)
        for column, value in self.values(cells).items():
            if not (isinstance(value, list | dict) and value == current[column]):
                current[column] = value

    def snapshot(self, row: T) -> dict[str, Any]:
        """Return a copy of a row's values that no later change reaches, even one inside a list."""
        values = vars(row).copy()
        for column in self._mutable:
            values[column] = _copied(values[column])
        return values

    def _quoted(self, column: str) -> str:
        if column not in self.columns:  # SQLite would take an unknown name in quotes for text.
            raise AttributeError(f"{self.table.__name__} has no column {column!r}")
        return f'"{column}"'


def _copied(data: Any) -> Any:
    """Return a deep copy of JSON data, several times as fast as `deepcopy`."""
    if isinstance(data, list):
        return [item if type(item) is str else _copied(item) for item in data]
    if isinstance(data, dict):
        return {name: _copied(item) for name, item in data.items()}
    return data


@cache
def layout_of(table: type[T]) -> TableLayout[T]:
    return TableLayout(table)
