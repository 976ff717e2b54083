"""Reads the numbers and record ids out of a message, however they are written."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from thinkingbox.wording import MONTHS

_MONTH = "(?:" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|Sept)"
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2212"), "-")
_REFERENCE = re.compile(r"(?<![A-Za-z0-9])(?!(?:USD|EUR|GBP)-)[A-Za-z]{1,5}-\d{3,}(?![A-Za-z0-9])")
_NO_FIGURE = re.compile(
    rf"""
    \d{{4}}-\d\d-\d\d(?:T[\d:+Z-]+)? | \d{{1,2}}/\d{{1,2}}/\d{{2,4}}            # dates
    | \b{_MONTH}\.?\ \d{{1,2}}(?:st|nd|rd|th)?\b(?![.,]\d)(?:,?\ \d{{4}}\b)?
    | (?<![\d.,$€£¥])\d{{1,2}}\ {_MONTH}\b(?:\ \d{{4}}\b)?
    | \d{{1,2}}:\d\d(?::\d\d)?                                                  # times
    | \b(?!(?:USD|EUR|GBP)-)[A-Z]{{2,5}}-\d{{1,2}}\b(?![.,]\d)                  # rule ids
    | ^\ *\d{{1,2}}[.)]\ (?=\S)                                                 # numbered lists
    """,
    re.VERBOSE | re.MULTILINE,
)
_NUMBER = re.compile(
    r"""
    (?P<sign>[$€£¥]\ ?|\b(?:USD|EUR|GBP)[\ -]?)?
    (?(sign)|(?<![A-Za-z\d])(?<!\d[.,]))
    (?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)(?!\d|[.,]\d)
    (?P<unit>\ ?(?:cents?\b|¢)|\ ?(?:%|percent\b)
      |[\ -](?:business\ |working\ |calendar\ )?(?:minute|hour|day|night|week|month|year|point|mile)s?\b)?
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Figures:
    references: set[str]
    numbers: set[Decimal]
    amounts: set[Decimal]
    """The numbers that could be money, in minor units: not "10 days" or "10%"."""

    def __len__(self) -> int:
        return len(self.references) + len(self.numbers)


def figures_in(message: str) -> Figures:
    text = re.sub(r"[*_`\\]", "", unicodedata.normalize("NFKC", message).translate(_DASHES))
    references = {reference.upper() for reference in _REFERENCE.findall(text)}
    numbers, amounts = set(), set()
    for match in _NUMBER.finditer(_NO_FIGURE.sub(" ", _REFERENCE.sub(" ", text))):
        number, unit = Decimal(match["digits"].replace(",", "")), (match["unit"] or "").strip()
        numbers.add(number)
        if match["sign"] or not unit:
            amounts.add(number * 100)
        elif unit.startswith(("cent", "¢")):
            amounts.add(number)
    return Figures(references, numbers, amounts)
