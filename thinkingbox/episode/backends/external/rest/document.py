"""Loads an OpenAPI description, and resolves its references. No address that it holds is ever requested."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import httpx2
import yaml
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from thinkingbox.base.errors import InputError
from thinkingbox.base.network import client_options, connection_advice
from thinkingbox.base.records.serialization import Json

MAX_BYTES = 50_000_000
_DOWNLOAD_TIMEOUT = 60
_MAX_HOPS = 32
_YAML = "tag:yaml.org,2002:"


class Unreadable(Exception):
    """A part of the description cannot be used. The other operations still can."""


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads YAML 1.2, as OpenAPI asks. In YAML 1.1, `no` is false, `12:30` is 750, and a date is not JSON."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_YAML + _tag, re.compile(rf"(?:{_pattern})\Z"), None)
_Loader.add_constructor(f"{_YAML}timestamp", yaml.SafeLoader.construct_yaml_str)


def is_url(text: str) -> bool:
    return bool(re.match(r"https?://\S+$", text))


@dataclass(frozen=True)
class Part:
    """A value in a description, with the address of its file, which relative references start from."""

    value: Any
    uri: str
    registry: Registry[Any]

    def __getitem__(self, name: str) -> Self:
        return self.beside(self.value.get(name) if isinstance(self.value, dict) else None)

    def beside(self, value: Any) -> Self:
        """Return another value of the same file."""
        return type(self)(value, self.uri, self.registry)

    def entries(self) -> dict[str, Self]:
        if not isinstance(self.value, dict):
            return {}
        return {str(name): self.beside(value) for name, value in self.value.items()}

    def items(self) -> list[Self]:
        return [self.beside(value) for value in self.value] if isinstance(self.value, list) else []

    @property
    def reference(self) -> str | None:
        """The full address that this part's `$ref` names, if it has one."""
        written = self["$ref"].value
        if not isinstance(written, str):
            return None
        is_local = written.startswith("#") or (self.uri.startswith("file:") and not re.match(r"\w+:|[/\\]", written))
        if not is_local:
            raise Unreadable(f"it refers to {written}, which is never fetched. Bundle the description into one file")
        return urljoin(self.uri, written)

    def target(self) -> Self:
        """Return what this part's `$ref` names."""
        reference = str(self.reference)
        try:
            found = self.registry.resolver().lookup(reference).contents
        except (Unresolvable, TypeError, ValueError) as error:
            cause = getattr(error.__cause__, "__cause__", None)
            detail = f" {cause}".removesuffix(".") if isinstance(cause, InputError) else ""
            raise Unreadable(f"it refers to {self['$ref'].value}, which is not there.{detail}".rstrip(".")) from None
        return type(self)(found, urldefrag(reference).url, self.registry)

    def resolved(self) -> Self:
        """Follow references until a part that is not one."""
        part = self
        for _ in range(_MAX_HOPS):
            if part.reference is None:
                return part
            part = part.target()
        raise Unreadable(f"{self['$ref'].value} leads back to itself")


def read_description(file: Path) -> Part:
    return _root(_read_file(file), file.resolve().as_uri(), str(file))


def download_description(url: str, headers: Mapping[str, str], name: str) -> Part:
    """Fetch a description. `name` is what errors call its address, which may hold a secret."""
    data = bytearray()
    try:
        with (
            httpx2.Client(timeout=_DOWNLOAD_TIMEOUT, **client_options(url)) as client,
            client.stream("GET", url, headers=headers) as response,
        ):
            if not response.is_success:
                advice = " Give the address that it redirects to." if response.is_redirect else ""
                raise InputError(f"{name} answers HTTP {response.status_code} {response.reason_phrase}.{advice}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    break
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        words = str(error) or type(error).__name__
        raise InputError(f"Cannot fetch {name}: {words}{connection_advice(url, error)}.") from None
    return _root(_parse(bytes(data), name), "https://description.invalid/", name)


def _read_file(file: Path) -> Any:
    try:
        with file.open("rb") as stream:
            return _parse(stream.read(MAX_BYTES + 1), str(file))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def _parse(data: bytes, name: str) -> Any:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}, has a character in another encoding. Save it as UTF-8.") from None
    if text.lstrip().startswith("<"):
        raise InputError(f"{name} is a web page. Give the JSON or YAML that it shows, such as /openapi.json.")
    try:
        if text.lstrip().startswith("{") and not name.endswith((".yaml", ".yml")):
            return json.loads(text)
        return yaml.load(text, _Loader)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: This is not valid JSON: {error.msg}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{name}, line {line}: This is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise InputError(f"{name} is neither JSON nor YAML.") from None


def _root(document: Any, uri: str, name: str) -> Part:
    fields: Json = document if isinstance(document, dict) else {}
    version = str(fields.get("openapi") or fields.get("swagger") or "")
    if not version:
        raise InputError(f"{name} is not an OpenAPI description: it has no key `openapi` or `swagger`.")
    if not re.match(r"2\.0|3\.", version):
        raise InputError(f"{name} has version {version}. thinkingbox reads OpenAPI 3 and Swagger 2.0.")

    @cache
    def other_file(address: str) -> Resource[Any]:
        return Resource.opaque(_read_file(Path(url2pathname(urlsplit(address).path))))

    registry: Registry[Any] = Registry(retrieve=other_file)  # type: ignore[call-arg]
    return Part(document, uri, registry.with_resource(uri, Resource.opaque(document)))
