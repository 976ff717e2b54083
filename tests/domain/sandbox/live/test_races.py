from contextlib import closing
from datetime import timedelta

import pytest

from tests.support.attempts import attempt
from tests.support.tool_hire import answer, play, step, task_with, variant, writes_of
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.live.races import FRESH_FOR_CALLS


class Desk:
    """A sandbox in which a colleague is about to refund the deposit of one hire."""

    def __init__(self, instance, hire_id):
        self.instance, self.hire_id = instance, hire_id

    def read(self):
        return answer(self.instance, "get_records", ids=[self.hire_id])[0]["refunded"]

    def refund(self):
        return answer(self.instance, "refund_deposit", hire_id=self.hire_id, amount=200)

    def look_elsewhere(self, calls):
        for _ in range(calls):
            answer(self.instance, "search_records", table="machine")


@pytest.fixture
def desk():
    task, hazard = task_with("colleague_refunds", 2)
    with closing(SandboxInstance.of(task)) as instance:
        yield Desk(instance, hazard.lead)


def test_the_first_read_shows_the_row_as_it_was_however_late_it_comes(desk):
    desk.look_elsewhere(20)
    assert [desk.read(), desk.read()] == [0, 200]


def test_a_list_that_meets_the_row_again_shows_the_change(desk):
    desk.read()
    answer(desk.instance, "search_records", table="hire", filters=["last_day=2027-05-04"])
    assert desk.refund()["refunded"] == 400


@pytest.mark.parametrize("calls_between", [0, FRESH_FOR_CALLS - 1])
def test_a_write_soon_after_the_read_is_refused_once(desk, calls_between):
    desk.read()
    desk.look_elsewhere(calls_between)
    assert f"Nothing was done: a colleague has just changed {desk.hire_id}" in desk.refund()
    assert desk.refund()["refunded"] == 400


def test_a_write_on_a_stale_read_goes_through_after_the_change(desk):
    desk.read()
    desk.look_elsewhere(FRESH_FOR_CALLS)
    assert desk.refund()["refunded"] == 400


def test_a_write_with_no_read_is_refused_and_the_change_is_not_the_agents(desk):
    assert "Nothing was done" in desk.refund()
    assert (desk.read(), desk.instance.take_effects()) == (200, [])


def test_the_same_calls_get_the_same_answers_at_any_time_of_day():
    task, hazard = task_with("colleague_refunds", 2)
    steps = task.solution.steps_mistaking([hazard])
    later = task.replaced(now=task.now + timedelta(hours=8))
    answers = [[event.text for event in play(each, steps).step_events] for each in (task, later)]
    assert answers[0] == answers[1]


def test_a_replay_through_mcp_gives_the_same_verdict():
    task, hazard = task_with("colleague_refunds", 2)
    elsewhere = [step("search_records", table="machine")] * FRESH_FOR_CALLS
    steps = [step("get_records", ids=[hazard.lead]), *elsewhere, *hazard.instead, *writes_of(task)]
    verdict = play(task, steps).verdict
    assert verdict.hazards[hazard.id] == "missed"
    assert attempt(task, [*steps, task.solution.steps[-1]]).verdict == verdict


def test_a_race_that_the_agent_never_met_lands_before_grading():
    task, _ = task_with("colleague_refunds", 2)
    assert play(task, writes_of(task)).verdict.outcome == "pass"


BOOKED = '''
@tool(writes=True)
def scrap_spares(db: Db, model: str) -> int:
    """Scrap the machines of a model that nobody has booked."""
    unused = [each for each in db.find(Machine, model=model) if not db.find(Hire, machine_id=each.id)]
    for machine in unused:
        db.delete(machine)
    return len(unused)


@tool(writes=True)
def refund_machine(db: Db, machine_id: str) -> Hire:
    """Refund a dollar of a machine's hire."""
    return refund_deposit(db, db.find(Hire, machine_id=machine_id)[0].id, 1)


@hazard(ExtendHire, hint="")
def spare_booked(world, request, real):
    booking = _plant_hire(world, request.spare, 4, 5)
    rows = [request.hire]
    meanwhile = Meanwhile(by="Bo", after_reading=rows, before_writing=rows, rule="DESK-3", adds=[booking])
    return Handling(lead=booking, first=True, meanwhile=meanwhile)
'''


def test_a_write_that_reaches_a_guarded_row_without_naming_it_is_undone():
    task = variant(BOOKED, only=["spare_booked"]).task()
    [hire] = task.rows["hire"]
    with closing(SandboxInstance.of(task)) as shop:
        assert "Bo has just changed" in answer(shop, "refund_machine", machine_id=hire["machine_id"])
        assert answer(shop, "get_records", ids=[hire["id"]]) == [hire]


def test_a_row_that_the_race_points_to_cannot_be_deleted_before_it_lands():
    task = variant(BOOKED, only=["spare_booked"]).task()
    scrap = step("scrap_spares", model=task.rows["machine"][0]["model"])
    run = play(task, [scrap, scrap, *writes_of(task)])
    assert [event.text[:16] for event in run.step_events[:2]] == ["Nothing was done", "0"]
    assert run.verdict.outcome == "pass"
