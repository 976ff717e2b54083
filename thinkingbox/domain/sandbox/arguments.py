"""Simplifies tool schemas so that every provider accepts them, and repairs the arguments that models send."""

import json
from datetime import datetime, time, tzinfo
from typing import Any

from pydantic import BaseModel, ValidationError

from thinkingbox.base.languages import ENGLISH, Phrases
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import join_text
from thinkingbox.domain.sandbox.db import Refusal

MAX_NUMBER = 10**12
"""The limit on a numeric argument: far above any real amount, and far enough below SQLite's limit to compute with."""
_MAX_TEXT_LENGTH = 20_000
_YEARS = range(1900, 2200)

_DROPPED_KEYWORDS = {"title", "$defs", "additionalProperties"}


def flatten_schema(schema: Json, definitions: Json | None = None) -> Json:
    """Rewrite a pydantic schema with no `$ref`, union, `const` or `additionalProperties`."""
    definitions = schema.get("$defs", definitions or {})
    flat = {key: value for key, value in schema.items() if key not in _DROPPED_KEYWORDS and value is not None}
    if "$ref" in flat:
        return flatten_schema(definitions[flat.pop("$ref").rpartition("/")[2]] | flat, definitions)
    if "anyOf" in flat:
        members = [member for member in flat.pop("anyOf") if member.get("type") != "null"]
        if [member.get("type") for member in members] == ["number", "string"]:  # This is how pydantic has a `Decimal`.
            members = [members[0] | {"format": "decimal"}]
        if len(members) != 1:
            raise TypeError("a tool argument must have one type, or one type and None")
        return flatten_schema(members[0] | flat, definitions)
    if "const" in flat:
        flat["enum"] = [flat.pop("const")]
    if "exclusiveMinimum" in flat and flat["type"] == "integer":
        flat["minimum"] = flat.pop("exclusiveMinimum") + 1
    if "properties" in flat:
        flat["properties"] = {name: flatten_schema(part, definitions) for name, part in flat["properties"].items()}
    if "items" in flat:
        flat["items"] = flatten_schema(flat["items"], definitions)
    return flat


def repair_argument(value: Any, schema: Json, phrases: Phrases, path: str = "") -> Any:
    """Undo the ways in which models mangle a right value, and refuse a value that no real system would take."""
    kind = schema.get("type")
    if isinstance(value, str) and kind in ("object", "array"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise Refusal(phrases.not_json.format(path=path, kind=kind)) from None
    if not schema or (isinstance(value, dict) and kind == "object" and "properties" not in schema):
        return value  # This is JSON data of any form.
    if isinstance(value, dict) and kind == "object":
        known = schema["properties"]
        if unknown_names := [name for name in value if name not in known]:
            raise Refusal(phrases.unknown_argument(unknown_names[0], known))
        parts = {name: item for name, item in value.items() if item is not None}
        return {
            name: repair_argument(item, known[name], phrases, f"{path}.{name}".lstrip("."))
            for name, item in parts.items()
        }
    if isinstance(value, list) and kind == "array":
        return [repair_argument(item, schema["items"], phrases, path) for item in value]
    if isinstance(value, bool) and kind != "boolean":
        raise Refusal(phrases.not_a_flag.format(path=path, kind=kind))
    if kind in ("integer", "number") and _too_large(value):
        raise Refusal(phrases.too_large.format(path=path))
    if schema.get("format") in ("date", "date-time") and not _plausible_date(value):
        raise Refusal(phrases.not_a_date.format(path=path, format=schema["format"]))
    if isinstance(value, str) and (len(value) > _MAX_TEXT_LENGTH or "\0" in value):
        raise Refusal(phrases.not_plain_text.format(path=path, longest=_MAX_TEXT_LENGTH))
    return value.strip() if isinstance(value, str) else value


def in_zone(value: Any, zone: tzinfo | None) -> Any:
    """Give the business's zone to a date and time that has none. A time of day is read off the clock, and has none."""
    match value:
        case datetime() if value.tzinfo is None:
            return value.replace(tzinfo=zone)
        case time():
            return value.replace(tzinfo=None)
        case list():
            return [in_zone(item, zone) for item in value]
        case dict():
            return {name: in_zone(item, zone) for name, item in value.items()}
        case BaseModel():
            vars(value).update(in_zone(vars(value), zone))  # The model was made for this call, and may be frozen.
    return value


def _too_large(value: Any) -> bool:
    try:
        return not abs(float(value)) <= MAX_NUMBER
    except OverflowError:
        return True
    except (TypeError, ValueError):
        return False


def _plausible_date(value: Any) -> bool:
    year, dash, _ = str(value).strip().partition("-")
    return bool(dash) and len(year) == 4 and year.isdecimal() and int(year) in _YEARS


def describe_validation_error(error: ValidationError, phrases: Phrases = ENGLISH) -> str:
    """Describe the first ten problems of a validation error."""
    return join_text(phrases.misfit(".".join(map(str, problem["loc"])), problem) for problem in error.errors()[:10])
