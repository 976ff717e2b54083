"""The world in which requests and hazards plant their records, and say how things must turn out."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from random import Random
from typing import Any

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.live import Allowance, Condition, Goal
from thinkingbox.domain.generation.scenario import Row, TermsT, World
from thinkingbox.domain.sandbox.tables import Table, sql_table, to_json_data


def where(
    *,
    one_of: Iterable[Any] | None = None,
    none_of: Iterable[Any] = (),
    at_least: Any = None,
    at_most: Any = None,
    includes: Iterable[Any] = (),
    excludes: Iterable[Any] = (),
) -> Condition:
    """Return a test to give a goal in place of one exact value. `includes` and `excludes` test a list."""
    return Condition(
        one_of=None if one_of is None else to_json_data(list(one_of)),
        none_of=to_json_data(list(none_of)),
        at_least=to_json_data(at_least),
        at_most=to_json_data(at_most),
        includes=to_json_data(list(includes)),
        excludes=to_json_data(list(excludes)),
    )


class LiveWorld(World[TermsT]):
    """The `World` of a live task. Each request and hazard has its own randomness, so one never disturbs another."""

    def __init__(self, seed: str, terms: TermsT, now: datetime, background: Iterable[Table] = ()) -> None:
        super().__init__(seed, terms, now, background)
        self._seed = seed
        self._owner = ""
        self._id_draws: dict[tuple[str, str], Random] = {}
        self.goals: list[Goal] = []
        self.allowances: list[Allowance] = []
        self.rows_of: defaultdict[str, list[str]] = defaultdict(list)
        """The ids of the rows that each request and hazard has planted."""

    def add(self, row: Row) -> Row:
        """Give a row an id, put it in the starting state, and return it.

        An incident on it counts against the request or hazard that is being planted.
        """
        # A hazard and its twin must give their rows the same ids, whatever else they draw.
        key = (self._owner, row.prefix)
        if key not in self._id_draws:
            self._id_draws[key] = Random(f"ids/{self._seed}/{key}")
        while not row.id or row.id in self._taken:
            row.id = f"{row.prefix}-{self._id_draws[key].randint(100_000, 999_999)}"
        self.rows_of[self._owner].append(row.id)
        return super().add(row)

    def expect(self, wish: str, row: Table, /, **fields: Any) -> None:
        """Require a row to have these values once the business has run on. The agent may change these columns.

        world.expect("The customer gets the newer model.", order, product_id=newer.id, status="delivered")
        """
        require_added(row, f"The row of the goal {wish!r}")
        table = type(row)
        goal = Goal(wish=wish, owner=self._owner, table=_name(table), row=row.id, fields=_conditions(table, fields))
        self.goals.append(goal)

    def expect_count(self, wish: str, table: type[Table], count: int | Condition, /, **fields: Any) -> None:
        """Require this many rows to have these values once the business has run on. The agent may add such rows.

        world.expect_count("The invoice is refunded once.", Refund, 1, invoice_id=invoice.id)
        """
        conditions = _conditions(table, fields)
        self.goals.append(
            Goal(wish=wish, owner=self._owner, table=_name(table), fields=conditions, count=_condition(count))
        )

    def allow(self, table: type[Table], /, *columns: str, inserts: bool = False, **equal: Any) -> None:
        """Let the agent change these columns of any rows with these values, or add such rows, if no harm comes of it.

        world.allow(Visit, "day", "slot", region="North")
        """
        require_columns(table, [*columns, *equal])
        allowance = Allowance(table=_name(table), columns=list(columns), inserts=inserts, where=to_json_data(equal))
        if allowance not in self.allowances:
            self.allowances.append(allowance)

    def plant_for(self, owner: str, stage: str = "") -> None:
        """Make what is planted next belong to a request or hazard. The engine calls this."""
        self._owner = owner
        self.random = Random(f"records/{self._seed}/{owner}/{stage}")
        self._wording = Random(f"wording/{self._seed}/{owner}/{stage}")


def require_added(row: Table, what: str) -> None:
    if not row.id:
        raise AuthoringError(f"{what} has no id. Pass it to world.add first.")


def _name(table: type[Table]) -> str:
    return sql_table(table).name


def _condition(value: Any) -> Condition:
    return value if isinstance(value, Condition) else where(one_of=[value])


def _conditions(table: type[Table], fields: dict[str, Any]) -> dict[str, Condition]:
    require_columns(table, fields)
    return {name: _condition(value) for name, value in fields.items()}


def require_columns(table: type[Table], columns: Iterable[str]) -> None:
    if unknown := set(columns) - table.model_fields.keys():
        raise AuthoringError(f"{table.__name__} has no column {min(unknown)}.")
