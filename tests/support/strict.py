"""The rules that providers hold tools to, with each refusal in the words that the provider's users have reported."""

import asyncio
import re

from jsonschema import Draft202012Validator

from tests.support.endpoint import error
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model

_GEMINI_FIELDS = {
    *("type", "format", "title", "description", "nullable", "enum", "maxItems", "minItems", "properties", "required"),
    *("minProperties", "maxProperties", "minLength", "maxLength", "pattern", "example", "anyOf", "propertyOrdering"),
    *("default", "items", "minimum", "maximum"),
}


def tools_in(request):
    """Any format's tools, as triples of a name, a description and a schema."""
    tools = [tool.get("function", tool) for tool in request.get("tools", [])]
    return [(tool["name"], tool["description"], tool.get("parameters") or tool.get("input_schema")) for tool in tools]


def _nodes(schema):
    if isinstance(schema, dict):
        yield schema
        inner = [schema.get("items"), schema.get("additionalProperties")]
        for keyword in ("properties", "$defs", "definitions"):
            inner += schema.get(keyword, {}).values()
        for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
            inner += schema.get(keyword, [])
        for part in inner:
            yield from _nodes(part)


def _of_json_schema(name, schema):
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
        yield "tools.0.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'"
    if not Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema):
        yield "JSON schema is invalid. It must match JSON Schema draft 2020-12"
    if schema.get("type") != "object" or {"oneOf", "anyOf", "allOf"} & set(schema):
        yield "input_schema does not support oneOf, allOf, or anyOf at the top level"


def claude(name, description, schema):
    yield from _of_json_schema(name, schema)
    keys = [key for node in _nodes(schema) for key in node.get("properties", {})]
    if not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in keys):
        yield "tools.0.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"


def gpt(name, description, schema):
    yield from _of_json_schema(name, schema)
    if {"enum", "not"} & set(schema):
        yield "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level."
    if "properties" not in schema:
        yield f"Invalid schema for function '{name}': In context=(), object schema missing properties."
    if any("array" in node.get("type", "") and "items" not in node for node in _nodes(schema)):
        yield f"Invalid schema for function '{name}': In context=('properties', 'x'), array schema missing items."


def gemini(name, description, schema):
    at = "GenerateContentRequest.tools[0].function_declarations[0]"
    if not re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_.-]{0,63}", name):
        yield f"{at}.name: Invalid function name. Must start with a letter or an underscore."
    for node in _nodes(schema):
        kind, properties = node.get("type"), node.get("properties", {})
        rules = {
            f"Unknown name {set(node) - _GEMINI_FIELDS}: Cannot find field.": set(node) <= _GEMINI_FIELDS,
            "When using any_of, it must be the only field set.": "anyOf" not in node or len(node) == 1,
            "type: must be specified when not using any_of": "anyOf" in node
            or kind in ("string", "number", "integer", "boolean", "array", "object"),
            "properties: should be non-empty for OBJECT type": kind != "object" or properties,
            "properties: only allowed for OBJECT type": kind == "object" or not {"properties", "required"} & set(node),
            "required[0]: property is not defined": set(node.get("required", [])) <= set(properties),
            "items: missing field.": (kind == "array") == isinstance(node.get("items"), dict),
            "enum: only allowed for STRING type": all(
                kind == "string" and value and isinstance(value, str) for value in node.get("enum", [])
            ),
            "Parameter names must start with a letter or an underscore": all(
                re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_]{0,63}", key) for key in properties
            ),
        }
        yield from (f"{at}.parameters: {rule}" for rule, is_kept in rules.items() if not is_kept)


def objections(rules, request):
    tools = tools_in(request)
    found = [objection for tool in tools for objection in rules(*tool)]
    return found if len({tool[0] for tool in tools}) == len(tools) else [*found, "tools: Tool names must be unique."]


def refusing(endpoint, refusal_of):
    """Put a check in front of the endpoint's answers. It returns a message, a whole refusal or nothing."""
    otherwise, refused = endpoint.answer, []

    def answer(request):
        refusal = refusal_of(request)
        if not refusal:
            return otherwise(request)
        refused.append(request)
        return error(400, refusal) if isinstance(refusal, str) else refusal

    endpoint.answer = answer
    return refused


def talk(endpoint, conversation, name=None, tools=(), chats=1, **spec):
    """Hold a conversation in several chats with one model at once, and return what each returned."""
    url = endpoint.url.removesuffix("/v1") if (name or endpoint.model).startswith("anthropic/") else endpoint.url
    spec = ModelSpec(name=name or endpoint.model, base_url=url, **{"settings": {"max_tokens": 1000}} | spec)

    async def run():
        async with Model(spec, "agent", max_retries=0) as model:
            started = [model.start("Keep the stock.", list(tools), UsageMeter()) for _ in range(chats)]
            for chat in started:
                chat.add_user("Hello.")
            return await asyncio.gather(*map(conversation, started))

    return asyncio.run(run())
