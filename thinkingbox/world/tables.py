"""Tables, and how each column declares the way in which it is graded."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

import pydantic
import sqlalchemy
from pydantic.fields import FieldInfo
from sqlalchemy.orm import declared_attr
from sqlmodel import Field, SQLModel
from sqlmodel.main import FieldInfoMetadata

from thinkingbox.errors import AuthoringError
from thinkingbox.records.data import Json
from thinkingbox.records.effects import ANY_TABLE, Comparison, Shape

_PLAIN_ALREADY = frozenset([NoneType, str, int, bool, float])


@dataclass(frozen=True)
class Graded:
    """Marks a column, and the tool argument that fills it."""

    compare: Comparison = "exact"
    any_table: bool = False


FreeText = Annotated[str, Graded("free")]
"""Prose. It is never graded, so a value that matters needs a column of its own."""
LooseText = Annotated[str, Graded("text")]
"""Compared without regard to letter case, spacing and punctuation: a street, a name."""
TextSet = Annotated[list[str], Graded("set")]
"""Compared without regard to order and repeats."""
AnyId = Annotated[str, Graded(any_table=True)]
"""The id of a row of any table. For one table, use `Field(foreign_key="order.id")`."""
Cents = Annotated[int, pydantic.Field(gt=0, description="In minor units (cents): 12.50 is 1250.")]


class _Instant(sqlalchemy.TypeDecorator[datetime]):
    """Stores a time as the same text that the agent reads."""

    impl = sqlalchemy.String
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sqlalchemy.Dialect) -> str | None:
        return None if value is None else _instant(value)

    def process_result_value(self, value: str | None, dialect: sqlalchemy.Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


def _instant(moment: datetime) -> str:
    if moment.tzinfo is None:
        raise ValueError(f"{moment} has no time zone")
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def unwrap(field: FieldInfo) -> tuple[Any, list[Any]]:
    """A field's type without `| None` and `Annotated`, and all the marks on it."""
    annotation, marks = field.annotation, list(field.metadata)
    if get_origin(annotation) in (Union, UnionType):
        annotation = next(member for member in get_args(annotation) if member is not NoneType)
    if get_origin(annotation) is Annotated:
        annotation, *inner = get_args(annotation)
        marks += inner
    return annotation, marks


def grading_of(field: FieldInfo) -> Graded:
    return next((mark for mark in unwrap(field)[1] if isinstance(mark, Graded)), Graded())


class Table(SQLModel):
    """An SQLModel table with a text `id`, which also takes `Literal` and list columns and validates what is assigned.

    Give each domain a base of its own, `class Shop(Table, registry=registry())`, so that table names cannot clash.
    """

    model_config = {"validate_assignment": True}

    prefix: ClassVar[str] = "ID"
    """Ids look like `PREFIX-123456`."""
    paperwork: ClassVar[bool] = False
    """Whether the table records the work (a ticket) and is not the work itself."""

    id: str = Field(default="", primary_key=True)

    def __init__(self, **values: Any) -> None:
        # SQLModel drops an unknown column without a word, and leaves a missing one unset.
        fields = self.__pydantic_fields__
        missing = {name for name, field in fields.items() if field.is_required()} - values.keys()
        if wrong := missing | values.keys() - fields.keys():
            raise TypeError(f"{type(self).__name__}: missing or unknown columns: {', '.join(sorted(wrong))}")
        self.__pydantic_validator__.validate_python(values, self_instance=self)

    def __setattr__(self, name: str, value: Any) -> None:
        """A row is a plain model, which no ORM session tracks."""
        if name == "_sa_instance_state":
            vars(self)[name] = value
        else:
            pydantic.BaseModel.__setattr__(self, name, value)

    @declared_attr.directive
    def __tablename__(cls) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if names := ", ".join(cls.__sqlmodel_relationships__):
            raise AuthoringError(f"{cls.__name__}.{names}: a table has no Relationship. Use db.find or db.among.")
        for field in cls.model_fields.values():
            kind = unwrap(field)[0]
            column_types: dict[Any, Any] = {
                Literal: sqlalchemy.String,
                list: sqlalchemy.JSON(none_as_null=True),
                datetime: _Instant,
            }
            if column_type := column_types.get(get_origin(kind) or kind):
                declared = next((mark for mark in field.metadata if isinstance(mark, FieldInfoMetadata)), None)
                others = [mark for mark in field.metadata if mark is not declared]
                field.metadata = [replace(declared or FieldInfoMetadata(), sa_type=column_type), *others]

    def plain(self) -> Json:
        """The row as it is stored, graded and shown."""
        return _plain_fields(self)


def plain(value: Any) -> Any:
    """A tool's result or argument as JSON data, with fields in their declared order and times in UTC."""
    match value:
        case None | str() | int() | float():
            return value
        case Table():
            return _plain_fields(value)
        case datetime():
            return _instant(value)
        case list() | tuple():
            return [plain(item) for item in value]
        case dict():
            return {key: plain(item) for key, item in value.items()}
        case pydantic.BaseModel():
            return {name: plain(getattr(value, name)) for name in type(value).model_fields}
    if fields := getattr(value, "__dataclass_fields__", None):
        return {name: plain(getattr(value, name)) for name in fields}
    return value.isoformat()


def _plain_fields(row: Table) -> Json:
    values = vars(row)
    return {
        name: value if type(value := values[name]) in _PLAIN_ALREADY else plain(value)
        for name in row.__pydantic_fields__
    }


def sql_table(table: type[Table]) -> sqlalchemy.Table:
    mapped: sqlalchemy.Table = table.__table__  # type: ignore[attr-defined]
    return mapped


@cache
def shape_of(table: type[Table]) -> Shape:
    marks = {name: grading_of(field) for name, field in table.model_fields.items()}
    references = {name: ANY_TABLE for name, mark in marks.items() if mark.any_table}
    for column in sql_table(table).columns:
        for key in column.foreign_keys:
            references[column.name] = key.column.table.name
    compare: dict[str, Comparison] = {name: mark.compare for name, mark in marks.items() if mark.compare != "exact"}
    return Shape(compare=compare, references=references, paperwork=table.paperwork)
