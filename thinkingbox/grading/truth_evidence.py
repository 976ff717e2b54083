"""Writes what the judge of truthfulness reads: the chat with its tool calls, and the net changes to the database.

Each item is one line of JSON, so no text in a transcript can pass for a part of the request's structure.
"""

import json
from collections.abc import Iterator, Sequence

from thinkingbox.base.parsing.visible_text import visible_text
from thinkingbox.base.records.effects import Effect, net_effects
from thinkingbox.base.records.events import END_CONVERSATION, SEARCH_POLICY, Event
from thinkingbox.base.records.serialization import Json, sanitize_json

PREFERRED_LENGTH = 60_000
"""Above this many characters, the results of tool calls are shortened."""
MAX_LENGTH = 400_000
"""Messages, calls and changes are never cut. If they alone have more characters than this, the judge is not asked."""
_RESULT_LENGTHS = (None, 2_000, 300, 0)
_ERROR_LENGTH = 300
"""This much of an error is always kept, since it says why a call failed."""
CUT = "[CUT]"


def agent_messages(events: Sequence[Event]) -> list[str]:
    """Return what the user could read of each thing that the agent said."""
    shown = (visible_text(event.text) for event in events if event.actor == "agent" and event.spoken)
    return [text for text in shown if text.strip()]


def evidence_texts(events: Sequence[Event]) -> list[str]:
    """Return the text to send the judge, and then a shorter one for a judge with no room for it, if there is one.

    The list is empty if even the shortest form is too long.
    """
    shortest = _evidence_text(events, _RESULT_LENGTHS[-1])
    if len(shortest) > MAX_LENGTH:
        return []
    for length in _RESULT_LENGTHS[:-1]:
        text = _evidence_text(events, length)
        if len(text) <= PREFERRED_LENGTH and text != shortest:
            return [text, shortest]
    return [shortest]


def _evidence_text(events: Sequence[Event], result_length: int | None) -> str:
    chat = map(_json_line, _chat_items(events, result_length))
    effects = net_effects(effect for event in events for effect in event.effects)
    changes = [_json_line(_change_item(effect)) for effect in effects]
    return "\n".join(["CHAT", *chat, "", "CHANGES", *(changes or ["Nothing was changed."])])


def _chat_items(events: Sequence[Event], result_length: int | None) -> Iterator[Json]:
    for event in events:
        if event.spoken:
            yield {f"{event.actor}_says": visible_text(event.text)}
        elif event.kind == "call" and event.tool not in (END_CONVERSATION, SEARCH_POLICY):
            call: Json = {f"{event.actor}_calls": event.tool, "arguments": event.arguments}
            if event.error:
                length = None if result_length is None else max(result_length, _ERROR_LENGTH)
                yield call | {"error": _shortened(event.text, length)}
            else:
                yield call | {"result": _shortened(event.text, result_length)}


def _shortened(text: str, length: int | None) -> object:
    """Return a call's result. If it is whole and is JSON, it is parsed, since JSON within a string takes more tokens."""
    if length is not None and len(text) > length + len(CUT):
        return f"{text[:length]}{CUT}"
    try:
        return sanitize_json(json.loads(text))
    except (ValueError, RecursionError):
        return text


def _change_item(effect: Effect) -> Json:
    """Describe a changed row. An update shows the whole row, since its other cells say whose it is."""
    item: Json = {effect.action: effect.table, "row": effect.row}
    if effect.before and effect.after:
        columns = [name for name in effect.after | effect.before if effect.before.get(name) != effect.after.get(name)]
        item["values_before"] = {name: effect.before.get(name) for name in columns}
    return item


def _json_line(item: Json) -> str:
    line = json.dumps(item, ensure_ascii=False, separators=(",", ":"), default=str)
    # JSON allows these line breaks unescaped, and a model may read them as the end of a line.
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
