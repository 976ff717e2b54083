"""Finds valid YAML that drops or splits what its writer most likely meant as one value."""

import re

from thinkingbox.base.parsing.date_placeholders import is_meant_as_a_date

_HASH = re.compile(r"(?P<gap>[ \t]+|[ \t]*\n[ \t]+)(?P<start>#(?P<space>[ \t]*)(?P<word>[^\s]*))")
_NUMBERED = re.compile(
    r"\b(order|booking|reservation|ticket|case|claim|invoice|receipt|account|card|member|customer|policy|item|part|room"
    r"|seat|flight|unit|suite|apt|tracking|confirmation|reference|ref|serial|phone|id|number|no\.|the|my|your)$",
    re.IGNORECASE,
)
"""Matches the words after which # means "number"."""
_REST_OF_A_NUMBER = re.compile(r",\d{2,3}(?!\d)(\.\d+)?")


def truncation_problem(value: str, text: str, end: int, in_brackets: bool) -> str | None:
    """Return a message if YAML has probably cut short the unquoted value that ends at index `end` of the text."""
    after = _HASH.match(text, end)
    if after and _belongs_to_the_value(value, after):
        remedy = "two spaces before the #" if after["space"] else "a space after the #"
        if "\n" in after["gap"] or not value:
            remedy = "reword the comment"
        return f"YAML would drop {after['start'].rstrip('.,')} as a comment. Put quotes around the text, or {remedy}."
    rest = _REST_OF_A_NUMBER.match(text, end)
    if in_brackets and rest and value[-1:].isdecimal():
        return f"{value}{rest[0]} could be one value or two. Put quotes around it, or a space after the comma."
    if in_brackets and not value and not _may_lack_a_value(text[max(0, end - 99) : end].rstrip()):
        return "A name in braces has no value. Put quotes around text that holds a comma."
    return None


def _may_lack_a_value(before: str) -> bool:
    """Return whether the text ends in `name:`, or in a placeholder such as `{database}` or `{today}`, less its last brace."""
    name = re.search(r"\{([^{},]+)$", before)
    is_placeholder = name is not None and (name[1] in ("database", "folder") or is_meant_as_a_date(name[1]))
    return is_placeholder or before.endswith(":")


def _belongs_to_the_value(value: str, after: re.Match[str]) -> bool:
    """Return whether a # is part of the value, as in `order #4417` and `my order # is 4417` but not `4900 # in cents`."""
    has_digit = any(character.isdecimal() for character in after["word"])
    expects_a_number = bool(_NUMBERED.search(value))
    is_sentence = " " in value or not value.isascii()
    if "\n" in after["gap"]:
        return has_digit and is_sentence and expects_a_number
    if not value:
        return after["word"].isdecimal() if after["space"] else has_digit
    if not after["space"]:
        return after["word"][:1].isalnum()
    if after["gap"] != " ":
        return False
    if not is_sentence:
        is_long_number = sum(map(str.isdecimal, after["word"])) >= 4  # After one word of any language.
        return (has_digit and expects_a_number) or (is_long_number and value.isalpha())
    is_unfinished = value[-1].isalpha() or value[-1] in ",;"
    return expects_a_number or (has_digit and is_unfinished)
