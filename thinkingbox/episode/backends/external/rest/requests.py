"""Builds the HTTP request for a call of an operation."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote, urlencode

import httpx2

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.rest.api import RestApi
from thinkingbox.episode.backends.external.rest.operations import (
    FORM,
    MULTIPART,
    PLACEHOLDER,
    Argument,
    Operation,
    is_json,
)
from thinkingbox.models.tool_schemas.json_schema import types_of

SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|"}
Given = list[tuple[Argument, Any]]


class BadArguments(Exception):
    """No request can be made of a call's arguments. Everything else about them is for the server to judge."""


def build_request(api: RestApi, tool: str, arguments: Json, url: str, headers: Mapping[str, str]) -> httpx2.Request:
    operation = api.operations[tool]
    # A name that the description lacks is passed on too, as the team's own client would pass it.
    elsewhere = "field" if operation.has_fields else "query"
    given = [(operation.arguments.get(name) or Argument(elsewhere, name, {}), each) for name, each in arguments.items()]

    def at(place: str) -> Given:
        return [(argument, value) for argument, value in given if argument.place == place and value is not None]

    address = url.rstrip("/") + _path(api, operation, at("path"))
    if query := urlencode([pair for each in at("query") for pair in _pairs(*each)], quote_via=quote):
        address += f"?{query}"
    sent = httpx2.Headers({"Accept": "application/json, */*;q=0.8"})
    for argument, value in at("header"):
        text = _joined(argument, value).strip()
        if not (text.isascii() and text.isprintable()):
            raise BadArguments(f"{argument.name} is sent as a header, so it may hold only printable ASCII characters.")
        sent[argument.name] = text
    if cookies := [f"{argument.name}={quote(_joined(argument, value))}" for argument, value in at("cookie")]:
        sent["Cookie"] = "; ".join(cookies)
    sent.update(headers)
    body = _body(operation, given)
    if "content" in body:
        sent["Content-Type"] = str(operation.media_type)
    try:
        return httpx2.Request(operation.route.method, address, headers=sent, **body)
    except httpx2.InvalidURL as error:
        raise BadArguments(f"These arguments make no valid address: {error}.") from None


def climbs_out(path: str) -> bool:
    """Whether a server or a proxy before it might read a segment as `.` or `..`, after decoding it once or twice."""
    return any(segment.partition(";")[0] in (".", "..") for segment in re.split(r"[/\\]", unquote(unquote(path))))


def _path(api: RestApi, operation: Operation, given: Given) -> str:
    route = operation.route
    texts = {argument.name: _joined(argument, value) for argument, value in given}
    for name in PLACEHOLDER.findall(route.path):
        if not texts.get(name):
            raise BadArguments(f"{name} is required.")
    path = PLACEHOLDER.sub(lambda found: quote(texts[found[1]], safe=",:@"), route.path)
    if climbs_out(path):
        raise BadArguments(f"An argument in the path {route.path} may not be . or .., or hold one between slashes.")
    # Many servers decode %2F before they route a request.
    for reading in (path, unquote(path)):
        found = api.match(route.method, reading)
        if found and api.operations[found[0]].route.pattern != route.pattern:
            raise BadArguments(f"With these arguments, {route.path} would be the path of another operation.")
    return path


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _joined(argument: Argument, value: Any) -> str:
    if argument.style == "json":
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        value = [part for pair in value.items() for part in pair]
    if isinstance(value, list):
        return SEPARATORS.get(argument.style, ",").join(map(_text, value))
    return _text(value)


def _pairs(argument: Argument, value: Any) -> Iterator[tuple[str, str]]:
    """Yield the names and values that stand for one argument in a query or a form."""
    value = _decoded(argument, value)
    if isinstance(value, dict) and (argument.style == "deepObject" or argument.place == "field"):
        yield from _bracketed(argument.name, value)
    elif argument.style == "json" or not argument.explode or not isinstance(value, dict | list):
        yield argument.name, _joined(argument, value)
    elif isinstance(value, dict):
        yield from ((name, _text(item)) for name, item in value.items())
    else:
        yield from ((argument.name, _text(item)) for item in value)


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item)
    elif value is not None:
        yield name, _text(value)


def kinds_of(schema: Json) -> set[str]:
    """Return the types that a schema allows, apart from null."""
    members = [schema, *schema.get("anyOf", []), *schema.get("oneOf", [])]
    return {str(kind) for member in members for kind in types_of(member)} - {"null"}


def _decoded(argument: Argument, value: Any) -> Any:
    """Parse a list or an object that a model sent as JSON text."""
    kinds = kinds_of(argument.schema)
    if isinstance(value, str) and kinds and kinds <= {"array", "object"} and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _body(operation: Operation, given: Given) -> dict[str, Any]:
    """Return the arguments of `httpx2.Request` that give it its body."""
    media_type = operation.media_type or ""
    fields = [(argument, _decoded(argument, value)) for argument, value in given if argument.place == "field"]
    whole = next((_decoded(argument, value) for argument, value in given if argument.place == "body"), None)
    if operation.has_fields:  # Descriptions often call a body optional where the server wants at least `{}`.
        whole = {argument.name: value for argument, value in fields}
    elif isinstance(whole, dict):
        fields = [(Argument("field", name, {}), value) for name, value in whole.items()]
    if whole is None:
        return {}
    if is_json(media_type):
        return {"content": json.dumps(whole, ensure_ascii=False).encode()}
    fields = [(argument, value) for argument, value in fields if value is not None]
    if media_type.startswith(FORM) and isinstance(whole, dict):
        return {"content": urlencode([pair for each in fields for pair in _pairs(*each)]).encode()}
    if media_type.startswith(MULTIPART):
        return {"files": [part for each in fields for part in _parts(*each)]}
    return {"content": _text(whole).encode()}


def _parts(argument: Argument, value: Any) -> Iterator[tuple[str, tuple[str | None, bytes]]]:
    """Yield the parts of a multipart form for one field. A file's content is the argument's text."""
    schema = argument.schema.get("items", argument.schema)
    is_file = schema.get("format") == "binary" or "contentMediaType" in schema
    for item in value if isinstance(value, list) else [value]:
        yield argument.name, (argument.name if is_file else None, _text(item).encode())
