"""Rewrites numbers that are spelled out, in English or Chinese, as digits."""

import re

from thinkingbox.base.parsing.currencies import CURRENCY_SIGN, CURRENCY_WORD

_DIGITS = "zero one two three four five six seven eight nine".split()
_SMALL = "|".join(
    _DIGITS
    + "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
    + "twenty thirty forty fifty sixty seventy eighty ninety".split()
)
_SCALE = "hundred|thousand|million"
_SPELLED = re.compile(
    rf"""
    \b(?:(?:{_SMALL})\b|a(?=\ (?:{_SCALE})))
    (?:(?:[\ -]|(?<=hundred)\ and\ |(?<=thousand)(?:,|\ and)\ )(?:{_SMALL}|{_SCALE})\b)*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MONEY = re.compile(rf" ?(?:{CURRENCY_SIGN}|{CURRENCY_WORD}|(?i:cents?|pence)\b)")
_DIGIT_BY_DIGIT = re.compile(r"\b(?:{0})(?:[ ,-]{{1,2}}(?:{0})\b){{3,}}".format("|".join(_DIGITS)), re.IGNORECASE)

_CHINESE_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}  # noqa: RUF001
_CHINESE_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMERALS = "".join([*_CHINESE_DIGITS, *_CHINESE_SCALES])
_CHINESE_AMOUNT = re.compile(
    rf"(?<![\d{_NUMERALS}点几])(?!一块(?!钱)|[百千万])([{_NUMERALS}]{{1,16}})(?=[元块圆角毛]|{CURRENCY_WORD})"
)
_CHINESE_FEN = re.compile(rf"(?<=[元块角毛])零?([{''.join(_CHINESE_DIGITS)}])(?=分(?!钟)|[\W]|$)")


def amounts_in_digits(text: str, unit: re.Pattern[str] | None = None) -> str:
    """Rewrite the numbers that stand before a currency or a `unit`, and those of a hundred or more.

    Others are left as words, since "one moment" and "thanks a million" state no quantity.
    """

    def english(run: re.Match[str]) -> str:
        words = run[0].lower()
        measures = _MONEY.match(text, run.end()) or (unit and unit.match(text, run.end()))
        if not measures and (words.startswith("a ") or not re.search(_SCALE, words)):
            return run[0]
        from text_to_num import alpha2digit  # Few messages need it.

        return str(alpha2digit(re.sub("^a ", "one ", words).replace(",", ""), "en", threshold=0))

    rewritten = _SPELLED.sub(english, text)
    if rewritten.isascii():
        return rewritten
    rewritten = _CHINESE_AMOUNT.sub(lambda run: str(_chinese_value(run[1])), rewritten)
    return _CHINESE_FEN.sub(lambda run: str(_CHINESE_DIGITS[run[1]]), rewritten)


def all_in_digits(text: str) -> str:
    """Rewrite every English number, whatever follows it, and every Chinese amount."""
    return amounts_in_digits(codes_in_digits(text), unit=re.compile(""))


def codes_in_digits(text: str) -> str:
    """Rewrite four or more digits that are read out in turn: "four four one seven" becomes 4417."""

    def digits(run: re.Match[str]) -> str:
        return "".join(str(_DIGITS.index(word)) for word in re.findall("[a-z]+", run[0].casefold()) if word in _DIGITS)

    return _DIGIT_BY_DIGIT.sub(digits, text)


def _chinese_value(numerals: str) -> int:
    total = digit = 0
    scale = 10
    for numeral in numerals:
        if numeral in _CHINESE_DIGITS:
            digit = _CHINESE_DIGITS[numeral]
            if digit == 0:
                scale = 10
        else:
            scale = _CHINESE_SCALES[numeral]
            total = (total + digit) * scale if numeral == "万" else total + (digit or 1) * scale
            digit = 0
    # A last digit belongs to the next place down, so 一百五 is 150, unless a zero stands before it, as in 一百零五.
    return total + digit * scale // 10
