"""Decodes the arguments that an agent sends with a call, and holds them to their limits."""

import json
from typing import Any

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.serialization import Json, sanitize_json

MAX_DEPTH = 32
"""The most levels of nesting."""
MAX_LENGTH = 100_000
"""The most characters, as JSON. No call of a reference solution has 1,000."""


def refusal(tool: str, phrases: Phrases) -> str:
    """Return the error for arguments that `decode` has left as text."""
    return phrases.not_an_object.format(tool=tool, longest=MAX_LENGTH, deepest=MAX_DEPTH)


def decode(arguments: Json | str | None) -> Json | str:
    """Return the arguments as a JSON object that can be stored, or else the text that was sent in place of one."""
    if arguments is None or (isinstance(arguments, str) and not arguments.strip()):
        return {}
    try:
        decoded = json.loads(arguments) if isinstance(arguments, str) and len(arguments) <= MAX_LENGTH else arguments
        if isinstance(decoded, dict) and _shallow(decoded, MAX_DEPTH):
            usable: Json = sanitize_json(decoded)
            arguments = json.dumps(usable, ensure_ascii=False)
            if len(arguments) <= MAX_LENGTH:
                return usable
    except (ValueError, RecursionError):
        pass
    if not isinstance(arguments, str):
        return f"<{type(arguments).__name__}>"
    # The cut leaves invalid JSON, so a replay of this call is refused too.
    kept: str = sanitize_json(arguments if len(arguments) <= MAX_LENGTH else f"{arguments[:1000]}...")
    return kept


def might_nest_text(arguments: Json) -> bool:
    return any(isinstance(value, str) and value.lstrip().startswith(("[", "{")) for value in arguments.values())


def nests_text(arguments: Json, schema: Json) -> bool:
    """Tell whether a list or an object was sent as JSON text."""
    kinds = {name: part.get("type") for name, part in schema.get("properties", {}).items() if isinstance(part, dict)}
    return any(isinstance(value, str) and kinds.get(name) in ("array", "object") for name, value in arguments.items())


def _shallow(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list | tuple):
        return True
    items = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_shallow(item, depth - 1) for item in items)
