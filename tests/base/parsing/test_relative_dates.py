import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from dateutil import tz

from tests.support.suites import write
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.date_placeholders import with_dates_filled, with_placeholders_escaped
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.starting_rows import Columns, read_rows
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.yaml_files import read_document

WEDNESDAY = datetime(2027, 3, 31, 10, 15, tzinfo=UTC)
TYPES = {
    "day": {"type": "string", "format": "date"},
    "moment": {"type": "string", "format": "date-time"},
    "text": {"type": "string"},
    "number": {"type": "integer"},
}


def rows(text):
    document = read_document(write("task.yaml", f"t: {text}"))
    return [row.cells for row in read_rows(document, {"t": Columns(TYPES)}, Clock(WEDNESDAY))]


def filled(text):
    errors = ErrorCollector()
    node = with_dates_filled(Node(text, "task.yaml", 1), Clock(WEDNESDAY), errors)
    errors.raise_any()
    return node.value


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("today", "2027-03-31"),
        (" Tomorrow ", "2027-04-01"),
        ("yesterday 14:30", "2027-03-30T14:30:00+00:00"),
        ("yesterday at 2:30 PM +02:00", "2027-03-30T14:30:00+02:00"),
        ("3 days ago", "2027-03-28"),
        ("a week ago", "2027-03-24"),
        ("in 2 weeks", "2027-04-14"),
        ("2 weeks from now", "2027-04-14"),
        ("today - 10 days", "2027-03-21"),
        ("today \u2013 10\u00a0days", "2027-03-21"),
        ("today+1day-1week", "2027-03-25"),
        ("1 month ago", "2027-02-28"),
        ("in a year", "2028-03-31"),
        ("next monday", "2027-04-05"),
        ("next wednesday", "2027-04-07"),
        ("next thursday", "2027-04-01"),
        ("last wednesday", "2027-03-24"),
        ("last tuesday + 1 week 9:00", "2027-04-06T09:00:00+00:00"),
        ("now", "2027-03-31T10:15:00+00:00"),
        ("an hour ago", "2027-03-31T09:15:00+00:00"),
        ("now - 2 days + 30 minutes", "2027-03-29T10:45:00+00:00"),
        ("monday", "monday"),
    ],
)
def test_a_relative_date_is_read_against_the_clock(written, meant):
    assert Clock(WEDNESDAY).read(written) == meant


def test_days_keep_the_time_of_day_and_hours_elapse_when_the_clocks_change():
    clock = Clock(datetime(2027, 3, 27, 12, tzinfo=tz.gettz("Europe/Berlin")))
    assert clock.read("now + 1 day") == "2027-03-28T12:00:00+02:00"
    assert clock.read("in 24 hours") == "2027-03-28T13:00:00+02:00"


def test_hours_are_refused_if_only_the_day_is_known():
    with pytest.raises(ValueError, match="needs the time of day"):
        Clock(WEDNESDAY, has_time=False).read("2 hours ago")


def test_without_braces_a_date_is_read_only_where_one_is_expected():
    [row] = rows("[{day: yesterday, moment: yesterday, text: yesterday, other: yesterday}]")
    assert row == {
        "day": "2027-03-30",
        "moment": "2027-03-30T00:00:00+00:00",
        "text": "yesterday",
        "other": "yesterday",
    }


def test_in_braces_it_is_read_anywhere_with_or_without_quotes():
    [row] = rows("[{day: {today}, text: {yesterday 14:30}, number: {today as %s}, other: '{in 2 days as %d/%m/%Y}'}]")
    assert row == {
        "day": "2027-03-31",
        "text": "2027-03-30T14:30:00+00:00",
        "number": 1806451200,
        "other": "02/04/2027",
    }


def test_a_formatted_day_starts_at_midnight_in_the_clocks_zone():
    clock = Clock(WEDNESDAY.astimezone(tz.gettz("America/Los_Angeles")))
    node = with_dates_filled(Node("{today as %s %z}", Path("task.yaml"), 1), clock, ErrorCollector())
    assert node.value == f"{1806451200 + 7 * 3600} -0700"


def test_a_csv_file_may_mix_both_forms_with_fixed_dates():
    write("t.csv", "Day;Text\n3 days ago;Due {in 1 day}\n25/03/2027;{today + 0 days}\n01/03/2027;today\n")
    assert [tuple(row.values()) for row in rows("t.csv")] == [
        ("2027-03-28", "Due 2027-04-01"),
        ("2027-03-25", "2027-03-31"),
        ("2027-03-01", "today"),
    ]


@pytest.mark.parametrize(
    ("word", "meant"),
    [("today", "2027-03-31"), ("Tomorrow", "2027-04-01"), ("yesterday", "2027-03-30"), ("now", "2027-03-31 10:15")],
)
def test_a_word_that_may_be_a_templates_variable_stays_text_and_both_remedies_work(capsys, word, meant):
    write("t.csv", f"text\nSent {{{word}}}\n")
    assert rows("t.csv")[0]["text"] == f"Sent {{{word}}}"
    warning = capsys.readouterr().err
    assert re.search(r"t.csv, line 2: .* a variable of a template", warning)
    as_date, as_text = re.findall(r"write (.*?\})\.", warning)
    assert (filled(f"Sent {as_date}"), filled(f"Sent {as_text}")) == (f"Sent {meant}", f"Sent {{{word}}}")


def test_a_text_column_that_is_named_like_a_date_gets_a_warning(capsys):
    assert rows("[{due_on: tomorrow, shipped_at: 'tomorrow', note: tomorrow}]")[0]["due_on"] == "tomorrow"
    [warning] = capsys.readouterr().err.splitlines()
    assert "task.yaml, line 1: due_on:" in warning
    assert "write {today + 1 day}" in warning


def test_placeholders_in_a_sentence():
    assert (
        filled("From {yesterday 14:30} to {next monday as %A, %B %-d}.") == "From 2027-03-30 14:30 to Monday, April 5."
    )


@pytest.mark.parametrize("text", ["{last name}", '{"today": 1}', "{{today}}", "${today}", "{today_count}", "{0} {}"])
def test_other_braces_are_left_alone(text):
    assert filled(text) == text


@pytest.mark.parametrize("text", ["{today}", "a \\{now} b", "{tomorow}"])
def test_an_escaped_text_reads_back_as_it_was(text):
    assert filled(with_placeholders_escaped(text)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{tomorow}", "is not a date"),
        ("{3 dys ago}", "is not a date"),
        ("{next mondy}", "is not a date"),
        ("{next week}", "is not a date"),
        ("{today 25:00}", "is not a time of day"),
        ("{now 10:00}", "two times of day"),
        ("{in 99999 years}", "outside the calendar"),
        ("{in 99999999999999999999 days}", "outside the calendar"),
        ("{today as %Q}", "%Q is not a part of a date"),
    ],
)
def test_a_mistyped_placeholder_is_refused_and_not_sent_as_text(text, cause):
    with pytest.raises(InputError, match=f"task.yaml, line 1: .*{cause}"):
        filled(text)
