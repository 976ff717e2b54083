"""Reads the two ends of a range, from `min` and `max` or from `within`."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, time
from fractions import Fraction
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.dates import read_moment
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.tolerances import read_tolerance
from thinkingbox.grading.quantities import (
    SECONDS_A_DAY,
    SECONDS_AN_HOUR,
    Quantity,
    position_of,
    read_quantity,
    written_like,
)
from thinkingbox.grading.restating import is_in_cents
from thinkingbox.suites.folder.task_files.right_answers.allowances import Allowance

_CENT = Fraction(1, 100)
_SECONDS = {"minute": 60, "hour": SECONDS_AN_HOUR, "day": SECONDS_A_DAY, "week": 7 * SECONDS_A_DAY}
_DURATION = re.compile(rf"(\d{{1,4}}) *({'|'.join(_SECONDS)})s?", re.IGNORECASE | re.ASCII)

_ReadValue = Callable[[Node], Any]


@dataclass(frozen=True)
class Bounds:
    """A range, as positions on a line."""

    reference: Quantity
    """The value that the step has."""
    low: Fraction
    high: Fraction
    grain: Fraction


def read_bounds(allowance: Allowance, read_value: _ReadValue) -> Bounds:
    """`read_value` gives a node the type of the argument."""
    value = allowance.argument.value
    reference = read_quantity(value)
    if reference is None:
        raise allowance.node.refuse(
            f"a range is for a number, or a date or time such as 2027-03-10 or 14:30. For {value!r}, use `one_of`."
        )
    grain = _grain(allowance, reference, read_value)
    if "within" in allowance.parts:
        bounds = _around(reference, grain, allowance.parts["within"])
    else:
        bounds = _between(allowance, reference, grain, read_value)
    try:
        low, high = (written_like(value, end) for end in (bounds.low, bounds.high))
    except OverflowError:
        raise allowance.node.refuse("this range goes past the end of the calendar.") from None
    if bounds.low >= bounds.high:
        raise allowance.node.refuse(f"from {low} to {high} leaves no choice.")
    if not bounds.low <= reference.position <= bounds.high:
        raise allowance.node.refuse(f"the step's own value, {value}, is not from {low} to {high}.")
    return bounds


def names_a_whole_day(node: Node, moment: datetime) -> bool:
    """Tell `2027-03-12` or `tomorrow` from a time of day, given the moment that it was read as."""
    return ":" not in node.text() and moment.time() == time()


def _grain(allowance: Allowance, reference: Quantity, read_value: _ReadValue) -> Fraction:
    """Return the usual distance between two values of the argument: a cent, 1, a minute or a day."""
    if not reference.is_number:
        return Fraction(SECONDS_A_DAY if reference.kind == "date" else _SECONDS["minute"])
    try:
        read_value(replace(allowance.node, value="0.5"))
    except InputError:  # The argument takes only whole numbers.
        return Fraction(1)
    return min(reference.grain, Fraction(1) if is_in_cents(allowance.name) else _CENT)


def _around(reference: Quantity, grain: Fraction, within: Node) -> Bounds:
    if reference.is_number:
        tolerance = read_tolerance(within)
        margin = position_of(tolerance.margin(float(reference.position)))
        if grain < 1 and not tolerance.percent:
            grain = min(grain, Quantity("number", margin).grain)
    elif found := _DURATION.fullmatch(within.text().strip()):
        margin = Fraction(int(found[1]) * _SECONDS[found[2].lower()])
    else:
        raise within.refuse(f"{within.text()!r} must be a length of time, such as 30 minutes, 2 hours or 3 days.")
    margin = math.floor(margin / grain) * grain
    low, high = reference.position - margin, reference.position + margin
    if reference.kind == "time":
        low, high = max(low, Fraction(0)), min(high, SECONDS_A_DAY - grain)
    return Bounds(reference, low, high, grain)


def _between(allowance: Allowance, reference: Quantity, grain: Fraction, read_value: _ReadValue) -> Bounds:
    parts = allowance.parts
    if "max" not in parts:
        raise allowance.node.refuse("give `max` too.")
    if "min" not in parts and not (reference.is_number and reference.position > 0):
        raise allowance.node.refuse("give `min` too. It can be left out only for a number above zero.")
    ends = {key: _end(node, read_value(node), allowance.argument.value) for key, node in parts.items()}
    if reference.is_number:
        grain = min(grain, *(end.grain for end in ends.values()))
    high = ends["max"].position
    if ends["max"].kind == "date":  # "To Friday" includes all of Friday.
        high += SECONDS_A_DAY - grain
    return Bounds(reference, ends["min"].position if "min" in ends else grain, high, grain)


def _end(node: Node, value: Any, example: Any) -> Quantity:
    """Read `min` or `max`. Its kind is `date` if it names a whole day."""
    reference, end = read_quantity(example), read_quantity(value)
    if reference and reference.kind in ("date", "datetime"):
        try:
            moment = datetime.fromisoformat(value) if end and not end.is_number else read_moment(str(value))
        except ValueError as error:
            raise node.refuse(str(error)) from None
        is_day = names_a_whole_day(node, moment)
        if is_day or reference.kind == "datetime":
            zone = moment.tzinfo or datetime.fromisoformat(example).tzinfo
            return Quantity("date" if is_day else "datetime", position_of(moment.replace(tzinfo=zone).isoformat()))
    elif reference and end and (end.kind == reference.kind or (end.is_number and reference.is_number)):
        return end
    raise node.refuse(f"{node.text()!r} must be a value like the step's own, {example}.")
