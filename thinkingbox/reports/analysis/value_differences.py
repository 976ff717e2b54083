"""Finds where two JSON values differ, down to the innermost part that can be paired."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

ValuePath = tuple[str | int, ...]
"""The names and indices that lead to a value inside nested objects and lists."""


@dataclass(frozen=True)
class ValueDifference:
    """One place at which two values differ. A side that lacks the value has None."""

    path: ValuePath
    """The place in the actual value."""
    expected_path: ValuePath
    """The place in the expected value, whose lists may be in another order."""
    actual: Any
    expected: Any


def value_differences(
    actual: Any, expected: Any, path: ValuePath = (), expected_path: ValuePath = ()
) -> Iterator[ValueDifference]:
    if same_value(actual, expected):
        return
    if isinstance(actual, dict) and isinstance(expected, dict):
        for name in actual | expected:
            yield from value_differences(actual.get(name), expected.get(name), (*path, name), (*expected_path, name))
    elif isinstance(actual, list) and isinstance(expected, list) and (pairs := _pair_items(actual, expected)):
        for here, there in pairs:
            yield from value_differences(actual[here], expected[there], (*path, here), (*expected_path, there))
    else:
        yield ValueDifference(path, expected_path, actual, expected)


def same_value(a: Any, b: Any) -> bool:
    """Return whether two values are equal. A number may be written as text, and true is not 1."""
    if isinstance(a, bool) or isinstance(b, bool):
        return a is b
    if isinstance(a, str) and isinstance(b, str):
        return a == b
    if isinstance(a, dict) and isinstance(b, dict):
        return all(same_value(a.get(name), b.get(name)) for name in a | b)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same_value, a, b))
    number = as_number(a)
    return bool(a == b) or (number is not None and number == as_number(b))


def as_number(value: Any) -> Decimal | None:
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _pair_items(actual: list[Any], expected: list[Any]) -> list[tuple[int, int]]:
    """Pair the indices of the items that only one list has, or return nothing if it is not clear which is which."""
    if len(actual) != len(expected):
        return []
    ours, theirs = [], list(range(len(expected)))
    for index, item in enumerate(actual):
        twin = next((other for other in theirs if same_value(item, expected[other])), None)
        if twin is None:
            ours.append(index)
        else:
            theirs.remove(twin)
    if len(ours) == 1:
        return [(ours[0], theirs[0])]
    pairs = []
    for index in ours:
        shared = {other: _shared_fields(actual[index], expected[other]) for other in theirs}
        most = max(shared.values())
        nearest = [other for other in theirs if shared[other] == most]
        if len(nearest) > 1:
            return []
        pairs.append((index, nearest[0]))
    return pairs if len({there for _, there in pairs}) == len(pairs) else []


def _shared_fields(a: Any, b: Any) -> int:
    if not (isinstance(a, dict) and isinstance(b, dict)):
        return 0
    return sum(same_value(a[name], b[name]) for name in a.keys() & b.keys())
