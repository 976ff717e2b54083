"""A range of right values for an argument, and the cells of the expected state that follow that value."""

from typing import Any

from thinkingbox.base.records.serialization import Record

JsonPath = list[str | int]
"""The names and indices that lead to a value inside nested objects and lists."""


class ArgumentPlace(Record):
    """An argument of one step of a solution."""

    step: int
    """The step's index."""
    path: JsonPath


class Range(Record):
    """The numbers, dates or times that are right for an argument. Values are written as the argument takes them."""

    name: str
    places: list[ArgumentPlace]
    """The arguments that hold the value. There are several if later steps must repeat it."""
    min: Any
    max: Any
    grain: str
    """The smallest difference between two values, as a fraction. For dates and times it is in seconds."""
    played: list[Any]
    """The lowest and the highest value with which the steps were played. A server may refuse a time at the very end."""


class FollowingCell(Record):
    """A cell of the expected state that rises or falls in proportion to one or more ranges' values."""

    table: str
    key: str
    path: JsonPath
    """The column, and then the way to the value if the cell holds JSON."""
    ends: dict[str, list[Any]]
    """By the name of each range that it follows, what the cell holds after that range's two `played` values."""
    grain: str
    """The smallest difference between two values of the cell, as a fraction."""
    rounded: bool = False
    """Whether the server may round the value on its way into the cell, as it does a tax."""
