"""Reads a file of JSON values that follow one another: one value, one to a line, or each over many lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.suites.folder.importing.conversation import Place

MAX_BYTES = 200_000_000
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s,\ufeff]*")
_NEXT_VALUE = re.compile(r"^\ufeff?[{\[]", re.MULTILINE)

Located = tuple[Place, Any]


def read_values(file: Path, errors: ErrorCollector) -> Iterator[Located]:
    """Yield each value with its line. After a broken one, reading goes on at the next line that starts a value.

    A list is yielded as a list of its items, each with its own line.
    """
    text = _read_text(file)
    lines = _LineCounter(file, text)
    position = _after_gap(text, 0)
    while position < len(text):
        place = lines.place_of(position)
        try:
            value, end = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            following = _NEXT_VALUE.search(text, position + 1)
            end = following.start() if following else len(text)
            if isinstance(error, json.JSONDecodeError):
                broken_at = lines.place_of(min(error.pos, end - 1))
                errors.add(broken_at.error(f"This is not valid JSON: {error.msg.removesuffix(' at')}."))
            else:
                errors.add(place.error("This JSON is nested too deeply, or holds too long a number."))
        else:
            yield place, _located_items(text, position, len(value), lines) if isinstance(value, list) else value
        position = _after_gap(text, end)


def _located_items(text: str, start: int, count: int, lines: "_LineCounter") -> list[Located]:
    items = []
    position = start + 1
    for _ in range(count):
        position = _after_gap(text, position)
        place = lines.place_of(position)
        item, position = _DECODER.raw_decode(text, position)
        items.append((place, item))
    return items


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _read_text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1) if file.stat().st_size <= MAX_BYTES else None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    if data is None or len(data) > MAX_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_BYTES:,} bytes. Import a part of it.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        place = Place(file, data.count(b"\n", 0, error.start) + 1)
        raise place.error("This is not text in UTF-8 or UTF-16. Save the file as JSON, in UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _LineCounter:
    """Finds the lines of positions that come in ascending order, without counting from the start each time."""

    def __init__(self, file: Path, text: str) -> None:
        self._file, self._text = file, text
        self._position, self._line = 0, 1

    def place_of(self, position: int) -> Place:
        self._line += self._text.count("\n", self._position, position)
        self._position = position
        return Place(self._file, self._line)
