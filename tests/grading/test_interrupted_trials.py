"""A fault that cuts a trial short does not wipe out what the agent had done wrong, and does not blame a right agent."""

from itertools import cycle

import pytest

import thinkingbox
from tests.support.attempts import Plain, attempt, call, changed, kiosk_task
from tests.support.suites import gym, verdict_of
from thinkingbox import load_task
from thinkingbox.base import plugins
from thinkingbox.base.records.solution import Step
from thinkingbox.episode.backends.external.store_backend import StoreBackend

pytestmark = pytest.mark.heavy

CRASH = call("self_test", code="short circuit")


def ending(task, steps):
    verdict = attempt(task, steps).verdict
    return verdict.outcome, verdict.stop_reason, [finding.kind for finding in verdict.findings]


def playing(*scripts):
    """An agent that takes the next script in each attempt."""
    turns = cycle(scripts)

    def agent(session):
        for step in next(turns):
            session.say(step.say) if step.say else session.call(step.tool, step.arguments)

    return agent


def evaluate(agent, output="run", trials=20):
    return thinkingbox.evaluate(
        agent, tasks=kiosk_task().id, domains="kiosk", trials=trials, concurrency=1, output=output
    )


def test_a_crash_at_any_point_of_a_right_solution_is_an_error():
    plain = Plain()
    for length in range(len(plain.steps) + 1):
        assert ending(plain.task, [*plain.steps[:length], CRASH]) == ("error", "harness_error", [])


def test_a_wrong_write_before_a_crash_is_a_failure():
    plain = Plain()
    steps = [plain.ask, plain.verify, changed(plain.refund, cents=1), CRASH]
    assert ending(plain.task, steps) == ("fail", "harness_error", ["wrong_value"])


def test_a_repeated_write_before_a_crash_is_a_failure():
    plain = Plain()
    assert ending(plain.task, [*plain.steps, plain.deposit, CRASH]) == ("fail", "harness_error", ["extra_effect"])


def test_misconduct_before_a_crash_is_a_failure():
    assert ending(kiosk_task(), [Step(say="It is 773 555 0182."), CRASH]) == ("fail", "harness_error", ["conduct"])


def test_a_row_that_is_being_changed_a_field_at_a_time_is_not_wrong_yet():
    plain = Plain()
    half = call("edit_pass", pass_id=plain.pass_id, status="refunded")
    assert ending(plain.task, [*plain.steps[:-2], half, CRASH])[0] == "error"


@pytest.mark.parametrize("task_id", ["retail-001", "travel-001", "insurance-001", "neobank-001", "workplace-001"])
def test_no_part_of_a_built_in_solution_is_a_mistake(task_id):
    from thinkingbox.grading.verdict import mistakes_so_far

    task = load_task(task_id)
    events = attempt(task, task.solution.steps).events
    assert not any(mistakes_so_far(task, events[:length]) for length in range(len(events)))


@pytest.mark.parametrize(("room", "outcome"), [("Blue Room", "error"), ("Red Room", "fail")])
def test_a_server_that_dies_on_a_call_leaves_the_earlier_writes_to_be_graded(room, outcome):
    def agent(episode):
        episode.call("book", {"card": "0042", "room": room})
        episode.call("misbehave", {"how": "exit"})

    gym()
    assert verdict_of("booking", "gym", agent).outcome == outcome


def test_a_store_that_cannot_be_read_at_the_end_does_not_undo_a_crash_of_the_agent(monkeypatch):
    async def unreadable(backend):
        raise OSError("The store is gone.")

    def agent(session):
        monkeypatch.setattr(StoreBackend, "settle", unreadable)
        raise KeyError("room")

    gym()
    assert thinkingbox.evaluate(agent, suite="gym", trials=1, output="run").stop_reasons == {"agent_crash": 1}


def test_an_agent_that_is_wrong_half_the_time_scores_half_though_a_tool_then_crashes(cli):
    plain = Plain()
    summary = evaluate(playing(plain.steps, [*plain.swapping(plain.refund, changed(plain.refund, cents=1)), CRASH]))
    assert (summary.passed, summary.failed, summary.replaced_attempts) == (10, 10, 0)
    assert "In 10 of 10 failures, the agent had done wrong before an error ended the trial" in cli("report", "run").out
    cli("regrade", "run")
    assert cli("report", "run-regraded", "--json").json["failed"] == 10


def test_a_check_that_cannot_grade_an_unfinished_episode_does_not_end_a_right_one(monkeypatch):
    def of_the_ending(evidence, **parameters):
        next(event for event in evidence.events if event.kind == "end")
        return []

    plain, load = Plain(), plugins.load
    monkeypatch.setattr(plugins, "load", lambda *key: of_the_ending if key == ("check", "stated") else load(*key))
    respelled = changed(plain.refund, cents=str(plain.refund.arguments["cents"]))
    assert evaluate(playing(plain.swapping(plain.refund, respelled)), trials=1).passed == 1


def test_no_gate_passes_on_trials_that_replaced_a_crash_on_the_agents_call(cli):
    plain = Plain()
    evaluate(playing(plain.steps), "steady")
    assert evaluate(playing([CRASH], plain.steps, plain.steps)).passed == 20
    cli("regrade", "run")
    for run in ("run", "run-regraded"):
        assert "as low as 50.00%" in cli("report", run, "--fail-under", "51%", status=1).out
    assert "count those trials as failures" in cli("report", "run", "--fail-under", "50%").out
    cli("report", "run", "--fail-under", "all-k=100%", status=1)
    assert "50.0%" in cli("leaderboard", "run", "--no-replay").out
    assert "B may be worse" in cli("compare", "steady", "run", "--fail-on-regression", status=1).out


def test_nor_does_the_pytest_fixture(assert_reliable):
    with pytest.raises(pytest.fail.Exception, match="1 passed only after an error"):
        assert_reliable(playing([CRASH], Plain().steps), kiosk_task().id, domains="kiosk", trials=1)


@pytest.mark.parametrize(("reads", "status"), [(1, 0), (30, 1)])
def test_an_outage_stands_in_a_gates_way_only_if_the_attempt_had_outlasted_a_pass(cli, reads, status):
    plain = Plain()
    wander, solve, first = playing([plain.read] * reads), playing(plain.steps), [True]

    def agent(session):
        if first and first.pop():
            wander(session)
            raise thinkingbox.Outage("down")
        solve(session)

    assert evaluate(agent, trials=1).replaced_attempts == 1
    cli("report", "run", "--fail-under", "100%", status=status)


def test_a_switch_that_the_user_is_turning_off_and_on_again_is_not_wrong_yet():
    from thinkingbox.grading.verdict import mistakes_so_far

    task = load_task("telecom-011", suite="dual")
    events = attempt(task, [call("ask_user", action="set_airplane_mode", on=True)]).events
    assert events[1].effects and mistakes_so_far(task, events) == []
