"""Reads a CSV file into nodes, one for each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path

from thinkingbox.errors import InputError, unknown
from thinkingbox.typed.nodes import Node, spelling_of
from thinkingbox.typed.text import read_text

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20
_FORCED_TEXT = re.compile(r'="(.*)"')
_Line = tuple[int, list[str]]


def read_sheet(file: Path, columns: Collection[str] | None) -> list[Node]:
    """The header is the row that names most of `columns`. If those are not known, it is the first that fits the rows below."""
    text = read_text(file)
    delimiter, top = _find_header(file, text, columns)
    (_, header), *body = (line for line in _lines(file, text, delimiter) if line[0] >= top)
    names = [name and _column(name, columns, Node("", file, top)) for name in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"{file}, line {top}: The column {twice} is there twice.")
    return [_row(names, cells, Node("", file, number)) for number, cells in body if cells != header]


def _lines(file: Path, text: str, delimiter: str) -> Iterator[_Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file}, line {number}: This row cannot be read ({error}). Check its quotes.") from None


def _find_header(file: Path, text: str, columns: Collection[str] | None) -> tuple[str, int]:
    best, found = (0, 0), None
    for delimiter in _DELIMITERS:
        lines: list[_Line] = []
        with suppress(InputError):  # Quotes seem broken under a delimiter that is not the file's.
            lines.extend(islice(_lines(file, text, delimiter), _HEADER_WITHIN))
        for place, (number, cells) in enumerate(lines):
            if columns is None:
                names = _heads(cells, [row for _, row in lines[place + 1 :]])
            else:
                names = sum(bool(spelling_of(cell, columns)) for cell in cells)
            if names and (names, -number) > best:
                best, found = (names, -number), (delimiter, number)
            if names and columns is None:
                break
    if not found:
        known = f" They are: {', '.join(columns)}." if columns else ""
        raise InputError(f"{file}, line 1: No row at the top names the columns.{known}")
    return found


def _heads(cells: list[str], below: list[list[str]]) -> int:
    """How many columns it names, or none unless it is as wide as most of the rows below and names all that they fill."""
    widths = Counter(len(row) for row in below or [cells])
    filled = {place for row in below for place, cell in enumerate(row) if cell}
    named = {place for place, cell in enumerate(cells) if cell}
    fits = widths[len(cells)] == max(widths.values()) and {place for place in filled if place < len(cells)} <= named
    return len(named) * (fits and not any(cell[:1].isdecimal() for cell in cells))


def _column(name: str, columns: Collection[str] | None, place: Node) -> str:
    if columns is None:
        return name if re.fullmatch(r"[a-z]\w*", name) else re.sub(r"[ -]+", "_", name.lower())
    if (column := spelling_of(name, columns)) is None:
        raise place.error(unknown("column", name, columns))
    return column


def _row(names: list[str], cells: list[str], place: Node) -> Node:
    row = {}
    for name, cell in zip_longest(names, cells, fillvalue=""):
        if cell and not name:
            raise place.error(f"{cell!r} is under no heading. Put quotes around a cell that holds the separator.")
        if name:
            forced = _FORCED_TEXT.fullmatch(cell)
            row[name] = Node(forced[1] if forced else cell, place.file, place.line, name, bool(forced), in_sheet=True)
    return Node(row, place.file, place.line)
