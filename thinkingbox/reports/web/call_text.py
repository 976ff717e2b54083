"""Splits a call's arguments into pieces of text, so that a template can mark the wrong ones without building markup."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from thinkingbox.base.records.serialization import Json
from thinkingbox.reports.analysis.value_differences import ValuePath
from thinkingbox.reports.analysis.wrong_arguments import WrongArgument


@dataclass(frozen=True)
class Piece:
    kind: Literal["name", "text", "wrong", "missing"]
    text: str
    expected: str = ""
    """What a wrong or missing value should have been."""


def literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def argument_pieces(arguments: Json, wrong: Sequence[WrongArgument]) -> Iterator[Piece]:
    return _fields(arguments, (), {argument.path: argument for argument in wrong})


def _fields(fields: Json, path: ValuePath, wrong: Mapping[ValuePath, WrongArgument]) -> Iterator[Piece]:
    left_out = [str(place[-1]) for place in wrong if place[:-1] == path and place[-1] not in fields]
    for number, name in enumerate([*fields, *left_out]):
        if number:
            yield Piece("text", ", ")
        yield Piece("text", f"{literal(name)}: ") if path else Piece("name", f"{name}=")
        if name in left_out:
            yield Piece("missing", "not given", _expectation(wrong[(*path, name)]))
        else:
            yield from _value(fields[name], (*path, name), wrong)


def _value(value: Any, path: ValuePath, wrong: Mapping[ValuePath, WrongArgument]) -> Iterator[Piece]:
    if path in wrong:
        yield Piece("wrong", literal(value), _expectation(wrong[path]))
    elif not any(place[: len(path)] == path for place in wrong):
        yield Piece("text", literal(value))
    elif isinstance(value, dict):
        yield Piece("text", "{")
        yield from _fields(value, path, wrong)
        yield Piece("text", "}")
    else:
        for index, item in enumerate(value):
            yield Piece("text", ", " if index else "[")
            yield from _value(item, (*path, index), wrong)
        yield Piece("text", "]")


def _expectation(argument: WrongArgument) -> str:
    if argument.allowed:
        return f"{literal(argument.allowed.min)} to {literal(argument.allowed.max)}"
    return "no value" if argument.expected is None else literal(argument.expected)
