"""Finds a write that changes nothing, which is how a step with a missing argument usually shows."""

import re
from collections.abc import Iterable

from thinkingbox.base.records.effects import Effect, cells_changed

_TIME_OF_LAST_CHANGE = re.compile(
    r"\.(last_?|date_?)?(updated?|modified|changed)(_?(at|on|time|date|unix|utc|ts|timestamp))?$", re.I
)


def changes_anything(effects: Iterable[Effect]) -> bool:
    """Whether the effects do more than set a column such as `updated_at`, which a new suite does not ignore yet."""
    return any(
        effect.action != "update" or not all(map(_TIME_OF_LAST_CHANGE.search, cells_changed([effect])))
        for effect in effects
    )


def idle_write_note(tool: str) -> str:
    return (
        f"{tool} changes nothing here. An argument may be missing, or the row may already have that value. If it has, "
        "seed the test database again, or put the earlier value back with `setup` or `rows`."
    )
