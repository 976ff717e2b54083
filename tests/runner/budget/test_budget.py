"""Every request that was sent is counted, and the budget holds."""

import itertools
import multiprocessing
import signal
import subprocess
import threading
from dataclasses import replace

import pytest

from tests.support import wires
from tests.support.attempts import ended, kiosk_solutions, kiosk_task, one_trial
from tests.support.command import THINKINGBOX, eventually
from tests.support.endpoint import DROP, Http, calls, error, replaying, says
from tests.support.wires import history

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "-o", "run")
A_CENT_A_REQUEST = ("--price", "1,0")
A_DOLLAR_A_THOUSAND_WRITTEN = ("--price", "0,1000")
AGAIN = calls(("self_test", {"code": "again"}))
CUT = says("Cut", "length")


def writing(answer, tokens):
    return replace(answer, tokens=(2000, 0, tokens))


@pytest.mark.parametrize(
    ("flags", "long_answer", "budget"),
    [
        (("--max-tokens", 1000, "--workers", 1), 1000, 7.5),
        (("--max-tokens", 1000, "--workers", 2), 1000, 7.5),
        (("--workers", 1), 8000, 30),
        (("--workers", 1), 60_000, 200),
    ],
    ids=["an output limit", "workers", "no output limit", "answers longer than was assumed"],
)
def test_a_sudden_rise_in_the_cost_of_a_request_does_not_pass_the_budget(cli, endpoint, flags, long_answer, budget):
    solve, served = replaying(kiosk_solutions()), []

    def answer(request):
        served.append(tokens := long_answer if len(served) > 40 else 1)
        return writing(solve(request), tokens)

    endpoint.answer = answer
    limits = ("--budget", budget, *A_DOLLAR_A_THOUSAND_WRITTEN, *flags)
    summary = cli(*KIOSK, "-k", 9, "--json", *limits, *endpoint.flags, status=3).json
    assert budget / 2 < sum(served) / 1000 <= budget
    assert summary["cost"] == pytest.approx(sum(served) / 1000)


@pytest.mark.parametrize("fields", [{"service_tier": "priority"}, {"model": "gpt-5.5-pro"}], ids=["tier", "model"])
def test_a_higher_price_that_only_the_answers_show_does_not_pass_the_budget(cli, endpoint, fields):
    """The model that is asked for writes 10,000 tokens for $0.30. That tier takes $0.75, and that model more."""

    def answer(request):
        return Http(200, wires.responses(writing(AGAIN, 1 if len(endpoint.requests) == 1 else 10_000)) | fields)

    endpoint.answer = answer
    flags = ("-m", "openai/gpt-5.5", "--base-url", endpoint.url, "--max-tokens", 10_000, "--budget", 0.7)
    assert 0 < cli(*KIOSK, "-n", 1, "-k", 1, "--json", *flags, status=3).json["cost"] <= 0.7
    assert len(endpoint.requests) == 1


def test_a_budget_that_is_far_off_holds_back_no_request(cli, endpoint):
    crowd = threading.Barrier(12)
    endpoint.answer = lambda request: (crowd.wait(60), CUT)[1]
    endpoint.script(CUT)
    flags = ("-n", 1, "-k", 13, "--budget", 50, "--price", "1,10", "--json", *endpoint.flags)
    assert cli(*KIOSK, *flags).json["stop_reasons"] == {"output_limit": 13}


@pytest.mark.parametrize(("cap", "held_back"), [((), True), (("--max-trial-cost", 0.05), False)])
def test_a_run_says_when_its_budget_holds_trials_back_and_a_cap_frees_them(cli, endpoint, cap, held_back):
    flags = ("-n", 1, "-k", 3, "--workers", 1, "--budget", 1, *A_CENT_A_REQUEST, *cap, *endpoint.flags)
    assert ("A lower --max-trial-cost" in cli(*KIOSK, *flags).err) == held_back


@pytest.mark.parametrize(("selection", "status"), [(("-n", 1), 3), (("--suite", "train", "-n", 11), 2)])
def test_a_budget_with_no_room_for_one_answer_sends_not_even_the_check_of_the_key(cli, endpoint, selection, status):
    limits = ("--budget", 0.9, "--max-tokens", 1000, *A_DOLLAR_A_THOUSAND_WRITTEN)
    result = cli(*KIOSK, *selection, *limits, *endpoint.flags, status=status)
    assert "needs room for $1.00, and $0.90 is left" in result.err
    assert endpoint.requests == []


def test_a_long_prompt_needs_room_before_it_is_sent(cli, endpoint):
    def answer(request):
        served.append(len(str(request)) // 4)
        return replace(AGAIN, text="word " * 15_000, tokens=(served[-1], 0, 1))

    served, endpoint.answer = [], answer
    cli(*KIOSK, "-n", 1, "-k", 1, "--budget", 0.1, *A_CENT_A_REQUEST, *endpoint.flags, status=3)
    assert 0.01 < sum(served) / 1e6 <= 0.1


@pytest.mark.parametrize(
    ("fault", "cost"),
    [
        (DROP, 1),
        (Http(200, "<html>"), 1),
        (Http(200, {"choices": []}), 1),
        (error(504, "Gateway timeout"), 1),
        (Http(200, {"error": {"code": 500}, "usage": {"prompt_tokens": 2000, "completion_tokens": 300}}), 0.3),
        (error(429, "Slow down"), 0),
        (error(503, "Busy"), 0),
    ],
    ids=["dropped", "no JSON", "no choice", "504", "an error with token counts", "429", "503"],
)
def test_a_failed_request_is_counted_at_its_worst_case_unless_it_was_refused(cli, endpoint, short_waits, fault, cost):
    endpoint.script(fault, writing(CUT, 10))
    row = one_trial(cli, kiosk_task(), "--max-tokens", 1000, *A_DOLLAR_A_THOUSAND_WRITTEN, *endpoint.flags)
    assert row["cost"] == pytest.approx(cost + 0.01)


def test_requests_that_time_out_use_up_the_budget_and_the_report_says_so(cli, endpoint, short_waits):
    released = threading.Event()
    endpoint.answer = lambda request: released.wait(60) and DROP
    limits = ("--budget", 2.5, "--timeout", 0.2, "--max-tokens", 1000, *A_DOLLAR_A_THOUSAND_WRITTEN)
    try:
        result = cli(*KIOSK, "-n", 1, "-k", 1, *limits, *endpoint.flags, status=3)
    finally:
        released.set()
    assert len(endpoint.requests) <= 2
    assert "2 requests got no answer, and may have been billed. The cost includes $2.00" in result.out


@pytest.mark.parametrize(("ending", "workers"), [("kill", 1), ("interrupt", 2)])
def test_requests_in_flight_when_a_run_is_ended_from_outside_are_counted(cli, endpoint, ending, workers):
    released = threading.Event()
    endpoint.answer = lambda request: released.wait(120) and DROP
    flags = ("-k", 9, "-c", 4, "--workers", workers, "--max-tokens", 1000, *A_DOLLAR_A_THOUSAND_WRITTEN)
    with subprocess.Popen([*THINKINGBOX, *map(str, (*KIOSK, *flags, *endpoint.flags))]) as process:
        try:
            eventually(lambda: len(endpoint.requests) == 4)
            process.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGINT)
            process.wait(60)
        finally:
            process.kill()
            released.set()
    assert cli("report", "run", "--json").json["cost"] == 4
    cli("eval", "--resume", "run", "--budget", 4.5, status=3)
    assert len(endpoint.requests) == 4


def test_a_request_that_is_lost_with_its_worker_is_counted(cli, endpoint):
    def kill_the_workers(request):
        endpoint.answer = lambda request: writing(CUT, 0)
        for child in multiprocessing.active_children():  # The run in this process started them.
            child.kill()
        return DROP

    endpoint.answer = kill_the_workers
    flags = ("-k", 9, "-c", 2, "--workers", 2, "--max-tokens", 1000, *A_DOLLAR_A_THOUSAND_WRITTEN)
    assert 1 <= cli(*KIOSK, "--json", *flags, *endpoint.flags).json["cost"] <= 2


def test_judging_stored_trials_keeps_to_the_budget(cli, endpoint):
    cli(*KIOSK, kiosk_task("late").id, "-k", 20, "--agent", "reference")
    endpoint.answer = lambda request: writing(says("YES"), 8000)
    endpoint.script(writing(says("YES"), 1))
    limits = ("--budget", 50, "--price", "judge=0,1000")
    result = cli("eval", "--resume", "run", "--json", *limits, *endpoint.flags_as("judge"))
    served = 0.001 + 8 * (len(endpoint.requests) - 1)
    assert 8 < served <= 50 and result.json["cost"] == pytest.approx(served)
    assert "no room to judge the rest" in result.err


def test_one_roles_price_does_not_stand_in_for_anothers_unknown_cost(cli, endpoint, side):
    side.answer = lambda request: says("YES")
    cli(*KIOSK, "-n", 1, "-k", 1, "--price", "judge=1,0", *endpoint.flags, *side.flags_as("judge"))
    assert "no known cost" in cli("eval", "--resume", "run", "--budget", 5, *A_CENT_A_REQUEST, status=2).err


def test_stopping_for_the_budget_gives_at_most_one_runaway_trial_a_second_chance(cli, endpoint):
    """Every attempt but the first runs to the limit of steps, so each one that is begun is a failure."""
    begun = itertools.count()

    def answer(request):
        if len(history(request)) == 1:
            next(begun)
        return AGAIN

    endpoint.answer = answer
    endpoint.script(CUT)
    limits = ("--budget", 1, "--max-steps", 25, *A_CENT_A_REQUEST)
    summary = cli(*KIOSK, "-k", 3, "--json", *limits, *endpoint.flags, status=3).json
    graded = summary["stop_reasons"].get("step_limit", 0)
    assert graded >= 2 and next(begun) - graded <= 1


def test_a_trial_that_the_budget_cut_is_not_begun_again_with_no_more_room(cli, endpoint):
    endpoint.answer = lambda request: AGAIN
    cli(*KIOSK, "-n", 1, "-k", 1, "--budget", 0.2, *A_CENT_A_REQUEST, *endpoint.flags, status=3)
    sent = len(endpoint.requests)
    assert "Another trial needs room" in cli("eval", "--resume", "run", "--budget", 0.4, status=3).err
    assert len(endpoint.requests) == sent


def test_a_trial_whose_last_answer_passes_the_cap_fails(cli, endpoint):
    steps = kiosk_task().solution.steps
    endpoint.answer = replaying(kiosk_solutions())
    cap = (len(steps) + 0.5) / 100
    assert ended(one_trial(cli, kiosk_task(), "--max-trial-cost", cap, *A_CENT_A_REQUEST, *endpoint.flags)) == (
        "fail",
        "cost_limit",
    )


def test_what_a_providers_faults_cost_does_not_count_against_the_cap(cli, endpoint, short_waits):
    broken = Http(200, {"choices": [{"finish_reason": "error"}], "usage": {"prompt_tokens": 1_000_000}})
    endpoint.answer = replaying(kiosk_solutions())
    endpoint.script(broken, DROP)
    row = one_trial(cli, kiosk_task(), "--max-trial-cost", 0.5, *A_CENT_A_REQUEST, *endpoint.flags)
    assert ended(row) == ("pass", "done") and row["cost"] > 1
