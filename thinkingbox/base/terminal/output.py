"""Prints results to stdout and everything else to stderr, with control characters escaped."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from thinkingbox.base.secret_detection import without_keys

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
"""Matches the C0 and C1 controls other than tab and line feed, the line separators, and the bidirectional controls."""

# The exit statuses.
FAILED = 1
BAD_INPUT = 2
INCOMPLETE = 3
INTERRUPTED = 130


def inert(text: str) -> str:
    """Replace control characters by their escape codes, so that a transcript cannot drive the terminal."""
    return CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def show(*lines: str) -> None:
    """Print results to stdout."""
    print(inert("\n".join(lines)), flush=True)


def note(text: str) -> None:
    """Print a message to stderr, with any keys redacted."""
    print(inert(without_keys(text)), file=sys.stderr, flush=True)


def show_json(value: Any, *, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent), flush=True)


def table(rows: Sequence[Sequence[object]], align: str) -> list[str]:
    """Return the rows as lines of aligned columns. `align` has `<` or `>` for each column."""
    from rich.cells import cell_len

    cells = [[inert(" ".join(str(cell).splitlines())) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, side: str, width: int) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return ["  ".join(map(pad, row, align, widths)).rstrip() for row in cells]


def clipped(text: str, cells: int) -> str:
    """Return the start of a text, on one line of this many terminal cells. A Chinese character takes two."""
    from rich.cells import chop_cells

    first, *rest = chop_cells(" ".join(text.split()), cells) or [""]
    return f"{first}..." if rest else first


def hanging(text: str, columns: int) -> str:
    """Indent all lines but the first, so that none can pass for a line of our own output, such as a verdict."""
    return re.sub(r"\n(?=.)", "\n" + " " * columns, text)


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost >= 0.1 or cost == 0:
        return f"${cost:,.2f}"
    return f"${cost:.2g}" if cost >= 1e-4 else "under $0.0001"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 trial` or `1,200 trials`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
