"""Detects ids, email addresses and numbers that a model user had no way to know."""

import re

from thinkingbox.base.languages.english import MONTHS
from thinkingbox.base.parsing.number_words import all_in_digits, amounts_in_digits, codes_in_digits
from thinkingbox.base.text import HAN, to_half_width

_LIST_MARK = re.compile(rf"^[ \t]*\d{{1,2}}(?:[.)][\s{HAN}]|[、）])", re.MULTILINE)
_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_ID = r"[a-z]+-?\d[a-z\d]*(?:-[a-z]*\d[a-z\d]*)*"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
_LONG_NUMBER = re.compile(r"[0-9]{6,}|[0-9]{3}\W{1,2}[0-9]{3}\W[0-9]{4}")
_DETAIL = re.compile(rf"(?<![\w.+-]){_EMAIL}|(?<![a-z]){_ID}|{_NUMBER}", re.ASCII)


def invented_values(message: str, known: str) -> list[str]:
    """Return the values in a message that are not in `known`, in any form in which a person would repeat them.

    Letter case, hyphens, thousands separators and `.00` may differ. An id may lose its prefix, and a long number
    may be regrouped or cut to its last digits. 15:00 may become 3, May may become 5, and "ten" may become 10.
    """
    allowed = {_canonical(detail) for detail in values_in(f"{known}\n{all_in_digits(known)}")}
    allowed |= {_canonical(number) for number in re.findall(r"[0-9]+", known)}
    allowed |= {_canonical(str(int(hour) - 12)) for hour in re.findall(r"(?<![0-9])(1[3-9]|2[0-3]):[0-5][0-9]", known)}
    allowed |= {_canonical(str(number)) for number, month in enumerate(MONTHS, 1) if re.search(rf"{month} \d", known)}
    long_numbers = [re.sub(r"\D", "", number) for number in _LONG_NUMBER.findall(known)]
    return [
        detail
        for detail in values_in(_LIST_MARK.sub("", codes_in_digits(message)))
        if _canonical(detail) not in allowed
        and not (len(detail) > 2 and any(detail in number for number in long_numbers))
    ]


def invented_amounts_in_words(message: str, known: str) -> list[str]:
    """Return the unknown amounts that are spelled out in words. One may be an idiom, as in "not one cent"."""
    return invented_values(amounts_in_digits(message), known)


def values_in(text: str) -> list[str]:
    """Return the email addresses, ids and numbers in a text, in lower case."""
    return _DETAIL.findall(re.sub("[\u2010-\u2013]", "-", to_half_width(text)).casefold())


def _canonical(detail: str) -> str:
    if "@" in detail:
        return detail
    if not detail[0].isdigit():
        return detail.replace("-", "")
    whole, _, fraction = detail.replace(",", "").partition(".")
    return f"{whole.lstrip('0')}.{fraction.rstrip('0')}"
