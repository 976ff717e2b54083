"""Which of the background runs on, in a simulation that is linked by ids."""

import pytest

from tests.support.tool_hire import example, variant
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.live import Condition, Goal
from thinkingbox.domain.live.final_state import final_rows
from thinkingbox.domain.live.outcomes import failures_after

_LINKED = ("days=21)", "days=21, linked_by_ids=True)")
_SANDERS_ARE_LOOKED_UP = (
    "days=21)",
    "days=21, linked_by_ids=True, only_looks_up=lambda row, column: getattr(row, 'model', '') == 'Floor sander')",
)


def background_in(task, effects=(), goals=()):
    graded = task.solution.outcomes.model_copy(update={"goals": [*task.solution.outcomes.goals, *goals]})
    rows = final_rows(task, graded, effects, task.sandbox, whole=False)
    return ids_of(rows) & ids_of(task.setting.rows)


def ids_of(rows):
    return {row["id"] for batch in rows.values() for row in batch}


def changed(table, row, **cells):
    return Effect(table=table, key=row["id"], before=row, after=row | cells)


@pytest.fixture
def task():
    return variant(edits=[_LINKED]).task()


def test_the_whole_background_runs_by_default():
    task = example().task()
    assert background_in(task) == ids_of(task.setting.rows)


def test_only_the_background_that_a_change_or_a_goal_reaches_runs(task):
    other = task.setting.rows["hire"][0]
    part = {other["id"], other["machine_id"]}
    assert background_in(task, task.solution.effects) == set()
    assert background_in(task, [changed("hire", task.rows["hire"][0], machine_id=other["machine_id"])]) == part
    assert background_in(task, [changed("hire", other, price=1)]) == part
    assert background_in(task, [Effect(table="hire", key=other["id"], before=other)]) == {other["machine_id"]}
    assert background_in(task, goals=[Goal(wish="", owner="", table="hire", row=other["id"], fields={})]) == part


def test_harm_to_the_background_is_found_as_in_a_whole_run(task):
    other = max(task.setting.rows["hire"], key=lambda row: row["first_day"])
    effects = [changed("hire", task.rows["hire"][0], machine_id=other["machine_id"], last_day=other["last_day"])]
    failures = failures_after(task, task.solution.outcomes, effects)
    assert any(other["id"] in failure.rows for failure in failures)
    assert failures == failures_after(task, task.solution.outcomes, effects, whole=True)


def test_a_goal_that_could_count_any_row_needs_the_whole_background(task):
    def counting(**fields):
        tests = {name: Condition(one_of=[value]) for name, value in fields.items()}
        return [Goal(wish="", owner="", table="hire", fields=tests, count=Condition(one_of=[1]))]

    assert background_in(task, goals=counting(price=0)) == ids_of(task.setting.rows)
    assert background_in(task, goals=counting(price=0, machine_id=task.rows["machine"][0]["id"])) == set()


def test_a_row_that_is_looked_up_links_nothing_until_it_is_changed():
    task = variant(edits=[_SANDERS_ARE_LOOKED_UP]).task()
    sanders = [row for row in task.setting.rows["machine"] if row["model"] == "Floor sander"]
    hired = changed("hire", task.rows["hire"][0], machine_id=sanders[0]["id"])
    assert background_in(task, [hired]) == {row["id"] for row in sanders}
    assert background_in(task, [changed("machine", sanders[0], model="Crane")]) == ids_of(task.setting.rows)


def test_an_incident_of_the_unlinked_background_is_still_tolerated():
    clash = ("first, first + 3)\n", "first, first + 3)\n    _plant_hire(world, world.find(Machine)[0], -5, 20)\n")
    whole = variant(edits=[clash], folder="whole").task()
    assert whole.solution.outcomes.tolerated
    assert variant(edits=[clash, _LINKED]).task().hash == whole.hash


def test_validate_finds_rows_that_bear_on_each_other_without_a_link():
    crowding = (
        "    hires = future.all(Hire)\n",
        "    hires = future.all(Hire)\n"
        "    for machine in future.all(Machine):\n"
        "        if len(hires) > 30:\n"
        "            future.incident('crowded', machine, 'the yard was crowded')\n",
    )
    problems = variant(edits=[crowding, _LINKED]).problems()
    assert any("linked_by_ids" in problem and "the yard was crowded" in problem for problem in problems)
