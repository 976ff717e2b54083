"""Reads the Markdown that an author writes for an agent: its sections, without the author's comments."""

import re
from dataclasses import dataclass

_FENCED = r"^[ ]{0,3}(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)^[ ]{0,3}(?P=fence)"
_CODE_OR_COMMENT = re.compile(
    rf"(?P<code>{_FENCED}|(?<![\w`])`[^`\n]+`)"
    r"|(?P<before>^[ \t]*)?(?P<comment><!--(?s:.*?)(?:--!?>|\Z))(?P<after>[ \t]*\n)?"
    r"|^[ ]{0,3}\[(?://|comment)\]:[ ]*(?:#|<>).*\n?",  # An unused link definition is Markdown's idiom for a comment.
    re.MULTILINE,
)
_CODE_OR_HEADING = re.compile(
    rf"(?P<code>{_FENCED})"
    r"|^[ ]{0,3}(?P<marks>#{1,3}(?=[^\S\n])|#{2,3}(?=[^\W\d]))(?P<title>.*)$"
    r"|(?:\A|(?<=\n\n))(?P<underlined>[^\W\d][^\n]{0,79}(?<![.:;!?。]))\n(?P<line>={3,}|-{3,})[ ]*$",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"\A\s*---[ ]*\n(?:[a-z][\w-]*:.*\n(?:[ -].*\n|\n)*?)+---[ ]*$", re.MULTILINE)
_DIVIDERS_AT_THE_EDGES = re.compile(r"\A(?:\s*^[-*_]{3,}[ ]*$)+|(?:^[-*_]{3,}[ ]*$\s*)+\Z", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    level: int
    """The number of # in its heading. The text above the first heading has level 0."""
    heading: str
    body: str


def without_comments(markdown: str, keep: re.Pattern[str] | None = None) -> str:
    """Remove the comments outside code.

    Those that match `keep` stay, each on one line. Raises `ValueError` for a broken one.
    """

    def replacement(found: re.Match[str]) -> str:
        comment, before, after = found["comment"], found["before"], found["after"]
        if not comment:
            return found["code"] or ""
        if not comment.endswith(">") or "<!--" in comment[1:] or not comment.rstrip("!>").endswith("--"):
            line = markdown.count("\n", 0, found.start()) + 1
            raise ValueError(f"The comment on line {line} has no --> of its own. A comment cannot hold another.")
        if keep and keep.fullmatch(comment):
            return found[0].replace(comment, comment.replace("\n", " "))
        if before is not None and after:  # An empty line in its place would split a paragraph.
            return ""
        return (before or "") + (after or "")

    return _CODE_OR_COMMENT.sub(replacement, markdown)


def sections_of(markdown: str) -> list[Section]:
    """Split a text at its headings of the first three levels. Front matter describes the file, and is left out."""
    markdown = _FRONT_MATTER.sub("", markdown)
    sections = []
    level = start = 0
    heading = ""
    for found in _CODE_OR_HEADING.finditer(markdown):
        if found["code"]:
            continue
        body = markdown[start : found.start()]
        if found["underlined"] and level == 3 and (found["line"] == "---" or not body.strip()):
            continue  # This is a rule's last line and a divider, not a heading.
        sections.append(Section(level, heading, body))
        if found["underlined"]:
            level = 1 if "=" in found["line"] else 2
            heading = found["underlined"]
        else:
            level = len(found["marks"])
            heading = re.sub(r"\s#+\s*$", "", found["title"])
        start = found.end()
    return [*sections, Section(level, heading, markdown[start:])]


def without_dividers(text: str) -> str:
    """Remove lines such as `---` from the start and the end of a text."""
    return _DIVIDERS_AT_THE_EDGES.sub("", text).strip()
