"""Plays a list of steps into an episode."""

from collections.abc import Iterable

from thinkingbox.episode import Episode
from thinkingbox.records.events import Event
from thinkingbox.records.task import Step
from thinkingbox.serving.ids import rename, renamings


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
            await episode.say(rename(step.say, renamed))
        else:
            await episode.call(step.tool, rename(step.arguments, renamed))
        if len(episode.events) == position or episode.events[position].actor != "agent":
            break
        taken.append(episode.events[position])
        created = (effect.key for effect in taken[-1].effects if effect.action == "insert")
        renamed |= renamings(step.creates, created)
    return taken
