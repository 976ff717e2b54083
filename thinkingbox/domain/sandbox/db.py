"""What a tool sees: one transaction on its trial's database."""

import json
from collections.abc import Iterable
from datetime import date, datetime
from itertools import count
from typing import Any, TypeVar

from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import Setting
from thinkingbox.domain.sandbox.rows import layout_of
from thinkingbox.domain.sandbox.tables import Table, plain, shape_of, sql_table
from thinkingbox.domain.sandbox.transaction import Transaction

T = TypeVar("T", bound=Table)

_MOST_WORDS = 12


class Refusal(Exception):
    """The business system says no. The agent reads the message, and the call changes nothing."""


class Db:
    def __init__(self, work: Transaction, now: datetime, setting: Setting) -> None:
        self._work = work
        self.now = now
        """The task's clock, in the business's time zone. It stands still."""
        self.setting = setting

    @property
    def today(self) -> date:
        return self.now.date()

    def get(self, table: type[T], row_id: str) -> T | None:
        return self._work.held(table, row_id) or next(iter(self.find(table, id=row_id)), None)

    def require(self, table: type[T], row_id: str) -> T:
        row = self.get(table, row_id)
        if row is None:
            name = sql_table(table).name.replace("_", " ")
            raise Refusal(self.setting.phrases.no_such_row.format(table=name, id=row_id, prefix=table.prefix))
        return row

    def require_any(self, row_id: str) -> Table:
        """The row with this id, in whichever table its prefix names."""
        for table in self._work.tables:
            if row_id.startswith(f"{table.prefix}-"):
                return self.require(table, row_id)
        raise Refusal(self.setting.phrases.no_such_record.format(id=row_id))

    def find(self, table: type[T], /, **equal: Any) -> list[T]:
        """The rows whose columns hold these values, in order of id."""
        layout = layout_of(table)
        cells = [layout.cell(column, value) for column, value in equal.items()]
        return self._work.select(layout, layout.select("{} IS ?", tuple(equal)), cells)

    def among(self, table: type[T], column: str, parents: Iterable[Table]) -> list[T]:
        """The rows whose `column` points to any of these, in order of id."""
        layout, ids = layout_of(table), json.dumps([parent.id for parent in parents])
        return self._work.select(layout, layout.select("{} IN (SELECT value FROM json_each(?))", (column,)), [ids])

    def search(self, table: type[T], column: str, query: str) -> list[T]:
        """The rows whose `column` holds every word of the query, in any letter case, in order of id."""
        layout, words = layout_of(table), list(dict.fromkeys(query.split()))[:_MOST_WORDS]
        # SQLite knows the cases of ASCII alone, so it only narrows the search.
        plain_words = [word for word in words if word.isascii()]
        statement = layout.select("instr(lower({}), lower(?)) > 0", (column,) * len(plain_words))
        found = self._work.select(layout, statement, plain_words) if words else []
        return [
            row for row in found if all(word.casefold() in str(getattr(row, column) or "").casefold() for word in words)
        ]

    def insert(self, row: T) -> T:
        """Store a new row. Its id follows from the rows that it points to, so no unrelated call can change it."""
        table = type(row)
        parents = [getattr(row, column) for column in shape_of(table).references]
        for attempt in count():
            number = int(digest([table.prefix, self.now.isoformat(), parents, attempt]), 16) % 900_000 + 100_000
            if self.get(table, f"{table.prefix}-{number}") is None:
                break
        row.id = f"{table.prefix}-{number}"
        self._work.insert(row)
        return row

    def delete(self, row: Table) -> None:
        self._work.execute(layout_of(type(row)).delete, [row.id])

    def sql(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        """Run one SQLite statement in the call's transaction, with a value for each `?`."""
        return self._work.execute(statement, [plain(value) for value in values])
