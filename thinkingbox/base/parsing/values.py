"""Converts a node to the type that a JSON schema asks for."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any, Self

from thinkingbox.base.cell_values import json_in_text, plain_scalar
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.date_placeholders import warn_of_missing_braces
from thinkingbox.base.parsing.dates import DateOrder, looks_like_a_date, order_shown_by, read_date, read_moment
from thinkingbox.base.parsing.numbers import ROUNDED, has_decimal_comma, read_number
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.times import read_duration, read_time
from thinkingbox.base.records.serialization import Json, sanitize_json

DECIMAL_TEXT: Json = {"type": "string", "format": "decimal"}
"""The schema of a decimal that is kept as its digits, since a float would round it."""
_BOOLEANS = dict.fromkeys("true yes y on 1".split(), True) | dict.fromkeys("false no n off 0".split(), False)
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．，", "0123456789.,")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PLAINLY_JSON = re.compile(r"true|false|null|0|-?[1-9][0-9]{0,17}|-?(0|[1-9][0-9]*)\.[0-9]+")


@dataclass(frozen=True)
class ValueReader:
    """Converts nodes to typed values, with what is known of how their column writes numbers and dates."""

    zone: tzinfo | None = None
    """The time zone for a time that names none."""
    among_commas: bool = False
    """Whether other cells of the column have a decimal comma."""
    definitions: Json | None = None
    date_order: DateOrder | None = None
    """The order of day and month that other cells of the column show."""
    clock: Clock | None = None
    """What relative dates, such as `3 days ago`, are read against."""
    in_column: bool = False
    """Whether the values are a table's cells. A tool's argument of a rarer format is sent as it was written."""

    def for_column(self, cells: Sequence[Node], schema: Json) -> Self:
        """Return the converter for one column, whose cells together show how its numbers and dates are written."""
        typing = replace(self, definitions=schema.get("$defs"), in_column=True)
        commas = any(isinstance(cell.value, str) and has_decimal_comma(cell.value) for cell in cells)
        dates = [date for cell in cells for date in typing._possible_dates(cell, schema)]
        return replace(typing, among_commas=commas, date_order=_order_of(dates))

    def _possible_dates(self, node: Node, schema: Json) -> list[Node]:
        schema = self._simplify(schema)
        if schema.get("type") == "array":
            return [date for item in _items(node) for date in self._possible_dates(item, schema.get("items", {}))]
        is_guessed = "type" not in schema and "enum" not in schema and not node.quoted
        is_date = schema.get("format") in ("date", "date-time")
        return [node] if isinstance(node.value, str) and (is_date or is_guessed) else []

    def read(self, node: Node, schema: Json | bool) -> Any:
        if isinstance(schema, dict) and "$defs" in schema and self.definitions is None:
            return replace(self, definitions=schema["$defs"]).read(node, schema)
        takes_null = node.is_null and '"null"' in json.dumps(schema)
        schema = self._simplify(schema)
        kind = schema.get("type")
        is_text = kind == "string" and "format" not in schema
        if node.is_blank or (node.is_null and (takes_null or not (is_text and node.in_sheet))):
            return None
        if "enum" in schema and all(isinstance(option, str | None) for option in schema["enum"]):
            return _choice(node, [option for option in schema["enum"] if option is not None])
        is_json_text = isinstance(node.value, str) and node.value.lstrip().startswith(("{", "["))
        if self.in_column and is_json_text and _holds_json(schema):
            return _json_in(node)
        if kind == "array":
            return [self.read(item, schema.get("items", {})) for item in _items(node)]
        if kind == "object" or (kind is None and isinstance(node.value, dict)):
            return self._object(node, schema)
        if kind is None and isinstance(node.value, list):
            return [self.read(item, {}) for item in node.value]
        with _reported_at(node):
            return self._scalar(node, kind, schema.get("format"))

    def _simplify(self, schema: Any) -> Json:
        """Return the schema with its reference resolved, and without a choice between a type and null."""
        if not isinstance(schema, dict):
            return {}
        if "$ref" in schema:
            return self._simplify((self.definitions or {}).get(schema["$ref"].rpartition("/")[2]))
        if "const" in schema:
            return schema | {"enum": [schema["const"]]}
        members = schema.get("anyOf") or schema.get("oneOf")
        if isinstance(schema.get("type"), list):
            members = [schema | {"type": kind} for kind in schema["type"]]
        if members:
            members = [
                member for member in members if member != {"type": "null"} and member != schema | {"type": "null"}
            ]
            if self.in_column and [member.get("type") for member in members] == ["number", "string"]:
                return DECIMAL_TEXT  # This is how pydantic describes a `Decimal`.
            return self._simplify(members[0]) if len(members) == 1 else {}
        return schema

    def _object(self, node: Node, schema: Json) -> Json:
        known = schema.get("properties", {})
        other = schema.get("additionalProperties")
        errors = ErrorCollector()
        parts = node.named(known, "name", errors) if known and not other else node.entries()
        filled = [name for name, part in parts.items() if not part.is_blank]
        values = dict(errors.each(lambda name: (name, self.read(parts[name], known.get(name, other) or {})), filled))
        errors.raise_any()
        return values

    def _scalar(self, node: Node, kind: str | None, form: str | None) -> Any:
        text = node.text()
        if node.in_sheet and kind != "number" and ROUNDED.fullmatch(text):
            raise ValueError(f"a spreadsheet has rounded this to {text}. Format the column as text, and type it again.")
        if kind == "boolean":
            if text.casefold() not in _BOOLEANS:
                raise ValueError(f"{text!r} must be true or false.")
            return _BOOLEANS[text.casefold()]
        if kind in ("integer", "number"):
            text = text.translate(_HALF_WIDTH)
            number = read_number(text, whole=kind == "integer", among_commas=self.among_commas)
            if kind == "integer" or text.lstrip("-").isdecimal():
                return int(number)
            return plain_scalar(number) if form == "decimal" else float(number)
        if self.in_column and form == "decimal":
            return format(read_number(text.translate(_HALF_WIDTH), whole=False, among_commas=self.among_commas), "f")
        if self.in_column and form == "hex-uuid":
            return text.replace("-", "").lower() if _UUID.fullmatch(text) else text
        if self.in_column and form in ("time", "duration"):
            return plain_scalar(read_time(text.strip()) if form == "time" else read_duration(text.strip()))
        if self.clock and form in ("date", "date-time"):
            text = self.clock.read(text)
        elif self.clock:
            warn_of_missing_braces(node)
        if form == "date":
            return read_date(text, self.date_order).isoformat()
        if form == "date-time":
            moment = read_moment(text, self.date_order)
            return moment.replace(tzinfo=moment.tzinfo or self.zone).isoformat()
        return text if kind or node.quoted else _guess(text, self.date_order)


def _order_of(dates: Iterable[Node]) -> DateOrder | None:
    first: dict[DateOrder, Node] = {}
    for node in dates:
        order = order_shown_by(node.text())
        if order is None:
            continue
        first.setdefault(order, node)
        if len(first) > 1:
            other_order, other = next(iter(first.items()))
            raise node.refuse(
                f"{node.value} has the {order}, and {other.value} on line {other.line} has the {other_order}. "
                "Write the column's dates as YYYY-MM-DD."
            )
    return next(iter(first), None)


def _guess(text: str, order: DateOrder | None) -> Any:
    """Convert a value that has no schema.

    It stays text unless it is plain JSON, a spreadsheet's TRUE or FALSE, or a date.
    """
    if text in ("True", "TRUE", "False", "FALSE"):
        return text.lower() == "true"
    if _PLAINLY_JSON.fullmatch(text):
        return json.loads(text)
    if looks_like_a_date(text) and not re.match(r"\d{4}-", text):
        return read_moment(text, order).isoformat() if ":" in text else read_date(text, order).isoformat()
    return text


def _holds_json(schema: Json) -> bool:
    """Whether a schema is for JSON data that is more than a list of plain values."""
    if schema.get("type") == "object" or schema.get("format") == "json":
        return True
    items = schema.get("items")
    return items == {} or (isinstance(items, dict) and items.get("type") in ("object", "array"))


def _json_in(node: Node) -> Any:
    data = json_in_text(node.text())
    if data is None:
        raise node.refuse(f"{node.text()[:60]} is not valid JSON. Its names and texts need double quotes.")
    return sanitize_json(data)


def _choice(node: Node, options: list[str]) -> str:
    option = match_name(node.text(), options)
    if option is None:
        raise node.error(unknown_name_message(node.name or "value", node.text(), options))
    return option


def _items(node: Node) -> list[Node]:
    """Return a list's items. A CSV cell holds a list as JSON, or with commas, semicolons or bars between the items."""
    if not (node.in_sheet and isinstance(node.value, str)):
        return node.items()
    parts = re.split(r"[,;|]", node.value)
    with suppress(ValueError, RecursionError):
        listed = json.loads(node.value)
        if isinstance(listed, list):
            parts = [str(item) for item in listed]
    return [replace(node, value=part.strip()) for part in parts if part.strip()]


@contextmanager
def _reported_at(node: Node) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise node.refuse(str(error)) from None


def read_flag(node: Node | None) -> bool:
    return node is not None and bool(ValueReader().read(node, {"type": "boolean"}))


def read_texts(node: Node | None) -> list[str]:
    return [item.text().strip() for item in node.items() if not item.is_blank] if node else []


def require_format(document: Node, known: int) -> None:
    """Check a document's `format`. Do this before checking its keys, since a later format may have others."""
    node = document.entries().get(match_name("format", document.entries()) or "")
    if node and node.text() not in (str(known), f"{known}.0"):
        raise node.error(f"The file has format {node.text()}, and this thinkingbox reads {known}.")
