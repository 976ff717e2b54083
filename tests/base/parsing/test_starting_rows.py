from datetime import UTC, date, datetime
from unittest.mock import Mock

import pytest

from tests.support.suites import write
from thinkingbox import InputError
from thinkingbox.base.parsing import starting_rows
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.starting_rows import Columns, read_rows
from thinkingbox.base.parsing.yaml_files import read_document

TEXT = {"type": "string"}
DAY = TEXT | {"format": "date"}
KNOWN = Columns({"name": TEXT, "town": TEXT, "note": TEXT, "joined": DAY, "left": DAY, "seen": {}}, complete=True)
EITHER = pytest.mark.parametrize("columns", [KNOWN, Columns()], ids=["known columns", "unknown columns"])


def rows_of(listed, columns=KNOWN):
    document = read_document(write("rows.yaml", f"member: {listed}".encode()))
    return [row.cells for row in read_rows(document, {"member": columns}, None)]


def sheet(text, columns=KNOWN):
    write("a.csv", text.encode())
    return rows_of("a.csv", columns)


@EITHER
@pytest.mark.parametrize(
    "text",
    [
        "name,town\nAda,Oslo\n\nname,town,note\nBo,Rome,\nCy,Bern,\n",
        "name,town,note\nAda,Oslo,\nname,town\nBo,Rome\nCy,Bern\n",
        "name,town\nAda,Oslo\nTown,Name\nRome,Bo\nBern,Cy\n",
        "\ufeffname,town\nAda,Oslo\n\ufeffname,town\nBo,Rome\nCy,Bern\n",
        "Members March\nname,town\nAda,Oslo\nMembers April\nname,town\nBo,Rome\nCy,Bern\n",
    ],
    ids=["wider", "narrower", "reordered", "marks", "titles"],
)
def test_each_appended_export_is_read_by_its_own_header(text, columns):
    people = [("Ada", "Oslo"), ("Bo", "Rome"), ("Cy", "Bern")]
    assert sheet(text, columns) == [{"name": name, "town": town} for name, town in people]


def test_an_export_of_one_column_above_a_wider_one_is_kept():
    assert sheet("name\nAda\nname,town\nBo,Rome\n") == [{"name": "Ada"}, {"name": "Bo", "town": "Rome"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ada,2027-03-01\nname,joined\nBo,2027-03-02\n", "line 1: This looks like a row, and it is above the header"),
        ("name,town,nite\nAda,Oslo,x\nname,town,note\nBo,Rome,y\n", "line 1: Unknown column 'nite'"),
        ("name,town,seen\nAda,Oslo,3\nTotal,,3\n", "line 3: This looks like a row of totals"),
    ],
)
def test_rows_are_neither_dropped_nor_invented(text, message):
    with pytest.raises(InputError, match=message):
        sheet(text)


@pytest.mark.parametrize("column", ["joined", "seen"])
@pytest.mark.parametrize(("other", "first"), [("25/02/2027", "2027-03-02"), ("02/25/2027", "2027-02-03")])
def test_another_row_settles_the_order_of_day_and_month(column, other, first):
    expected = [{column: first}, {column: "2027-02-25"}]
    assert sheet(f"{column}\n02/03/2027\n{other}\n") == expected
    assert rows_of(f"[{{{column}: 02/03/2027}}, {{{column}: {other}}}]") == expected


@EITHER
def test_a_column_that_mixes_both_orders_is_refused_with_both_lines(columns):
    message = "line 4: joined: 02/26/2027 has the month first, and 25/02/2027 on line 2 has the day first"
    with pytest.raises(InputError, match=message):
        sheet("name,joined\nAda,25/02/2027\nBo,2027-01-01\nCy,02/26/2027\n", columns)


def test_a_text_column_may_hold_dates_in_both_orders():
    assert sheet("note\n25/02/2027\n02/26/2027\n") == [{"note": "25/02/2027"}, {"note": "02/26/2027"}]


@pytest.mark.parametrize("text", ["joined,left\n25/02/2027,02/03/2027\n", "left\n2027-02-25\n04/04/2027\n02/03/2027\n"])
def test_only_a_telling_date_of_the_same_column_settles_the_order(text):
    with pytest.raises(InputError, match="left: 02/03/2027 could be"):
        sheet(text)


def test_one_file_does_not_settle_the_order_for_another():
    write("a.csv", "joined\n25/02/2027\n")
    write("b.csv", "joined\n02/03/2027\n")
    with pytest.raises(InputError, match=r"b\.csv, line 2: joined: 02/03/2027 could be"):
        rows_of("[a.csv, b.csv]")


def joined_on(day, **settings):
    clock = Clock(datetime(2027, 3, day, tzinfo=UTC), **settings)
    rows = read_rows(read_document(write("rows.yaml", "member: a.csv")), {"member": KNOWN}, clock)
    return rows[0].cells, clock.used


def test_a_sheet_that_many_tasks_name_is_converted_once_until_it_is_edited(monkeypatch):
    reads = Mock(wraps=starting_rows.read_csv)
    monkeypatch.setattr(starting_rows, "read_csv", reads)
    write("a.csv", "name,joined\nOnce,2020-01-02\n")
    assert joined_on(1) == joined_on(2) == ({"name": "Once", "joined": "2020-01-02"}, {})
    assert reads.call_count == 1
    write("a.csv", "name,joined\nOnce,2020-01-03\n")
    assert joined_on(2)[0]["joined"] == "2020-01-03"


def test_a_sheets_relative_dates_follow_each_tasks_clock():
    write("a.csv", "name,joined\nAda,yesterday\n")
    for day in (5, 9, 5):
        expected = f"2027-03-0{day - 1}"
        assert joined_on(day) == ({"name": "Ada", "joined": expected}, {"yesterday": expected})
    write("a.csv", "name,note\nAda,{today}\n")
    assert joined_on(5)[0]["note"] == "{today}"
    assert joined_on(5, today=date(2027, 3, 5))[0]["note"] == "2027-03-05"
