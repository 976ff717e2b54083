from datetime import UTC, date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thinkingbox import InputError
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader

TEXT, WHOLE, NUMBER, FLAG = ({"type": kind} for kind in ("string", "integer", "number", "boolean"))
DAY, MOMENT = (TEXT | {"format": form} for form in ("date", "date-time"))
LIST = {"type": "array", "items": TEXT}


def read(text, schema, **typing):
    return ValueReader(UTC, **typing).read(Node(text, Path("rows.csv"), 7, "cell", in_sheet=True), schema)


@pytest.mark.parametrize(
    ("schema", "value", "spellings"),
    [
        (WHOLE, 1234, ["1234", "1,234", "1 234", "1\xa0234", "1'234", "+1234", "1234.0", "01234"]),
        (WHOLE, 1234567, ["1.234.567", "12,34,567"]),
        (WHOLE, -12, ["-12", "\u221212", "(12)"]),
        (NUMBER, 1234.5, ["1234.5", "1,234.5", "1.234,5", "1234,50", "1 234,5", "1.2345E3"]),
        (NUMBER, 0.125, ["0,125", ".125"]),
        (FLAG, False, ["no", "FALSE", "0", "N", "off"]),
        (DAY, "2026-04-13", ["2026-4-13", "2026/04/13", "13/04/2026", "4/13/2026", "13.04.2026", "13-Apr-2026"]),
        (DAY, "2026-04-03", ["April 3rd, 2026", "3 apr 2026", "2026-04-03 00:00:00", "2026-04-03T00:00:00Z"]),
        (DAY, "2026-04-03", ["Friday, April 3, 2026", "3rd of April 2026", "2026 Apr 03", "3Apr2026"]),
        (MOMENT, "2026-04-13T14:30:00+02:00", ["April 13, 2026 at 2:30 p.m. UTC+02", "2026-04-13 14:30 PM +0200"]),
        (DAY, "2026-04-04", ["04/04/2026"]),
        (MOMENT, "2026-04-13T14:30:00+00:00", ["2026-04-13 14:30", "4/13/2026 2:30 PM", "2026-04-13T14:30:00Z"]),
        (MOMENT, "2026-04-13T00:30:00-05:00", ["2026-04-13 12:30 am -05:00"]),
        (LIST, ["a", "007"], ["a, 007", "a;007", "a|007", '["a", "007"]']),
        ({"anyOf": [{"enum": ["on_hold", "open"]}, {"type": "null"}]}, "on_hold", ["On hold", "ON_HOLD"]),
        ({"type": ["integer", "null"]}, None, ["", "NULL"]),
        ({"type": ["string", "null"]}, None, ["NULL"]),
        (TEXT, "NULL", ["NULL"]),
        ({"$defs": {"A": WHOLE}, "$ref": "#/$defs/A"}, 7, ["07"]),
        ({}, 12, ["12"]),
        ({}, "2026-04-13", ["13/04/2026"]),
    ],
)
def test_every_spelling_gives_the_one_value(schema, value, spellings):
    assert [(found := read(text, schema), type(found)) for text in spellings] == [(value, type(value))] * len(spellings)


@pytest.mark.parametrize("text", ["no", "01234", "1e3", "12:30", "1_000", "0x1F", "NO"])
@pytest.mark.parametrize("schema", [TEXT, {}])
def test_text_stays_text(text, schema):
    assert read(text, schema) == text


@pytest.mark.parametrize(
    ("text", "schema", "cause"),
    [
        ("03/04/2026", DAY, "could be 2026-03-04 or 2026-04-03"),
        ("03.04.2026 10:00", MOMENT, "could be"),
        ("03/04/2026", {}, "could be"),
        ("13/04/26", DAY, "is not a date"),
        ("2026-13-04", DAY, "is not a date"),
        ("April 2026", DAY, "is not a date"),
        ("Monday, April 3, 2026", DAY, "is not a date"),
        ("2026-04-03 13:00 AM", MOMENT, "not a time"),
        ("2026-02-30", DAY, "is not a date"),
        ("2026-04-03 10:00", DAY, "time of day"),
        ("2026-04-03 25:00", MOMENT, "not a time"),
        ("1,234", NUMBER, "could be 1234 or 1.234"),
        ("1.234", WHOLE, "could be 1234 or 1.234"),
        ("12.00", WHOLE, "12.50 is 1250"),
        ("$12", WHOLE, "no currency"),
        ("1e999", NUMBER, "too large"),
        ("nan", NUMBER, "not a number"),
        ("1.23457E+11", TEXT, "spreadsheet has rounded"),
        ("maybe", FLAG, "true or false"),
        ("B-", {"enum": ["A-", "B+"]}, "Unknown cell 'B-'"),
        ("opne", {"enum": ["open"]}, "Did you mean 'open'"),
    ],
)
def test_what_is_ambiguous_or_wrong_names_its_place_and_cause(text, schema, cause):
    with pytest.raises(InputError, match=r"^rows\.csv, line 7: ") as raised:
        read(text, schema)
    assert cause in str(raised.value)


def test_a_point_is_ambiguous_among_decimal_commas():
    assert read("1.234", NUMBER) == 1.234
    with pytest.raises(InputError, match="could be"):
        read("1.234", NUMBER, among_commas=True)


@given(st.dates(date(1900, 1, 1), date(2199, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y"]))
def test_a_date_is_read_rightly_or_not_at_all(day, form):
    try:
        assert read(day.strftime(form), DAY) == day.isoformat()
    except InputError:
        assert day.day <= 12 and day.day != day.month and "%B" not in form
