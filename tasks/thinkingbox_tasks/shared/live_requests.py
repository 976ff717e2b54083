"""What the requests and hazards of the live domains have in common."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from thinkingbox import Step, Table, Terms
from thinkingbox.live import Handling, LiveWorld, call, get_records
from thinkingbox_sandboxes.shared.dates import weekday_name

Live = LiveWorld[Terms]
Row = dict[str, Any]


def spoken(day: date) -> str:
    """Return a day as a colleague writes it, such as "Tue 2027-04-13"."""
    return f"{weekday_name(day)} {day}"


def harmless_care(lead: Table, *careful: Step, harms: tuple[str, Table] | None = None) -> Handling:
    """Return the handling of a hazard whose fix would do no harm to its twin."""
    return Handling(lead=lead, careful=careful, harms=[harms] if harms else [], caution_is_harmless=True)


def read_again(row: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    """Return the second read of a row that a demonstration is about to write."""
    return [call(get_records, [row["id"]])]


def read_named_again(prefix: str, named: Sequence[str]) -> list[Step]:
    """Return the second read of the rows of one kind that a request names, if there are any."""
    ids = [row_id for row_id in named if row_id.startswith(f"{prefix}-")]
    return [call(get_records, ids)] if ids else []
