"""Mends what MCP allows in a tool's schema and both OpenAI and Anthropic refuse. A sound schema stays as it is."""

from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.tool_schemas.json_schema import (
    DEFINITIONS,
    UNIONS,
    applicable,
    distinct,
    in_words,
    paragraphs,
    types_of,
    unfolded,
    with_stable_references,
    without,
)

_NOT_AT_THE_TOP = ("$ref", "allOf", *UNIONS, "not", "enum", "const")
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_KINDS_OF_VALUE: dict[str, Any] = {
    **dict.fromkeys(("properties", "patternProperties", "dependentSchemas", "dependentRequired"), dict),
    **dict.fromkeys(("dependencies", *DEFINITIONS), dict),
    **dict.fromkeys(("required", "enum", "examples", "allOf", *UNIONS, "prefixItems"), list),
    **dict.fromkeys(("description", "title", "format", "pattern", "$ref"), str),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), int | float),
    **dict.fromkeys(("items", "additionalProperties"), dict | bool),
}


def up_to_date(schema: Json) -> Json:
    """Respell one level of a schema as draft 2020-12 has it, and put what no draft allows into its description."""
    schema = dict(schema)
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if schema.get(exclusive) is True and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
        if "additionalItems" in schema:
            schema["items"] = schema.pop("additionalItems")
    invalid = {
        name: value for name, value in schema.items() if not isinstance(value, _KINDS_OF_VALUE.get(name, object))
    }
    if not all(kind in _TYPES for kind in types_of(schema)):
        invalid["type"] = schema["type"]
    schema = without(schema, *invalid)
    if "required" in schema:
        schema["required"] = distinct([str(name) for name in schema["required"]])
    if told := {name: value for name, value in invalid.items() if value not in (None, [])}:
        schema["description"] = paragraphs(schema.get("description"), in_words(told))
    return schema


def with_items(schema: Json) -> Json:
    """OpenAI refuses an array that does not say what its items are, though it may say that they are anything."""
    return schema | {"items": {}} if "array" in types_of(schema) and "items" not in schema else schema


def as_plain_object(schema: Json) -> tuple[Json, Json]:
    """Return the schema as an object with properties, and the keywords that had to be taken off its top level.

    The properties of every alternative are offered, so the keywords say which of them go together.
    """
    taken_off: Json = {}
    if any(keyword in schema for keyword in _NOT_AT_THE_TOP):
        root = with_stable_references(schema)
        schema = unfolded(root, root, set())
        taken_off = {keyword: schema[keyword] for keyword in _NOT_AT_THE_TOP if keyword in schema}
        own = schema.get("properties", {})
        offered: dict[str, list[Any]] = {}
        for alternative in reversed(applicable([without(taken_off, "not")], root)):
            for name, part in alternative.get("properties", {}).items():
                offered[name] = distinct([*offered.get(name, []), part])
        others = {name: parts[0] if len(parts) == 1 else {"anyOf": parts} for name, parts in offered.items()}
        schema = without(schema, *taken_off) | {"properties": own | without(others, *own)}
    return schema | {"type": "object", "properties": schema.get("properties", {})}, taken_off
