"""Remarks: things that a user says in passing, or that a colleague noted on a record, which change what applies.

A scenario plants a remark in one of its wordings. The procedure recognises the same wordings, which stands in for
the agent's understanding of the sentence. Tasks also get harmless remarks that look alike, so that the presence of
a remark gives nothing away.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from thinkingbox import Line, World
from thinkingbox_sandboxes.shared.helpdesk import Ticket

Meaning = TypeVar("Meaning")


@dataclass(frozen=True)
class Remark:
    """Several wordings with one meaning. A wording may hold `{placeholders}`, but may not start or end with one."""

    said: tuple[str, ...] = ()
    """The wordings that a user says in the chat."""
    noted: tuple[str, ...] = ()
    """The wordings that are written in the notes of a record."""

    def say(self, world: World[Any], /, **facts: Any) -> Line:
        """Draw a line for the user. `facts` fill its placeholders, and the procedure can ask for them."""
        return world.line(*self.said, **facts)

    def note(self, world: World[Any], /, **values: object) -> str:
        """Draw the text of a note, with `values` in its placeholders."""
        return world.pick(*self.noted).format(**values)

    def read(self, text: str) -> dict[str, str] | None:
        """Return the values of the placeholders if `text` contains one of the wordings, and otherwise None."""
        for wording in (*self.noted, *self.said):
            if match := _pattern(wording).search(text):
                return match.groupdict()
        return None

    def is_in(self, text: str) -> bool:
        return self.read(text) is not None


@cache
def _pattern(wording: str) -> re.Pattern[str]:
    pattern = ""
    for part in re.split(r"(\{[^}]+\})", wording):
        if part.startswith("{"):
            name = part.strip("{}").partition(":")[0]
            pattern += rf"(?P<{name}>(?:(?!\. ).)+?)"  # A value never runs past the end of a sentence.
        else:
            pattern += re.escape(part)
    return re.compile(rf"{pattern}(?!\d)")  # The point in "$12.50" is not a wording's full stop.


def find_remarks(remarks: Mapping[Meaning, Remark], text: str) -> Iterator[tuple[Meaning, dict[str, str]]]:
    """Yield the key of each remark that `text` contains, with the values of its placeholders."""
    for meaning, remark in remarks.items():
        values = remark.read(text)
        if values is not None:
            yield meaning, values


def add_closed_ticket(
    world: World[Any], requester_id: str, *, category: str, opened_at: datetime, notes: str, **columns: Any
) -> Ticket:
    """Plant an earlier ticket, whose notes may hold a remark."""
    return world.add(
        Ticket(
            requester_id=requester_id, category=category, status="closed", opened_at=opened_at, notes=notes, **columns
        )
    )
