"""Compares a call's arguments or result with the part of them that a rule gives."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.grading.messages.phrases import has_phrase
from thinkingbox.grading.quantities import Quantity, read_quantity

BOUNDS = frozenset({"min", "max"})
CONTAINS = "contains"


def is_condition(names: Mapping[str, object]) -> bool:
    """Tell whether a mapping has the keys of a range or of `contains`."""
    return bool(names) and (names.keys() <= BOUNDS or names.keys() == {CONTAINS})


def value_matches(wanted: Any, actual: Any) -> bool:
    """Tell whether a value holds what is wanted. An object may have more fields, and a list more items.

    Values are read as leniently as a tool reads them, so that no other spelling gets round a rule.
    """
    if isinstance(wanted, dict):
        if is_condition(wanted) and not isinstance(actual, dict):
            items = actual if isinstance(actual, list) else [actual]
            if any(_meets(wanted, item) for item in items):
                return True
        fields = _decoded(actual)
        return isinstance(fields, dict) and all(value_matches(part, fields.get(name)) for name, part in wanted.items())
    if isinstance(wanted, list):
        decoded = _decoded(actual)
        items = decoded if isinstance(decoded, list) else [actual]
        if not wanted:
            return not items
        return all(any(value_matches(part, item) for item in items) for part in wanted)
    if isinstance(actual, dict | list):
        return False
    ours, theirs = _quantity(wanted), _quantity(actual)
    if ours and theirs and not _is_padded_code(wanted):
        return ours.is_number == theirs.is_number and ours.position == theirs.position
    return _folded(wanted) == _folded(actual)


def example_of(wanted: Any) -> Any:
    """Return a value that `wanted` matches."""
    if isinstance(wanted, dict):
        if is_condition(wanted):
            return next(iter(wanted.values()))
        return {name: example_of(part) for name, part in wanted.items()}
    return list(map(example_of, wanted)) if isinstance(wanted, list) else wanted


def _meets(condition: Json, actual: Any) -> bool:
    if CONTAINS in condition:
        return isinstance(actual, str) and has_phrase(actual, str(condition[CONTAINS]), hidden=True)
    found = _quantity(actual)
    for name, value in condition.items():
        bound = _quantity(value)
        if not found or not bound or found.is_number != bound.is_number:
            return False
        is_outside = found.position < bound.position if name == "min" else found.position > bound.position
        if is_outside:
            return False
    return True


def _quantity(value: Any) -> Quantity | None:
    if not isinstance(value, str):
        return read_quantity(value)
    return read_quantity(value.strip()) or read_quantity(_decoded(value))


def _is_padded_code(value: Any) -> bool:
    """Tell whether a value is a code such as 0042, which is not the number 42."""
    return isinstance(value, str) and bool(re.fullmatch(r"0\d+", value))


def _decoded(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _folded(value: Any) -> str:
    return " ".join((value if isinstance(value, str) else json.dumps(value)).casefold().split())
