"""Automations: what a business's systems do by themselves when a record is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.effects import Effect, net_effects
from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.sandbox.db import Db
from thinkingbox.domain.sandbox.tables import Table, sql_table
from thinkingbox.domain.sandbox.transaction import Transaction

Row = TypeVar("Row", bound=Table)

_MAX_ROUNDS = 10


@dataclass(frozen=True)
class Automation:
    """A function that `@automation` has tied to a table's changes."""

    function: Callable[[Db, Any, Json | None], None]
    table: type[Table]
    columns: tuple[str, ...]

    def is_set_off_by(self, effect: Effect) -> bool:
        if effect.table != sql_table(self.table).name or effect.after is None:
            return False
        if effect.before is None:
            return not self.columns
        return any(effect.before[column] != effect.after[column] for column in self.columns)


def automation(table: type[Row], *columns: str) -> Callable[[Callable[[Db, Row, Json | None], None]], Automation]:
    """Run a function whenever a call changes one of these columns, or with no columns whenever it adds a row.

    The function gets the row, and its earlier values as JSON data. It runs within the call, so the tool's answer shows
    what it did to a row that the tool returns. One automation may set off another.

        @automation(Order, "product_id")
        def reissue(db: Db, order: Order, before: Json | None) -> None:
            order.ship_to = db.require(Quote, order.quote_id).ship_to
    """
    if unknown := set(columns) - table.model_fields.keys():
        raise AuthoringError(f"An automation watches {min(unknown)}, which is no column of {table.__name__}.")
    return lambda function: Automation(function, table, columns)


def run_automations(automations: Sequence[Automation], db: Db, transaction: Transaction) -> None:
    """Run the automations that a call's writes set off, and then those that their writes set off."""
    handled = 0
    for _ in range(_MAX_ROUNDS):
        effects = transaction.effects()
        if len(effects) == handled:
            return
        for effect in net_effects(effects[handled:]):
            for each in automations:
                if each.is_set_off_by(effect):
                    each.function(db, db.require(each.table, effect.key), effect.before)
        handled = len(effects)
        transaction.flush()
    raise RuntimeError(f"The automations were still setting each other off after {_MAX_ROUNDS} rounds")
