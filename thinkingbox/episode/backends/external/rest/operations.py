"""Reads one operation of an OpenAPI description: its tool, and where each argument goes in a request."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import openapi_pydantic as openapi
from pydantic import ValidationError

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.episode.backends.external.rest.document import Part, Unreadable
from thinkingbox.episode.backends.external.rest.schemas import SchemaConverter
from thinkingbox.episode.backends.external.rest.swagger import upgraded
from thinkingbox.models.json_fields import without
from thinkingbox.models.tool_schemas.json_schema import distinct, paragraphs, types_of, unused_name

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_RESERVED_HEADERS = {"accept", "authorization", "content-length", "content-type", "cookie", "host", "transfer-encoding"}


@dataclass(frozen=True)
class Argument:
    """Where one argument of a tool goes."""

    place: str
    """`path`, `query`, `header`, `cookie`, `field` (of the body) or `body` (all of it)."""
    name: str
    """Its name in the request."""
    schema: Json
    required: bool = False
    style: str = "form"
    """How a list or an object is written: one of OpenAPI's styles, or `json`."""
    explode: bool = True


@dataclass(frozen=True)
class Route:
    method: str
    path: str

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches the route's paths, with or without a final slash, and has a group for each placeholder."""
        literals = PLACEHOLDER.split(self.path.rstrip("/"))[::2]
        return re.compile("([^/]+)".join(map(re.escape, literals)) + "/?")


@dataclass(frozen=True)
class Operation:
    route: Route
    description: str
    arguments: Mapping[str, Argument]
    media_type: str | None = None
    """The type of the request's body, if it has one."""
    definitions: Json = field(default_factory=dict)
    takes_other_fields: bool = False

    @property
    def has_fields(self) -> bool:
        """Whether the body is an object whose properties are arguments of their own."""
        return bool(self.media_type) and all(argument.place != "body" for argument in self.arguments.values())

    def tool(self, name: str) -> ToolSpec:
        schema: Json = {"type": "object", "properties": {key: each.schema for key, each in self.arguments.items()}}
        if required := [key for key, each in self.arguments.items() if each.required]:
            schema["required"] = required
        if self.takes_other_fields:
            schema["additionalProperties"] = True
        return ToolSpec(
            name=name,
            description=sanitize_json(self.description),
            input_schema=sanitize_json(schema | self.definitions),
            writes=self.route.method not in ("GET", "HEAD"),
        )


def is_json(media_type: str) -> bool:
    return media_type.partition(";")[0].strip().lower().endswith("json")


def read_operation(route: Route, item: Part, root: Part, set_headers: Collection[str]) -> Operation:
    """Read an operation of a path item. A header in `set_headers` is the suite's, and so is no argument."""
    try:
        return _read(route, item, root, _RESERVED_HEADERS | {name.lower() for name in set_headers})
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise Unreadable(f"its {error.title} is not valid OpenAPI ({place}: {problem['msg']})") from None
    except (RecursionError, TypeError, AttributeError):
        raise Unreadable("its schemas are not valid OpenAPI, or are nested too deeply") from None


def _read(route: Route, item: Part, root: Part, hidden_headers: set[str]) -> Operation:
    if not route.path.startswith("/") or re.search(r"[?#\\]|(^|/)(\.|%2e){1,2}(/|$)", route.path, re.IGNORECASE):
        raise Unreadable("its path must start with a slash, and hold no ?, # or ..")
    part = item[route.method.lower()]
    description = paragraphs(*distinct([str(part[key].value or "").strip() for key in ("summary", "description")]))
    listed = [each.resolved() for owner in (item, part) for each in owner["parameters"].items()]
    parameters = list({(each["in"].value, each["name"].value): each for each in listed}.values())
    body = part["requestBody"].resolved()
    if root["swagger"].value:
        parameters, body = upgraded(parameters, part, root)
    converter = SchemaConverter()
    found = [_parameter(each, converter) for each in parameters]
    declared = {each.name: each for each in found if each.place == "path"}
    in_path = [
        declared.get(name) or Argument("path", name, {"type": "string"}, required=True, explode=False)
        for name in dict.fromkeys(PLACEHOLDER.findall(route.path))
    ]
    others = [each for each in found if each.place != "path"]
    others = [each for each in others if each.place != "header" or each.name.lower() not in hidden_headers]
    description = description or str(route)
    if not body["content"].entries():
        return Operation(route, description, _named([*in_path, *others]), definitions=converter.definitions)
    content: Json = {media_type: {} for media_type in body["content"].entries()}
    request_body = openapi.RequestBody.model_validate(body.value | {"content": content})
    media_type = min(request_body.content, key=_preference)
    schema = _without_null(converter.convert(body["content"][media_type]["schema"]))
    if "*" in media_type:
        media_type = "application/json"
    fields = _body_arguments(request_body, media_type, schema)
    takes_others = fields[0].place == "field" and bool(schema.get("additionalProperties"))
    arguments = _named([*in_path, *fields, *others])
    return Operation(route, description, arguments, media_type, converter.definitions, takes_others)


def _parameter(part: Part, converter: SchemaConverter) -> Argument:
    parameter = openapi.Parameter.model_validate(without(part.value, "schema", "content", "examples"))
    place = parameter.param_in.value
    content = list(part["content"].entries().values())
    schema = converter.convert(content[0]["schema"] if content else part["schema"])
    if parameter.description:
        schema["description"] = parameter.description
    style = "json" if content else parameter.style or "form"
    explode = style == "form" and place == "query" if parameter.explode is None else parameter.explode
    return Argument(place, parameter.name, schema, parameter.required or place == "path", style, explode)


def _preference(media_type: str) -> tuple[bool, ...]:
    return media_type != "application/json", not is_json(media_type), media_type != FORM, media_type != MULTIPART


def _without_null(schema: Json) -> Json:
    """Return the schema of an optional body without its choice of null, which leaving the body out already says."""
    members = [member for member in schema.get("anyOf", []) if member != {"type": "null"}]
    return without(schema, "anyOf") | members[0] if len(members) == 1 else schema


def _body_arguments(body: openapi.RequestBody, media_type: str, schema: Json) -> list[Argument]:
    is_structured = is_json(media_type) or media_type.startswith((FORM, MULTIPART))
    is_plain_object = "object" in types_of(schema) and not schema.keys() & {"anyOf", "oneOf", "allOf", "$ref"}
    if is_structured and is_plain_object and schema.get("properties"):
        required = schema.get("required", [])
        return [Argument("field", name, each, name in required) for name, each in schema["properties"].items()]
    if not is_structured:
        schema = {"type": "string", "description": f"The request's body, as {media_type}."}
    if body.description:
        schema = schema | {"description": body.description}
    return [Argument("body", "body", schema, body.required)]


def _named(arguments: list[Argument]) -> dict[str, Argument]:
    """Give each argument a name of its own. Where two share one, the later gets its place in front, as in `body_id`."""
    named: dict[str, Argument] = {}
    for argument in arguments:
        name = argument.name
        if name in named:
            prefix = "body" if argument.place == "field" else argument.place
            name = unused_name(f"{prefix}_{name}", {*named, *(other.name for other in arguments)})
        named[name] = argument
    return named
