"""Text helpers that work for English and Chinese: formatting amounts, joining sentences and filling templates."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date
from string import Formatter
from typing import Any

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import ENGLISH, Phrases

HAN = "\u3400-\u9fff\uf900-\ufaff"
"""The ranges of Chinese characters, for use in a regular expression's character class."""
_UNSPACED = re.compile(f"[{HAN}\u3000-\u303f\uff01-\uff65]")
_SEPARATOR = re.compile("(?<![０-９])，|，(?![０-９])|[\u2460-\u249b]")


def format_amount(cents: int, currency: str = "") -> str:
    """Format an amount in minor units: 125000 gives `1,250.00`, or with a currency `$1,250.00` or `1,250.00 USD`."""
    whole, fraction = divmod(abs(cents), 100)
    digits = f"{'-' if cents < 0 else ''}{whole:,}.{fraction:02}"
    return join_text([digits, currency]) if currency[-1:].isalpha() else currency + digits


def format_stated_value(figure: Mapping[str, Any]) -> str:
    """Format one of the values that the check `stated` requires, as an agent might write it."""
    if "cents" in figure:
        return format_amount(figure["cents"], figure.get("currency", ""))
    return str(figure.get("number", figure.get("reference")))


def separator_between(before: str, after: str) -> str:
    """Return what separates two pieces of text: a space, unless Chinese is on either side."""
    return "" if _UNSPACED.search(before[-1:] + after[:1]) else " "


def join_text(pieces: Iterable[str]) -> str:
    """Join pieces of text with spaces, but with none next to Chinese."""
    text = ""
    for number, piece in enumerate(pieces):
        if number:
            text += separator_between(text, piece)
        text += piece
    return text


def word_count(text: str) -> int:
    """Count the words in a text. Each Chinese character counts as one."""
    return len(re.findall(f"[{HAN}]", text)) + len(_UNSPACED.sub(" ", text).split())


def to_half_width(text: str) -> str:
    """Convert full-width digits, letters and punctuation to ASCII.

    A full-width comma groups digits only if they are full-width too. A circled number marks a list, and becomes a
    separator so that it does not run into the number after it.
    """
    return unicodedata.normalize("NFKC", _SEPARATOR.sub(", ", text))


class _TemplateFormatter(Formatter):
    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "money":
                return self._phrases.money(format_amount(value))
            case "amount":
                return format_amount(value)
            case "day":
                return self._phrases.day(value)
            case "" if type(value) is date:
                return self._phrases.long_date(value)
            case "" if isinstance(value, list | tuple):
                return self._phrases.listed(list(map(str, value)))
        return format(value, format_spec)


def placeholders(template: str) -> list[str]:
    return list(dict.fromkeys(name for _, name, _, _ in Formatter().parse(template) if name is not None))


def fill_template(template: str, values: Mapping[str, Any], phrases: Phrases = ENGLISH) -> str:
    """Fill a template like `str.format`, the same in every locale.

    There are three more formats: `money` ($12.50), `amount` (12.50) and `day` (Friday, May 8).
    """
    try:
        return _TemplateFormatter(phrases).vformat(template, (), values)
    except (LookupError, ValueError) as error:
        problem = f"No value for {{{error.args[0]}}}" if isinstance(error, KeyError) else str(error)
        raise AuthoringError(f"{problem} in: {' '.join(template.split())[:100]}") from error
