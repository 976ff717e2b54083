"""Only independent writes must commute."""

import asyncio

import pytest

from tests.support.ledgers import ledger, work
from thinkingbox.suites.validation.external_tasks import validate_external_task

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
BINS = "CREATE TABLE bin (id INTEGER PRIMARY KEY, name TEXT, stock INTEGER); INSERT INTO bin VALUES (1, 'rivets', 40);"
OPEN = "INSERT INTO bin (name) VALUES ('nails')"
LABEL = "INSERT INTO label (bin_id) SELECT max(id) FROM bin"
TAKE, COUNT = "UPDATE bin SET stock = 30", "INSERT INTO label (bin_id) SELECT stock FROM bin"


@pytest.mark.parametrize(
    ("column", "statements", "habit"),
    [
        ("bin_id REFERENCES bin", [OPEN, LABEL], "prompt"),
        ("bin_id REFERENCES bin", [OPEN, LABEL], "at_exit"),
        ("bin_id", [TAKE, COUNT], "prompt"),
        ("bin_id", [COUNT, TAKE], "prompt"),
        ("bin_id REFERENCES bin", [OPEN, OPEN.replace("nails", "bolts"), LABEL], "prompt"),
    ],
    ids=["reads_its_row", "written_late", "reads_its_value", "read_before_it_changes", "a_third_reads_both"],
)
def test_a_write_that_reads_another_need_not_commute_with_it(column, statements, habit):
    ledger(f"{BINS} CREATE TABLE label (id INTEGER PRIMARY KEY, {column})", statements, habit)
    assert asyncio.run(validate_external_task(work())).problems == []


def problems_with(schema, statement, habit="prompt"):
    ledger(schema, [statement.format("sand"), statement.format("paint")], habit)
    return " ".join(asyncio.run(validate_external_task(work())).problems)


@pytest.mark.parametrize("habit", ["prompt", "at_exit"])
def test_a_graded_serial_number_is_reported(habit):
    schema = "CREATE TABLE job (id INTEGER PRIMARY KEY, name, place)"
    assert "sql before sql should pass" in problems_with(
        schema, "INSERT INTO job SELECT NULL, '{}', count(*) FROM job", habit
    )


def test_a_reference_that_is_graded_as_a_plain_number_is_reported():
    schema = """CREATE TABLE job (id INTEGER PRIMARY KEY, name); CREATE TABLE rush (id INTEGER PRIMARY KEY, job_id);
        CREATE TRIGGER t AFTER INSERT ON job WHEN new.name = 'paint' BEGIN INSERT INTO rush VALUES (NULL, new.id); END"""
    assert "sql before sql should pass" in problems_with(schema, "INSERT INTO job (name) VALUES ('{}')")
