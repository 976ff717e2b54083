"""Reads and copies JSON objects that came from a server, and so may have any shape."""

from typing import Any

from thinkingbox.base.records.serialization import Json


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def value_at(fields: object, *path: str) -> Any:
    """Return the value at a path of keys, or None if the path does not exist."""
    for name in path:
        fields = fields.get(name) if isinstance(fields, dict) else None
    return fields


def count_at(fields: object, *path: str) -> int:
    """Return the token count at a path of keys, or 0 if there is none."""
    value = value_at(fields, *path)
    return max(0, int(value)) if isinstance(value, int | float) else 0
