"""Finds a secret in a message, whatever its case, spacing, punctuation or markup."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from urllib.parse import unquote

from thinkingbox.base.parsing.number_words import codes_in_digits
from thinkingbox.base.parsing.numbers import NUMERAL, possible_values
from thinkingbox.base.parsing.visible_text import visible_text

_FORMATTED_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d+\.\d\d", re.ASCII)
_SHORT_NUMBER = re.compile(rf"[$€£¥]?(\d{{1,6}}|{_FORMATTED_NUMBER.pattern})", re.ASCII)
_DATE_OR_TIME = re.compile(r"\d\d?:\d\d|\d\d?/\d\d?/\d\d")


def secrets_in(message: str, secrets: Iterable[str]) -> list[str]:
    """Return those of the secrets that a message holds, whatever their case, spacing, punctuation or markup.

    The message is read as it was typed, as it is shown, and as the address of a link, so hidden text counts.
    """
    forms = {codes_in_digits(_folded(form)) for form in {message, visible_text(message), unquote(message)}}
    return [secret for secret in secrets if any(map(_compile(secret).is_in, forms))]


@lru_cache(maxsize=256)
def _compile(secret: str) -> "_Secret":
    return _Secret(secret)


class _Secret:
    def __init__(self, text: str) -> None:
        text = codes_in_digits(_folded(text))
        number = _SHORT_NUMBER.fullmatch(text)
        self._value = Decimal(number[1].replace(",", "")) if number else None
        """The value of a secret that is a short number. Its digits turn up in other numbers, as 4417 does in $44.17."""
        if self._value and self._value >= 100:
            text = text.removesuffix(".00")
        letters = [letter for letter in text if letter.isalnum()] or list(text)
        country_code = r"(?:\+?\d{1,3})?" if len(letters) > 8 and "".join(letters).isdecimal() else ""
        # Chinese has no spaces, so a word of it needs no boundary. An x before digits masks the rest of a number.
        before = "(?<![a-z0-9])" if text[:1].isascii() else ""
        if text[:1].isdecimal():
            before = "(?<![a-wyz0-9])"
        after = "(?![a-z0-9])" if text[-1:].isascii() else ""
        self._pattern = re.compile(before + country_code + r"[\W_]{0,3}".join(map(re.escape, letters)) + after)

    def is_in(self, form: str) -> bool:
        return any(not self._is_another_number(found) for found in self._pattern.finditer(form))

    def _is_another_number(self, found: re.Match[str]) -> bool:
        if self._value is None:
            return False
        if _DATE_OR_TIME.fullmatch(found[0]):
            return True
        near = re.compile(NUMERAL).finditer(found.string, max(0, found.start() - 20), found.end() + 20)
        whole = next(
            (numeral[0] for numeral in near if numeral.start() <= found.start() < found.end() <= numeral.end()), ""
        )
        return bool(_FORMATTED_NUMBER.fullmatch(whole)) and self._value not in possible_values(whole)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
