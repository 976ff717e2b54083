"""The filters and the text search of `search_records`. They run in Python, since SQLite ignores case only in ASCII."""

import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, get_origin

from pydantic import TypeAdapter, ValidationError

from thinkingbox.base.cell_values import DURATION
from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.text import join_text
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.tables import Table, to_json_data, unwrap

_FILTER = re.compile(r"(\w+)\s*(>=|<=|!=|<>|==|=|>|<)(?![<>=])(.*)", re.DOTALL)
_OTHER_SPELLINGS = {"==": "=", "<>": "!="}
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MAGNITUDES: dict[type, Callable[[Any], Any]] = {
    Decimal: lambda cell: Decimal(str(cell)),
    timedelta: DURATION.validate_python,
}
"""How to read the types whose stored form does not sort by size."""
_QUOTES = "\"'"


@dataclass(frozen=True)
class Filter:
    """A test of one column, such as `status=open`."""

    column: str
    comparison: str
    value: Any
    """The value as JSON data, with text in lower case. None stands for no value."""
    is_list: bool
    magnitude: Callable[[Any], Any] | None = None

    @classmethod
    def parse(cls, table: type[Table], written: str) -> "Filter":
        """Read a filter. One that could never match is refused, since its empty list would look like a real answer."""
        parts = _FILTER.fullmatch(written.strip())
        if not parts:
            raise Refusal(f'{written!r} is not a filter. Write a field, a comparison and a value, as in "status=open".')
        column, comparison, text = parts[1], _OTHER_SPELLINGS.get(parts[2], parts[2]), _unquoted(parts[3].strip())
        if column not in table.model_fields:
            unknown = unknown_name_message("field", column, table.model_fields, " ").strip()
            raise Refusal(join_text([unknown, f"The fields are {', '.join(table.model_fields)}."]))
        is_list = _is_list(table, column)
        if is_list and comparison in _ORDERINGS:
            raise Refusal(f"{column} is a list, so it can be tested only with = (holds) or != (does not hold).")
        if text.lower() in ("", "null"):
            if comparison in _ORDERINGS:
                raise Refusal(f"{written!r} needs a value. Only = and != can test for none.")
            return cls(column, comparison, None, is_list)
        if comparison in _ORDERINGS and (magnitude := _MAGNITUDES.get(unwrap(table.model_fields[column])[0])):
            return cls(column, comparison, _value_for(table, column, text), is_list, magnitude)
        return cls(column, comparison, _folded(text if is_list else _value_for(table, column, text)), is_list)

    def passes(self, cell: Any) -> bool:
        """Test a cell as SQLite stores it."""
        if self.comparison in _ORDERINGS:
            read = self.magnitude or _folded
            return cell is not None and _ORDERINGS[self.comparison](read(cell), read(self.value))
        if self.is_list:
            items = [str(item).casefold() for item in json.loads(cell or "[]")]
            matches = not items if self.value is None else self.value in items
        else:
            matches = cell in (None, "") if self.value is None else _folded(cell) == self.value
        return matches == (self.comparison == "=")


def search_words(text: str) -> list[str]:
    """Return the words of a text search, in lower case and without the quotes around them."""
    words = (word.strip(_QUOTES) for word in text.casefold().replace(",", " ").split())
    return list(dict.fromkeys(filter(None, words)))


def searchable_text(table: type[Table], columns: list[str]) -> Callable[[tuple[Any, ...]], str]:
    """Return a function that joins a row's stored cells into the lower-case text that words are looked for in."""
    lists = [_is_list(table, column) for column in columns]

    def text_of(cells: tuple[Any, ...]) -> str:
        parts: list[Any] = []
        for cell, is_list in zip(cells, lists, strict=True):
            if cell is not None:
                parts += json.loads(cell) if is_list else [cell]
        return " ".join(map(str, parts)).casefold()

    return text_of


def _is_list(table: type[Table], column: str) -> bool:
    kind = unwrap(table.model_fields[column])[0]
    return (get_origin(kind) or kind) is list


def _value_for(table: type[Table], column: str, text: str) -> Any:
    try:
        return to_json_data(TypeAdapter(unwrap(table.model_fields[column])[0]).validate_python(text))
    except (ValueError, OverflowError) as error:
        problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise Refusal(f"{column} cannot be {text!r}: {problem}.") from None


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in _QUOTES:
        return text[1:-1]
    return text


def _folded(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value
