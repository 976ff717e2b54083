"""The blocks that a report is made of, and their rendering as plain text and as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from thinkingbox.base.terminal.output import escape_controls, format_table


@dataclass(frozen=True)
class ReportTable:
    rows: Sequence[Sequence[object]]
    align: str
    """One character for each column: `<` to align it left, or `>` to align it right."""
    heading: Sequence[str]
    title: str = ""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class SuggestedCommand:
    purpose: str
    line: str


@dataclass(frozen=True)
class Listing:
    """Lines that are shown exactly as they are, such as an agent's words."""

    title: str
    lines: Sequence[str]


Block = ReportTable | SuggestedCommand | Listing | Sequence[str]
"""A table, a command, a listing, or a paragraph given as its lines."""
_CUT = "Some of this report is left out, because it is too long. `--json` has all of it."


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(_text_lines(block)) for block in blocks)


def _text_lines(block: Block) -> Iterator[str]:
    match block:
        case ReportTable():
            lines = [*format_table([block.heading, *block.rows], block.align), *block.notes]
            if block.title:
                lines = [block.title, *(f"  {line}" for line in lines)]
            yield from lines
        case SuggestedCommand():
            yield f"{block.purpose}: {block.line}"
        case Listing():
            yield block.title
            yield from (f"  {_one_line(line)}" for line in block.lines)
        case _:
            yield from block


def as_markdown(blocks: Iterable[Block], max_bytes: int | None = None) -> str:
    """A block that would pass `max_bytes` is left out whole, since a cut could end up inside a code block."""
    kept = []
    size = 0
    is_cut = False
    for block in blocks:
        text = "\n\n".join(_markdown_paragraphs(block))
        needed = len(text.encode(errors="replace")) + 2
        if max_bytes is not None and size + needed + len(_CUT) > max_bytes:
            is_cut = True
        else:
            kept.append(text)
            size += needed
    return "\n\n".join([*kept, _CUT] if is_cut else kept)


def _markdown_paragraphs(block: Block) -> Iterator[str]:
    match block:
        case ReportTable():
            if block.title:
                yield f"**{_escape_markdown(block.title)}**"
            rule = [":--" if side == "<" else "--:" for side in block.align]
            heading, *rows = (
                [_escape_markdown(str(cell), in_table=True) for cell in row] for row in [block.heading, *block.rows]
            )
            yield "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows])
            yield from map(_escape_markdown, block.notes)
        case SuggestedCommand():
            yield f"{_escape_markdown(block.purpose)}: {_code_span(block.line)}"
        case Listing():
            text = "\n".join(map(_one_line, block.lines))
            fence = _fence(text, 3)
            yield _escape_markdown(block.title)
            yield f"{fence}text\n{text}\n{fence}"
        case _:
            yield "  \n".join(map(_escape_markdown, block))


_AUTOLINKED_WORD = re.compile(r"(\S*(?:(?<!pass)@|@[\w-]*\.\w|GH-\d|://|www\.|#\d|:[\w+-]+:)\S*)")
"""A word that a site such as GitHub turns into a mention, a link or an emoji even when it is escaped, unless it is code."""


def _escape_markdown(text: str, in_table: bool = False) -> str:
    escaped = ""
    for index, part in enumerate(_AUTOLINKED_WORD.split(escape_controls(" ".join(text.split())))):
        if index % 2 == 0:
            escaped += re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", part)
        else:
            escaped += _code_span(part).replace("|", "\\|") if in_table else _code_span(part)
    if in_table:
        return escaped
    # At the start of a line, these would begin a heading or a list.
    return re.sub(r"^(?:([#+=-])|(\d+)([.)] ))", lambda m: f"{m[2] or ''}\\{m[1] or m[3]}", escaped)


def _code_span(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {_one_line(text)} {fence}"


def _fence(text: str, shortest: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _one_line(text: str) -> str:
    return escape_controls(" ".join(text.splitlines()))
