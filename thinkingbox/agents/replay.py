"""Plays a list of steps into an episode."""

import json
from collections.abc import Iterable

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Step
from thinkingbox.episode.backends.generated_ids import rename, renamings
from thinkingbox.episode.episode import Episode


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
        elif episode.control != "guided" and episode.task.setting.is_users(step):
            await _without_ask_user(episode, step.call[0], rename(step.call[1], renamed))
        else:
            await episode.call(step.tool, rename(step.arguments, renamed))
        if len(episode.events) == position or episode.events[position].actor != "agent":
            break
        taken.append(episode.events[position])
        created = (effect.key for effect in taken[-1].effects if effect.action == "insert")
        renamed |= renamings(step.creates, created)
    return taken


async def _without_ask_user(episode: Episode, tool: str, arguments: Json) -> None:
    if episode.control == "solo":
        await episode.call(tool, arguments)
    else:
        action = f"{tool} {json.dumps(arguments, ensure_ascii=False)}"
        await episode.say(episode.task.setting.phrases.please_do.format(action=action))
