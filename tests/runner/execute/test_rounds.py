"""The driver's part in `--precision`: which trials run, and when the stopping rule is asked."""

import pytest

from tests.support.endpoint import Http, says
from tests.support.judge import TASK, TRUTHFUL, add_to_task, asks_for_truth
from tests.support.runs import finished
from thinkingbox.runner.budget.ledger import Ledger
from thinkingbox.runner.execute import driver, rounds, stopping

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "--precision", 1, "-o", "run")
CUT = says("Cut", "length")


@pytest.fixture
def log(monkeypatch):
    """The number of each trial as it begins, and the trials that were graded at each decision. Round 2 is the last."""
    happened = []
    admit = Ledger.admit

    async def noting_admit(ledger, job):
        happened.append(job.trial)
        return await admit(ledger, job)

    def decide(store, number):
        graded = sum(outcome != "error" for *_, outcome in store.outcomes())
        happened.append(f"{graded} after round {number}")
        if number == 2:
            stopping.set_precision(store, store.plan.precision.model_copy(update={"stopped_after": number}))
        return number == 2

    monkeypatch.setattr(Ledger, "admit", noting_admit)
    monkeypatch.setattr(rounds, "stop_after_round", decide)
    return happened


@pytest.mark.parametrize(
    "flags",
    [
        ("--workers", 1),
        pytest.param(("--workers", 2), marks=pytest.mark.slow),
        pytest.param(("--workers", 2, "--scheduler", "local"), marks=pytest.mark.slow),
    ],
)
def test_no_trial_of_a_round_begins_before_the_decision_on_the_last(cli, log, flags):
    said = cli(*KIOSK, *flags).err
    assert log == [*[1] * 6, "6 after round 1", *[2] * 6, "12 after round 2"]
    assert "Round 1 6/6" in said and "Round 2 6/6" in said


def test_a_round_with_an_error_decides_nothing_and_is_finished_first_on_resuming(cli, endpoint, log):
    endpoint.answer = lambda request: CUT if len(endpoint.requests) <= 5 else Http(503)
    said = cli(*KIOSK, "--workers", 1, "-c", 1, "--max-retries", 0, *endpoint.flags, status=3).err
    assert "Round 1 lacks the outcome of 1 trial" in said and log == [1] * (5 + driver.MAX_ATTEMPTS)
    log.clear()
    endpoint.answer = lambda request: CUT
    cli("eval", "--resume", "run", "--workers", 1)
    assert log == [1, "6 after round 1", *[2] * 6, "12 after round 2"]


def test_a_budget_that_ends_within_a_round_decides_nothing(cli, endpoint, log):
    endpoint.answer = lambda request: CUT
    priced = ("--price", "1,0", "--workers", 1, *endpoint.flags)
    cost = cli("eval", "kiosk-001", "-k", 1, "--json", *priced).json["cost"]
    log.clear()
    assert "--budget" in cli(*KIOSK, "--budget", cost * 10, *priced, status=3).err
    assert 6 < len(finished("run")) < 12 and [line for line in log if isinstance(line, str)] == ["6 after round 1"]
    cli("eval", "--resume", "run", "--workers", 1, "--budget", 100)
    assert log[-1] == "12 after round 2" and len(finished("run")) == 12


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_round_waits_for_a_judge_that_decides(cli, shop, side, log, comes_back):
    add_to_task("truthful: required")
    outage = iter([Http(503)] * (1 if comes_back else 100))
    side.answer = lambda request: next(outage, TRUTHFUL) if log and asks_for_truth(request) else TRUTHFUL
    flags = ("--agent", "reference", "-k", 3, "--precision", 1, "--max-retries", 0, *side.flags_as("judge"))
    said = cli("eval", TASK, *shop, *flags, "-o", "run", status=0 if comes_back else 3).err
    assert "Judging the trials of round 1" in said
    assert log == ([1, "1 after round 1", 2, "2 after round 2"] if comes_back else [1])
