"""Gives a node the type that a JSON schema asks for."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

from thinkingbox.errors import unknown
from thinkingbox.records.data import Json
from thinkingbox.typed.dates import looks_like_a_date, read_date, read_moment
from thinkingbox.typed.nodes import Node, spelling_of
from thinkingbox.typed.numbers import ROUNDED, read_number

_FLAGS = dict.fromkeys("true yes y on 1".split(), True) | dict.fromkeys("false no n off 0".split(), False)
_PLAINLY_JSON = re.compile(r"true|false|null|0|-?[1-9][0-9]{0,17}|-?(0|[1-9][0-9]*)\.[0-9]+")


@dataclass(frozen=True)
class Typing:
    zone: tzinfo | None = None
    """Of a time that names none."""
    among_commas: bool = False
    """Other cells of the column have a decimal comma."""
    definitions: Json | None = None

    def read(self, node: Node, schema: Json | bool) -> Any:
        if isinstance(schema, dict) and "$defs" in schema and self.definitions is None:
            return replace(self, definitions=schema["$defs"]).read(node, schema)
        takes_null, schema = '"null"' in json.dumps(schema), self._plain(schema)
        kind, is_text = schema.get("type"), schema.get("type") == "string" and "format" not in schema
        if node.is_blank or (node.is_null and (takes_null or not (is_text and node.in_sheet))):
            return None
        if "enum" in schema and all(isinstance(option, str | None) for option in schema["enum"]):
            return _choice(node, [option for option in schema["enum"] if option is not None])
        if kind == "array":
            return [self.read(item, schema.get("items", {})) for item in _items(node)]
        if kind == "object" or (kind is None and isinstance(node.value, dict)):
            return self._object(node, schema)
        if kind is None and isinstance(node.value, list):
            return [self.read(item, {}) for item in node.value]
        with _blamed_on(node):
            return self._scalar(node, kind, schema.get("format"))

    def _plain(self, schema: Any) -> Json:
        """With no reference, and no choice between a type and null."""
        if not isinstance(schema, dict):
            return {}
        if "$ref" in schema:
            return self._plain((self.definitions or {}).get(schema["$ref"].rpartition("/")[2]))
        if "const" in schema:
            return schema | {"enum": [schema["const"]]}
        members = schema.get("anyOf") or schema.get("oneOf")
        if isinstance(kinds := schema.get("type"), list):
            members = [schema | {"type": kind} for kind in kinds]
        if members:
            members = [
                member for member in members if member != {"type": "null"} and member != schema | {"type": "null"}
            ]
            return self._plain(members[0]) if len(members) == 1 else {}
        return schema

    def _object(self, node: Node, schema: Json) -> Json:
        known = schema.get("properties", {})
        parts = node.named(known, "name") if known and not schema.get("additionalProperties") else node.entries()
        other = schema.get("additionalProperties")
        return {
            name: self.read(part, known.get(name, other) or {}) for name, part in parts.items() if not part.is_blank
        }

    def _scalar(self, node: Node, kind: str | None, form: str | None) -> Any:
        text = node.text()
        if node.in_sheet and kind != "number" and ROUNDED.fullmatch(text):
            raise ValueError(f"a spreadsheet has rounded this to {text}. Format the column as text, and type it again.")
        if kind == "boolean":
            if text.casefold() not in _FLAGS:
                raise ValueError(f"{text!r} must be true or false.")
            return _FLAGS[text.casefold()]
        if kind in ("integer", "number"):
            number = read_number(text, whole=kind == "integer", among_commas=self.among_commas)
            return int(number) if kind == "integer" or text.lstrip("-").isdecimal() else float(number)
        if form == "date":
            return read_date(text).isoformat()
        if form == "date-time":
            moment = read_moment(text)
            return moment.replace(tzinfo=moment.tzinfo or self.zone).isoformat()
        return text if kind or node.quoted else _guess(text)


def _guess(text: str) -> Any:
    """With no type to go by, only what JSON would write in just this way is more than text, and a spreadsheet's TRUE."""
    if text in ("True", "TRUE", "False", "FALSE"):
        return text.lower() == "true"
    if _PLAINLY_JSON.fullmatch(text):
        return json.loads(text)
    if looks_like_a_date(text) and not re.match(r"\d{4}-", text):
        return read_moment(text).isoformat() if ":" in text else read_date(text).isoformat()
    return text


def _choice(node: Node, options: list[str]) -> str:
    if (option := spelling_of(node.text(), options)) is None:
        raise node.error(unknown(node.name or "value", node.text(), options))
    return option


def _items(node: Node) -> list[Node]:
    """One cell holds a list as JSON, or with commas, semicolons or bars between the items."""
    if not (node.in_sheet and isinstance(node.value, str)):
        return node.items()
    parts = re.split(r"[,;|]", node.value)
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(node.value), list):
            parts = [str(item) for item in listed]
    return [replace(node, value=part.strip()) for part in parts if part.strip()]


@contextmanager
def _blamed_on(node: Node) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise node.refuse(str(error)) from None


def flag(node: Node | None) -> bool:
    return node is not None and bool(Typing().read(node, {"type": "boolean"}))


def texts(node: Node | None) -> list[str]:
    return [item.text().strip() for item in node.items() if not item.is_blank] if node else []


def require_format(document: Node, known: int) -> None:
    """Before its keys are checked, since a later format may have others."""
    node = document.entries().get(spelling_of("format", document.entries()) or "")
    if node and node.text() not in (str(known), f"{known}.0"):
        raise node.error(f"It has format {node.text()}, and this thinkingbox reads {known}.")
