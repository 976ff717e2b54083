"""Gives aliases to the property keys that a provider refuses, and restores the real keys in a call's arguments."""

import re
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.tool_schemas.json_schema import (
    all_schemas,
    applicable_schemas,
    item_schemas,
    map_schemas,
    paragraphs,
    property_schemas,
    unused_name,
    with_stable_references,
)

CLAUDE_KEY = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
GEMINI_KEY = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]{0,63}")
_KEYWORDS_WITH_KEYS = ("properties", "dependentSchemas", "dependentRequired", "dependencies")


class KeyAliases:
    """The aliases of one tool. A key has the same alias at every depth, and no alias equals another key."""

    def __init__(self, schema: Json, allowed: re.Pattern[str] | None) -> None:
        self._schema = schema
        self._aliases: dict[str, str] = {}
        keys = dict.fromkeys(key for part in all_schemas(schema) for key in _keys_in(part))
        for key in keys:
            if allowed and not allowed.fullmatch(key):
                self._aliases[key] = unused_name(_escape(key, allowed), {*keys, *self._aliases.values()})
        self._originals = {alias: key for key, alias in self._aliases.items()}

    def renamed_schema(self) -> Json:
        if not self._aliases:
            return self._schema
        renamed: Json = map_schemas(with_stable_references(self._schema), self._rename)
        return renamed

    def restore(self, arguments: Any) -> Any:
        """Return the arguments with the server's keys. A key that is data, as in a map, is left alone."""
        return self._restore(arguments, [self._schema]) if self._aliases else arguments

    def _rename(self, schema: Json) -> Json:
        for key, part in schema.get("properties", {}).items():
            if key in self._aliases and isinstance(part, dict) and not (key.isascii() and len(key) < 60):
                schema["properties"][key] = part | {"description": with_real_name(part.get("description"), key)}
        for keyword in _KEYWORDS_WITH_KEYS:
            if keyword in schema:
                schema[keyword] = {self._alias(key): self._alias(part) for key, part in schema[keyword].items()}
        if "required" in schema:
            schema["required"] = self._alias(schema["required"])
        return schema

    def _alias(self, keys: Any) -> Any:
        if isinstance(keys, list):
            return [self._alias(key) for key in keys]
        return self._aliases.get(keys, keys) if isinstance(keys, str) else keys

    def _restore(self, value: Any, described_by: list[Any]) -> Any:
        schemas = applicable_schemas(described_by, self._schema)
        if isinstance(value, list):
            return [self._restore(item, item_schemas(schemas)) for item in value]
        if not isinstance(value, dict):
            return value
        declared = {key for schema in schemas for key in _keys_in(schema)}
        restored = {}
        for sent, part in value.items():
            original = self._originals.get(sent)
            key = original if original in declared and original not in value else sent
            restored[key] = self._restore(part, list(property_schemas(schemas, key)))
        return restored


def with_real_name(description: Any, name: str) -> str:
    """Add the real name of a tool or a key to its description, for when the alias does not show it."""
    return paragraphs(description, f'Its real name is "{name}".')


def _keys_in(schema: Json) -> list[str]:
    keys = [*schema.get("required", [])]
    for keyword in _KEYWORDS_WITH_KEYS:
        for key, part in schema.get(keyword, {}).items():
            keys += [key, *part] if isinstance(part, list) else [key]
    return [key for key in keys if isinstance(key, str)]


def _escape(key: str, allowed: re.Pattern[str]) -> str:
    """Escape the characters that are not allowed. `$filter` becomes `_x24filter`, as in ThinkingBox-Bench's harness."""
    alias = re.sub(r"[^a-zA-Z0-9_.-]", lambda found: f"_x{ord(found[0]):02x}", key)
    if not allowed.fullmatch("a.-"):
        alias = re.sub(r"[.-]", "_", alias)
    return alias if allowed.match(alias) else f"_{alias}"
