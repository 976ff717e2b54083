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


Block = ReportTable | SuggestedCommand | Sequence[str]
"""A table, a command, or a paragraph given as its lines."""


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
        case _:
            yield from block


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(part for block in blocks for part in _markdown_paragraphs(block))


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
        case _:
            yield "  \n".join(map(_escape_markdown, block))


_AUTOLINKED_WORD = re.compile(r"(\S*(?:(?<!pass)@|://|www\.|#\d|:[\w+-]+:)\S*)")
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
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {escape_controls(' '.join(text.splitlines()))} {fence}"
