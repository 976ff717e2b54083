"""Walks, resolves and merges JSON schemas. Nothing here changes a schema in place."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from thinkingbox.base.records.serialization import Json

DEFINITIONS = ("$defs", "definitions")
UNIONS = ("anyOf", "oneOf")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependencies", *DEFINITIONS)
_OF_THE_SAME_VALUE = ("allOf", *UNIONS, "not", "if", "then", "else")
_OF_ITEMS = ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains")
_OF_OTHER_PROPERTIES = ("additionalProperties", "unevaluatedProperties")
_SCHEMAS = (*_OF_THE_SAME_VALUE, *_OF_ITEMS, *_OF_OTHER_PROPERTIES, "propertyNames")
_A_DEFINITION = re.compile(r"#/(\$defs|definitions)/[^/]+")


def rewritten(schema: Any, change: Callable[[Json], Json]) -> Any:
    """Return the schema with `change` applied to it and to each schema within it, the innermost first."""
    if isinstance(schema, list):
        return [rewritten(part, change) for part in schema]
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in _SCHEMAS:
            copy[keyword] = rewritten(value, change)
        elif keyword in _SCHEMAS_BY_NAME and isinstance(value, dict):
            copy[keyword] = {name: rewritten(part, change) for name, part in value.items()}
    return change(copy)


def all_schemas(schema: Json) -> list[Json]:
    found: list[Json] = []

    def collect(part: Json) -> Json:
        found.append(part)
        return part

    rewritten(schema, collect)
    return found


def resolve(root: Json, reference: Any) -> Json | None:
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
        target = resolve(root, reference)
        if target is None or _A_DEFINITION.fullmatch(schema["$ref"]):
            return schema
        if reference not in names:
            name = names[schema["$ref"]] = unused("shared", {*taken, *names.values()})
            moved[name] = rewritten(without(target, "$schema", "$id", *DEFINITIONS), repoint)
        return schema | {"$ref": f"#/$defs/{names[schema['$ref']]}"}

    stable: Json = rewritten(root, repoint)
    return stable | {"$defs": stable.get("$defs", {}) | moved} if moved else root


def unfolded(schema: Json, root: Json, followed: set[str]) -> Json:
    """Merge a schema's `$ref` and `allOf` into it. A reference is added to `followed`, and not followed if it is there."""
    parts = [part for part in schema.get("allOf", []) if isinstance(part, dict)]
    whole = without(schema, "allOf")
    target = resolve(root, schema.get("$ref"))
    if target is not None and schema["$ref"] not in followed:
        followed.add(schema["$ref"])
        parts.insert(0, target)
        del whole["$ref"]
    for part in parts:
        whole = merged(whole, unfolded(part, root, followed))
    return whole


def merged(first: Json, second: Json) -> Json:
    """Return a schema that demands all that both do. What one keyword cannot say for both is left under `allOf`."""
    whole, left_over = dict(first), {}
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


def applicable(schemas: Iterable[Any], root: Json) -> list[Json]:
    """Return these schemas of one value, and all those that they refer to or combine."""
    found: dict[int, Json] = {}
    waiting = list(schemas)
    while waiting:
        schema = waiting.pop()
        if isinstance(schema, list):
            waiting += schema
        elif isinstance(schema, dict) and id(schema) not in found:
            found[id(schema)] = schema
            waiting += [resolve(root, schema.get("$ref")), *map(schema.get, _OF_THE_SAME_VALUE)]
            waiting += [*schema.get("dependentSchemas", {}).values(), *schema.get("dependencies", {}).values()]
    return list(found.values())


def of_property(schemas: list[Json], key: str) -> Iterator[Any]:
    """Yield the schemas that may describe a property, given those of its object."""
    for schema in schemas:
        if key in schema.get("properties", {}):
            yield schema["properties"][key]
        else:
            yield from schema.get("patternProperties", {}).values()
            yield from map(schema.get, _OF_OTHER_PROPERTIES)


def of_items(schemas: list[Json]) -> list[Any]:
    """Return the schemas that may describe an item, given those of its array."""
    return [schema.get(keyword) for schema in schemas for keyword in _OF_ITEMS]


def types_of(schema: Json) -> list[Any]:
    declared = schema.get("type", [])
    return declared if isinstance(declared, list) else [declared]


def in_words(keywords: Json) -> str:
    """Return a sentence for a description, which tells the model of keywords that its provider would refuse."""
    return f"JSON Schema also says: {json.dumps(keywords, ensure_ascii=False)}" if keywords else ""


def paragraphs(*texts: Any) -> str:
    return "\n\n".join(text for text in texts if text and isinstance(text, str))


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def distinct(values: list[Any]) -> list[Any]:
    return [value for place, value in enumerate(values) if value not in values[:place]]


def unused(name: str, taken: set[str], longest: int = 64) -> str:
    """Return the name, cut to length, and with a number if it is taken."""
    candidate, number = name[:longest], 1
    while candidate in taken:
        number += 1
        candidate = f"{name[: longest - len(str(number)) - 1]}_{number}"
    return candidate
