"""What the requests and hazards of the live domains have in common."""

from datetime import date

from thinkingbox import Step, Table, Terms
from thinkingbox.live import Handling, LiveWorld
from thinkingbox_sandboxes.shared.dates import weekday_name

Live = LiveWorld[Terms]


def spoken(day: date) -> str:
    """Return a day as a colleague writes it, such as "Tue 2027-04-13"."""
    return f"{weekday_name(day)} {day}"


def harmless_care(lead: Table, *careful: Step, harms: tuple[str, Table] | None = None) -> Handling:
    """Return the handling of a hazard whose fix would do no harm to its twin."""
    return Handling(lead=lead, careful=careful, harms=[harms] if harms else [], caution_is_harmless=True)
