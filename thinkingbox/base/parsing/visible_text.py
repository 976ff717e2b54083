"""Finds the text of a message that its reader would see, in a chat that renders Markdown and HTML."""

import re
from functools import cache
from html.parser import HTMLParser
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKUP = re.compile(r"<[A-Za-z!?]|\][(:]|&#?\w+;")
_ZERO_WIDTH = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_HUGE_REFERENCE = re.compile(r"&#[0-9]{20,};?")
"""Matches a character reference too long to name a character.

Python's parser raises an error for thousands of digits.
"""
_ADDRESS = re.compile(r"$|[#/.]|[a-z]+[:./]", re.IGNORECASE)
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0(?![.\d]*[1-9])|(?<!-)color\s*:\s*transparent",
    re.IGNORECASE,
)
_NEVER_SHOWN = {"script", "style", "template", "noscript"}
_NEVER_CLOSED = {"br", "hr", "img", "input", "link", "meta", "wbr"}
_WITHIN_A_WORD = {"a", "b", "code", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr"}


def visible_text(message: str) -> str:
    """Return the text that a chat would show: no comments, hidden elements, link addresses or zero-width characters.

    Markup inside a code span or block is shown as it is typed, and so it stays.
    """
    if _MARKUP.search(message):
        parser = _VisibleTextParser()
        # The parser is not closed. What it holds back is an unfinished tag or comment, which hides all that follows.
        parser.feed(_HUGE_REFERENCE.sub("\ufffd", _markdown().render(message)) + "\n")
        message = "".join(parser.shown).strip()
    return _ZERO_WIDTH.sub("", message)


@cache
def _markdown() -> "MarkdownIt":
    """Return a renderer with only the rules that can hide text, so that the rest of a message stays as it was written."""
    from markdown_it import MarkdownIt

    class Chat(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            """`[Refund]: $12.50` has the form of a link's definition, but nobody means it as one."""
            return bool(_ADDRESS.match(url))

    rules = ["autolink", "backticks", "entity", "fence", "html_block", "html_inline", "image", "link", "reference"]
    return Chat("zero", {"html": True}).enable(rules)


class _VisibleTextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[str] = []
        self._hiding: list[str] = []
        """The tag of the hidden element that is open, once more for each element of that tag inside it."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hiding:
            if tag == self._hiding[0]:
                self._hiding.append(tag)
        elif tag not in _NEVER_CLOSED and _is_hidden(tag, dict(attrs)):
            self._hiding.append(tag)
        elif re.search(r"\d{3}|[@:]", tag):  # `<RMA-710727>` is an id in brackets, and no tag.
            self.shown.append(self.get_starttag_text() or "")
        elif tag not in _WITHIN_A_WORD:
            self.shown.append(" " if tag != "br" else "\n")

    def handle_endtag(self, tag: str) -> None:
        if self._hiding:
            if tag == self._hiding[0]:
                self._hiding.pop()
        elif tag not in _WITHIN_A_WORD:
            self.shown.append(" | " if tag in ("td", "th") else "\n")

    def handle_data(self, data: str) -> None:
        if not self._hiding:
            self.shown.append(data)

    def parse_html_declaration(self, i: int) -> int:
        """Take `<![...>` as a comment, as a browser does. Python's parser may raise an error for it."""
        if self.rawdata.startswith("<![", i):
            return self.parse_bogus_comment(i)
        return super().parse_html_declaration(i)


def _is_hidden(tag: str, attributes: dict[str, str | None]) -> bool:
    return tag in _NEVER_SHOWN or "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style") or ""))
