"""Turns the schemas of an OpenAPI description into self-contained JSON Schema for a tool's arguments."""

import re
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.rest.document import Part, Unreadable
from thinkingbox.models.tool_schemas.json_schema import merge_schemas, types_of, unused_name

_PLAIN_KEYWORDS = """
    type format enum const default description examples pattern minLength maxLength minimum maximum exclusiveMinimum
    exclusiveMaximum multipleOf minItems maxItems uniqueItems minProperties maxProperties readOnly deprecated
    contentMediaType
""".split()
_NESTED_KEYWORDS = ("items", "additionalProperties", "not", "anyOf", "oneOf", "prefixItems")
_MOST_INLINED = 300
"""After this many schemas, references go to `$defs`. Inlining alone can grow exponentially."""
_MOST_SCHEMAS = 20_000


class SchemaConverter:
    """Converts the schemas of one operation. References are inlined, except recursive ones, which need `$defs`."""

    def __init__(self) -> None:
        self._definitions: Json = {}
        self._names: dict[str, str] = {}
        self._count = 0

    @property
    def definitions(self) -> Json:
        return {"$defs": self._definitions} if self._definitions else {}

    def convert(self, part: Part, within: tuple[str, ...] = ()) -> Json:
        """Return the JSON Schema of what a request may hold. `within` has the references that are being inlined."""
        self._count += 1
        if self._count > _MOST_SCHEMAS:
            raise Unreadable(f"its arguments have more than the limit of {_MOST_SCHEMAS:,} schemas")
        if not isinstance(part.value, dict):
            return {}
        schema = self._own_keywords(part, within)
        bases = [self.convert(member, within) for member in part["allOf"].items()]
        if reference := part.reference:
            bases.insert(0, self._referred(part, reference, within))
        for base in bases:
            schema = _merged(schema, base)
        if part["nullable"].value is True or part["x-nullable"].value is True:
            schema = _nullable(schema)
        return _without_read_only(schema, _read_only_names(part))

    def _own_keywords(self, part: Part, within: tuple[str, ...]) -> Json:
        schema = {keyword: part.value[keyword] for keyword in _PLAIN_KEYWORDS if keyword in part.value}
        for keyword in _NESTED_KEYWORDS:
            nested = part[keyword]
            if isinstance(nested.value, list):
                schema[keyword] = [self.convert(member, within) for member in nested.items()]
            elif isinstance(nested.value, dict):
                schema[keyword] = self.convert(nested, within)
            elif isinstance(nested.value, bool):
                schema[keyword] = nested.value
        if properties := part["properties"].entries():
            schema["properties"] = {
                name: self.convert(member, within) for name, member in properties.items() if not _is_read_only(member)
            }
            schema.setdefault("type", "object")
        if isinstance(part["required"].value, list):
            schema["required"] = list(map(str, part["required"].value))
        if "example" in part.value and not isinstance(part.value["example"], dict | list):
            schema.setdefault("examples", [part.value["example"]])
        return _modernized(schema)

    def _referred(self, part: Part, reference: str, within: tuple[str, ...]) -> Json:
        if reference not in within and self._count <= _MOST_INLINED:
            return self.convert(part.target(), (*within, reference))
        if reference not in self._names:
            word = re.sub(r"[^A-Za-z0-9_.-]", "_", reference.rpartition("/")[2])
            name = self._names[reference] = unused_name(word, set(self._names.values()))
            self._definitions[name] = self.convert(part.target(), (reference,))
        return {"$ref": f"#/$defs/{self._names[reference]}"}


def _read_only_names(part: Part, within: tuple[str, ...] = ()) -> set[str]:
    """Return the read-only properties of a schema and of those that it extends."""
    names = {name for name, member in part["properties"].entries().items() if _is_read_only(member)}
    for member in part["allOf"].items():
        names |= _read_only_names(member, within)
    if part.reference and part.reference not in within:
        names |= _read_only_names(part.target(), (*within, part.reference))
    return names


def _is_read_only(part: Part) -> bool:
    return any(each["readOnly"].value is True for each in (part, part.resolved(), *part["allOf"].items()))


def _without_read_only(schema: Json, names: set[str]) -> Json:
    """OpenAPI requires a read-only property only of a response."""
    schema = {keyword: value for keyword, value in schema.items() if keyword != "readOnly"}
    if "properties" in schema:
        schema["properties"] = {name: each for name, each in schema["properties"].items() if name not in names}
    if "required" in schema:
        schema["required"] = [name for name in schema["required"] if name not in names]
    return schema


def _merged(schema: Json, base: Json) -> Json:
    """Return a schema with one that it extends. Its own annotations and type win over the other's."""
    overridden = {"description", "default", "examples", "type"} & schema.keys()
    inherited = {keyword: value for keyword, value in base.items() if keyword not in overridden}
    merged = merge_schemas(inherited, schema)
    own, theirs = schema.get("properties", {}), base.get("properties", {})
    for name in own.keys() & theirs.keys():
        merged["properties"] = merged["properties"] | {name: _merged(own[name], theirs[name])}
    return merged


def _modernized(schema: Json) -> Json:
    """Rewrite what Swagger and OpenAPI 3.0 spell differently from JSON Schema."""
    for exclusive, bound in {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}.items():
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if schema.get("type") == "file":
        schema |= {"type": "string", "format": "binary"}
    if schema.get("additionalProperties") == {}:
        schema["additionalProperties"] = True
    if not isinstance(schema.get("examples", []), list):
        del schema["examples"]
    return schema


def _nullable(schema: Json) -> Json:
    changed: dict[str, Any] = {}
    if "type" in schema and "null" not in types_of(schema):
        changed["type"] = [*types_of(schema), "null"]
    if "enum" in schema and None not in schema["enum"]:
        changed["enum"] = [*schema["enum"], None]
    for union in {"anyOf", "oneOf"} & schema.keys():
        if not any(None in member.get("enum", []) or "null" in types_of(member) for member in schema[union]):
            changed[union] = [*schema[union], {"type": "null"}]
    if "$ref" in schema:
        return {"anyOf": [schema, {"type": "null"}]}
    return schema | changed
