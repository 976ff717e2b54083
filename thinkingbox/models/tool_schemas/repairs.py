"""Repairs what MCP allows in a tool's schema but both OpenAI and Anthropic refuse. A sound schema is unchanged."""

from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.json_fields import without
from thinkingbox.models.tool_schemas.json_schema import (
    DEFINITIONS,
    UNIONS,
    applicable_schemas,
    distinct,
    in_words,
    inline_references,
    paragraphs,
    types_of,
    with_stable_references,
)

_REFUSED_AT_TOP_LEVEL = ("$ref", "allOf", *UNIONS, "not", "enum", "const")
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_VALUE_TYPES: dict[str, Any] = {
    **dict.fromkeys(("properties", "patternProperties", "dependentSchemas", "dependentRequired"), dict),
    **dict.fromkeys(("dependencies", *DEFINITIONS), dict),
    **dict.fromkeys(("required", "enum", "examples", "allOf", *UNIONS, "prefixItems"), list),
    **dict.fromkeys(("description", "title", "format", "pattern", "$ref"), str),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), int | float),
    **dict.fromkeys(("items", "additionalProperties"), dict | bool),
}


def modernize(schema: Json) -> Json:
    """Rewrite one level of a schema for draft 2020-12, and move what no draft allows into its description."""
    schema = dict(schema)
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if schema.get(exclusive) is True and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
        if "additionalItems" in schema:
            schema["items"] = schema.pop("additionalItems")
    invalid = {name: value for name, value in schema.items() if not isinstance(value, _VALUE_TYPES.get(name, object))}
    if not all(kind in _TYPES for kind in types_of(schema)):
        invalid["type"] = schema["type"]
    schema = without(schema, *invalid)
    if "required" in schema:
        schema["required"] = distinct([str(name) for name in schema["required"]])
    if worth_describing := {name: value for name, value in invalid.items() if value not in (None, [])}:
        schema["description"] = paragraphs(schema.get("description"), in_words(worth_describing))
    return schema


def with_items(schema: Json) -> Json:
    """Give an array without `items` an empty schema for them, since OpenAI requires the keyword."""
    return schema | {"items": {}} if "array" in types_of(schema) and "items" not in schema else schema


def as_plain_object(schema: Json) -> tuple[Json, Json]:
    """Return the schema as an object with properties, and the keywords that had to be taken off its top level.

    The object has the properties of every alternative, so only those keywords say which properties go together.
    """
    taken_off: Json = {}
    if any(keyword in schema for keyword in _REFUSED_AT_TOP_LEVEL):
        root = with_stable_references(schema)
        schema = inline_references(root, root, set())
        taken_off = {keyword: schema[keyword] for keyword in _REFUSED_AT_TOP_LEVEL if keyword in schema}
        own = schema.get("properties", {})
        offered: dict[str, list[Any]] = {}
        for alternative in reversed(applicable_schemas([without(taken_off, "not")], root)):
            for name, part in alternative.get("properties", {}).items():
                offered[name] = distinct([*offered.get(name, []), part])
        others = {name: parts[0] if len(parts) == 1 else {"anyOf": parts} for name, parts in offered.items()}
        schema = without(schema, *taken_off) | {"properties": own | without(others, *own)}
    return schema | {"type": "object", "properties": schema.get("properties", {})}, taken_off
