"""The base class of a live sandbox's tables."""

import re
from typing import Annotated, ClassVar

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.sandbox.db import Db
from thinkingbox.domain.sandbox.tables import Graded, Table

ROW_ID = re.compile(r"\b[A-Z]{2,5}-\d{6}\b", re.ASCII)

FreeLines = Annotated[list[str], Graded("free")]
"""Lines of text that are never graded, such as a record's history."""


class LiveTable(Table):
    """A table that the agent reads with `get_records` and `search_records`. Its docstring is shown to the agent.

    class Order(Business, table=True):
        "Sales orders. One leaves on ship_on, or on the first working day after it on which it can."

        prefix = "ORD"
        listed = ("customer_id", "ship_on", "status")
        sorted_by = "ship_on"
    """

    listed: ClassVar[tuple[str, ...]] = ()
    """The fields that a search shows beside the id. The others are shown only by `get_records`."""
    sorted_by: ClassVar[str] = "id"
    """The column that orders a search's rows. `-date` puts the newest first."""

    def computed(self, db: Db) -> Json:
        """Return fields that are worked out whenever the row is read, such as how much of some stock is reserved."""
        return {}

    def shown(self, db: Db) -> Json:
        """Return the row as the agent reads it."""
        return self.plain() | self.computed(db)


def require_live_table(table: type[Table]) -> None:
    if not issubclass(table, LiveTable) or not table.__doc__:
        raise AuthoringError(f"{table.__name__} must be a LiveTable with a docstring, which the agent reads.")
    if not ROW_ID.fullmatch(f"{table.prefix}-123456"):
        raise AuthoringError(f"The prefix of {table.__name__} must be 2 to 5 capital letters.")
    if table.sorted_by.lstrip("-") not in table.model_fields:
        raise AuthoringError(f"{table.__name__} is sorted by {table.sorted_by}, which is not one of its columns.")
    unknown = set(table.listed) - table.model_fields.keys()
    if unknown and table.computed is LiveTable.computed:
        raise AuthoringError(f"{table.__name__} lists {min(unknown)}, which is not one of its columns.")
