"""Plays a list of steps into an episode."""

import re
from collections.abc import Iterable
from typing import Any

from thinkingbox.episode import Episode
from thinkingbox.records.events import Event
from thinkingbox.records.task import Step


async def play_steps(episode: Episode, steps: Iterable[Step]) -> list[Event]:
    """Return the event of each step that was taken.

    A row may get another id than the step expects, as when two writes change places. Later steps then use the new id,
    as an agent would.
    """
    renamed: dict[str, str] = {}
    taken = []
    for step in steps:
        position = len(episode.events)
        if step.tool is None:
            await episode.say(_rename(step.say, renamed))
        else:
            await episode.call(step.tool, _rename(step.arguments, renamed))
        if len(episode.events) == position or episode.events[position].actor != "agent":
            break
        taken.append(episode.events[position])
        created = (effect.key for effect in taken[-1].effects if effect.action == "insert")
        renamed |= {old: new for old, new in zip(step.creates, created, strict=False) if old != new}
    return taken


def _rename(value: Any, renamed: dict[str, str]) -> Any:
    if not renamed:
        return value
    if isinstance(value, str):
        return re.sub("|".join(map(re.escape, renamed)), lambda match: renamed[match[0]], value)
    if isinstance(value, dict):
        return {name: _rename(item, renamed) for name, item in value.items()}
    return [_rename(item, renamed) for item in value] if isinstance(value, list) else value
