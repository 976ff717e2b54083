"""Only independent writes must commute."""

import pytest

from tests.support.ledgers import ledger

pytestmark = pytest.mark.usefixtures("no_wait_for_late_writes")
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
def test_a_write_that_reads_another_need_not_commute_with_it(cli, column, statements, habit):
    ledger(f"{BINS} CREATE TABLE label (id INTEGER PRIMARY KEY, {column})", statements, habit)
    assert cli("validate", "--suite", "ledger", "--json").json["sound"] == 1


@pytest.mark.parametrize(
    ("schema", "statement"),
    [
        (
            "CREATE TABLE job (id INTEGER PRIMARY KEY, name, place)",
            "INSERT INTO job SELECT NULL, '{}', count(*) FROM job",
        ),
        (
            """CREATE TABLE job (id INTEGER PRIMARY KEY, name); CREATE TABLE rush (id INTEGER PRIMARY KEY, job_id);
            CREATE TRIGGER t AFTER INSERT ON job WHEN new.name = 'paint' BEGIN INSERT INTO rush VALUES (NULL, new.id); END""",
            "INSERT INTO job (name) VALUES ('{}')",
        ),
    ],
    ids=["serial_number", "undeclared_reference"],
)
def test_grading_that_goes_by_the_order_of_independent_writes_is_reported(cli, schema, statement):
    ledger(schema, [statement.format("sand"), statement.format("paint")])
    assert "sql before sql should pass" in cli("validate", "--suite", "ledger", status=1).out
