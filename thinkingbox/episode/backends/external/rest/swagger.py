"""Rewrites the parameters of a Swagger 2.0 operation as OpenAPI 3 has them."""

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.rest.document import Part

_STYLES = {"ssv": "spaceDelimited", "pipes": "pipeDelimited"}
_OF_THE_PARAMETER = ("name", "in", "required", "description")


def upgraded(parameters: list[Part], operation: Part, root: Part) -> tuple[list[Part], Part]:
    """Return the operation's parameters and its request body."""
    consumes = operation["consumes"].value or root["consumes"].value or []
    others = []
    body = operation.beside(None)
    fields = [each for each in parameters if each["in"].value == "formData"]
    for each in parameters:
        if each["in"].value == "body":
            content = {kind: {"schema": each["schema"].value} for kind in consumes or ["application/json"]}
            body = each.beside({"required": each["required"].value is True, "content": content})
        elif each not in fields:
            others.append(each.beside(_parameter(each.value)))
    if fields:
        has_file = any(field["type"].value == "file" for field in fields)
        is_multipart = has_file or consumes == ["multipart/form-data"]
        required = [field["name"].value for field in fields if field["required"].value is True]
        schema = {"properties": {field["name"].value: field.value for field in fields}, "required": required}
        kind = "multipart/form-data" if is_multipart else "application/x-www-form-urlencoded"
        body = operation.beside({"required": bool(required), "content": {kind: {"schema": schema}}})
    return others, body


def _parameter(old: Json) -> Json:
    new = {name: old[name] for name in _OF_THE_PARAMETER if name in old}
    new["schema"] = old.get("schema") or {name: value for name, value in old.items() if name not in _OF_THE_PARAMETER}
    listing = old.get("collectionFormat", "csv")
    return new | {"explode": listing == "multi", "style": _STYLES.get(listing)}
