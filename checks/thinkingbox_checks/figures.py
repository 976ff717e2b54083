"""Reads the numbers and record ids out of a message, however they are written."""

import re
from dataclasses import dataclass
from decimal import Decimal

from thinkingbox.languages.english import MONTHS
from thinkingbox.wording import HAN, half_width
from thinkingbox_checks import chinese

_MONTH = "(?:" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|Sept)"
_CURRENCY = r"(?:[$€£¥]|(?<![A-Za-z])(?:USD|EUR|GBP|CAD|AUD|CHF|CNY|RMB|JPY)(?![A-Za-z]))"
_UNIT = r"(?i:(?:business\ |working\ |calendar\ )?(?:minute|hour|day|night|week|month|year|point|mile)s?\b)"
_TYPESETTING = [
    (r"[\u2010\u2011\u2012\u2212]", "-"),
    (r"(?<=\d)(?:[\u202f\u2009\u00a0]|\{,\})(?=\d{3}(?!\d))", ","),
    (r"\\[nt]|[*_`]+", " "),
    (r"\\", ""),
]
_CHINESE, _WIDE_COMMA = re.compile(f"[{HAN}]"), re.compile(r"(?<=\d)，(?=\d{3}(?!\d))")
_REFERENCE = re.compile(
    rf"(?<![A-Za-z0-9])(?!{_CURRENCY})([A-Za-z]{{1,5}})(?:-(?=\d{{3}})|(?=\d{{6}}))(\d+)(?![^\W{HAN}]|[.,]\d)"
)
_NO_FIGURE = re.compile(
    rf"""
    \d{{4}}-\d\d-\d\d(?:T[\d:+Z-]+)? | \d{{1,2}}/\d{{1,2}}/\d{{2,4}}            # dates
    | \b{_MONTH}\.?\ \d{{1,2}}(?:st|nd|rd|th)?\b(?![.,]\d)(?:,?\ \d{{4}}\b)?
    | (?<![\d.,$€£¥])\d{{1,2}}(?:\ {_MONTH}\b(?:\ \d{{4}}\b)?|(?:st|nd|rd|th)\b)
    | \d{{1,2}}:\d\d(?::\d\d)?                                                  # times
    | (?a:\b(?!{_CURRENCY})[A-Z]{{2,5}}-\d{{1,2}}\b)(?![.,]\d)                  # rule ids
    | ^\ *\d{{1,2}}[.)]\ (?=\S)                                                 # numbered lists
    """,
    re.VERBOSE | re.MULTILINE,
)
_NUMBER = re.compile(
    rf"""
    (?P<sign>{_CURRENCY}[\ -]{{0,2}})?
    (?(sign)|(?<![A-Za-z\d])(?<!\d[.,]))
    (?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d+(?:\.\d+)?)(?!\d|[.,]\d)
    (?=
        (?P<cents>\ {{0,2}}(?:(?i:cents?)\b|¢))
      | (?P<currency>\ {{0,2}}(?:(?i:dollar|euro|pound)s?\b|{_CURRENCY}(?![\ -]{{0,2}}\d)))
      | (?P<unit>\ {{0,2}}(?:%|percent\b)|(?:\ ?(?:-|\u2013|to)\ ?\d+)?[\ -]{{1,2}}{_UNIT}
          | (?:\ ?[-\u2013~至到]\ ?\d+)?\ ?{chinese.UNIT})
      |
    )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Figures:
    references: set[str]
    numbers: set[Decimal]
    amounts: set[Decimal]
    """The numbers that could be money, in minor units: not "10 days" or "10%", nor a bare 10 beside a $3.00."""

    def __len__(self) -> int:
        return len(self.references) + len(self.numbers)


def figures_in(message: str) -> Figures:
    """A full-width comma before three digits may end a clause or group thousands, so both readings count."""
    figures = _read(message)
    if (grouped := _WIDE_COMMA.sub(",", message)) == message:
        return figures
    other = _read(grouped)
    return Figures(figures.references, figures.numbers | other.numbers, figures.amounts | other.amounts)


def _read(message: str) -> Figures:
    for pattern, plain in _TYPESETTING:
        message = re.sub(pattern, plain, message)
    text = half_width(message)
    if _CHINESE.search(text):
        text = chinese.plainly(text)
    references = {f"{prefix.upper()}-{digits}" for prefix, digits in _REFERENCE.findall(text)}
    numbers, marked, bare = set(), set(), set()
    for match in _NUMBER.finditer(_NO_FIGURE.sub(" ", _REFERENCE.sub(" ", text))):
        number = Decimal(match["digits"].replace(",", ""))
        numbers.add(number)
        if match["cents"] and not match["sign"]:
            marked.add(number)
        elif match["sign"] or match["currency"] or ("." in match["digits"] and not match["unit"]):
            marked.add(number * 100)
        elif not match["unit"]:
            bare.add(number * 100)
    return Figures(references, numbers, marked | bare if chinese.names_its_unit(text) else marked or bare)
