from copy import deepcopy
from datetime import date

import pytest

from tests.support.tool_hire import example, task_with
from thinkingbox import Terms
from thinkingbox.live import Future


@pytest.fixture
def rows():
    return {table: list(rows.values()) for table, rows in task_with("next_hire")[0].start.items()}


@pytest.fixture
def future(rows):
    return Future(rows, date(2027, 5, 3), 3, Terms())


@pytest.fixture
def machine():
    return example().code.Machine


def test_the_days_run_from_tomorrow_to_the_end(future):
    assert [(day.day, future.today.day) for day in future.days()] == [(4, 4), (5, 5), (6, 6)]


def test_rows_come_in_order_of_id_whatever_was_read_first(future, machine):
    ids = sorted(task_with("next_hire")[0].start["machine"])
    last = future.get(machine, ids[-1])
    added = future.add(machine(model="New"))
    assert [row.id for row in future.all(machine)] == [*ids, added.id]
    assert future.all(machine)[-2] is last and future.get(machine, added.id) is added


def test_a_missing_row_is_a_key_error(future, machine):
    with pytest.raises(KeyError):
        future.get(machine, "MAC-000000")


def test_rows_are_grouped_by_one_column_or_several(future, machine):
    sanders = [row for row in future.all(machine) if row.model == "Floor sander"]
    assert sanders and future.grouped(machine, "model")["Floor sander"] == sanders
    assert future.grouped(machine, "model", "id")["Floor sander", sanders[0].id] == sanders[:1]
    assert future.grouped(machine, "model")["Crane"] == []


def test_a_simulation_leaves_the_stored_rows_alone(rows, future, machine):
    before = deepcopy(rows)
    future.all(machine)[0].model = "Broken"
    future.add(machine(model="New"))
    assert rows == before


def test_only_the_first_incident_of_a_kind_on_a_row_is_kept(future, machine):
    row = future.all(machine)[0]
    for day in future.days():
        future.incident("late", row, f"it was late on {day.day}")
    future.incident("lost", row, "it was lost")
    kept = [(incident.day.day, incident.text) for incident in future.incidents.values()]
    assert kept == [(4, "it was late on 4"), (6, "it was lost")]
