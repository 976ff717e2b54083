"""Reads the numbers, amounts and record ids out of a message, however they are written."""

import re
import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal

from thinkingbox.base.languages.english import MONTHS
from thinkingbox.base.parsing.currencies import CURRENCY_SIGN, CURRENCY_WORD, currencies_of
from thinkingbox.base.parsing.number_words import amounts_in_digits
from thinkingbox.base.parsing.numbers import NUMERAL, possible_values
from thinkingbox.base.parsing.visible_text import visible_text
from thinkingbox.base.text import HAN, to_half_width
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.messages import chinese_amounts
from thinkingbox.grading.messages.currency_matching import is_task_currency

_MONTH = "(?:" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|Sept)"
_UNIT = r"(?i:(?:business\ |working\ |calendar\ )?(?:minute|hour|day|night|week|month|year|point|mile)s?\b)"
_CURRENCY_AFTER = rf"(?:(?-x:{CURRENCY_WORD})|{chinese_amounts.SOME_CURRENCY}|{CURRENCY_SIGN}(?![\ -]{{0,2}}\d))"
"""A sign that stands between two numbers belongs to the second."""
_CENTS = r"(?:(?i:cents?|pence)\b|¢|美分)"
_END = r"\b(?![.,]\d)"
_YEAR = rf"(?:19|20)\d\d{_END}"
_SCALES = {"k": 1000, "thousand": 1000, "千": 1000, "万": 10_000, "million": 1_000_000}

_TYPESETTING = [
    (r"[\u2010\u2011\u2012\u2212]", "-"),
    (r"(\d)(?:[\u202f\u2009\u00a0\u2019']|\\,)(?=\d{3}(?!\d))", r"\1"),
    (r"\{,\}(?=\d)", ","),
    (r"(\d)[*_]+(?=[.,][*_]*\d)", r"\1"),  # Emphasis may end or begin inside a number.
    (r"(\d[.,])[*_]+(?=\d)", r"\1"),
    (r"\\[nt]|[*_`]+", " "),
    (r"\\", ""),
    (r"([$€£])(?=\.\d\d(?!\d))", r"\g<1>0"),
]
_CHINESE, _WIDE_COMMA = re.compile(f"[{HAN}]"), re.compile(r"(?<=\d)，(?=\d{3}(?!\d))")
_SPACED = r"[1-9]\d{0,2}(?: \d{3})+"
_MAYBE_SPACED = re.compile(rf"(?<![\d.,:/-]){_SPACED}(?!\d)")
_SURELY_SPACED = re.compile(rf"(?<=[$€£]){_SPACED}(?=\.\d\d(?!\d))|(?<![\d.,:/]){_SPACED}(?=,\d\d(?!\d))")
_AND_CENTS = re.compile(
    rf"(?<![\d.,])(?P<sign>[$€£])?(?P<whole>\d[\d,]*)(?P<word>(?(sign)| {CURRENCY_WORD}))(?:,| and)? (?P<cents>\d\d?) {_CENTS}"
)
_SPELLED_UNIT = re.compile(rf"[ -]{_UNIT}")
_REFERENCE = re.compile(
    rf"(?<![A-Za-z0-9])(?!{CURRENCY_SIGN})([A-Za-z]{{1,5}})(?:-(?=\d{{3}})|(?=\d{{6}}))(\d+)(?![^\W{HAN}]|[.,]\d)"
)
_NOT_A_QUANTITY = re.compile(
    rf"""
    (?=[\dA-Z]|^)(?:
        \d{{4}}-\d\d-\d\d(?:T[\d:+Z-]+)? | \d{{1,2}}/\d{{1,2}}/\d{{2,4}}                # dates
      | (?:
            \b{_MONTH}\.?\ (?:\d{{1,2}}(?:st|nd|rd|th)?{_END}(?:,?\ {_YEAR})?|{_YEAR})
          | (?<![\d.,$€£¥])\d{{1,2}}(?:\ {_MONTH}\b(?:\ {_YEAR})?|(?:st|nd|rd|th)\b)
          | (?<!\d)\d{{1,2}}:\d\d(?::\d\d(?:\.\d+)?)?(?!\d|[.,]\d)                      # times
        )(?!\ {{0,2}}(?:{_CURRENCY_AFTER}|{_CENTS}))                                    # not "in May 20 dollars"
      | (?a:\b(?!{CURRENCY_SIGN})[A-Z]{{2,5}}-\d{{1,2}}\b)(?![.,]\d)                             # rule ids
      | ^\ *\d{{1,2}}[.)]\ (?=\S)                                                       # numbered lists
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_NUMBER = re.compile(
    rf"""
    (?:(?P<sign>{CURRENCY_SIGN})[\ -]{{0,2}})?
    (?(sign)|(?<![A-Za-z\d])(?<!\d[.,]))
    (?P<digits>(?>{NUMERAL}))
    (?=
        (?P<scale>(?i:k|\ thousand|\ million)\b|[千万])?
        (?:
            (?P<cents>\ {{0,2}}{_CENTS})
          | \ {{0,2}}(?P<currency>{_CURRENCY_AFTER})
          | (?P<unit>\ {{0,2}}(?:%|percent\b)|(?:\ ?(?:-|\u2013|to)\ ?\d+)?[\ -]{{1,2}}{_UNIT}
              | (?:\ ?[-\u2013~至到]\ ?\d+)?\ ?{chinese_amounts.UNIT})
          |
        )
    )
    """,
    re.VERBOSE,
)
_HEADING = re.compile(rf"(?:\((?:in |单位: ?)?|单位: ?)({CURRENCY_SIGN}|{CURRENCY_WORD})(?:\)|(?<=元))")
"""Matches a heading that names a currency, as in "Refund ($)". The amounts under it need no mark."""
_HEADING_BEFORE = re.compile(rf"{_HEADING.pattern}[ :|=]*$")
_LABEL_BEFORE = re.compile(
    r"(?:#|\b(?:extension|ext\.?|no\.|number|code|pin|id|zip|room|order|ticket|flight|invoice|call|dial) )$",
    re.IGNORECASE,
)
_MONEY_BEFORE = re.compile(
    r"""
    (?:\b(?:refund|credit|charge|reimburse|total|amount|fee|price|cost|pay|paid|payment|balance|owe|receive|get)(?:s|e?d)?
        (?:\ (?:of|is|was|you|comes\ to|will\ be|due|back))*
      | 退[款回还您]?|金额|合计|共|费)
    [\ :|=是为]*$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NOUN_AFTER = re.compile(rf"[ -]?(?!(?:and|as|back|but|for|from|in|on|plus|to|today|with)\b)[A-Za-z\d{HAN}]")
_CONTEXT = 40
"""How many characters before a number can say what it is."""

_Money = tuple[Decimal, frozenset[str]]
"""An amount in cents, and the currencies that it may be in. The set is empty if the message names none."""


@dataclass(frozen=True)
class Mentions:
    """The ids, numbers and amounts in one message. Dates, times, rule ids and the numbers of a list are left out."""

    references: set[str] = field(default_factory=set, init=False)
    """The record ids, in the form `RMA-482913`."""
    numbers: set[Decimal] = field(default_factory=set, init=False)
    _money: set[_Money] = field(default_factory=set, init=False)

    @property
    def amounts(self) -> set[Decimal]:
        """The numbers that could be money, in cents: not "10 days" or "10%", nor the 10 of "$3.00 for 10 items"."""
        return {cents for cents, _ in self._money}

    def has_amount(self, cents: int, evidence: Evidence, *, currency: str | None = None) -> bool:
        """Return whether the message gives this amount in the task's currency, or with no currency mark.

        `currency` is a sign or an ISO code that takes the place of the task's currency.
        """
        for amount, currencies in self._money:
            if amount != cents:
                continue
            if not currencies:
                return True
            if currency is None and is_task_currency(currencies, evidence):
                return True
            if currency is not None and currencies & currencies_of(currency):
                return True
        return False


def mentions_in(message: str) -> Mentions:
    """Return the ids, numbers and amounts in the part of a message that the user would see.

    A space or a full-width comma before three digits may separate two numbers or group the thousands of one, so both
    readings count.
    """
    text = visible_text(message)
    for pattern, plain in _TYPESETTING:
        text = re.sub(pattern, plain, text)
    grouped = text
    if re.search(r"\d[ ，]\d{3}", text):
        text = _SURELY_SPACED.sub(_without_spaces, text)
        grouped = _MAYBE_SPACED.sub(_without_spaces, _WIDE_COMMA.sub(",", text))
    mentions = Mentions()
    for version in {text, grouped, amounts_in_digits(text, _SPELLED_UNIT)}:
        read = _read(version)
        mentions.references.update(read.references)
        mentions.numbers.update(read.numbers)
        mentions._money.update(read._money)
    return mentions


def _without_spaces(digits: re.Match[str]) -> str:
    return digits[0].replace(" ", "")


def _read(message: str) -> Mentions:
    text = to_half_width(message)
    if not text.isascii():
        text = re.sub(r"(?![0-9])\d", lambda digit: str(unicodedata.decimal(digit[0])), text)
    if _CHINESE.search(text):
        text = chinese_amounts.normalize(text)
    if re.search(_CENTS, text):
        text = _AND_CENTS.sub(lambda m: f"{m['sign'] or ''}{m['whole']}.{m['cents']:0>2}{m['word']}", text)
    mentions = Mentions()
    mentions.references.update(f"{prefix.upper()}-{digits}" for prefix, digits in _REFERENCE.findall(text))
    bare: list[tuple[re.Match[str], Decimal]] = []
    for match in _NUMBER.finditer(_NOT_A_QUANTITY.sub(" ", _REFERENCE.sub(" ", text))):
        for number in _values(match):
            mentions.numbers.add(number)
            if match["cents"] and not match["sign"]:
                mentions._money.add((number, frozenset()))
            elif match["sign"] or match["currency"] or ("." in match["digits"] and not match["unit"]):
                mentions._money.add((number * 100, _currencies(match)))
            elif not match["unit"]:
                bare.append((match, number))
    # A message that marks some of its amounts is taken to mark them all, unless its words say otherwise.
    may_be_bare = not mentions._money or bool(bare and _HEADING.search(text))
    for match, number in bare:
        has_decimals = bool(re.search(r",\d\d$", match["digits"]))
        if has_decimals or _is_called_money(match) or (may_be_bare and not _LABEL_BEFORE.search(_before(match))):
            mentions._money.add((number * 100, _currencies(match)))
    return mentions


def _values(match: re.Match[str]) -> list[Decimal]:
    digits = match["digits"]
    values = possible_values(digits)
    if not match["sign"] and not match["currency"]:
        # With no currency, `1,2` is a list, and only `1,20` has a decimal comma.
        return [] if re.fullmatch(r"\d+,(?:\d|\d{4,})", digits) else values[:1]
    if "." not in digits:  # _Money has no third decimal, so `$1,290` is not $1.29. But `€1.290` may be €1,290.
        values = values[:1]
    scale = _SCALES.get((match["scale"] or "").strip().lower(), 1)
    return [value * scale for value in values]


def _currencies(match: re.Match[str]) -> frozenset[str]:
    """Return the currencies that an amount may be in.

    In `$12 CAD` one mark narrows the other. In `10 EUR 12 USD` either may be meant for the 12.
    """
    before, after = currencies_of(match["sign"] or ""), currencies_of(match["currency"] or "")
    if before & after:
        return before & after
    if before or after:
        return before | after
    heading = _HEADING_BEFORE.search(_before(match))
    return currencies_of(heading[1]) if heading else frozenset()


def _is_called_money(match: re.Match[str]) -> bool:
    """Return whether a bare number is called money, as in "I refunded 1290," but not "I refunded 10 items"."""
    if len(match["digits"]) == 1:
        return False
    return bool(_MONEY_BEFORE.search(_before(match))) and not _NOUN_AFTER.match(match.string, match.end())


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _CONTEXT) : match.start()].rpartition("\n")[2]
