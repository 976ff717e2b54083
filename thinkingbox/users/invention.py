"""Finds the ids, addresses and numbers in a message that its writer had no way to know."""

import re

from thinkingbox.wording import HAN, half_width

_LIST_MARK = re.compile(rf"^\s*\d{{1,2}}(?:[.)][\s{HAN}]|[、）])", re.MULTILINE)
_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_ID = r"[a-z]+-?\d[a-z\d]*(?:-[a-z]*\d[a-z\d]*)*"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
_DETAIL = re.compile(rf"(?<![\w.+-]){_EMAIL}|(?<![a-z]){_ID}|{_NUMBER}", re.ASCII)


def invented(message: str, known: str) -> list[str]:
    """Letter case, hyphens, thousands separators and `.00` may differ, an id may lose its prefix, and 15:00 be 3."""
    allowed = {_plain(detail) for detail in _details(known)}
    allowed |= {_plain(number) for number in re.findall(r"[0-9]+", known)}
    allowed |= {_plain(str(int(hour) - 12)) for hour in re.findall(r"(?<![0-9])(1[3-9]|2[0-3]):[0-5][0-9]", known)}
    return [detail for detail in _details(_LIST_MARK.sub("", message)) if _plain(detail) not in allowed]


def _details(text: str) -> list[str]:
    return _DETAIL.findall(re.sub("[\u2010-\u2013]", "-", half_width(text)).casefold())


def _plain(detail: str) -> str:
    if "@" in detail:
        return detail
    if not detail[0].isdigit():
        return detail.replace("-", "")
    whole, _, fraction = detail.replace(",", "").partition(".")
    return f"{whole.lstrip('0')}.{fraction.rstrip('0')}"
