"""The types that a sandbox's column may have, and how SQLite stores each.

A cell holds the same value that the agent reads and that a task's JSON has, so rows load with no conversion.
"""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin
from uuid import UUID

import sqlalchemy
from pydantic import TypeAdapter

from thinkingbox.base.cell_values import plain_scalar

SCALARS = (Decimal, date, time, timedelta, UUID)
_JSON_SCALARS = (str, int, bool, float, NoneType, Any)


def utc_text(moment: datetime) -> str:
    if moment.tzinfo is None:
        raise ValueError(f"{moment} has no time zone")
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


class _UtcText(sqlalchemy.TypeDecorator[datetime]):
    """Stores a time as the same text that the agent reads."""

    impl = sqlalchemy.String
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sqlalchemy.Dialect) -> str | None:
        return None if value is None else utc_text(value)

    def process_result_value(self, value: str | None, dialect: sqlalchemy.Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


class _Unconverted(sqlalchemy.types.UserDefinedType[Any]):
    """A column in which SQLite keeps each value as it is given. A numeric column would round a long decimal's text."""

    cache_ok = True

    def get_col_spec(self, **options: Any) -> str:
        return "BLOB"


class _PlainValue(sqlalchemy.TypeDecorator[Any]):
    """Stores a decimal, a time of day, a duration, a UUID or an enum in its JSON form."""

    impl = _Unconverted
    cache_ok = True

    def __init__(self, kind: type, places: int | None) -> None:
        super().__init__()
        self.kind, self.places = kind, places
        self._adapter = TypeAdapter[Any](kind)

    def process_bind_param(self, value: Any, dialect: sqlalchemy.Dialect) -> Any:
        if value is None:
            return None
        typed = self._adapter.validate_python(value)  # `db.find` may be given "open" for Status.OPEN.
        return typed.value if isinstance(typed, Enum) else plain_scalar(typed)

    def process_result_value(self, value: Any, dialect: sqlalchemy.Dialect) -> Any:
        if value is None:
            return None
        typed = self._adapter.validate_python(value)
        return typed if self.places is None else Decimal(f"{typed:.{self.places}f}")


_SQL_TYPES = {
    str: sqlalchemy.String,
    int: sqlalchemy.Integer,
    bool: sqlalchemy.Boolean,
    float: sqlalchemy.Float,
    date: sqlalchemy.Date,
    datetime: _UtcText,
}


def sql_type_for(kind: Any, marks: Sequence[Any]) -> Any:
    """Return the SQL type for a column's type and annotations, or None if its values would not survive storing."""
    if get_origin(kind) is Literal:
        kinds = {type(value) for value in get_args(kind)}
        return sql_type_for(kinds.pop(), marks) if len(kinds) == 1 else None
    if (get_origin(kind) or kind) in (list, dict):
        return sqlalchemy.JSON(none_as_null=True) if _is_json(kind) else None
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _PlainValue(kind, None) if all(isinstance(member.value, str | int) for member in kind) else None
    if kind in (Decimal, time, timedelta, UUID):
        places = [mark.decimal_places for mark in marks if getattr(mark, "decimal_places", None) is not None]
        return _PlainValue(kind, places[0] if places else None)
    return _SQL_TYPES.get(kind)


def _is_json(kind: Any) -> bool:
    """Whether every value of a type comes back from JSON as it went in."""
    origin, members = get_origin(kind), get_args(kind)
    if origin is Literal:
        return all(type(value) in _JSON_SCALARS for value in members)
    if origin is dict:
        return members[0] is str and _is_json(members[1])
    if origin in (list, Union, UnionType):
        return all(map(_is_json, members))
    return kind in (*_JSON_SCALARS, list, dict)
