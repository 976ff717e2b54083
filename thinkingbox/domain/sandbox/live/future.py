"""The business after the agent has left, which a sandbox's simulation runs forward."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Generic, TypeVar, cast

from thinkingbox.base.records.live import incident_key
from thinkingbox.domain.sandbox.policy import Terms
from thinkingbox.domain.sandbox.table_layout import layout_of
from thinkingbox.domain.sandbox.tables import Table, sql_table

Row = TypeVar("Row", bound=Table)
TermsT = TypeVar("TermsT", bound=Terms)


@dataclass(frozen=True)
class Incident:
    """Something that went wrong while the business ran on."""

    kind: str
    table: str
    row: str
    day: date
    text: str
    causes: tuple[str, ...]
    """The ids of other rows that had a part in it."""

    @property
    def key(self) -> str:
        return incident_key(self.kind, self.row)


@dataclass(frozen=True)
class Simulation:
    """How a business runs on. `run` must depend on nothing but its `Future`: no clock, and no randomness."""

    run: Callable[["Future[Any]"], None]
    days: int


class Future(Generic[TermsT]):
    """A copy of the final state, in memory. A simulation changes its rows day by day, and reports what goes wrong.

    def run(future: Future[ShopTerms]) -> None:
        orders_on = future.grouped(Order, "ship_on")
        for day in future.days():
            for order in orders_on[day]:
                stock = future.get(Stock, order.stock_id)
                if stock.on_hand < order.quantity:
                    future.incident("no_stock", order, f"order {order.id} found no stock")
                else:
                    stock.on_hand -= order.quantity
    """

    def __init__(self, database: sqlite3.Connection, start: date, days: int, terms: TermsT) -> None:
        self.terms = terms
        self.start = start
        """The day on which the agent worked."""
        self.end = start + timedelta(days=days)
        self.today = start
        self.incidents: dict[str, Incident] = {}
        self._database = database
        self._rows: dict[type[Table], dict[str, Table]] = defaultdict(dict)
        self._whole_tables: set[type[Table]] = set()
        self._added = 0

    def days(self) -> Iterator[date]:
        """Yield each day from tomorrow to `end`, and set `today` to it."""
        while self.today < self.end:
            self.today += timedelta(days=1)
            yield self.today

    def get(self, table: type[Row], row_id: str) -> Row:
        """Return the row with this id, which must exist."""
        rows = self._rows[table]
        if row_id not in rows:
            layout = layout_of(table)
            cells = self._database.execute(layout.select("{} IS ?", ("id",)), [row_id]).fetchone()
            if cells is None:
                raise KeyError(row_id)
            rows[row_id] = layout.row(cells)
        return cast(Row, rows[row_id])

    def all(self, table: type[Row]) -> list[Row]:
        """Return every row of a table: the stored ones in order of id, and then any that the simulation has added."""
        if table not in self._whole_tables:
            layout = layout_of(table)
            loaded = self._rows[table]
            stored = {
                cells[layout.id_at]: loaded.get(cells[layout.id_at]) or layout.row(cells)
                for cells in self._database.execute(layout.select("", ()))
            }
            self._rows[table] = stored | loaded
            self._whole_tables.add(table)
        return cast(list[Row], list(self._rows[table].values()))

    def grouped(self, table: type[Row], *columns: str) -> defaultdict[Any, list[Row]]:
        """Return the rows by their present value of a column, or by a tuple of several. Later changes do not move them."""
        groups: defaultdict[Any, list[Row]] = defaultdict(list)
        for row in self.all(table):
            values = vars(row)
            groups[values[columns[0]] if len(columns) == 1 else tuple(values[name] for name in columns)].append(row)
        return groups

    def add(self, row: Row) -> Row:
        """Add a row, such as an order that a schedule raises. Report its incidents on the row that it came from."""
        self._added += 1
        row.id = f"{row.prefix}-new-{self._added}"
        self._rows[type(row)][row.id] = row
        return row

    def incident(
        self, kind: str, row: Table, text: str, *, because: Iterable[Table] = (), on: date | None = None
    ) -> None:
        """Report that something went wrong for a row, today or `on` a day. Only the first incident of each kind on a row is kept.

        `text` completes the sentence "On March 15 ...". `because` names other rows that had a part in it, such as the
        order that took the last unit, so that the finding can point to the call that changed one.
        """
        causes = tuple(cause.id for cause in because)
        incident = Incident(kind, sql_table(type(row)).name, row.id, on or self.today, text, causes)
        self.incidents.setdefault(incident.key, incident)
