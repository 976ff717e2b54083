from decimal import Decimal
from random import Random

import pytest

from thinkingbox.base.parsing.numbers import read_amount, read_number
from thinkingbox.base.text import format_stated_value
from thinkingbox.checks import mentions_in


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("$129", (12900, "$")),
        ("$1,290", (129000, "$")),
        ("1.290,50 €", (129050, "€")),
        ("129 euros", (12900, "euros")),
        ("553元", (55300, "元")),
        ("12.50", (1250, "")),
        ("129", None),
        ("RMA-1234", None),
    ],
)
def test_an_amount_has_a_currency_or_two_decimals(text, amount):
    assert read_amount(text) == amount


@pytest.mark.parametrize("text", ["€1.290", "$0.125", "$1,29,0"])
def test_an_unclear_amount_is_refused(text):
    with pytest.raises(ValueError, match="not a clear amount"):
        read_amount(text)


def test_a_file_and_a_reply_read_an_amount_alike():
    random = Random(0)
    for _ in range(300):
        cents = random.randrange(10 ** random.randrange(2, 10))
        group, point = random.choice([("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\u202f", ",")])
        digits = f"{cents // 100:,}".replace(",", group) + f"{point}{cents % 100:02}"
        text = random.choice(["${}", "{} €", "CHF {}", "{} dollars"]).format(digits)
        read, mark = read_amount(text)
        assert read == cents == read_number(digits, whole=False) * 100
        for message in (text, format_stated_value({"cents": cents, "currency": mark})):
            assert mentions_in(f"You get {message}.").amounts == {Decimal(cents)}
