"""Reads numbers as people write them, in a file or in a message.

In a file, a number with two likely readings is refused.
"""

import re
import unicodedata
from decimal import Decimal

from thinkingbox.base.parsing.currencies import CURRENCY_SIGN, CURRENCY_WORD

_GROUPED = r"[1-9]\d{0,2}(?:(%s)\d{3})(?:\1\d{3})*"
_PLAIN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_WITH_POINT = re.compile(_GROUPED % "[, ']" + r"(?:\.\d+)?|[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?", re.ASCII)
_WITH_COMMA = re.compile(rf"(?:{_GROUPED % '[. ]'}|\d+)(?:,\d+)?", re.ASCII)
_THREE_AFTER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_AMOUNT = (
    rf"(?P<before>{CURRENCY_SIGN})? ?(?P<digits>\.?\d(?:[\d.,' ]*\d)?) ?(?P<after>{CURRENCY_SIGN}|{CURRENCY_WORD})?"
)
NUMERAL = r"\d+(?:[.,]\d+|'\d{3}(?!\d))*"
"""A pattern for digits and separators in running text, which `readings` can then interpret."""
ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
"""Matches the scientific notation into which a spreadsheet turns a long run of digits."""


def possible_values(digits: str) -> list[Decimal]:
    """Return the value with a decimal point and then the value with a decimal comma, each if the digits fit that style.

    So `1,290` is 1290 or 1.29, `1.290,00` is 1290, and `1,29,0` has no reading.
    """
    return [Decimal(plain) for plain in _in_plain_digits(digits)]


def _in_plain_digits(digits: str) -> list[str]:
    found = []
    if _PLAIN.fullmatch(digits) or _WITH_POINT.fullmatch(digits):
        found.append(re.sub("[, ']", "", digits))
    if _WITH_COMMA.fullmatch(digits):
        found.append(re.sub("[. ]", "", digits).replace(",", "."))
    return list(dict.fromkeys(found))


def has_decimal_comma(text: str) -> bool:
    digits = _split_sign(text)[1]
    return "," in digits and bool(_WITH_COMMA.fullmatch(digits)) and not _WITH_POINT.fullmatch(digits)


def read_number(text: str, *, whole: bool, among_commas: bool = False) -> Decimal:
    """Read a number, or raise `ValueError`. `among_commas` says that others in its column have a decimal comma."""
    sign, digits = _split_sign(text)
    mark_is_unclear = "." in digits if whole else ("," in digits or among_commas)
    if mark_is_unclear and _THREE_AFTER.fullmatch(digits):
        plain = re.sub("[.,]", "", digits)
        fraction = digits.replace(",", ".")
        raise ValueError(
            f"{text} could be {plain} or {fraction}. Write it with no thousands mark, and a decimal point."
        )
    found = _in_plain_digits(digits)
    if not found:
        raise ValueError(f"{text!r} is not a number. Write digits alone, with no currency or unit.")
    digits = found[0]
    number = Decimal(sign + digits)
    # 12.00 in a column of cents more likely means 1200 than 12. A table with gaps is often saved with 12.0.
    if whole and not re.fullmatch(r"\d+(\.0)?", digits):
        raise ValueError(f"{text} must be a whole number. If the column is in cents, 12.50 is 1250.")
    if abs(number) >= 2**63:
        raise ValueError(f"{text[:40]} is too large.")
    return number


def read_amount(text: str) -> tuple[int, str] | None:
    """Return an amount of money in cents, and its currency mark as written, which is empty if it has none.

    An amount has a currency or two decimals: `$129`, `1.290,00 €`, `12.50`. Any other text gives None. Raises
    `ValueError` for an amount that has more than one reading.
    """
    sign, unsigned = _split_sign(unicodedata.normalize("NFKC", text))
    written = re.fullmatch(_AMOUNT, unsigned)
    if sign or not written:
        return None
    mark = written["after"] or written["before"] or ""
    digits = written["digits"]
    if not mark and not re.search(r"[.,]\d\d$", digits):
        return None
    values = possible_values(digits)
    # Money has no third decimal, so `$1,290` is 1290. But `€1.290` and `$1.250` look alike, and differ.
    if not values or (len(values) > 1 and "." in digits) or values[0] * 100 != int(values[0] * 100):
        raise ValueError(f"{text!r} is not a clear amount. Write it with a decimal point and two decimals, as 1290.00.")
    return int(values[0] * 100), mark


def _split_sign(text: str) -> tuple[str, str]:
    text = re.sub("[\xa0\u202f\u2009]", " ", text).replace("\u2212", "-").replace("\u2019", "'").strip()
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1]
    return ("-", text[1:]) if text.startswith("-") else ("", text.removeprefix("+"))
