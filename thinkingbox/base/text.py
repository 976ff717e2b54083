"""Fills the templates of policies and briefs, the same in every locale, and joins and reads text in any script."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date
from string import Formatter
from typing import Any

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import ENGLISH, Phrases

HAN = "\u3400-\u9fff\uf900-\ufaff"
"""For a character class."""
_UNSPACED = re.compile(f"[{HAN}\u3000-\u303f\uff01-\uff65]")
_PARTING = re.compile("(?<![０-９])，|，(?![０-９])|[\u2460-\u249b]")


def amount(minor_units: int) -> str:
    """125000 as `1,250.00`."""
    whole, cents = divmod(abs(minor_units), 100)
    return f"{'-' if minor_units < 0 else ''}{whole:,}.{cents:02}"


def stated_figure(figure: Mapping[str, Any]) -> str:
    """One of the figures of the check `stated`, as an agent might write it."""
    if "cents" not in figure:
        return str(figure.get("number", figure.get("reference")))
    digits, mark = amount(figure["cents"]), figure.get("currency", "")
    return joined([digits, mark]) if mark[-1:].isalpha() else mark + digits


def gap(before: str, after: str) -> str:
    """What stands between two pieces of text: a space, unless Chinese meets it."""
    return "" if _UNSPACED.search(before[-1:] + after[:1]) else " "


def joined(pieces: Iterable[str]) -> str:
    text = ""
    for number, piece in enumerate(pieces):
        text += gap(text, piece) + piece if number else piece
    return text


def word_count(text: str) -> int:
    """Each Chinese character counts as one."""
    return len(re.findall(f"[{HAN}]", text)) + len(_UNSPACED.sub(" ", text).split())


def half_width(text: str) -> str:
    """With plain digits and letters. A full-width comma groups digits only if they are full-width too.

    A circled number marks a list, and would otherwise run into the figure after it.
    """
    return unicodedata.normalize("NFKC", _PARTING.sub(", ", text))


class _Filler(Formatter):
    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "money":
                return self._phrases.money(amount(value))
            case "amount":
                return amount(value)
            case "day":
                return self._phrases.day(value)
            case "" if type(value) is date:
                return self._phrases.long_date(value)
            case "" if isinstance(value, list | tuple):
                return self._phrases.listed(list(map(str, value)))
        return format(value, format_spec)


def placeholders(template: str) -> list[str]:
    return list(dict.fromkeys(name for _, name, _, _ in Formatter().parse(template) if name is not None))


def fill(template: str, values: Mapping[str, Any], phrases: Phrases = ENGLISH) -> str:
    """Like `str.format`, with the formats `money` ($12.50), `amount` (12.50) and `day` (Friday, May 8)."""
    try:
        return _Filler(phrases).vformat(template, (), values)
    except (LookupError, ValueError) as error:
        problem = f"No value for {{{error.args[0]}}}" if isinstance(error, KeyError) else str(error)
        raise AuthoringError(f"{problem} in: {' '.join(template.split())[:100]}") from error
