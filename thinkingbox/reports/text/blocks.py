"""Paragraphs and tables, as plain text and as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from thinkingbox.base.terminal.output import inert, table


@dataclass(frozen=True)
class ReportTable:
    rows: Sequence[Sequence[object]]
    align: str
    """`<` or `>` for each column."""
    heading: Sequence[str]
    title: str = ""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class SuggestedCommand:
    purpose: str
    line: str


Block = ReportTable | SuggestedCommand | Sequence[str]
"""The last is a paragraph, by its lines."""


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(_text(block)) for block in blocks)


def _text(block: Block) -> Iterator[str]:
    match block:
        case ReportTable():
            lines = [*table([block.heading, *block.rows], block.align), *block.notes]
            yield from [block.title, *(f"  {line}" for line in lines)] if block.title else lines
        case SuggestedCommand():
            yield f"{block.purpose}: {block.line}"
        case _:
            yield from block


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(part for block in blocks for part in _markdown(block))


def _markdown(block: Block) -> Iterator[str]:
    match block:
        case ReportTable():
            yield from [f"**{_escaped(block.title)}**"] * bool(block.title)
            rule = [":--" if side == "<" else "--:" for side in block.align]
            heading, *rows = (
                [_escaped(str(cell), in_table=True) for cell in row] for row in [block.heading, *block.rows]
            )
            yield "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows])
            yield from map(_escaped, block.notes)
        case SuggestedCommand():
            yield f"{_escaped(block.purpose)}: {_code(block.line)}"
        case _:
            yield "  \n".join(map(_escaped, block))


_LIVE_WORD = re.compile(r"(\S*(?:(?<!pass)@|://|www\.|#\d|:[\w+-]+:)\S*)")
"""A forge would make a mention, a link or a picture of it, whatever its escapes."""


def _escaped(text: str, in_table: bool = False) -> str:
    parts = _LIVE_WORD.split(inert(" ".join(text.split())))
    code = [_code(word).replace("|", "\\|") if in_table else _code(word) for word in parts[1::2]]
    plain = [re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", words) for words in parts[::2]]
    joined = "".join(words + word for words, word in zip(plain, [*code, ""], strict=True))
    return (
        joined if in_table else re.sub(r"^(?:([#+=-])|(\d+)([.)] ))", lambda m: f"{m[2] or ''}\\{m[1] or m[3]}", joined)
    )


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {inert(' '.join(text.splitlines()))} {fence}"
