"""Budgets, caps, estimates, and stopping at the first failure."""

import itertools
from dataclasses import replace

import pytest

from tests.support.attempts import ended, kiosk_solutions, kiosk_task, one_trial
from tests.support.endpoint import calls, error, replaying, says
from tests.support.local_server import LocalServer

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "-o", "run")
A_CENT_A_REQUEST = ("--price", "1,0")


def test_the_report_gives_the_cost_of_a_success_and_of_a_task_that_always_passes(cli, endpoint):
    endpoint.answer = replaying(kiosk_solutions())
    endpoint.script(says("Cut", "length"))
    summary = cli(*KIOSK, "-k", 2, "--json", *A_CENT_A_REQUEST, *endpoint.flags).json
    cost = len(endpoint.requests) / 100
    figures = [summary[name] for name in ("cost", "cost_per_success", "cost_per_all_k")]
    assert figures == pytest.approx([cost, cost / 11, cost / 5])
    assert f"${cost / 5:.2f} per task that passed every trial" in cli("report", "run").out


@pytest.mark.parametrize("workers", [1, 2])
def test_a_budget_stops_in_time_wastes_nothing_and_can_be_raised(cli, endpoint, workers):
    endpoint.answer = replaying({opening: steps[:1] * 7 for opening, steps in kiosk_solutions().items()})
    result = cli(
        *KIOSK, "-k", 9, "--workers", workers, "--budget", 2, "--json", *A_CENT_A_REQUEST, *endpoint.flags, status=3
    )
    spent = len(endpoint.requests) / 100
    assert 1.8 < spent <= 2 and "thinkingbox eval --resume run --budget USD" in result.err
    assert result.json["cost"] == pytest.approx(spent) == sum(row["cost"] for row in cli("export", "run").lines)
    cli("eval", "--resume", "run", status=3)
    assert len(endpoint.requests) / 100 == spent
    assert cli("eval", "--resume", "run", "--budget", "inf", "--json").json["complete"]


def test_trials_far_more_expensive_than_the_first_are_dropped_before_the_budget_is_passed(cli, endpoint):
    endpoint.answer = lambda request: calls(("self_test", {"code": "again"}))
    endpoint.script(says("Cut", "length"))
    summary = cli(*KIOSK, "-k", 2, "--budget", 1, "--json", *A_CENT_A_REQUEST, *endpoint.flags, status=3).json
    assert 80 < len(endpoint.requests) <= 100 and summary["cost"] > 0.8
    assert (summary["failed"], summary["errored"], summary["missing"]) == (1, 0, 11)


def test_a_budget_that_cannot_be_kept_is_refused(cli, endpoint):
    assert "needs a price for openai-compatible/" in cli(*KIOSK, "--budget", 5, *endpoint.flags, status=2).err
    assert endpoint.requests == []
    endpoint.answer = lambda request: calls(("self_test", {"code": "again"}), tokens=None)
    assert "no token counts" in cli(*KIOSK, "-k", 1, "--budget", 5, *A_CENT_A_REQUEST, *endpoint.flags, status=2).err
    assert len(endpoint.requests) <= 2


@pytest.mark.parametrize("is_streamed", [True, False])
def test_one_answer_without_token_counts_switches_off_neither_budget_nor_cap(cli, endpoint, is_streamed):
    again = calls(("self_test", {"code": "again"}))
    endpoint.answer = lambda request: again
    endpoint.script(again, replace(again, tokens=None))
    limits = (
        "--budget",
        0.2,
        "--max-trial-cost",
        0.045,
        *A_CENT_A_REQUEST,
        *(() if is_streamed else ("-M", "stream=false")),
    )
    summary = cli(*KIOSK, "-k", 1, "--json", *limits, *endpoint.flags, status=3).json
    assert set(summary["stop_reasons"]) == {"cost_limit"} and len(endpoint.requests) <= 20
    if is_streamed:  # A stream's counts come last, so they can be lost. It is counted at its worst case.
        assert (len(endpoint.requests) - 1) / 100 < summary["cost"] <= 0.2
    else:
        assert summary["cost"] is None
    assert cli("eval", "--resume", "run", "--budget", 1, "--json").json["complete"]


def test_a_budget_is_not_added_to_a_run_of_unknown_cost(cli, endpoint):
    cli(*KIOSK, "-k", 1, *endpoint.flags)
    assert "no known cost" in cli("eval", "--resume", "run", "--budget", 5, *A_CENT_A_REQUEST, status=2).err
    cli("eval", "--resume", "run")


def test_a_cap_ends_a_runaway_conversation(cli, endpoint, wire):
    endpoint.answer = lambda request: calls(("self_test", {"code": "again"}))
    row = one_trial(cli, kiosk_task(), "--max-trial-cost", 0.045, *A_CENT_A_REQUEST, *endpoint.flags)
    assert ended(row) == ("fail", "cost_limit") and len(endpoint.requests) == 5


def test_a_dry_run_comes_near_what_the_solutions_cost(cli, endpoint, wire):
    endpoint.answer = LocalServer(solutions=kiosk_solutions())
    flags = ("-k", 2, "--price", "10,50,1", *endpoint.flags)
    estimate = cli(*KIOSK, *flags, "--dry-run", "--json").json
    assert "with prompt caching" in cli(*KIOSK, *flags, "--dry-run").out
    real = cli(*KIOSK, *flags, "--json").json["cost"]
    assert estimate["cost"] < real / 1.5 and real / 1.5 < estimate["cost_without_cache"] < real * 2


@pytest.mark.parametrize(
    ("answer", "words"), [(error(500, "Down"), "no usable answer"), (error(400, "prompt is too long"), "no room")]
)
def test_a_dry_run_fails_where_the_run_would(cli, endpoint, answer, words):
    endpoint.answer = lambda request: answer
    assert words in cli(*KIOSK, "--dry-run", "--max-retries", 0, *endpoint.flags, status=2).err


def test_a_dry_run_of_an_unpriced_model_gives_tokens_and_no_cost(cli, endpoint, side):
    endpoint.answer = side.answer = LocalServer()
    estimate = cli(*KIOSK, "--dry-run", "--json", *endpoint.flags, *side.flags_as("user"), *side.flags_as("judge")).json
    assert estimate["cost"] is None and [part["input_tokens"] > 0 for part in estimate["usage"].values()] == [True] * 3


def test_stop_on_fail_keeps_the_pass_k_count_and_only_the_unbiased_metrics(cli):
    careless = ("eval", "--domain", "kiosk", "--workers", 1, "--json", "-o")
    full, first = cli(*careless, "full", "-k", 10).json, cli(*careless, "first", "-k", 1).json
    short = cli(*careless, "short", "-k", 10, "--stop-on-fail").json
    assert 0 < short["all_k"] == full["all_k"] < 6 and short["intervals"]["all_k"] == full["intervals"]["all_k"]
    for _, rows in itertools.groupby(cli("export", "short").lines, lambda row: row["task"]):
        assert {row["outcome"] for row in list(rows)[:-1]} <= {"pass"}
    assert (short["complete"], short["failed"], short["missing"]) == (True, 6 - full["all_k"], 0)
    assert short["skipped"] == 60 - short["passed"] - short["failed"] > 0
    unbiased = ("pass_at_1", "state_pass_at_1", "failures", "rules", "stop_reasons")
    assert [short[name] for name in unbiased] == [first[name] for name in unbiased]
    assert (
        short["pass_at_k"] is short["cost_per_success"] is None
        and "use first trials alone" in cli("report", "short").out
    )
    assert cli("eval", "--resume", "short", "--json").json == short
    filled = cli("eval", "--resume", "short", "--no-stop-on-fail", "--json").json
    filled["behaviour"]["seconds"] = full["behaviour"]["seconds"]
    assert filled == full | {"run": "short"}


def test_stop_on_fail_still_needs_a_first_trial_that_ended_in_an_error(cli, endpoint):
    endpoint.script(*[error(500, "Down")] * 3)
    flags = ("-n", 1, "-k", 5, "--stop-on-fail", "--max-retries", 0, "--json", *endpoint.flags)
    summary = cli(*KIOSK, *flags, status=3).json
    assert [summary[name] for name in ("errored", "failed", "skipped", "missing", "pass_at_1")] == [1, 1, 3, 0, None]
    summary = cli("eval", "--resume", "run", "--json").json
    assert [summary[name] for name in ("errored", "failed", "skipped", "pass_at_1", "all_k")] == [0, 2, 3, 0, 0]
