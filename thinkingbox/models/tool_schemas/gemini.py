"""Converts a tool's schema to the subset of OpenAPI that Gemini accepts.

A keyword that Gemini lacks goes into the description. A value whose shape Gemini cannot express, such as a map or a
tree, is requested as JSON text and decoded when it arrives.
"""

import json
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.json_fields import without
from thinkingbox.models.tool_schemas.json_schema import (
    DEFINITIONS,
    UNIONS,
    all_schemas,
    applicable_schemas,
    in_words,
    inline_references,
    item_schemas,
    merge_schemas,
    paragraphs,
    property_schemas,
    resolve_reference,
    types_of,
)

AS_TEXT = "Write this value as JSON text."
_COMMON_KEYWORDS = ("type", "title", "description", "nullable", "default", "example")
_KEYWORDS_BY_TYPE = {
    "string": ("enum", "format", "pattern", "minLength", "maxLength"),
    "number": ("format", "minimum", "maximum"),
    "integer": ("format", "minimum", "maximum"),
    "boolean": (),
    "array": ("items", "minItems", "maxItems"),
    "object": ("properties", "required", "minProperties", "maxProperties", "propertyOrdering"),
}
_METADATA = ("$schema", "$id", "$comment", "$anchor", *DEFINITIONS)
_PYTHON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_MAX_SCHEMAS = 2000
"""The limit for one tool. Definitions that use one another grow exponentially when each use is written out."""


class GeminiSchema:
    """One tool's `schema` in Gemini's form, and the way back for its arguments."""

    def __init__(self, root: Json, *, takes_formats: bool) -> None:
        self._root = root
        self._takes_formats = takes_formats
        self._schemas_written = 0
        self.schema = self._convert_typed(without(root, *_METADATA), "object", {"#"})
        self._has_text = any(map(_is_text, all_schemas(self.schema)))

    def decode(self, arguments: Any) -> Any:
        """Return the arguments with each value that was asked for as JSON text decoded."""
        return self._decode(arguments, [self.schema]) if self._has_text else arguments

    def _convert(self, given: Any, followed: set[str]) -> Json:
        self._schemas_written += 1
        if not isinstance(given, dict):
            return self._as_text({} if given else {"not": {}})
        if self._schemas_written > _MAX_SCHEMAS:
            return self._as_text(given)
        followed = set(followed)
        schema = without(inline_references(given, self._root, followed), *_METADATA)
        if "$ref" in schema:  # The schema is recursive.
            return self._as_text(schema)
        if isinstance(schema.get("const"), str):
            schema = without(schema, "const") | {"enum": [schema["const"]]}
        alternatives = _alternatives(schema)
        others = [part for part in alternatives if _types(part) != ["null"]]
        if not others:
            return self._as_text(schema)
        if alternatives != [schema]:
            nullable = {"nullable": True} if len(others) < len(alternatives) else {}
            converted = [self._convert(part | nullable, followed) for part in others]
            return converted[0] if len(converted) == 1 else {"anyOf": converted}
        kind = next(iter(_types(schema)), None)
        if kind not in _KEYWORDS_BY_TYPE or (kind == "object" and _is_map(schema)) or "prefixItems" in schema:
            return self._as_text(schema)
        return self._convert_typed(schema, kind, followed)

    def _convert_typed(self, schema: Json, kind: str, followed: set[str]) -> Json:
        kept = {name: value for name, value in schema.items() if name in (*_COMMON_KEYWORDS, *_KEYWORDS_BY_TYPE[kind])}
        kept["type"] = kind
        if not all(value and isinstance(value, str) for value in kept.get("enum", [])):
            del kept["enum"]
        if not self._takes_formats and kept.get("format") != "date-time":
            kept.pop("format", None)
        if unsupported := without(schema, *kept):
            kept["description"] = paragraphs(kept.get("description"), self.in_words(unsupported))
        if kind == "array":
            kept["items"] = self._convert(kept.get("items", {}), followed)
        if kind == "object":  # Each required key must be among the properties.
            described = kept.get("properties", {})
            parts = described | {name: {} for name in kept.get("required", []) if name not in described}
            kept["properties"] = {name: self._convert(part, followed) for name, part in parts.items()}
        return kept

    def _as_text(self, schema: Json) -> Json:
        description = paragraphs(schema.get("description"), AS_TEXT, self.in_words(without(schema, "description")))
        return {"type": "string", "description": description}

    def in_words(self, keywords: Json) -> str:
        """Describe keywords in a sentence, along with the definitions that they refer to, since those are not sent."""
        targets: Json = {}
        waiting = [keywords]
        while waiting:
            for part in all_schemas(waiting.pop()):
                target = resolve_reference(self._root, part.get("$ref"))
                if target is not None and part["$ref"] not in targets:
                    targets[part["$ref"]] = without(target, *_METADATA)
                    waiting.append(targets[part["$ref"]])
        return in_words(keywords | {"references": targets} if targets else keywords)

    def _decode(self, value: Any, described_by: list[Any]) -> Any:
        schemas = applicable_schemas(described_by, self.schema)
        if isinstance(value, list):
            return [self._decode(item, item_schemas(schemas)) for item in value]
        if isinstance(value, dict):
            return {key: self._decode(part, list(property_schemas(schemas, key))) for key, part in value.items()}
        if not (isinstance(value, str) and any(map(_is_text, schemas))):
            return value
        try:
            # A model that writes JSON within JSON often escapes a line break only once.
            decoded = json.loads(value, parse_constant=int, strict=False)
        except ValueError:
            return value
        may_be_plain = any(schema.get("type") == "string" and not _is_text(schema) for schema in schemas)
        return value if may_be_plain and not isinstance(decoded, dict | list) else decoded


def _alternatives(schema: Json) -> list[Json]:
    """Split a union or a list of types. Gemini allows nothing beside `anyOf`, so each part gets the other keywords."""
    union = next((keyword for keyword in UNIONS if schema.get(keyword)), None)
    if union and "properties" not in schema:
        return [merge_schemas(without(schema, union), part if isinstance(part, dict) else {}) for part in schema[union]]
    kinds = _types(schema)
    return [schema | {"type": kind} for kind in kinds] if len(kinds) > 1 else [schema]


def _types(schema: Json) -> list[str]:
    """Return the types that a schema declares, or else those that its keywords imply."""
    if declared := types_of(schema):
        return declared
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if values:
        return list(dict.fromkeys(_PYTHON_TYPES.get(type(value), "object") for value in values))
    if "properties" in schema:
        return ["object"]
    return ["array"] if "items" in schema else []


def _is_map(schema: Json) -> bool:
    has_other_keys = isinstance(schema.get("additionalProperties"), dict) and schema["additionalProperties"]
    return not schema.get("properties") or bool(has_other_keys) or "patternProperties" in schema


def _is_text(schema: Json) -> bool:
    return schema.get("type") == "string" and AS_TEXT in schema.get("description", "")
