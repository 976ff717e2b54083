"""Reads a CSV file into nodes, one for each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector, LineError
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.parsing.syntax_tree import Node, match_name, normalize_name
from thinkingbox.base.parsing.text_files import read_text

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_LINES = 20
_FENCE = re.compile(r"(?:`{3,}|~{3,}) ?\w*")
_FORCED_TEXT = re.compile(r'="(.*)"')
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|合计|总计):?", re.IGNORECASE)


@dataclass(frozen=True)
class _Line:
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def read_csv(file: Path, columns: Collection[str] | None) -> list[Node]:
    """Return the rows of a CSV file. `columns` is None if the table's columns are not known.

    Titles may stand above the header. Several exports may follow each other, and each is read by its own header.
    """
    text = read_text(file).replace("\n\ufeff", "\n")  # Each export that was appended brings its byte order mark.
    delimiter, widest = _find_header(file, text, columns)
    lines = list(_without_fences(file, _lines(file, text, delimiter)))
    known = {normalize_name(name) for name in columns or widest.filled}
    starts = [place for place, line in enumerate(lines) if _is_header(line, widest, known)]
    for start in starts[1:]:
        if _is_row_after_all(lines[start], lines[starts[starts.index(start) - 1]], known):
            starts.remove(start)
    titles = lines[: starts[0]]
    _check_titles(file, titles, lines[starts[0]], lines[starts[0] + 1 :])
    rows: list[Node] = []
    for start, end in pairwise([*starts, len(lines)]):
        header, *body = lines[start:end]
        while body and end < len(lines) and any(_is_same_title(body[-1], title) for title in titles):
            body.pop()
        if body:
            rows.extend(_rows_under(file, header, body, columns))
    return rows


def _lines(file: Path, text: str, delimiter: str) -> Iterator[_Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            line = _Line(number, [cell.strip() for cell in cells])
            if line.filled:
                yield line
            number = reader.line_num + 1
    except csv.Error as error:
        raise LineError(file, number, f"This row cannot be read ({error}). Check its quotes.") from None


def _without_fences(file: Path, lines: Iterator[_Line]) -> Iterator[_Line]:
    """Leave out the lines of a Markdown code fence, which a table keeps when it is copied from a chat."""
    fences = 0
    for line in lines:
        if len(line.filled) == 1 and _FENCE.fullmatch(line.filled[0]):
            fences += 1
        elif fences and fences % 2 == 0:
            raise LineError(file, line.number, "This is below the code fence that ends the table. Delete it.")
        else:
            yield line


def _find_header(file: Path, text: str, columns: Collection[str] | None) -> tuple[str, _Line]:
    """Return the delimiter and the header.

    The header is the row that names most of `columns`, or without those the first that fits the rows below.
    """
    best = (0, 0)
    found = None
    for delimiter in _DELIMITERS:
        lines: list[_Line] = []
        with suppress(InputError):  # Quotes seem broken under a delimiter that is not the file's.
            lines.extend(islice(_without_fences(file, _lines(file, text, delimiter)), _HEADER_SEARCH_LINES))
        for place, line in enumerate(lines):
            if columns is None:
                names = _count_headings(line.cells, [below.cells for below in lines[place + 1 :]])
            else:
                names = sum(1 for cell in line.cells if match_name(cell, columns))
            if names and (names, -line.number) > best:
                best = (names, -line.number)
                found = (delimiter, line)
            if names and columns is None:
                break
    if not found:
        known = f" They are: {', '.join(columns)}." if columns else ""
        raise LineError(file, 1, f"No row at the top names the columns.{known}")
    return found


def _count_headings(cells: list[str], below: list[list[str]]) -> int:
    """Return how many columns a row names, or 0 if it cannot be the header.

    A header is as wide as most of the rows below, and names every column that they fill.
    """
    widths = Counter(len(row) for row in below or [cells])
    filled = {place for row in below for place, cell in enumerate(row) if cell}
    named = {place for place, cell in enumerate(cells) if cell}
    fits = widths[len(cells)] == max(widths.values()) and {place for place in filled if place < len(cells)} <= named
    return len(named) if fits and not any(cell[:1].isdecimal() for cell in cells) else 0


def _is_header(line: _Line, widest: _Line, known: Collection[str]) -> bool:
    """Return whether most cells of a line name columns.

    A single cell is a title, unless the widest header has it too.
    """
    if line.filled == widest.filled:
        return True
    if len(line.filled) == 1:
        return line.number < widest.number and line.filled[0] in widest.filled
    if any(cell[0].isdecimal() for cell in line.filled):
        return False
    named = len({normalize_name(cell) for cell in line.filled}.intersection(known))
    return named >= 2 and (named > len(line.filled) / 2 or named == len(known))


def _is_row_after_all(line: _Line, header: _Line, known: Collection[str]) -> bool:
    """Return whether a line only looks like a header, as `status,new,old` does under `field,old,new`."""
    has_other_text = any(normalize_name(cell) not in known for cell in line.filled)
    return has_other_text and len(line.cells) == len(header.cells) and line.filled != header.filled


def _check_titles(file: Path, titles: list[_Line], header: _Line, body: list[_Line]) -> None:
    """Check that nothing above the header looks like one of the rows below, since it would be left out."""
    patterns = {_cell_pattern(line) for line in body} if titles else set()
    for title in titles:
        has_digits = any(character.isdecimal() for cell in title.cells for character in cell)
        has_enough_cells = len(title.filled) >= (2 if has_digits else 3)
        if has_enough_cells and _cell_pattern(title) in patterns:
            raise LineError(
                file,
                title.number,
                f"This looks like a row, and it is above the header on line {header.number}. Move it below, or delete it.",
            )


def _cell_pattern(line: _Line) -> tuple[tuple[int, bool, bool], ...]:
    """Return which cells are filled, and whether each has digits and letters."""
    return tuple(
        (place, any(map(str.isdecimal, cell)), any(map(str.isalpha, cell)))
        for place, cell in enumerate(line.cells)
        if cell
    )


def _is_same_title(line: _Line, title: _Line) -> bool:
    """Return whether a line is the title of a later export, as `Orders, April` is after `Orders, March`."""
    return len(line.filled) == len(title.filled) and line.filled[0].split()[0] == title.filled[0].split()[0]


def _rows_under(file: Path, header: _Line, body: list[_Line], columns: Collection[str] | None) -> list[Node]:
    """Return the rows under one header. A column that the table does not have is refused, unless it is empty."""
    top = Node("", file, header.number)
    names = [_column(cell, columns) if cell else "" for cell in header.cells]
    errors = ErrorCollector()
    for place, (cell, name) in enumerate(zip(header.cells, names, strict=True)):
        if name and names.count(name) > 1:
            errors.add(top.error(f"The column {name} is there twice."))
        if cell and not name and any(any(line.cells[place : place + 1]) for line in body):
            errors.add(top.error(unknown_name_message("column", cell, columns or ())))
    errors.raise_any()  # Under a wrong header, every row would have an error too.
    if _is_total(body[-1], header):
        errors.add(LineError(file, body[-1].number, "This looks like a row of totals. Delete it."))
    rows = list(errors.each(lambda line: _row(names, line.cells, Node("", file, line.number)), body))
    errors.raise_any()
    return rows


def _is_total(line: _Line, header: _Line) -> bool:
    label, *sums = line.filled
    has_gaps = len(line.filled) < len(header.filled)
    return bool(_TOTAL.fullmatch(label) and sums) and has_gaps and not any(map(str.isalpha, "".join(sums)))


def _column(name: str, columns: Collection[str] | None) -> str:
    """Return the column that a heading names, or an empty string."""
    if columns is None:
        return name if re.fullmatch(r"[a-z]\w*", name) else re.sub(r"[ -]+", "_", name.lower())
    return match_name(name, columns) or ""


def _row(names: list[str], cells: list[str], place: Node) -> Node:
    row = {}
    for name, cell in zip_longest(names, cells, fillvalue=""):
        if cell and not name:
            raise place.error(f"{cell!r} is under no heading. Put quotes around a cell that holds the separator.")
        if name:
            forced = _FORCED_TEXT.fullmatch(cell)
            row[name] = Node(forced[1] if forced else cell, place.file, place.line, name, bool(forced), in_sheet=True)
    return Node(row, place.file, place.line)
