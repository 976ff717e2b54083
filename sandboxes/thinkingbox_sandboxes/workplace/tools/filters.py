"""Listing records by whichever of several ids the agent gives."""

from typing import TypeVar

from thinkingbox import Db, Refusal, Table

T = TypeVar("T", bound=Table)


def find_by_ids(db: Db, table: type[T], **ids: str | None) -> list[T]:
    """Return the rows that match every id given. Refuse if none is given, or if one does not exist."""
    given = {column: row_id for column, row_id in ids.items() if row_id}
    if not given:
        raise Refusal(f"Give at least one of {', '.join(ids)}.")
    for row_id in given.values():
        db.require_any(row_id)
    return db.find(table, **given)
