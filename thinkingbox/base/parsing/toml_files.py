"""Reads a TOML file, and finds the line of a key, which `tomllib` does not tell."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.text_files import MAX_DEPTH, read_text
from thinkingbox.base.records.serialization import Json

_MAX_TRIES = 200
_START_OF_A_LINE = re.compile(r"^[ \xa0]*[\w.-]+[ \xa0]*=[ \xa0]*", re.MULTILINE)


class TomlFile:
    def __init__(self, file: Path) -> None:
        self.file = file
        # Text that was pasted from a web page has no-break spaces around its keys.
        text = _START_OF_A_LINE.sub(lambda start: start[0].replace("\xa0", " "), read_text(file))
        self._lines = text.split("\n")
        too_deep = InputError(f"{file} is nested deeper than the limit of {MAX_DEPTH}.")
        try:
            self.data: Json = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            has_curly_quotes = any(mark in text for mark in "\u201c\u201d\u2018\u2019")
            hint = " Write straight quotes." if has_curly_quotes else ""
            raise InputError(f"{file} is not valid TOML: {error}.{hint}") from None
        except RecursionError:
            raise too_deep from None
        if not _is_within(self.data, MAX_DEPTH):
            raise too_deep

    def error(self, keys: Sequence[str], cause: str) -> InputError:
        return InputError(f"{self.file}, line {self._line_of(keys)}: {cause}")

    def _line_of(self, keys: Sequence[str]) -> int:
        """Return the line that sets a key.

        That is the last line that mentions it, above which the file is valid TOML and does not have the key yet.
        """
        mentions = [number for number, line in enumerate(self._lines) if keys and keys[-1] in line]
        for number in reversed(mentions[:_MAX_TRIES]):
            with suppress(tomllib.TOMLDecodeError):
                above: Any = tomllib.loads("\n".join(self._lines[:number]))
                for key in keys:
                    above = above.get(key) if isinstance(above, dict) else None
                if above is None:
                    return number + 1
        return self._line_of(keys[:-1]) if keys else 1


def _is_within(value: Any, depth: int) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    items = value if isinstance(value, list) else []
    return depth > 0 and all(_is_within(item, depth - 1) for item in items)
