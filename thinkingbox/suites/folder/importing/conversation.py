"""A recorded conversation, in one form for all the formats that it may have come in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from thinkingbox.base.error_lists import LineError
from thinkingbox.base.records.serialization import Json, canonical_json

ATTACHMENT = "[attachment]"
"""Stands for an image, a sound or a file in a message."""
WORD = re.compile(r"[\w-]+")


@dataclass(frozen=True)
class Place:
    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"

    def error(self, cause: str) -> LineError:
        return LineError(self.file, self.line, cause)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "agent"]
    text: str


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    arguments: Json
    result: Any = None
    """What the tool returned, as data if it was JSON. None if the recording does not say."""
    failed: bool = False


@dataclass(frozen=True)
class Result:
    """A tool's result that has not been paired with its call yet."""

    call_id: str
    value: Any
    failed: bool = False


Item = Message | Call | Result


@dataclass(frozen=True)
class Exchange:
    """One request to a model with its response, or a whole transcript. Each request repeats the history before it."""

    place: Place
    history: list[Item]
    response: list[Item] = field(default_factory=list)
    time: datetime | None = None
    conversation_id: str = ""
    trace_id: str = ""
    response_id: str = ""
    continues: str = ""
    """The id of an earlier response, whose history the provider kept and this request does not repeat."""

    @property
    def items(self) -> list[Item]:
        return [*self.history, *self.response]


@dataclass(frozen=True)
class Conversation:
    place: Place
    items: list[Message | Call]
    """What the user and the agent said, and the calls with their results."""
    time: datetime | None = None

    @property
    def calls(self) -> list[Call]:
        return [item for item in self.items if isinstance(item, Call)]

    def said_by(self, role: str) -> list[str]:
        return [item.text for item in self.items if isinstance(item, Message) and item.role == role and item.text]


def signature(item: Message | Call) -> str:
    """Return a text that is the same wherever a history repeats this item."""
    if isinstance(item, Message):
        return f"{item.role} {' '.join(item.text.split())}"
    return canonical_json([item.id, item.tool, item.arguments])


def result_text(result: Any) -> str:
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def leaves(data: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Yield each plain value in some JSON data, with the names and indexes that lead to it."""
    if isinstance(data, dict | list):
        for step, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(item, (*path, step))
    else:
        yield path, data


def words_in(data: Any) -> set[str]:
    """Return the plain values in some JSON data as text, and the words of each, any of which may be an id."""
    texts = [str(value) for _, value in leaves(data) if value is not None]
    return {*texts, *(word for text in texts for word in WORD.findall(text))}
