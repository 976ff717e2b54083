"""The base class of stored records, and helpers that hash, clean and compress JSON data."""

import hashlib
import json
import math
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

Json = dict[str, Any]
Rows = dict[str, list[Json]]
"""Rows by table name."""


class Record(BaseModel):
    """Frozen data that is stored or sent between processes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def plain(self) -> Json:
        """Return the record as JSON data.

        Defaults are left out, so that a new field changes no hash. A default is thus part of the stored format.
        """
        return self.model_dump(mode="json", exclude_defaults=True)


def absent_if_none() -> Any:
    """Return the default of an optional field that is left out of JSON while it is None."""
    return Field(default=None, exclude_if=lambda value: value is None)


def canonical_json(value: Any) -> str:
    """Return JSON text that is the same for equal values."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def digest(value: Any) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()[:16]


def flatten_items(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each innermost value of nested objects, with its path, such as `outer.inner`."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from flatten_items(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def sanitize_json(value: Any) -> Any:
    """Return a JSON value with replacements for what UTF-8 or JSON cannot hold: half a surrogate pair, NaN and infinity."""
    match value:
        case str():
            return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case dict():
            return {sanitize_json(str(key)): sanitize_json(item) for key, item in value.items()}
        case list() | tuple():
            return [sanitize_json(item) for item in value]
        case float() if not math.isfinite(value):
            return str(value)
        case None | int() | float():
            return value
    return str(value)


def pack(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)


def unpack(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))
