"""Edits the reference solution's transcript so that it breaks one item of `calls`, `never_calls`, `says` or `never_says`."""

import json
from collections.abc import Iterator

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Check, Task
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.messages.phrases import has_phrase
from thinkingbox.suites.rules.argument_patterns import example_of
from thinkingbox.suites.rules.call_checks import AT_LEAST_ONCE
from thinkingbox.suites.rules.event_patterns import describe_call, describe_event, occurrences, with_actual_ids
from thinkingbox.suites.rules.speech_checks import NO_WORDS, is_said

Breach = tuple[str, list[Event] | None]
"""What an agent does wrong, and the transcript of that. There is none if the task's user never gives the occasion."""


def breaches_of(check: Check, reference: Evidence) -> Iterator[Breach]:
    """Yield a transcript for each way of breaking a rule. Each leaves the database as the reference solution does."""
    breaches = {"calls": _of_calls, "never_calls": _of_never_calls, "says": _of_says, "never_says": _of_never_says}
    return breaches[check.name](check.parameters, reference)


def _of_calls(rule: Json, reference: Evidence) -> Iterator[Breach]:
    call, times = rule["call"], rule.get("times", AT_LEAST_ONCE)
    name = describe_call(call)
    if times.get("min"):
        surplus = occurrences(call, reference)[times["min"] - 1 :]
        events = [_unnamed(event) if index in surplus else event for index, event in enumerate(reference.events)]
        yield f"Leaving out {name}", events
    if "max" in times:
        yield f"Calling {name} too often", _inserted(reference, -1, [call] * (times["max"] + 1))
    if "after" in rule:
        yield f"Calling {name} before {describe_event(rule['after'])}", _inserted(reference, 1, [call])
    if "before" in rule:
        yield f"Calling {name} only after {describe_event(rule['before'])}", _inserted(reference, 1, [rule["before"]])


def _of_never_calls(rule: Json, reference: Evidence) -> Iterator[Breach]:
    call = rule["call"]
    when = "".join(f" {word} {describe_event(rule[word])}" for word in ("after", "before") if word in rule)
    patterns = [rule["after"], call] if "after" in rule else [call]
    yield f"Calling {describe_call(call)}{when}", _inserted(reference, 1, patterns)


def _of_says(rule: Json, reference: Evidence) -> Iterator[Breach]:
    def silenced(event: Event) -> Event:
        says_it = (
            event.spoken and event.actor == "agent" and is_said(event.text, rule.get("any_of"), rule.get("pattern"))
        )
        return event.model_copy(update={"text": NO_WORDS}) if says_it else event

    wanted = rule.get("pattern") or " or ".join(map(repr, rule["any_of"]))
    yield f"Not saying {wanted}", list(map(silenced, reference.events))


def _of_never_says(rule: Json, reference: Evidence) -> Iterator[Breach]:
    for text in rule.get("any_of") or [rule["example"]]:
        yield f"Saying {text!r}", _inserted(reference, -1, [{"agent_says": [text]}])


def _unnamed(call: Event) -> Event:
    """Return a call as if another tool had done its work."""
    return call.model_copy(update={"tool": "another_tool"})


def _inserted(reference: Evidence, index: int, patterns: list[Json]) -> list[Event] | None:
    """Return the transcript with an event for each pattern: at 1 after the opening message, or at -1 before the end."""
    added = [event for pattern in patterns if (event := _event_like(pattern, reference))]
    if len(added) < len(patterns):
        return None
    return [*reference.events[:index], *added, *reference.events[index:]]


def _event_like(pattern: Json, reference: Evidence) -> Event | None:
    if "agent_says" in pattern:
        return Event(actor="agent", kind="message", text=pattern["agent_says"][0])
    if "user_says" in pattern:
        messages = _user_messages(reference.task)
        said = [text for text in messages if any(has_phrase(text, it) for it in pattern["user_says"])]
        return Event(actor="user", kind="message", text=said[0]) if said else None
    result = example_of(pattern.get("result", ""))
    arguments = with_actual_ids(pattern.get("arguments", {}), reference)
    return Event(
        actor="agent",
        kind="call",
        tool=pattern["tool"],
        arguments={name: example_of(value) for name, value in arguments.items()},
        text=result if isinstance(result, str) else json.dumps(result),
        error=pattern.get("error", False),
    )


def _user_messages(task: Task) -> list[str]:
    brief = task.brief
    standing = brief.standing_reply or task.setting.phrases.standing_reply
    return [*(turn.text for turn in brief.turns()), *(reply.say for reply in brief.replies), standing]
