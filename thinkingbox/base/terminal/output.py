"""Prints results to stdout and everything else to stderr, with control characters escaped."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from thinkingbox.base.secret_detection import redact_possible_keys

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
"""Matches the C0 and C1 controls other than tab and line feed, the line separators, and the bidirectional controls."""

# The exit statuses.
EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_INCOMPLETE = 3
EXIT_INTERRUPTED = 130


def escape_controls(text: str) -> str:
    """Replace control characters by their escape codes, so that a transcript cannot drive the terminal."""
    return CONTROL_CHARACTERS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def print_result(*lines: str) -> None:
    """Print results to stdout."""
    print(escape_controls("\n".join(lines)), flush=True)


def print_note(text: str) -> None:
    """Print a message to stderr, with any keys redacted."""
    print(escape_controls(redact_possible_keys(text)), file=sys.stderr, flush=True)


def print_json(value: Any, *, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent), flush=True)


def format_table(rows: Sequence[Sequence[object]], align: str) -> list[str]:
    """Return the rows as lines of aligned columns. `align` has `<` or `>` for each column."""
    from rich.cells import cell_len

    cells = [[escape_controls(" ".join(str(cell).splitlines())) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, side: str, width: int) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return ["  ".join(map(pad, row, align, widths)).rstrip() for row in cells]


def truncate_to_width(text: str, cells: int) -> str:
    """Return the start of a text, on one line of this many terminal cells. A Chinese character takes two."""
    from rich.cells import chop_cells

    first, *rest = chop_cells(" ".join(text.split()), cells) or [""]
    return f"{first}..." if rest else first


def hanging_indent(text: str, columns: int) -> str:
    """Indent all lines but the first, so that none can pass for a line of our own output, such as a verdict."""
    return re.sub(r"\n(?=.)", "\n" + " " * columns, text)


def format_dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost >= 0.1 or cost == 0:
        return f"${cost:,.2f}"
    return f"${cost:.2g}" if cost >= 1e-4 else "under $0.0001"


def format_count(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 trial` or `1,200 trials`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
