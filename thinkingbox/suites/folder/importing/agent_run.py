"""Has the team's own agent supply a task's steps, and compares what it did with what was recorded."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.base.records.events import END_CONVERSATION, Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.episode.users.questions import waits_for_answer
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message, Place, leaves, words_in
from thinkingbox.suites.folder.importing.idle_writes import changes_anything
from thinkingbox.suites.folder.importing.privacy import secret_remover, without_secrets
from thinkingbox.suites.folder.importing.stated_amounts import stated_amounts
from thinkingbox.suites.folder.importing.stated_answers import stated_answers
from thinkingbox.suites.folder.importing.verbs import action_of
from thinkingbox.suites.folder.task_files.recorded_dates import with_relative_dates
from thinkingbox.suites.folder.task_files.recording import recorded_steps
from thinkingbox.suites.folder.toolsets.interface import Toolset

Rehearse = Callable[[Task], Sequence[Event]]
"""Runs the agent once on a task, and returns the episode's events."""
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class AgentRun:
    conversation: Conversation
    """What the agent did and said, with no secrets."""
    steps: list[Json]
    """Its calls as a task file holds them, or its messages if it made none."""
    writes: list[Call]
    """The calls that changed something."""
    to_do: list[str]


def run_agent(task: Task, toolset: Toolset, rehearse: Rehearse, file: Path) -> AgentRun:
    """Run the agent on a task that has no steps, or raise `InputError` if it does not finish."""
    events = rehearse(task)
    ending = next((event for event in events if event.stop_reason not in (None, "done")), None)
    if ending:
        raise InputError(f"Your agent did not finish ({ending.stop_reason}). {ending.last_words}".strip())
    unexplained = [effect for event in events if event.kind == "end" for effect in _graded(event, task)]
    events = _until_nothing_new(events, task)
    items = (_item_of(place, event) for place, event in enumerate(events))
    as_run = Conversation(Place(file, 1), [item for item in items if item])
    steps = secret_remover(as_run)(list(recorded_steps(task, events, toolset.tools)))
    if not steps:
        raise InputError("Your agent made no call that succeeded, and said nothing.")
    steps = with_relative_dates({"steps": [step for step in steps if "tool" in step] or steps}, task)["steps"]
    conversation = without_secrets(as_run)
    reading_tools = {name for name, tool in toolset.tools.items() if not tool.writes}
    writes = [  # A read may count a visit, or note when a token was last used.
        call
        for call in conversation.calls
        if call.tool not in reading_tools and changes_anything(_graded(events[int(call.id)], task))
    ]
    to_do = [
        f"Your agent's call of {call.tool} failed: {str(call.result)[:_LONGEST_QUOTE]}"
        for call in conversation.calls
        if call.failed
    ]
    if writes and _was_urged_on(events[: int(writes[-1].id)], task):
        to_do.append(
            f"Your agent called {writes[-1].tool} after a go-ahead that it had not asked for. If the user would have "
            "left by then, add `leaves: true` to the brief, and delete that step."
        )
    if unexplained and not writes:
        tables = ", ".join(sorted({effect.table for effect in unexplained}))
        to_do.append(f"{tables} changed outside any call, so a step may be missing.")
    return AgentRun(conversation, steps, writes, to_do)


def differences(recorded: Conversation, recorded_writes: Collection[Call], run: AgentRun) -> Iterator[str]:
    """Yield a note for each sign that the run ended otherwise than the recording. Tools' names cannot be compared."""
    if recorded.calls and not run.conversation.calls:
        yield (
            "The recorded agent called tools, and yours made no call to the suite. If it has tools of its own, they "
            "must send their requests to session.server_url."
        )
    elif not run.writes and (sure := [call.tool for call in recorded_writes if action_of(call.tool)]):
        yield f"The recorded agent called {', '.join(dict.fromkeys(sure))}, and yours changed nothing."
    elif run.writes and not recorded_writes:
        yield f"The recorded agent changed nothing, and yours called {run.writes[-1].tool}."
    elif run.writes:
        yield from _values_not_sent(recorded_writes, run)
    else:
        said = " ".join(run.conversation.said_by("agent")).casefold()
        amounts = stated_amounts(run.conversation, [])
        missing = [amount for amount in stated_amounts(recorded, []) if amount not in amounts]
        missing += [answer for answer in stated_answers(recorded) if answer.casefold() not in said]
        if missing:
            yield f"The recorded agent answered {', '.join(missing)}, and yours did not. Check the starting rows."


def _was_urged_on(events: Sequence[Event], task: Task) -> bool:
    """Whether the user gave the language's standing reply to a message that asked for nothing."""
    return any(
        answer.actor == "user"
        and answer.text == task.setting.phrases.standing_reply
        and not waits_for_answer(said.text)
        for said, answer in pairwise(events)
    )


def _until_nothing_new(events: Sequence[Event], task: Task) -> Sequence[Event]:
    """Drop the end of the chat, where the user only repeats the standing reply and the agent does nothing new."""
    standing = (task.brief.standing_reply, task.setting.phrases.standing_reply)
    last_new = 0
    for place, event in enumerate(events):
        is_new_call = (
            event.call and event.tool != END_CONVERSATION and all(event.call != e.call for e in events[:place])
        )
        if is_new_call or (event.call and event.effects) or (event.actor == "user" and event.text not in standing):
            last_new = place
    later_replies = (place for place, event in enumerate(events) if place > last_new and event.actor == "user")
    return events[: next(later_replies, None)]


def _values_not_sent(recorded_writes: Collection[Call], run: AgentRun) -> Iterator[str]:
    """A function may look a name up and send its id, so a text counts if it was only read. A number must be sent."""
    calls = run.conversation.calls
    texts_read = {word for word in words_in([call.result for call in calls]) if any(map(str.isalpha, word))}
    seen = set(map(_comparable, texts_read | words_in([call.arguments for call in calls])))
    for call in recorded_writes:
        missing = [
            f"{path[-1]}={str(value)[:_LONGEST_QUOTE]}"
            for path, value in leaves(call.arguments)
            if value is not None and _comparable(str(value)) not in seen
        ]
        if missing:
            yield f"The recorded {call.tool} had {', '.join(missing)}, which your agent did not send."


def _comparable(text: str) -> str:
    with suppress(ValueError):
        return str(float(text))
    return text.casefold()


def _graded(event: Event, task: Task) -> list[Effect]:
    return graded_effects(event.effects, task.setting.shapes)


def _item_of(place: int, event: Event) -> Message | Call | None:
    if event.spoken:
        return Message("user" if event.actor == "user" else "agent", event.text)
    if event.call and event.tool != END_CONVERSATION:
        return Call(str(place), *event.call, result=_decoded(event.text), failed=event.error)
    return None


def _decoded(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text
