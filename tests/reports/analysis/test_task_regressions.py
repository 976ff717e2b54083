"""The stated rate of false alarms, against simulated agents. With `-s` these print the rates in the docs."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.runs import stored
from tests.support.simulation import chances, entries
from thinkingbox.reports.analysis.comparison import compare_runs
from thinkingbox.reports.analysis.results import read_results
from thinkingbox.reports.analysis.task_regressions import false_alarm_rate, trials_for

PAIRS_OF_RUNS = 20_000


def simulated_false_alarms(pass_chances, trials_a, trials_b):
    random, size = np.random.default_rng(0), (PAIRS_OF_RUNS, len(pass_chances))
    always = random.binomial(trials_a, pass_chances, size) == trials_a
    never = random.binomial(trials_b, pass_chances, size) == 0
    return (always & never).any(axis=1).mean()


@pytest.mark.parametrize(("tasks", "trials_a", "trials_b"), [(5, 3, 3), (5, 5, 5), (50, 5, 5), (10, 20, 1)])
def test_the_worst_agent_has_the_stated_rate_and_others_have_less(tasks, trials_a, trials_b):
    stated = false_alarm_rate(tasks, trials_a, trials_b)
    margin = 4 * np.sqrt(stated / PAIRS_OF_RUNS)
    agents = [np.full(tasks, chance) for chance in (0.3, 0.5, 0.7, 0.9, 0.95)]
    worst = max(simulated_false_alarms(agent, trials_a, trials_b) for agent in agents)
    mixed = simulated_false_alarms(chances(entries(tasks), np.random.default_rng(0)), trials_a, trials_b)
    print(f"{tasks} tasks, {trials_a} and {trials_b} trials: {stated:.2%} stated, {worst:.2%} worst, {mixed:.2%} mixed")
    assert worst == pytest.approx(stated, abs=margin) and mixed < stated


def test_the_comparison_counts_what_the_simulation_counts():
    stored(folder="a", plan={"trials": 4}, plain="PPPP", gold="PPPP", late="PPPW")
    stored(folder="b", plan={"trials": 3}, plain="WWW", gold="WWP", late="WWW")
    comparison = compare_runs(read_results(Path("a")), read_results(Path("b")))
    assert [(task.a, task.b) for task in comparison.regressed_tasks] == [((4, 4), (0, 3))]
    assert comparison.false_alarm_rate == false_alarm_rate(3, 4, 3)


@pytest.mark.parametrize(("tasks", "trials"), [(3, 3), (4, 4), (13, 4), (14, 5), (52, 5), (53, 6), (210, 6), (840, 7)])
def test_the_trials_that_keep_false_alarms_under_one_in_twenty(tasks, trials):
    assert trials_for(tasks) == trials
