"""The database interface that a tool is given."""

import json
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any, TypeVar

from thinkingbox.base.records.task import Setting
from thinkingbox.domain.sandbox.table_layout import layout_of
from thinkingbox.domain.sandbox.tables import Table, shape_of, sql_table, to_json_data
from thinkingbox.domain.sandbox.transaction import Transaction

T = TypeVar("T", bound=Table)

_MAX_SEARCH_WORDS = 12


class Refusal(Exception):
    """Raised by a tool to refuse a call. The agent reads the message, and the call changes nothing."""


class Db:
    """A tool's access to its trial's database. Each call of a tool is one transaction.

    To change a row, assign to it. There is nothing to save.

        order = db.require(Order, order_id)
        order.status = "cancelled"
        db.insert(Refund(order_id=order.id, amount_cents=order.total_cents))
    """

    def __init__(self, transaction: Transaction, now: datetime, setting: Setting) -> None:
        self._transaction = transaction
        self.now = now
        """The task's clock, in the business's time zone. It does not advance during a trial."""
        self.setting = setting

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def tables(self) -> Sequence[type[Table]]:
        """The tables that the tool may use."""
        return self._transaction.tables

    def get(self, table: type[T], row_id: str) -> T | None:
        """Return the row with this id, or None."""
        if row := self._transaction.loaded(table, row_id):
            return row
        return next(iter(self.find(table, id=row_id)), None)

    def require(self, table: type[T], row_id: str) -> T:
        """Return the row with this id, or raise a `Refusal` that says what such ids look like."""
        row = self.get(table, row_id)
        if row is None:
            name = sql_table(table).name.replace("_", " ")
            raise Refusal(self.setting.phrases.no_such_row.format(table=name, id=row_id, prefix=table.prefix))
        return row

    def require_any(self, row_id: str) -> Table:
        """Return the row with this id from whichever table its prefix names, or raise `Refusal`."""
        for table in self._transaction.tables:
            if row_id.startswith(f"{table.prefix}-"):
                return self.require(table, row_id)
        raise Refusal(self.setting.phrases.no_such_record.format(id=row_id))

    def find(self, table: type[T], /, **equal: Any) -> list[T]:
        """Return the rows whose columns hold these values, in order of id: `db.find(Order, status="open")`."""
        layout = layout_of(table)
        cells = [layout.cell(column, value) for column, value in equal.items()]
        return self._transaction.select(layout, layout.select("{} IS ?", tuple(equal)), cells)

    def among(self, table: type[T], column: str, parents: Iterable[Table]) -> list[T]:
        """Return the rows whose `column` points to any of the `parents`, in order of id."""
        layout = layout_of(table)
        ids = json.dumps([parent.id for parent in parents])
        return self._transaction.select(
            layout, layout.select("{} IN (SELECT value FROM json_each(?))", (column,)), [ids]
        )

    def search(self, table: type[T], column: str, query: str) -> list[T]:
        """Return the rows whose `column` holds every word of the query, in any letter case, in order of id."""
        layout = layout_of(table)
        words = list(dict.fromkeys(query.split()))[:_MAX_SEARCH_WORDS]
        # SQLite ignores letter case only in ASCII, so it only narrows the search.
        ascii_words = [word for word in words if word.isascii()]
        statement = layout.select("instr(lower({}), lower(?)) > 0", (column,) * len(ascii_words))
        found = self._transaction.select(layout, statement, ascii_words) if words else []
        return [
            row for row in found if all(word.casefold() in str(getattr(row, column) or "").casefold() for word in words)
        ]

    def insert(self, row: T) -> T:
        """Give a new row an id, store it, and return it.

        The id follows from the rows that the new one points to, so no unrelated call can change it.
        """
        table = type(row)
        parents = [getattr(row, column) for column in shape_of(table).references]
        new_ids = self._transaction.new_ids
        row_id = new_ids.take(table.prefix, self.now, parents, is_free=lambda each: self.get(table, each) is None)
        try:
            row.id = row_id
            self._transaction.insert(row)
        except Exception:
            new_ids.release(row_id)
            raise
        return row

    def delete(self, row: Table) -> None:
        self._transaction.execute(layout_of(type(row)).delete, [row.id])

    def sql(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        """Run one SQLite statement in the call's transaction, with a value for each `?`, and return its rows."""
        return self._transaction.execute(statement, [to_json_data(value) for value in values])
