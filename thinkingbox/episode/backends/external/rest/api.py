"""A REST API's operations, each under the name of its tool."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

import openapi_pydantic as openapi
from pydantic import ValidationError

from thinkingbox.base.records.events import END_CONVERSATION, MESSAGE_USER
from thinkingbox.episode.backends.external.rest.document import Part, Unreadable
from thinkingbox.episode.backends.external.rest.operations import PLACEHOLDER, Operation, Route, read_operation
from thinkingbox.models.tool_schemas.json_schema import unused_name

_METHODS = ("get", "post", "put", "patch", "delete")


class RestApi:
    def __init__(self, description: Part, set_headers: Collection[str] = ()) -> None:
        self._root = description
        self.operations: dict[str, Operation] = {}
        self.unreadable: dict[str, str] = {}
        """Why each of the other operations cannot be a tool, by the name that it would have."""
        items: dict[Route, Part] = {}
        for path, written in description["paths"].entries().items():
            try:
                item = written.resolved()
            except Unreadable as problem:
                self.unreadable[path] = f"{path} cannot be used: {problem}."
                continue
            if not path.startswith("x-"):
                items |= {Route(key.upper(), path): item for key in item.entries() if key in _METHODS}
        ids = {route: item[route.method.lower()]["operationId"].value for route, item in items.items()}
        for route, name in _tool_names(ids).items():
            try:
                self.operations[name] = read_operation(route, items[route], description, set_headers)
            except Unreadable as problem:
                self.unreadable[name] = f"{name} ({route}) cannot be a tool: {problem}."

    def rename(self, names: Mapping[str, str]) -> None:
        """Give operations other names. An operation that had one of the new names gets a number."""
        renamed = {new: self.operations[old] for new, old in names.items()}
        for name, operation in self.operations.items():
            if name not in names.values():
                renamed[unused_name(name, set(renamed))] = operation
        self.operations = renamed

    def match(self, method: str, path: str) -> tuple[str, dict[str, str]] | None:
        """Return the tool that a request is for, and the text of its path's placeholders.

        As OpenAPI says, `/users/me` wins over `/users/{id}`.
        """
        matches = []
        for name, operation in self.operations.items():
            route = operation.route
            found = route.pattern.fullmatch(path) if route.method == method else None
            if found:
                values = dict(zip(PLACEHOLDER.findall(route.path), found.groups(), strict=True))
                is_inexact = route.path.endswith("/") != path.endswith("/")
                matches.append((sum(map(len, values.values())), is_inexact, name, values))
        if not matches:
            return None
        _, _, name, values = min(matches, key=lambda each: each[:2])
        return name, values

    @property
    def title(self) -> str:
        return " ".join(str(self._root["info"]["title"].value or "").split())

    @property
    def base_path(self) -> str:
        """The path that the description puts before every operation's. It is only ever shown to the user."""
        if not self._root["servers"].items():
            return str(self._root["basePath"].value or "").rstrip("/")
        first = self._root["servers"].items()[0]
        defaults = {name: str(each["default"].value) for name, each in first["variables"].entries().items()}
        url = PLACEHOLDER.sub(lambda found: defaults.get(found[1], ""), str(first["url"].value or ""))
        try:
            path = urlsplit(url).path.rstrip("/")
        except ValueError:
            return ""
        return path if path.startswith("/") else ""

    def credential_header(self) -> tuple[str, str] | None:
        """Return the header that the API takes credentials in, and the word before them, such as `Bearer`."""
        found = []
        for scheme in self._security_schemes():
            if scheme.type == "apiKey" and scheme.security_scheme_in == "header" and scheme.name:
                found.append((scheme.name, ""))
            elif scheme.type in ("http", "basic", "oauth2", "openIdConnect"):
                word = "Basic" if scheme.type == "basic" else (scheme.scheme or "bearer").capitalize()
                found.append(("Authorization", word))
        return min(found, key=lambda header: header[1] == "Basic", default=None)

    def credential_parameters(self) -> set[str]:
        """Return the names of the query parameters and headers that the API takes credentials in, in lower case."""
        return {scheme.name.lower() for scheme in self._security_schemes() if scheme.type == "apiKey" and scheme.name}

    def _security_schemes(self) -> Iterator[openapi.SecurityScheme]:
        declared = self._root["components"]["securitySchemes"].entries() or self._root["securityDefinitions"].entries()
        for part in declared.values():
            with suppress(Unreadable, ValidationError):
                written = part.resolved().entries()
                yield openapi.SecurityScheme.model_validate(
                    {key: written[key].value for key in written.keys() & {"type", "name", "in", "scheme"}}
                )


def _tool_names(ids: Mapping[Route, object]) -> dict[Route, str]:
    """Name each operation as every provider allows: by its `operationId`, or else by its method and path."""
    full = {route: _identifier(str(given or "")) or _name_from(route) for route, given in ids.items()}
    short = {route: _without_fastapi_suffix(str(ids[route] or ""), route) or name for route, name in full.items()}
    uses = Counter(short.values())
    names: dict[Route, str] = {}
    taken = {END_CONVERSATION, MESSAGE_USER}
    for route in ids:
        names[route] = unused_name(short[route] if uses[short[route]] == 1 else full[route], taken)
        taken.add(names[route])
    return names


def _identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_-")
    return f"_{name}" if name[:1].isdigit() else name


def _name_from(route: Route) -> str:
    return _identifier(route.method.lower() + PLACEHOLDER.sub(r"by_\1", route.path))


def _without_fastapi_suffix(operation_id: str, route: Route) -> str:
    """Return `get_order` for FastAPI's `get_order_orders__id__get`, and nothing for an id of another form."""
    suffix = re.sub(r"\W", "_", f"{route.path}_{route.method.lower()}")
    return _identifier(operation_id.removesuffix(suffix)) if operation_id.endswith(suffix) else ""
