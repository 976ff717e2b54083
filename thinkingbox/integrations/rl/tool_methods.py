"""A tool as a Python method, from whose signature and docstring transformers rebuilds the tool's schema."""

import json
import keyword
import re
from collections.abc import Callable
from functools import reduce
from inspect import Parameter, Signature
from operator import or_
from types import GenericAlias
from typing import Any, Literal

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import join_text
from thinkingbox.models.tool_schemas.json_schema import unused_name

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict, "null": type(None)}
_NESTING = {"properties", "$ref", "allOf", "prefixItems"}
"""The keywords that no type hint stands for, and without which a model cannot know what to send."""
_HEADING = re.compile(r"(Args|Returns|Raises|\(choices):", re.IGNORECASE)
"""What transformers takes for the structure of a docstring. Servers often give their own docstrings as descriptions."""


def method_for(tool: ToolSpec, phrases: Phrases, call: Callable[[Any, str, Json], str]) -> Callable[..., str]:
    """Return a method that passes its object, the tool's name and its arguments to `call`."""
    properties = tool.input_schema.get("properties", {})
    required = tool.input_schema.get("required", [])
    real_names = _real_names(list(properties))

    def method(self: Any, /, **arguments: Any) -> str:
        return call(self, tool.name, {real_names.get(name, name): value for name, value in arguments.items()})

    parameters = [Parameter("self", Parameter.POSITIONAL_ONLY)]
    docstring = [_as_prose(tool.description.strip() or tool.name), "", *(["Args:"] if properties else [])]
    for name, real_name in real_names.items():
        schema = _resolved(properties[real_name], tool.input_schema)
        default = Parameter.empty if real_name in required else None
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, annotation=_hint(schema), default=default))
        docstring.append(f"    {name}: {' '.join(_as_prose(_about(real_name, schema, phrases)).split())}")
    method.__name__ = method.__qualname__ = tool.name
    method.__doc__ = "\n".join(docstring)
    method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters[1:]}
    vars(method)["__signature__"] = Signature(parameters)
    return method


def _real_names(names: list[str]) -> dict[str, str]:
    """Return each argument's name under one that Python allows, such as `from_` for `from`."""
    real_names: dict[str, str] = {}
    for name in names:
        allowed = name
        if not name.isidentifier():
            allowed = re.sub(r"^(?=[0-9]|$)|[^A-Za-z0-9_]", "_", name)
        elif keyword.iskeyword(name) or name == "self":
            allowed = f"{name}_"
        real_names[name if allowed == name else unused_name(allowed, {*names, *real_names})] = name
    return real_names


def _resolved(part: Any, root: Json, within: tuple[str, ...] = ()) -> Any:
    """Return a part of a schema with the definitions that it refers to in their places. A recursive one is cut off."""
    if isinstance(part, list):
        return [_resolved(item, root, within) for item in part]
    if not isinstance(part, dict):
        return part
    reference = part.get("$ref")
    if not isinstance(reference, str):
        return {name: _resolved(value, root, within) for name, value in part.items()}
    target: Any = root
    for step in reference.split("/")[1:]:
        target = target.get(step) if isinstance(target, dict) else None
    if reference in within or not isinstance(target, dict):
        target = {"type": "object"}
    rest = {name: value for name, value in part.items() if name != "$ref"}
    return _resolved(target | rest, root, (*within, reference))


def _hint(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return Any
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    if choices and not any(isinstance(choice, dict | list) for choice in choices):
        return Literal[tuple(choices)]
    kind = schema.get("type")
    options = schema.get("anyOf") or schema.get("oneOf")
    if isinstance(kind, list):
        options = [schema | {"type": each} for each in kind]
    if options:
        hints = [_hint(option) for option in options]
        return Any if Any in hints else reduce(or_, hints)
    if kind == "array":
        return GenericAlias(list, _hint(schema.get("items")))
    return _TYPES.get(str(kind), Any)


def _is_nested(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    inner = [schema.get("items"), *schema.get("anyOf", ()), *schema.get("oneOf", ())]
    return bool(_NESTING & schema.keys()) or any(map(_is_nested, inner))


def _about(name: str, schema: Any, phrases: Phrases) -> str:
    schema = schema if isinstance(schema, dict) else {}
    items = schema["items"] if isinstance(schema.get("items"), dict) else schema
    words = [schema.get("description"), phrases.formats.get(items.get("format", ""))]
    if schema.get("default", "") != "":
        words.append(phrases.by_default.format(value=json.dumps(schema["default"], ensure_ascii=False)))
    if _is_nested(schema):
        shape = {key: value for key, value in schema.items() if key != "description"}
        words.append(f"JSON Schema: {json.dumps(shape, ensure_ascii=False)}")
    return join_text(filter(None, words)) or phrases.an_argument.format(name=name.replace("_", " "))


def _as_prose(text: str) -> str:
    return _HEADING.sub(r"\1 -", text)
