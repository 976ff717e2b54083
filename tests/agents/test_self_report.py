"""A custom agent reports its tokens, cost and trace, and limits in dollars then hold for it."""

import json
import threading
from decimal import Decimal

import pytest

import thinkingbox
from tests.support.attempts import ended, kiosk_task, one_trial
from tests.support.command import python
from thinkingbox.agents.self_report import Report
from thinkingbox.agents.session import ReportFields
from thinkingbox.base.errors import InputError
from thinkingbox.base.store.run_store import RunStore


def run(agent, folder, trials=1, **options):
    return thinkingbox.evaluate(
        agent, tasks=[kiosk_task().id], domains=["kiosk"], trials=trials, output=folder / "run", **options
    )


def stored(folder):
    with RunStore.open(folder / "run") as store:
        return list(store.trials())


def test_each_attempt_has_its_own_id_which_is_stored_with_its_trace(tmp_path):
    seen = []

    def agent(session):
        seen.append(session.trial_id)
        session.report(trace_url=f"https://traces.example/{session.trial_id}")

    summary = run(agent, tmp_path, trials=3)
    trials = stored(tmp_path)
    assert len(set(seen)) == 3 and {trial.trial_id for trial in trials} == set(seen)
    assert all(trial.trace_url.endswith(trial.trial_id) for trial in trials)
    assert summary.cost is None and not summary.usage


def test_reports_add_up_from_any_thread(tmp_path):
    async def agent(session):
        session.report(input_tokens=100, cache_read_tokens=40, output_tokens=7, cost=Decimal("0.25"))
        thread = threading.Thread(target=lambda: session.report(input_tokens=50, requests=2, cost=0.5))
        thread.start()
        thread.join()
        await session.say("One moment.")

    summary = run(agent, tmp_path, trials=2)
    usage = summary.usage["agent"]
    assert (usage.requests, usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (6, 300, 80, 14)
    assert summary.cost == 1.5


@pytest.mark.parametrize("model", ["gpt-4o", "openai:gpt-4o", "openai/gpt-4o", "some-gateway:gpt-4o"])
def test_tokens_are_priced_by_the_model_however_a_framework_spells_it(model):
    assert Report(model=model, input_tokens=1_000_000, output_tokens=100_000).usage(None).cost == pytest.approx(3.5)


def test_many_short_requests_do_not_get_the_price_of_one_long_one():
    def cost(requests):
        return Report(model="claude-sonnet-4-5", input_tokens=1_000_000, requests=requests).usage(None).cost

    assert cost(100) == pytest.approx(cost(10)) and cost(1) > 1.5 * cost(100)


def test_a_given_price_is_used_and_an_unknown_one_is_never_zero(tmp_path):
    def agent(session):
        session.report(model="our-own-model", input_tokens=1_000_000, output_tokens=500_000)

    assert run(agent, tmp_path / "priced", prices={"agent": "2,10"}).cost == 7
    unpriced = run(agent, tmp_path / "unpriced")
    assert unpriced.cost is None and "our-own-model" in unpriced.warnings[0]
    with pytest.raises(InputError, match="reports no cost"):
        run(agent, tmp_path / "limited", trials=5, budget=10)


def test_the_cost_is_unknown_if_only_some_trials_report(tmp_path):
    costs = [1.0]

    def agent(session):
        if costs:
            session.report(cost=costs.pop())

    summary = run(agent, tmp_path, trials=2, concurrency=1)
    assert summary.cost is None and summary.usage["agent"].cost == 1


def test_a_budget_holds_and_the_run_resumes(tmp_path):
    def agent(session):
        for _ in range(4):
            session.report(cost=0.25)

    summary = run(agent, tmp_path, trials=20, budget=5)
    assert not summary.complete and 3 <= summary.usage["agent"].cost <= 5
    assert thinkingbox.evaluate(agent, resume=tmp_path / "run", budget=100).cost == 20


def test_a_trial_with_no_report_counts_as_an_expensive_one_against_a_budget(tmp_path):
    costs = [1.0]

    def agent(session):
        session.report(cost=costs.pop())

    summary = run(agent, tmp_path, trials=20, budget=5)
    assert not summary.complete and summary.usage["agent"].assumed_cost == len(stored(tmp_path)) - 1 > 0


def test_an_attempt_that_is_killed_would_keep_its_trace(tmp_path):
    kept = []

    def agent(session):
        session.report(trace_url="https://traces.example.com/1")
        for _ in range(2 * len(kiosk_task().solution.steps) + 1):  # An attempt this long gets a provisional record.
            session.call("search_policy", {"query": "refund"})
        with RunStore.open(tmp_path / "run") as store:
            kept.extend(attempt.verdict.get("trace_url") for attempt in store.provisional())

    run(agent, tmp_path)
    assert kept == ["https://traces.example.com/1"]


def test_a_cost_of_zero_is_a_report(tmp_path):
    costs = [0.0]

    def agent(session):
        session.report(cost=costs.pop())

    assert run(agent, tmp_path, trials=3, budget=5, concurrency=1).complete


@pytest.mark.parametrize("trials", [1, 20])
def test_a_budget_stops_after_one_trial_of_an_agent_that_never_reports(tmp_path, capsys, trials):
    def agent(session):
        return "Done."

    run(agent, tmp_path, trials=trials, budget=5)
    assert "--budget cannot hold an agent that reports no cost" in capsys.readouterr().err
    assert len(stored(tmp_path)) == 1
    with pytest.raises(InputError, match="reports no cost"):
        thinkingbox.evaluate(agent, resume=tmp_path / "run", trials=30)


@pytest.mark.parametrize("after_the_end", [False, True])
def test_a_trial_that_reports_more_than_its_limit_fails(tmp_path, after_the_end):
    def agent(session):
        while after_the_end and not session.ended:
            session.call("end_conversation", {})
        session.report(cost=0.6)
        session.report(cost=0.6)
        assert session.ended

    assert run(agent, tmp_path, max_trial_cost=1).stop_reasons == {"cost_limit": 1}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tokens": 5}, "tokens: there is no such field, only input_tokens"),
        ({"cost": -1}, "cost: Input should be greater than or equal to 0"),
        ({"cost": float("nan")}, "cost"),
        ({"input_tokens": 5, "cache_read_tokens": 9}, "must include the tokens that were read"),
        ({"trace_url": "javascript:alert(1)"}, "trace_url: it must be an http or https address"),
        ({"trace_url": "https://traces.example/\x1b[2J"}, "http or https address"),
        ([], "valid dictionary"),
    ],
)
def test_a_bad_report_names_its_cause(fields, cause):
    with pytest.raises(ValueError, match=cause):
        Report.read(fields)


@pytest.mark.heavy
def test_a_command_reports_over_http(cli, tmp_path):
    program = tmp_path / "program.py"
    program.write_text(
        """
import json, os, sys, urllib.error, urllib.request

def post(body):
    try:
        return urllib.request.urlopen(os.environ["THINKINGBOX_REPORT_URL"], body.encode()).status
    except urllib.error.HTTPError as error:
        return error.code

good = {"input_tokens": 12, "cost": 0.5, "trace_url": "https://traces.example/" + os.environ["THINKINGBOX_TRIAL_ID"]}
print([post(body) for body in (json.dumps(good), "{", '{"cost": "much"}', " " * 20_000)], file=sys.stderr)
"""
    )
    row = one_trial(cli, kiosk_task(), "--agent-command", python(program), "--budget", "5")
    assert ended(row) == ("fail", "done") and json.loads(row["output"]["stderr"]) == [204, 400, 400, 413]
    assert row["cost"] == 0.5 and row["trace_url"] == f"https://traces.example/{row['trial_id']}"
    assert row["trace_url"] in cli("show", kiosk_task().id, "--run", "run").out


def test_the_typed_arguments_of_report_are_the_fields_that_are_read():
    assert list(ReportFields.__annotations__) == list(Report.model_fields)
