"""Rewrites a conversation's items in the form that a strict endpoint demands. The originals are never changed."""

from collections.abc import Callable

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.json_fields import without
from thinkingbox.models.providers.quirks import Quirk

_ESSENTIAL_FIELDS = {
    *("role", "content", "type", "text", "thinking", "signature", "data", "summary", "encrypted_content"),
    *("tool_calls", "id", "function", "name", "arguments", "input"),
    *("tool_call_id", "call_id", "tool_use_id", "output", "is_error"),
}
_ID_FIELDS = {
    "function": "id",
    "tool": "tool_call_id",
    "function_call": "call_id",
    "function_call_output": "call_id",
    "tool_use": "id",
    "tool_result": "tool_use_id",
}
"""The field that holds a call's id, by the type or else the role of the item."""
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
"""Google's placeholder for a signature that a gateway has lost."""


def apply_quirks(items: list[Json], quirks: frozenset[Quirk], refused_fields: frozenset[str]) -> list[Json]:
    """Return the items as an endpoint with these quirks needs them, and without the fields that it refuses."""
    if Quirk.PLAIN_CALL_IDS in quirks:
        items = _with_plain_ids(items)
    for quirk, change in _ASSISTANT_MESSAGE_FIXES.items():
        if quirk in quirks:
            items = [change(item) if item.get("role") == "assistant" else item for item in items]
    if refused_fields:
        items = _map_parts(items, lambda part: without(part, *refused_fields))
    return items


def optional_fields(items: list[Json]) -> set[str]:
    """Return the names of the fields that the items can lose without a change of meaning."""
    names: set[str] = set()

    def note(part: Json) -> Json:
        names.update(part)
        return part

    _map_parts(items, note)
    return names - _ESSENTIAL_FIELDS


def _map_parts(items: list[Json], change: Callable[[Json], Json]) -> list[Json]:
    """Apply a change to each item, and to the calls and the blocks in it."""
    changed = []
    for item in items:
        lists = {name: item[name] for name in ("tool_calls", "content") if isinstance(item.get(name), list)}
        for name, parts in lists.items():
            lists[name] = [change(part) if isinstance(part, dict) else part for part in parts]
        changed.append(change(item | lists))
    return changed


def _with_plain_ids(items: list[Json]) -> list[Json]:
    """Replace call ids by nine letters and digits, which Mistral demands and every other endpoint allows."""
    ids: dict[str, str] = {}

    def rename(part: Json) -> Json:
        name = _ID_FIELDS.get(str(part.get("type") or part.get("role")))
        if name is None or name not in part:
            return part
        return part | {name: ids.setdefault(part[name], f"call{len(ids):05}")}

    return _map_parts(items, rename)


def _with_reasoning_content(message: Json) -> Json:
    """Add `reasoning_content` to a message. Kimi refuses an empty one, so the fallback is a space."""
    return message | {"reasoning_content": message.get("reasoning_content") or message.get("reasoning") or " "}


def _with_signature(message: Json) -> Json:
    if not message.get("tool_calls"):
        return message
    first, *others = message["tool_calls"]
    return message | {"tool_calls": [{"extra_content": _NO_SIGNATURE} | first, *others]}


_ASSISTANT_MESSAGE_FIXES: dict[Quirk, Callable[[Json], Json]] = {
    Quirk.NO_NULL_CONTENT: lambda message: message | {"content": message.get("content") or ""},
    Quirk.REASONING_CONTENT: _with_reasoning_content,
    Quirk.THOUGHT_SIGNATURES: _with_signature,
}
