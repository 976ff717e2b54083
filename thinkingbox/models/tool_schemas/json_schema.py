"""Walks, resolves and merges JSON schemas. Nothing here changes a schema in place."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.json_fields import without

DEFINITIONS = ("$defs", "definitions")
UNIONS = ("anyOf", "oneOf")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependencies", *DEFINITIONS)
_COMBINERS = ("allOf", *UNIONS, "not", "if", "then", "else")
_ITEM_KEYWORDS = ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains")
_EXTRA_PROPERTY_KEYWORDS = ("additionalProperties", "unevaluatedProperties")
_SCHEMA_KEYWORDS = (*_COMBINERS, *_ITEM_KEYWORDS, *_EXTRA_PROPERTY_KEYWORDS, "propertyNames")
_DEFINITION_PATH = re.compile(r"#/(\$defs|definitions)/[^/]+")


def map_schemas(schema: Any, change: Callable[[Json], Json]) -> Any:
    """Return a copy with `change` applied to the schema and to each schema within it, the innermost first."""
    if isinstance(schema, list):
        return [map_schemas(part, change) for part in schema]
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in _SCHEMA_KEYWORDS:
            copy[keyword] = map_schemas(value, change)
        elif keyword in _SCHEMAS_BY_NAME and isinstance(value, dict):
            copy[keyword] = {name: map_schemas(part, change) for name, part in value.items()}
    return change(copy)


def all_schemas(schema: Json) -> list[Json]:
    """Return the schema and every schema within it."""
    found: list[Json] = []

    def collect(part: Json) -> Json:
        found.append(part)
        return part

    map_schemas(schema, collect)
    return found


def resolve_reference(root: Json, reference: Any) -> Json | None:
    """Return the schema that a `$ref` points at, or None if it is not a path within `root`."""
    if not isinstance(reference, str) or reference.split("/")[0] != "#":
        return None
    target: Any = root
    try:
        for step in unquote(reference).split("/")[1:]:
            target = target[int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, ValueError, TypeError):
        return None
    return target if isinstance(target, dict) else None


def with_stable_references(root: Json) -> Json:
    """Point each `$ref` at a definition. A path such as `#/properties/a` would break when its target is moved."""
    moved: Json = {}
    names: dict[str, str] = {}
    taken = root.get("$defs", {})

    def repoint(schema: Json) -> Json:
        reference = schema.get("$ref")
        target = resolve_reference(root, reference)
        if target is None or _DEFINITION_PATH.fullmatch(schema["$ref"]):
            return schema
        if reference not in names:
            name = names[schema["$ref"]] = unused_name("shared", {*taken, *names.values()})
            moved[name] = map_schemas(without(target, "$schema", "$id", *DEFINITIONS), repoint)
        return schema | {"$ref": f"#/$defs/{names[schema['$ref']]}"}

    stable: Json = map_schemas(root, repoint)
    return stable | {"$defs": stable.get("$defs", {}) | moved} if moved else root


def inline_references(schema: Json, root: Json, followed: set[str]) -> Json:
    """Merge a schema's `$ref` and `allOf` into it. A reference in `followed` is left, and others are added to it."""
    parts = [part for part in schema.get("allOf", []) if isinstance(part, dict)]
    whole = without(schema, "allOf")
    target = resolve_reference(root, schema.get("$ref"))
    if target is not None and schema["$ref"] not in followed:
        followed.add(schema["$ref"])
        parts.insert(0, target)
        del whole["$ref"]
    for part in parts:
        whole = merge_schemas(whole, inline_references(part, root, followed))
    return whole


def merge_schemas(first: Json, second: Json) -> Json:
    """Return a schema that demands all that both do. Keywords that cannot be combined go under `allOf`."""
    whole = dict(first)
    left_over = {}
    for keyword, value in second.items():
        if whole.setdefault(keyword, value) == value or keyword == "title":
            continue
        if keyword == "properties":
            own = first[keyword]
            both = {name: {"allOf": [own[name], part]} for name, part in value.items() if own.get(name, part) != part}
            whole[keyword] = own | value | both
        elif keyword in ("required", "allOf"):
            whole[keyword] = distinct([*first[keyword], *value])
        elif keyword == "description":
            whole[keyword] = paragraphs(first[keyword], value)
        else:
            left_over[keyword] = value
    return whole | {"allOf": [*whole.get("allOf", []), left_over]} if left_over else whole


def applicable_schemas(schemas: Iterable[Any], root: Json) -> list[Json]:
    """Return the given schemas of one value, and all those that they refer to or combine."""
    found: dict[int, Json] = {}
    waiting = list(schemas)
    while waiting:
        schema = waiting.pop()
        if isinstance(schema, list):
            waiting += schema
        elif isinstance(schema, dict) and id(schema) not in found:
            found[id(schema)] = schema
            waiting += [resolve_reference(root, schema.get("$ref")), *map(schema.get, _COMBINERS)]
            waiting += [*schema.get("dependentSchemas", {}).values(), *schema.get("dependencies", {}).values()]
    return list(found.values())


def property_schemas(schemas: list[Json], key: str) -> Iterator[Any]:
    """Yield the schemas that may describe a property, given those of its object."""
    for schema in schemas:
        if key in schema.get("properties", {}):
            yield schema["properties"][key]
        else:
            yield from schema.get("patternProperties", {}).values()
            yield from map(schema.get, _EXTRA_PROPERTY_KEYWORDS)


def item_schemas(schemas: list[Json]) -> list[Any]:
    """Return the schemas that may describe an item, given those of its array."""
    return [schema.get(keyword) for schema in schemas for keyword in _ITEM_KEYWORDS]


def types_of(schema: Json) -> list[Any]:
    declared = schema.get("type", [])
    return declared if isinstance(declared, list) else [declared]


def in_words(keywords: Json) -> str:
    """Return a sentence for a description, which tells the model about keywords that its provider would refuse."""
    return f"JSON Schema also says: {json.dumps(keywords, ensure_ascii=False)}" if keywords else ""


def paragraphs(*texts: Any) -> str:
    return "\n\n".join(text for text in texts if text and isinstance(text, str))


def distinct(values: list[Any]) -> list[Any]:
    """Drop repeated values, which need not be hashable."""
    return [value for place, value in enumerate(values) if value not in values[:place]]


def unused_name(name: str, taken: set[str], longest: int = 64) -> str:
    """Return the name, cut to length, and with a number if it is taken."""
    candidate, number = name[:longest], 1
    while candidate in taken:
        number += 1
        candidate = f"{name[: longest - len(str(number)) - 1]}_{number}"
    return candidate
