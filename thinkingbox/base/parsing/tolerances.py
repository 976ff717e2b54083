"""Reads a tolerance, such as `0.05` or `2%`."""

from thinkingbox.base.parsing.numbers import read_number
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.effects import Tolerance


def read_tolerance(within: Node) -> Tolerance:
    text = within.text().strip()
    try:
        number = read_number(text.removesuffix("%"), whole=False)
    except ValueError as error:
        raise within.refuse(str(error)) from None
    if number <= 0:
        raise within.refuse(f"{text} must be more than zero.")
    return Tolerance(within=float(number), percent=text.endswith("%"))
