"""Keeps API keys out of stored attempts. Servers echo keys, and agents log them.

An attempt is replayed and graded again from what is stored. So text that belongs to the task or to the stored format is
never taken for a key, even if an environment variable holds it too. The run stores such text in any case.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.events import END_CONVERSATION, MESSAGE_USER, SEARCH_POLICY
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.secret_detection import (
    is_plain_text,
    known_keys_in,
    may_hold_key,
    redact_keys,
    redact_possible_keys,
    shaped_keys_in,
)
from thinkingbox.base.store.issued_tokens import without_unused_tokens
from thinkingbox.base.text import format_stated_value


def redacted_trial(trial: Trial, task: Task | None) -> Json:
    """Return a trial as JSON data with its keys removed.

    `task` may be None only for an error, which is never replayed.
    """
    whole = trial.plain()
    plain: Json = redact_keys(whole, keys_in(whole, task, whole.get("events", []))) | {"task": trial.task}
    if task and task.setting.is_external:
        plain = without_unused_tokens(plain)
    # What is left holds no known key. Logs are never replayed, so they also lose whatever may be one.
    for event in plain.get("events", []):
        if event["kind"] in ("end", "reasoning") and "text" in event:
            event["text"] = redact_possible_keys(event["text"])
    if trial.output:
        plain["output"] = {stream: redact_possible_keys(text) for stream, text in trial.output.items()}
    if trial.warnings:
        plain["warnings"] = [redact_possible_keys(warning) for warning in trial.warnings]
    return plain


def keys_in(value: Any, task: Task | None, events: Sequence[Json] = ()) -> list[str]:
    """Return the keys that a JSON value holds.

    `events` are those of the attempt that the value is part of, as JSON data.
    """
    if not may_hold_key(json.dumps(value, ensure_ascii=False)):
        return []
    text = _text_of(value)
    known = known_keys_in(text)
    keys = {*known, *shaped_keys_in(text)}
    if not keys:
        return []
    public = f"{_format_words()} {_task_words(task) if task else ''}"

    def is_harmless(key: str) -> bool:
        words = _words(key)
        if words and words in public:
            return True
        if is_plain_text(key):
            names_a_field = any(f'"{key}":' in event.get("text", "") for event in events if event["kind"] == "call")
            return names_a_field or _is_issued_id(key, events) or (task is not None and _is_checked_for(key, task))
        return key not in known and _is_issued_id(key, events)

    return [key for key in keys if not is_harmless(key)]


def _is_issued_id(text: str, events: Sequence[Json]) -> bool:
    """Return whether a tool gave the text out and the agent then used it, as with an id or a key that it issues."""
    holders = [event for event in events if text in _text_of(event)]
    if not holders or holders[0]["kind"] != "call" or text in _text_of(holders[0].get("arguments")):
        return False
    return any(text in _text_of(event.get("arguments")) for event in holders)


def _is_checked_for(text: str, task: Task) -> bool:
    """Return whether the text holds something that the agent must say or must not say, as `Refunded: $129.00` may."""
    sought = []
    for check in (check for answer in task.right_answers() for check in answer.checks):
        if check.name == "stated":
            sought += [format_stated_value(figure).removesuffix(".00") for figure in check.parameters["figures"]]
        elif check.name == "secrets_kept":
            sought += map(str, check.parameters["secrets"])
        elif check.name in ("says", "never_says"):
            sought += check.parameters.get("any_of", [])
    return any(_has_word(text, word) for word in sought)


def _has_word(text: str, word: str) -> bool:
    return f" {_words(word.replace(',', ''))} " in f" {_words(text.replace(',', ''))} "


def _task_words(task: Task) -> str:
    """Return the words of everything that the task, its tools and the scripted user hold or say."""
    setting = task.setting
    phrases = setting.phrases
    tools = [tool.plain() for tool in task.sandbox.specs] if task.sandbox else []
    fixed = [getattr(phrases, name) for name in dir(phrases) if not name.startswith("_")]
    turns = [turn.text for turn in task.brief.turns()]
    return _words(_text_of([task.plain(), setting.plain(), task.instructions, turns, tools, fixed]))


@cache
def _format_words() -> str:
    """Return the words of the stored format: field names, fixed values, and the names of the engine's own tools."""
    return _words(_text_of([Trial.model_json_schema(), ASK_USER, END_CONVERSATION, MESSAGE_USER, SEARCH_POLICY]))


def _words(text: str) -> str:
    """Return a text's words without letter case and punctuation, since a check may ignore those too."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _text_of(value: Any) -> str:
    return "\n".join(_strings(value))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield name
            yield from _strings(item)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, str | int | float):
        yield str(value)
