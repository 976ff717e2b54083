"""Tables, and the column types that say how a value is graded."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin

import pydantic
import sqlalchemy
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined as Undefined
from sqlalchemy.orm import declared_attr
from sqlmodel import Field, SQLModel
from sqlmodel.main import FieldInfoMetadata

from thinkingbox.base.cell_values import plain_scalar
from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.effects import ANY_TABLE, Comparison, Shape
from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.sandbox.column_types import SCALARS, sql_type_for, utc_text

_PLAIN_ALREADY = frozenset([NoneType, str, int, bool, float])

assignment_logs: dict[int, tuple[set[Any], Any]] = {}
"""For each row that an open transaction watches, by its `id()`: a set, and the key that an assignment adds to it."""


@dataclass(frozen=True)
class Graded:
    """An annotation that says how a column is graded, and likewise the tool argument that fills it."""

    compare: Comparison = "exact"
    any_table: bool = False


FreeText = Annotated[str, Graded("free")]
"""Text that is never graded, such as a note. A value that matters needs a column of its own."""
LooseText = Annotated[str, Graded("text")]
"""Text that is compared without regard to letter case, spacing and punctuation, such as a street or a name."""
TextSet = Annotated[list[str], Graded("set")]
"""A list that is compared without regard to order and repeats."""
AnyId = Annotated[str, Graded(any_table=True)]
"""The id of a row of any table. For one table, use `Field(foreign_key="order.id")`."""
Cents = Annotated[int, pydantic.Field(gt=0, description="In minor units (cents): 12.50 is 1250.")]
"""A tool argument that is a positive amount of money, in minor units."""


def unwrap(field: FieldInfo) -> tuple[Any, list[Any]]:
    """Return a field's type without `| None` and `Annotated`, and all its annotations."""
    annotation, marks = field.annotation, list(field.metadata)
    if get_origin(annotation) in (Union, UnionType):
        annotation = next(member for member in get_args(annotation) if member is not NoneType)
    if get_origin(annotation) is Annotated:
        annotation, *inner = get_args(annotation)
        marks += inner
    return annotation, marks


def grading_of(field: FieldInfo) -> Graded:
    return next((mark for mark in unwrap(field)[1] if isinstance(mark, Graded)), Graded())


def _column_type(name: str, field: FieldInfo) -> Any:
    """Return a field's SQL type, or raise `AuthoringError`."""
    members = get_args(field.annotation)
    is_mixed = get_origin(field.annotation) in (Union, UnionType) and len(set(members) - {NoneType}) > 1
    kind = None if is_mixed else sql_type_for(*unwrap(field))
    if kind is None:
        raise AuthoringError(
            f"{name} cannot be {field.annotation}. A column is str, int, bool, float, Decimal, date, datetime, time, "
            "timedelta, UUID, a Literal, an Enum, or a list or dict of JSON data, perhaps with | None."
        )
    return kind


class Table(SQLModel):
    """The base class of a sandbox's tables: an SQLModel table with a text `id`, which validates every assignment.

    Give each domain a base of its own, so that table names cannot clash:

        class Library(Table, registry=registry()): ...

        class Loan(Library, table=True):
            prefix = "LN"
            member_id: str = Field(foreign_key="member.id")
            due: date
            note: FreeText = ""
    """

    model_config = {"validate_assignment": True, "allow_inf_nan": False}

    prefix: ClassVar[str] = "ID"
    """The start of the table's ids, which look like `PREFIX-123456`."""
    paperwork: ClassVar[bool] = False
    """Whether the table only records the work, as a ticket does. It may be written before the user is verified."""

    id: str = Field(default="", primary_key=True)

    def __init__(self, **values: Any) -> None:
        # SQLModel drops an unknown column silently, and leaves a missing one unset.
        fields = self.__pydantic_fields__
        missing = _required_columns(type(self)) - values.keys()
        if wrong := missing | values.keys() - fields.keys():
            raise TypeError(f"{type(self).__name__}: missing or unknown columns: {', '.join(sorted(wrong))}")
        self.__pydantic_validator__.validate_python(values, self_instance=self)

    def __setattr__(self, name: str, value: Any) -> None:
        """Assign as pydantic does, since no ORM session tracks a row."""
        if name == "_sa_instance_state":
            vars(self)[name] = value
        else:
            pydantic.BaseModel.__setattr__(self, name, value)
            if id(self) in assignment_logs:
                assigned, key = assignment_logs[id(self)]
                assigned.add(key)

    @declared_attr.directive
    def __tablename__(cls) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if extras := [*cls.__sqlmodel_relationships__, *cls.__private_attributes__]:
            raise AuthoringError(
                f"{cls.__name__}.{extras[0]}: a table has only columns. Use db.find for a Relationship."
            )
        for name, field in cls.model_fields.items():
            declared = next(
                (mark for mark in field.metadata if isinstance(mark, FieldInfoMetadata)), FieldInfoMetadata()
            )
            if field.alias or declared.sa_column is not Undefined or declared.sa_column_kwargs is not Undefined:
                raise AuthoringError(f"{cls.__name__}.{name}: a column takes no alias, sa_column or sa_column_kwargs.")
            others = [mark for mark in field.metadata if mark is not declared]
            field.metadata = [replace(declared, sa_type=_column_type(f"{cls.__name__}.{name}", field)), *others]

    def plain(self) -> Json:
        """Return the row as the JSON data that is stored, graded and shown."""
        return _plain_fields(self)


@cache
def _required_columns(table: type[Table]) -> set[str]:
    return {name for name, field in table.model_fields.items() if field.is_required()}


def to_json_data(value: Any) -> Any:
    """Convert a tool's result or argument to JSON data, with fields in their declared order and times in UTC."""
    if type(value) in _PLAIN_ALREADY:
        return value
    match value:
        case Enum():
            return to_json_data(value.value)
        case None | str() | int() | float():
            return value
        case Table():
            return _plain_fields(value)
        case datetime():
            return utc_text(value)
        case list() | tuple():
            return [to_json_data(item) for item in value]
        case dict():
            return {key: to_json_data(item) for key, item in value.items()}
        case pydantic.BaseModel():
            return {name: to_json_data(getattr(value, name)) for name in type(value).model_fields}
    if fields := getattr(value, "__dataclass_fields__", None):
        return {name: to_json_data(getattr(value, name)) for name in fields}
    if isinstance(value, SCALARS):
        return plain_scalar(value)
    raise TypeError(f"{value!r} has no form in JSON")


def _plain_fields(row: Table) -> Json:
    values = vars(row)
    fields = {}
    for name in row.__pydantic_fields__:
        value = values[name]
        fields[name] = value if type(value) in _PLAIN_ALREADY else to_json_data(value)
    return fields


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
