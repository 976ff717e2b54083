"""A seeded simulation: agents with a known pass rate, under provider faults, crashing tools, kills and resumes.

Each attempt draws whether it is right before it begins. A wrong one runs longer and makes odder calls, so it meets more
faults, and retrying every fault would report a rate well above the true one. The draws are counted, so the tests hold
the report against the attempts that were really made, as well as against the agent's rate.
"""

import subprocess
from pathlib import Path
from random import Random
from unittest import mock

import pytest

import thinkingbox
from tests.support.attempts import Plain, call, changed, kiosk_task
from tests.support.command import THINKINGBOX
from thinkingbox import Outage
from thinkingbox.runner.execute import trial

pytestmark = pytest.mark.heavy

TRIALS = 150
CRASH = call("self_test", code="short circuit")


class Simulated:
    """`faults` gives the chance at each step of an `outage` of its provider, a `crash` of a tool and an `interrupt`."""

    def __init__(self, seed, rate, faults, writes_wrongly=True):
        self.random, self.rate, self.faults = Random(seed), rate, faults
        plain = Plain()
        self.right = plain.steps
        mistake = [changed(plain.refund, cents=1)] if writes_wrongly else []
        self.wrong = [*plain.steps[:3], *mistake, *[plain.read] * 20]
        self.trial = None
        self.wronged = set()
        """The trials that have had a wrong write."""

    async def __call__(self, session):
        for step in self.right if self.random.random() < self.rate else self.wrong:
            fault = next((name for name, chance in self.faults.items() if self.random.random() < chance), None)
            if fault == "outage":
                raise Outage("overloaded")
            if fault == "interrupt":
                raise KeyboardInterrupt
            taken = CRASH if fault == "crash" else step
            await (session.say(taken.say) if taken.say else session.call(taken.tool, taken.arguments))
            if session.ended:
                return
            if step.arguments.get("cents") == 1:
                self.wronged.add(self.trial)


def run_to_the_end(agent):
    run_trial = trial.run_trial

    def numbered(task, job, *rest):
        agent.trial = job.trial  # One runs at a time.
        return run_trial(task, job, *rest)

    with mock.patch.object(trial, "run_trial", numbered):
        return resume_until_complete(agent)


def resume_until_complete(agent):
    options = {"tasks": kiosk_task().id, "domains": "kiosk", "trials": TRIALS, "concurrency": 1, "output": "run"}
    for _ in range(500):
        try:
            summary = thinkingbox.evaluate(agent, **options)
            if summary.complete:
                return summary
        except KeyboardInterrupt:
            pass
        options = {"resume": "run"}
    raise AssertionError("The run never finished.")


def most_by_chance(rate):
    return rate + 2.5 * (rate * (1 - rate) / TRIALS) ** 0.5


FAULTS = [{"outage": 0.06}, {"crash": 0.06}, {"interrupt": 0.02}, {"outage": 0.03, "crash": 0.03, "interrupt": 0.01}]


def never_inflated(seed, rate, faults):
    agent = Simulated(seed, rate, faults)
    summary = run_to_the_end(agent)
    print(f"true {rate:.0%}, reported {summary.pass_at_1:.1%}, {summary.replaced_attempts} replaced, under {faults}")
    assert summary.failed == len(agent.wronged)  # No wrong write is forgotten, and no right attempt is blamed.
    assert summary.pass_at_1 <= most_by_chance(rate)


@pytest.mark.parametrize("faults", [FAULTS[0], FAULTS[-1]], ids="+".join)
def test_the_reported_rate_is_never_inflated(faults):
    never_inflated(0, 0.5, faults)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 4))
@pytest.mark.parametrize("rate", [0.2, 0.5, 0.9])
@pytest.mark.parametrize("faults", FAULTS, ids="+".join)
def test_the_reported_rate_is_not_inflated_for_other_rates_and_seeds(faults, rate, seed):
    never_inflated(seed, rate, faults)


def test_an_agent_that_fails_by_wandering_clears_no_bar_above_its_rate(cli):
    """Nothing is wrong yet when its attempts are cut short, so they are retried, and the report and the gate allow for it."""
    summary = run_to_the_end(Simulated(0, 0.5, FAULTS[-1], writes_wrongly=False))
    cli("report", "run", "--fail-under", most_by_chance(0.5), status=1)
    assert summary.at_worst.pass_at_1 <= most_by_chance(0.5) and "at worst" in cli("report", "run").out
    print(f"true 50%, reported {summary.pass_at_1:.1%}, and {summary.at_worst.pass_at_1:.1%} at worst")


KILLER = """
import os, signal, time
from pathlib import Path

def agent(session):
    try:
        Path("struck").mkdir()
        first = True
    except FileExistsError:
        first = False
    for tool, arguments in {wrong!r} if first else {right!r}:
        session.call(tool, arguments) if tool else session.say(arguments)
    if first:
        time.sleep(0.5)  # For a worker's news to reach the driver.
        os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.parametrize(("workers", "count"), [(1, 3), (2, 51)])
def test_a_kill_of_the_run_or_of_a_worker_does_not_undo_a_wrong_write(cli, workers, count):
    plain = Plain()
    right, wrong = (
        [(step.tool, step.say or step.arguments) for step in steps]
        for steps in (plain.steps, [*plain.steps[:3], changed(plain.refund, cents=1)])
    )
    Path("killer.py").write_text(KILLER.format(right=right, wrong=wrong))
    flags = ["--domain", "kiosk", "-k", count, "-c", workers, "--workers", workers, "--agent", "killer.py:agent"]
    command = [*THINKINGBOX, "eval", plain.task.id, "-o", "run", *map(str, flags)]
    subprocess.run(command, capture_output=True, check=False)
    summary = cli("eval", "--resume", "run", "--workers", 1, "--json").json
    assert (summary["passed"], summary["failed"]) == (count - 1, 1)
