"""Compares a call's arguments or result with the part of them that a rule gives."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import tzinfo
from fractions import Fraction
from typing import Any

from pydantic import TypeAdapter, ValidationError

from thinkingbox.base.records.serialization import Json
from thinkingbox.grading.messages.phrases import has_phrase
from thinkingbox.grading.quantities import Quantity, day_of, read_quantity

BOUNDS = frozenset({"min", "max"})
CONTAINS = "contains"
_FLAG = TypeAdapter(bool)


def is_condition(names: Mapping[str, object]) -> bool:
    """Tell whether a mapping has the keys of a range or of `contains`."""
    return bool(names) and (names.keys() <= BOUNDS or names.keys() == {CONTAINS})


def value_matches(wanted: Any, actual: Any, zone: tzinfo | None = None) -> bool:
    """Tell whether a value holds what is wanted. An object may have more fields, and a list more items.

    Values are read as leniently as a tool reads them, so that no other spelling gets round a rule. `zone` is the task's.
    """
    if isinstance(wanted, dict):
        if is_condition(wanted) and any(_meets(wanted, item, zone) for item in [actual, *_items(actual)]):
            return True
        fields = _decoded(actual)
        if not isinstance(fields, dict):
            return False
        return all(value_matches(part, fields.get(name), zone) for name, part in wanted.items())
    if isinstance(wanted, list):
        items = _items(actual)
        if not wanted:
            return not items
        return all(any(value_matches(part, item, zone) for item in items) for part in wanted)
    if isinstance(actual, dict | list):
        return False
    if isinstance(wanted, bool):
        return wanted is _flag(actual)
    difference = None if _is_padded_code(wanted) else _difference(actual, wanted, zone)
    return _folded(wanted) == _folded(actual) if difference is None else difference == 0


def example_of(wanted: Any) -> Any:
    """Return a value that `wanted` matches."""
    if isinstance(wanted, dict):
        if is_condition(wanted):
            return next(iter(wanted.values()))
        return {name: example_of(part) for name, part in wanted.items()}
    return list(map(example_of, wanted)) if isinstance(wanted, list) else wanted


def _meets(condition: Json, actual: Any, zone: tzinfo | None) -> bool:
    if CONTAINS in condition:
        return isinstance(actual, str) and has_phrase(actual, str(condition[CONTAINS]), hidden=True)
    for name, bound in condition.items():
        difference = _difference(actual, bound, zone)
        if difference is None or (difference < 0 if name == "min" else difference > 0):
            return False
    return True


def _difference(actual: Any, wanted: Any, zone: tzinfo | None) -> Fraction | None:
    """Subtract one number, date or time from another, or return None if they are not alike. A date is its whole day."""
    ours, theirs = _quantity(wanted, zone), _quantity(actual, zone)
    if not ours or not theirs or ours.is_number != theirs.is_number or (ours.kind == "time") != (theirs.kind == "time"):
        return None
    if (ours.kind, theirs.kind) == ("date", "datetime"):
        theirs = day_of(theirs, zone)
    return theirs.position - ours.position


def _quantity(value: Any, zone: tzinfo | None) -> Quantity | None:
    if not isinstance(value, str):
        return read_quantity(value)
    return read_quantity(value.strip(), zone) or read_quantity(_decoded(value), zone)


def _flag(value: Any) -> bool | None:
    """Read a value as a tool reads a flag, for which 1 and "yes" are true too."""
    try:
        return _FLAG.validate_python(value.strip() if isinstance(value, str) else value)
    except ValidationError:
        return None


def _is_padded_code(value: Any) -> bool:
    """Tell whether a value is a code such as 0042, which is not the number 42."""
    return isinstance(value, str) and bool(re.fullmatch(r"0\d+", value))


def _items(value: Any) -> list[Any]:
    """Read a value as a tool reads a list, which may be sent as JSON text or as its only item."""
    decoded = _decoded(value)
    return decoded if isinstance(decoded, list) else [value]


def _decoded(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _folded(value: Any) -> str:
    return " ".join((value if isinstance(value, str) else json.dumps(value)).casefold().split())
