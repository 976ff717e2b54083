"""Rewrites the amounts in a Chinese message as `12.50元`, and removes dates, times and seat numbers."""

import re
from decimal import Decimal

from thinkingbox.base.parsing.currencies import CURRENCY_WORD
from thinkingbox.base.text import HAN

UNIT = "(?:个?(?:工作日|小时|月)|分钟|积分|公里|周岁|[天日年周岁张人位名次趟笔份折倍个])"
"""A pattern for units of measure. A number before one is not money."""
SOME_CURRENCY = "¤"
"""The mark for an amount whose currency is not named, since 块 and 分 are said of dollars too."""

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_SIZES = {None: 1, "千": 1000, "万": 10_000}
_AMOUNT = re.compile(
    rf"""
    (?<![\d.])(?<!\d,)(?=\d)
    (?:(?P<yuan>{_NUMBER})\ ?(?P<size>[千万])?\ ?(?P<word>[元块圆]))?
    (?:\ ?(?P<jiao>\d)(?:\ ?[角毛]|(?<=[元块]\d)(?![\w.:/%-])))?
    (?:\ ?零?(?P<fen>\d+)\ ?分(?![钟别]))?
    """,
    re.VERBOSE,
)
_DECIMAL = re.compile(rf"(?<![\d.,])(\d[\d,]*\.\d\d)(?=[{HAN}])(?![块圆千万]|{CURRENCY_WORD})")
_TIME = re.compile(r"(?<![\d.¥])\d{1,2} ?[点时](?:\d{1,2} ?分|\d{1,2}(?![\d.]| ?[元块圆]))?")
_NOT_A_QUANTITY = re.compile(
    rf"""
    (?<![\d.¥])(?:\d{{4}}\ ?年\ ?)?\d{{1,2}}\ ?月(?:\ ?\d{{1,2}}\ ?[日号])?        # dates
    | (?<![\d.¥])\d{{1,2}}\ ?号?车厢?(?:\ ?\d{{1,3}}[A-F]?\ ?[号座])?               # seats
    | ^\ *\d{{1,2}}(?:、|[.)](?=[{HAN}]))                                           # numbered lists
    """,
    re.VERBOSE | re.MULTILINE,
)


def normalize(text: str) -> str:
    """Rewrite the amounts in a text, which must already be in half-width forms."""
    text = _TIME.sub(" ", text.replace("人民币", "¥"))
    return _NOT_A_QUANTITY.sub(" ", _AMOUNT.sub(_as_decimal, _DECIMAL.sub(rf"\1{SOME_CURRENCY}", text)))


def _as_decimal(said: re.Match[str]) -> str:
    if not said[0]:
        return ""
    yuan, jiao, fen = (Decimal((said[part] or "0").replace(",", "")) for part in ("yuan", "jiao", "fen"))
    currency = "元" if said["word"] in ("元", "圆") else SOME_CURRENCY
    return f" {yuan * _SIZES[said['size']] + jiao / 10 + fen / 100:f}{currency} "
