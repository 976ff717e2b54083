"""Hides the values that a server's database gets anew each time that it is seeded, such as ids, times and hashes.

Two runs cannot prove that a value was generated. A column is taken to be generated if at least half of the words in
which the runs differ look so, which also covers the odd token that happens to look like a name.
"""

import re
from collections.abc import Iterable

from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, Shape
from thinkingbox.base.records.serialization import Json, canonical_json

_WORD = re.compile(r'\d{4}-\d\d-\d\d \d\d:[^\s"]+|[^\s"]+')
"""A word of a cell's JSON text. A date and its time are one word."""
_GENERATED = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24}"
    r"|\d\d:\d\d:(?!00(\.0+)?(?![.\d]))\d\d"  # A time that someone typed falls on a whole minute.
    r"|(?<![\w+])1[7-9]\d{8}(\d{3})*(?!\w)",  # A Unix time, in seconds or a smaller unit.
    re.IGNORECASE,
)
_CHANGE_OF_CHARACTER_KIND = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])")
_FEWEST_CHANGES_IN_A_TOKEN = 4
_SHORTEST_TOKEN = 8
_TIME_OF_WRITING = re.compile(
    r"(last_?|date_?)?(created?|inserted|updated?|modified|joined)(_?(at|on|time|date|unix|utc|ts))?", re.IGNORECASE
)


def without_generated_values(a: list[Json], b: list[Json], shape: Shape) -> tuple[list[Json], list[Json]]:
    """Return both versions of a table's rows, with one placeholder for all the generated values."""
    generated = {}
    for column in set().union(*a, *b):
        is_id = column == shape.key or column in shape.references
        generated[column] = _generated_words(_words(a, column), _words(b, column), is_id)

    def hidden(row: Json) -> Json:
        return {
            column: _hide(generated[column], cell) if generated[column] else cell
            for column, cell in row.items()
            if column != ADDED_KEY_COLUMN and not _TIME_OF_WRITING.fullmatch(column)
        }

    return list(map(hidden, a)), list(map(hidden, b))


def _words(rows: Iterable[Json], column: str) -> set[str]:
    cells = [row[column] for row in rows if row.get(column) is not None]
    return {word for text in set(map(canonical_json, cells)) for word in _WORD.findall(text)}


def _generated_words(in_a: set[str], in_b: set[str], is_id: bool) -> set[str]:
    differing = in_a ^ in_b
    if is_id and in_a.isdisjoint(in_b) and any(re.search(r"\d", word) for word in differing):
        return differing
    long_enough = {word for word in differing if len(word) >= _SHORTEST_TOKEN}
    return long_enough if 2 * sum(map(_looks_generated, long_enough)) >= len(long_enough) else set()


def _looks_generated(word: str) -> bool:
    return bool(_GENERATED.search(word)) or len(_CHANGE_OF_CHARACTER_KIND.findall(word)) >= _FEWEST_CHANGES_IN_A_TOKEN


def _hide(words: set[str], cell: object) -> str:
    return _WORD.sub(lambda word: "(generated)" if word[0] in words else word[0], canonical_json(cell))
