"""The business after the agent has left, which a sandbox's simulation runs forward."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from operator import itemgetter
from typing import Any, Generic, TypeVar

from thinkingbox.base.records.live import incident_key
from thinkingbox.base.records.serialization import Rows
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
    linked_by_ids: bool = False
    """Whether two rows bear on each other only if a chain of ids links them, in either direction.

    The `Future` then leaves out the background rows that nothing links to the task's rows or to the agent's changes.
    """
    only_looks_up: Callable[[Table, str], bool] = lambda row, column: False
    """Tells whether rows that hold a background row's id in a column only read it, and so are not linked by it."""


class _Tables(dict[type[Table], dict[str, Any]]):
    """Each table's rows by id. They are made from JSON data when the table is first used."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def __missing__(self, table: type[Table]) -> dict[str, Any]:
        layout = layout_of(table)
        stored = sorted(self._rows.get(layout.name, []), key=itemgetter("id"))
        self[table] = {row["id"]: layout.row_from_plain(row) for row in stored}
        return self[table]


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

    def __init__(self, rows: Rows, start: date, days: int, terms: TermsT) -> None:
        self.terms = terms
        self.start = start
        """The day on which the agent worked."""
        self.end = start + timedelta(days=days)
        self.today = start
        self.incidents: dict[str, Incident] = {}
        self._tables = _Tables(rows)
        self._added = 0

    def days(self) -> Iterator[date]:
        """Yield each day from tomorrow to `end`, and set `today` to it."""
        while self.today < self.end:
            self.today += timedelta(days=1)
            yield self.today

    def get(self, table: type[Row], row_id: str) -> Row:
        """Return the row with this id, which must exist."""
        row: Row = self._tables[table][row_id]
        return row

    def all(self, table: type[Row]) -> list[Row]:
        """Return every row of a table: the stored ones in order of id, and then any that the simulation has added."""
        return list(self._tables[table].values())

    def grouped(self, table: type[Row], *columns: str) -> defaultdict[Any, list[Row]]:
        """Return the rows by their present value of a column, or by a tuple of several. Later changes do not move them."""
        groups: defaultdict[Any, list[Row]] = defaultdict(list)
        key_of = itemgetter(*columns)
        for row in self.all(table):
            groups[key_of(vars(row))].append(row)
        return groups

    def add(self, row: Row) -> Row:
        """Add a row, such as an order that a schedule raises. Report its incidents on the row that it came from."""
        self._added += 1
        row.id = f"{row.prefix}-new-{self._added}"
        self._tables[type(row)][row.id] = row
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
