"""What `snapshot` returns and what `types` declares, as they are graded."""

from datetime import time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from uuid import UUID

import pytest

from tests.support.suites import write
from thinkingbox import InputError
from thinkingbox.base.parsing.starting_rows import read_rows
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.base.records.effects import Shape
from thinkingbox.episode.backends.external.cells import plain_cell
from thinkingbox.episode.backends.external.snapshots import TableLayout
from thinkingbox.episode.backends.external.table_settings import DiscoveredTable, apply_table_settings

Status = Enum("Status", {"OPEN": "open"})
TextStatus = Enum("TextStatus", {"OPEN": "open"}, type=str)
TYPES = "{price: decimal, opens: time, length: duration, extras: json, key: hex_uuid, status: [open, on hold]}"


def declared(rows="[]"):
    suite = read_document(write(Path("suite.yaml"), f"tables:\n  slot: {{types: {TYPES}}}\nrows:\n  slot: {rows}"))
    layouts, columns = apply_table_settings({"slot": DiscoveredTable(TableLayout())}, suite.entries()["tables"])
    return layouts["slot"], [row.cells for row in read_rows(suite.entries()["rows"], columns, None)]


@pytest.mark.parametrize(
    ("cell", "plain"),
    [
        (Decimal("12.50"), 12.5),
        (Decimal("0.12345678901234567890100"), "0.123456789012345678901"),
        (Decimal("12345678901234567890100"), "12345678901234567890100"),
        (time(14, 30), "14:30:00"),
        (timedelta(minutes=90), "PT1H30M"),
        (Status.OPEN, "open"),
        (TextStatus.OPEN, "open"),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ({"items": [(Status.OPEN, Decimal("2.0"))]}, {"items": [["open", 2.0]]}),
    ],
    ids=repr,
)
def test_a_python_value_becomes_json_data(cell, plain):
    assert repr(plain_cell(cell)) == repr(plain)


def test_text_is_read_by_its_declared_type_and_kept_if_it_does_not_fit():
    layout, _ = declared()
    rows = [
        {"id": 1, "price": "12.50", "opens": "9:30", "length": "1:30:00", "extras": '{"a": 1.50}', "code": "12.50"},
        {"id": 2, "price": "free", "opens": "noon", "length": "long", "extras": "{oops"},
    ]
    assert list(layout.keyed(rows).values()) == [
        {"id": 1, "price": 12.5, "opens": "09:30:00", "length": "PT1H30M", "extras": {"a": 1.5}, "code": "12.50"},
        rows[1],
    ]


def test_reset_gets_exact_values_from_yaml_and_csv():
    write("slots.csv", 'Price,Opens,Length,Extras,Status\n"1,234.50",2:30 PM,1h 30min,"{""a"": [1]}",On Hold\n')
    _, rows = declared("[slots.csv, {price: 0.100000000000000000001, extras: {a: [true, null]}, status: null}]")
    assert rows == [
        {"price": "1234.50", "opens": "14:30:00", "length": "PT1H30M", "extras": {"a": [1]}, "status": "on hold"},
        {"price": "0.100000000000000000001", "extras": {"a": [True, None]}, "status": None},
    ]


def test_a_uuid_is_stored_without_its_dashes_and_graded_with_them():
    key = UUID(int=2**100)
    layout, [row] = declared(f"[{{id: 1, key: {key}}}]")
    assert row["key"] == key.hex and layout.keyed([row])["1"]["key"] == str(key)


@pytest.mark.parametrize("row", ["price: $5", "opens: noon", "length: P1M", "length: 90", "status: shut"])
def test_a_starting_row_that_does_not_fit_its_type_is_refused(row):
    with pytest.raises(InputError, match=f"suite.yaml, line 4: .*{row.partition(':')[0]}"):
        declared(f"[{{{row}}}]")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ('{"a": 12.50, "b": [1.0]}', '{"b":[1],"a":12.5}', True),
        ('{"a": 0.100000000000000000001}', '{"a": 0.1}', False),
        ('{"a": 1}', '{"a": true}', False),
        ('{"a": 1}', '{"a": "1"}', False),
        ("[1, 2]", "[2, 1]", False),
        ("[" * 5000, "[" * 5001, False),
        ("2027-03-10T10:00:00+01:00", "2027-03-10 09:00:00.000Z", True),
        ("2027-03-10 10:00", "2027-03-10T10:00:00", True),
        ("2027-03-10 10:00", "2027-03-10T10:00:00Z", False),
        ("1.10", "1.1", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_json_and_timestamps_in_text_are_compared_by_what_they_say(one, other, same):
    assert (Shape().changed({"cell": one}, {"cell": other}) == []) == same


def test_a_json_list_in_text_can_be_compared_as_a_set():
    shape = Shape(compare={"labels": "set"})
    assert shape.changed({"labels": '["a", "b"]'}, {"labels": '["b","a"]'}) == []
    assert shape.changed({"labels": '["a", "b"]'}, {"labels": '["b"]'}) == ["labels"]
