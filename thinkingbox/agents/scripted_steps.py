"""Plays a fixed list of steps, such as a reference solution, in an episode."""

import json
from collections.abc import Sequence

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.episode.backends.generated_ids import id_replacements, replace_ids
from thinkingbox.episode.episode import Episode


async def play_steps(episode: Episode, steps: Sequence[Step]) -> list[Event]:
    """Take the steps in order until the episode ends, and return the event of each step that was taken.

    A new row may get another id than the step expects, as when two writes are swapped. Later steps then use the new id,
    as an agent would.
    """
    renamed: dict[str, str] = {}
    taken = []
    for number, step in enumerate(steps, start=1):
        position = len(episode.events)
        if step.tool is None:
            text = replace_ids(step.say, renamed)
            if number < len(steps) and episode.user_would_leave(text):
                episode.aside(text)  # The later steps could not be taken if this ended the chat.
            else:
                await episode.say(text)
        elif episode.control != "guided" and episode.task.setting.is_users(step):
            await _take_users_step(episode, step.call[0], replace_ids(step.call[1], renamed))
        else:
            await episode.call(step.tool, replace_ids(step.arguments, renamed))
        if len(episode.events) == position or episode.events[position].actor != "agent":
            break
        taken.append(episode.events[position])
        created = (effect.key for effect in taken[-1].effects if effect.action == "insert")
        renamed |= id_replacements(step.creates, created)
    return taken


async def _take_users_step(episode: Episode, tool: str, arguments: Json) -> None:
    """Take a step of the user's where there is no `ask_user` tool: do it alone, or ask for it in a message."""
    if episode.control == "solo":
        await episode.call(tool, arguments)
    else:
        action = f"{tool} {json.dumps(arguments, ensure_ascii=False)}"
        await episode.say(episode.task.setting.phrases.please_do.format(action=action))
