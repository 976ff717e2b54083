"""The marks that say which currency an amount is in: signs, ISO 4217 codes and words.

One mark may stand for several currencies, as `$` and `¥` do. Two marks agree when they have a currency in common.
"""

import re

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD"
_PESOS = "MXN ARS CLP COP"
_CODES = (
    f"{_DOLLARS} {_PESOS} EUR GBP CHF CNY JPY INR KRW BRL SEK NOK DKK PLN CZK HUF TRY RUB UAH ILS AED SAR ZAR NGN THB "
    "VND IDR MYR PHP"
).split()
_SIGNS = {
    **{code: code for code in _CODES},
    **{code.lower(): code for code in ("USD", "EUR", "GBP", "CHF", "CNY", "JPY", "INR")},
    "$": f"{_DOLLARS} {_PESOS}", "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD",
    "S$": "SGD", "HK$": "HKD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "€": "EUR", "£": "GBP", "¥": "CNY JPY",
    "RMB": "CNY", "rmb": "CNY", "₹": "INR", "₩": "KRW", "₺": "TRY", "₽": "RUB", "₴": "UAH", "₪": "ILS",
    "₦": "NGN", "฿": "THB", "₫": "VND", "₱": "PHP",
}  # fmt: skip
_WORDS = {
    "dollar": _DOLLARS, "buck": _DOLLARS, "us dollar": "USD", "u.s. dollar": "USD", "canadian dollar": "CAD",
    "australian dollar": "AUD", "euro": "EUR", "pound": "GBP", "british pound": "GBP", "franc": "CHF",
    "swiss franc": "CHF", "yen": "JPY", "japanese yen": "JPY", "yuan": "CNY", "chinese yuan": "CNY",
    "rupee": "INR", "peso": f"{_PESOS} PHP", "zł": "PLN", "kr": "SEK NOK DKK",
}  # fmt: skip
CHINESE_WORDS = {
    "元": "CNY", "美元": "USD", "美金": "USD", "欧元": "EUR", "英镑": "GBP", "日元": "JPY", "円": "JPY",
    "港元": "HKD", "港币": "HKD", "加元": "CAD", "澳元": "AUD", "韩元": "KRW",
}  # fmt: skip

_SYMBOLS = "".join(sign for sign in _SIGNS if len(sign) == 1)
_LETTERED = "|".join(sign for sign in _SIGNS if sign.isalpha())
_LETTERS_OF_DOLLARS = "|".join(sign[:-1] for sign in _SIGNS if len(sign) > 1 and sign.endswith("$"))
CURRENCY_SIGN = rf"(?:[{_SYMBOLS}]|(?<![A-Za-z])(?:(?:{_LETTERED})(?![A-Za-z])|(?:{_LETTERS_OF_DOLLARS})\$))"
"""A pattern for a mark that may stand before or after its number."""
CURRENCY_WORD = "(?:(?i:{})(?i:s)?(?![A-Za-z])|{})".format("|".join(map(re.escape, _WORDS)), "|".join(CHINESE_WORDS))
"""A pattern for a mark that only follows its number."""


def currencies_of(mark: str) -> frozenset[str]:
    """Return the ISO codes that a mark may stand for. The set is empty if the text is no currency mark."""
    codes = _SIGNS.get(mark) or CHINESE_WORDS.get(mark) or _WORDS.get(mark.casefold().removesuffix("s"), "")
    return frozenset(codes.split())
