"""Describes an HTTP request that an agent made by itself as a call of its operation."""

import json
from collections import defaultdict
from contextlib import suppress
from email.parser import BytesParser
from email.policy import HTTP
from typing import Any
from urllib.parse import parse_qsl, unquote

import httpx2

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.rest.api import RestApi
from thinkingbox.episode.backends.external.rest.operations import FORM, MULTIPART, Argument, Operation, Route, is_json
from thinkingbox.episode.backends.external.rest.requests import SEPARATORS, kinds_of

_TYPES = {"integer": int, "number": int | float, "boolean": bool, "array": list, "object": dict}
_USUAL_CREDENTIALS = {"access_token", "api_key", "apikey", "private_token", "x-api-key"}


def call_of(api: RestApi, path: str, request: httpx2.Request) -> tuple[str, Json]:
    """Return the tool and the arguments of a request, whose `path` starts from the suite's `url`.

    A request that the description lacks is named by its method and path. The agent's credentials are left out.
    """
    route = Route(request.method, path)
    tool, in_path = api.match(route.method, path) or (str(route), {})
    operation = api.operations.get(tool) or Operation(route, "", {})
    names = {(argument.place, argument.name): name for name, argument in operation.arguments.items()}
    arguments: Json = {}

    def add_texts(place: str, pairs: list[tuple[str, str]]) -> None:
        grouped = defaultdict(list)
        for key, text in pairs:
            grouped[key].append(text)
        for key, texts in grouped.items():
            name = names.get((place, key))
            argument = operation.arguments[name] if name else Argument(place, key, {})
            arguments.setdefault(name or key, _value(argument, texts))

    add_texts("path", [(key, unquote(text)) for key, text in in_path.items()])
    media_type = request.headers.get("content-type", "")
    if media_type.startswith((FORM, MULTIPART)):
        add_texts("field", _form(request, media_type))
    elif request.content:
        body: Any = request.content.decode(errors="replace")
        if is_json(media_type or operation.media_type or ""):
            with suppress(ValueError, RecursionError):
                body = json.loads(body)
        if operation.has_fields and isinstance(body, dict):
            arguments = {names.get(("field", key)) or str(key): value for key, value in body.items()} | arguments
        else:
            arguments[names.get(("body", "body"), "body")] = body
    secret = api.credential_parameters() | _USUAL_CREDENTIALS
    headers = [(key, request.headers[key]) for at, key in names if at == "header" and key in request.headers]
    for place, pairs in (("query", request.url.params.multi_items()), ("header", headers)):
        add_texts(place, [(key, text) for key, text in pairs if key.lower() not in secret])
    return tool, arguments


def _form(request: httpx2.Request, media_type: str) -> list[tuple[str, str]]:
    if media_type.startswith(FORM):
        return parse_qsl(request.content.decode(errors="replace"), keep_blank_values=True)
    message = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {media_type}\r\n\r\n".encode() + request.content)
    fields = []
    for part in message.iter_parts():
        content = part.get_payload(decode=True)
        text = content.decode(errors="replace") if isinstance(content, bytes) else ""
        fields.append((str(part.get_param("name", header="content-disposition")), text))
    return fields


def _value(argument: Argument, texts: list[str]) -> Any:
    """Return the value that an argument's texts in a request stand for."""
    schema = argument.schema
    if argument.style != "json" and "array" in kinds_of(schema):
        if not argument.explode:
            texts = [part for text in texts for part in text.split(SEPARATORS.get(argument.style, ","))]
        items: Any = next((each["items"] for each in (schema, *schema.get("anyOf", [])) if "items" in each), {})
        return [_typed(text, items) for text in texts]
    values = [_typed(text, schema) for text in texts]
    return values[0] if len(values) == 1 else values


def _typed(text: str, schema: Any) -> Any:
    kinds = kinds_of(schema) if isinstance(schema, dict) else set()
    if "string" not in kinds:
        with suppress(ValueError, RecursionError):
            value = json.loads(text.lower() if text in ("True", "False") else text)
            if any(isinstance(value, _TYPES[kind]) for kind in kinds & _TYPES.keys()):
                return value
    return text
