"""What a tool sees: one transaction on its trial's database."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import cache
from itertools import count
from typing import Any, TypeVar

from sqlalchemy import bindparam, func
from sqlmodel import Session, select
from sqlmodel.sql.expression import SelectOfScalar

from thinkingbox.records.data import digest
from thinkingbox.records.task import Setting
from thinkingbox.world.tables import Table, shape_of, sql_table

T = TypeVar("T", bound=Table)

_MOST_WORDS = 12


class Refusal(Exception):
    """The business system says no. The agent reads the message, and the call changes nothing."""


class Db:
    def __init__(self, session: Session, now: datetime, setting: Setting, tables: tuple[type[Table], ...]) -> None:
        self.session = session
        self.now = now
        """The task's clock, in the business's time zone. It stands still."""
        self.setting = setting
        self._tables = tables

    @property
    def today(self) -> date:
        return self.now.date()

    def get(self, table: type[T], row_id: str) -> T | None:
        return next(iter(self.find(table, id=row_id)), None)

    def require(self, table: type[T], row_id: str) -> T:
        row = self.get(table, row_id)
        if row is None:
            name = sql_table(table).name.replace("_", " ")
            raise Refusal(f"No {name} has the id {row_id!r}. Such ids look like {table.prefix}-123456.")
        return row

    def require_any(self, row_id: str) -> Table:
        """The row with this id, in whichever table its prefix names."""
        for table in self._tables:
            if row_id.startswith(f"{table.prefix}-"):
                return self.require(table, row_id)
        raise Refusal(f"No record has the id {row_id!r}.")

    def find(self, table: type[T], /, **equal: Any) -> list[T]:
        """The rows whose columns hold these values, in order of id."""
        return list(self.session.exec(_query(table, tuple(equal)), params=equal))

    def among(self, table: type[T], column: str, parents: Iterable[Table]) -> list[T]:
        """The rows whose `column` points to any of these, in order of id."""
        return list(self.session.exec(_among(table, column), params={"ids": [parent.id for parent in parents]}))

    def search(self, table: type[T], column: str, query: str) -> list[T]:
        """The rows whose `column` holds every word of the query, in any letter case, in order of id."""
        words = list(dict.fromkeys(query.split()))[:_MOST_WORDS]
        values = {f"word{number}": word for number, word in enumerate(words)}
        return list(self.session.exec(_search(table, column, len(words)), params=values)) if words else []

    def insert(self, row: T) -> T:
        """Store a new row. Its id follows from the rows that it points to, so no unrelated call can change it."""
        table = type(row)
        parents = [getattr(row, column) for column in shape_of(table).references]
        for attempt in count():
            number = int(digest([table.prefix, self.now.isoformat(), parents, attempt]), 16) % 900_000 + 100_000
            if self.get(table, f"{table.prefix}-{number}") is None:
                break
        row.id = f"{table.prefix}-{number}"
        self.session.add(row)
        self.session.flush()
        return row

    def delete(self, row: Table) -> None:
        self.session.delete(row)
        self.session.flush()


@cache
def _query(table: type[T], columns: tuple[str, ...]) -> SelectOfScalar[T]:
    """Building a statement costs more than running it. `IS` is SQLite's `=` that also matches NULL."""
    tests = [getattr(table, name).is_(bindparam(name, type_=sql_table(table).c[name].type)) for name in columns]
    return select(table).where(*tests).order_by(table.id)


@cache
def _among(table: type[T], column: str) -> SelectOfScalar[T]:
    return select(table).where(getattr(table, column).in_(bindparam("ids", expanding=True))).order_by(table.id)


@cache
def _search(table: type[T], column: str, words: int) -> SelectOfScalar[T]:
    text = func.lower(getattr(table, column))
    tests = [func.instr(text, func.lower(bindparam(f"word{number}"))) > 0 for number in range(words)]
    return select(table).where(*tests).order_by(table.id)
