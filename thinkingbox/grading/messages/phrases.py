"""Finds a phrase or a pattern in a message, the way that a reader would."""

import html
import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from pydantic_core import SchemaError, SchemaValidator, core_schema

from thinkingbox.base.parsing.visible_text import visible_text
from thinkingbox.base.text import HAN

_UNSPACED = f"{HAN}\u0e00-\u0e7f\u3040-\u30ff"
"""The scripts that put no spaces between words: Chinese, Thai and Japanese."""
_LETTER_OR_DIGIT = rf"[^\W{_UNSPACED}]"
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {"\u3002": ".", "\u3001": ","}
)
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_EMPHASIS = re.compile(r"[*`]|~~|(?<!\w)_+|(?<!_)_+(?!\w)")
_QUOTATION_MARK = re.compile(rf"(?<!{_LETTER_OR_DIGIT})['\"]|['\"](?!{_LETTER_OR_DIGIT})")
_SPACE_THAT_MEANS_NOTHING = re.compile(rf"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])")
_HYPHEN_BETWEEN_WORDS = re.compile(r"(?<=\w)-(?=[^\W\d])")


def has_phrase(message: str, phrase: str, *, hidden: bool = False) -> bool:
    """Tell whether a message shows a phrase as whole words, whatever its case, spacing, quotes and emphasis.

    With `hidden`, text that a chat would not show counts too.
    """
    pattern = _phrase_pattern(phrase)
    return any(pattern.search(form) for form in _comparable_forms(message, hidden))


def has_pattern(message: str, pattern: str, *, hidden: bool = False) -> bool:
    """Tell whether a regular expression matches part of a message, in any letter case.

    The message has plain quotes, single spaces and no emphasis by then. With `hidden`, hidden text counts too.
    """
    compiled = compile_pattern(pattern)
    return any(compiled.isinstance_python(plain_text(form)) for form in _forms_of(message, hidden))


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> SchemaValidator:
    """Compile a regular expression, or raise `ValueError` with the cause.

    Pydantic's engine takes linear time, so no pattern can hang a run. Python's `re` backtracks.
    """
    try:
        return SchemaValidator(core_schema.str_schema(pattern=f"(?i){pattern}", regex_engine="rust-regex"))
    except SchemaError as error:
        raise ValueError(str(error).splitlines()[-1].strip().rpartition("error: ")[2].rstrip(".")) from None


def plain_text(text: str) -> str:
    """Return a text with plain quotes and dashes, single spaces, and no emphasis or zero-width characters."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    if not text.isascii():
        text = "".join(letter for letter in text if unicodedata.category(letter) not in ("Cf", "Cs"))
    return " ".join(_EMPHASIS.sub("", _MARKDOWN_ESCAPE.sub("", text)).split())


def _forms_of(message: str, hidden: bool) -> set[str]:
    if not hidden:
        return {visible_text(message)}
    without_huge_references = re.sub(r"&#[0-9]{20,}", " ", message)  # `html.unescape` raises an error for these.
    return {visible_text(message), unquote(html.unescape(without_huge_references))}


@lru_cache(maxsize=256)
def _comparable_forms(message: str, hidden: bool) -> frozenset[str]:
    """Each phrase of each rule is sought in the same messages, after each call."""
    return frozenset(map(comparable_words, _forms_of(message, hidden)))


def comparable_words(text: str) -> str:
    """Return the form in which a phrase is sought. An agent that writes `Reply "yes"` has said `reply yes`."""
    words = _QUOTATION_MARK.sub("", plain_text(text).casefold())
    text = _SPACE_THAT_MEANS_NOTHING.sub("", " ".join(words.split()))
    return _HYPHEN_BETWEEN_WORDS.sub(" ", text.replace(" -", "-").replace("- ", "-"))


@lru_cache(maxsize=256)
def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Return a pattern for a phrase that matches no part of a longer word or number, and not the "can" of "can't"."""
    text = comparable_words(phrase)
    before = after = ""
    if re.match(_LETTER_OR_DIGIT, text[:1]):
        before = f"(?<!{_LETTER_OR_DIGIT})"
    if text[:1].isdecimal():
        before += r"(?<!\d[.,])"
    if re.match(_LETTER_OR_DIGIT, text[-1:]):
        after = rf"(?!{_LETTER_OR_DIGIT}|'t\b)"
    if text[-1:].isdecimal():
        after = rf"(?:\.00)?{after}(?![.,]\d)"
    return re.compile(before + re.escape(text) + after)
