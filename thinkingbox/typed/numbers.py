"""Numbers as people write them. What could be read in two ways is refused."""

import re
from decimal import Decimal

_GROUPED = r"[1-9]\d{0,2}(?:(%s)\d{3})(?:\1\d{3})*"
_PLAIN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_WITH_POINT = re.compile(_GROUPED % "[, ']" + r"(?:\.\d+)?|[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?", re.ASCII)
_WITH_COMMA = re.compile(rf"(?:{_GROUPED % '[. ]'}|\d+)(?:,\d+)?", re.ASCII)
_THREE_AFTER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
"""What a spreadsheet makes of a long row of digits."""


def has_decimal_comma(text: str) -> bool:
    digits = _unsigned(text)[1]
    return "," in digits and bool(_WITH_COMMA.fullmatch(digits)) and not _WITH_POINT.fullmatch(digits)


def read_number(text: str, *, whole: bool, among_commas: bool = False) -> Decimal:
    """`among_commas`: others of its column have a decimal comma. Raises `ValueError`."""
    sign, digits = _unsigned(text)
    if _THREE_AFTER.fullmatch(digits) and ("." in digits if whole else "," in digits or among_commas):
        plain, fraction = re.sub("[.,]", "", digits), digits.replace(",", ".")
        raise ValueError(
            f"{text} could be {plain} or {fraction}. Write it with no thousands mark, and a decimal point."
        )
    if _WITH_POINT.fullmatch(digits):
        digits = re.sub("[, ']", "", digits)
    elif not _PLAIN.fullmatch(digits):
        if not _WITH_COMMA.fullmatch(digits):
            raise ValueError(f"{text!r} is not a number. Write digits alone, with no currency or unit.")
        digits = re.sub("[. ]", "", digits).replace(",", ".")
    number = Decimal(sign + digits)
    # 12.00 in a column of cents more likely means 1200 than 12. A table with gaps is often saved with 12.0.
    if whole and not re.fullmatch(r"\d+(\.0)?", digits):
        raise ValueError(f"{text} must be a whole number. If the column is in cents, 12.50 is 1250.")
    if abs(number) >= 2**63:
        raise ValueError(f"{text[:40]} is too large.")
    return number


def _unsigned(text: str) -> tuple[str, str]:
    text = re.sub("[\xa0\u202f\u2009]", " ", text).replace("\u2212", "-").replace("\u2019", "'").strip()
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1]
    return ("-", text[1:]) if text.startswith("-") else ("", text.removeprefix("+"))
