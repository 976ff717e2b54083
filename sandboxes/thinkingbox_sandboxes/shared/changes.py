"""What the tools of the live sandboxes have in common."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, Table

Count = Annotated[int, Field(ge=1, le=10_000_000)]
"""A positive amount or quantity."""

_DAYS_AHEAD = 730


def require_future(db: Db, day: date) -> date:
    """Return a day that is after today and within two years, or refuse."""
    if not 0 < (day - db.today).days <= _DAYS_AHEAD:
        raise Refusal(f"{day} must be after today, {db.today}, and within two years.")
    return day


def require_status(row: Table, *statuses: str) -> None:
    """Refuse to change a row whose column `status` is none of these. A row with no such column passes."""
    status = vars(row).get("status")
    if status is not None and status not in statuses:
        raise Refusal(f"{row.id} is {status}, and cannot be changed.")
