"""The stopping rule of `--precision` and `--against`, on given counts and on simulated agents."""

from math import sqrt
from statistics import fmean

import pytest

from benchmarks.precision import SIZES, against_figures, agents, grid, moved, precision_figures
from tests.support.runs import named
from thinkingbox.base.records.plan import OtherRun, Precision
from thinkingbox.reports.analysis.precision import assess, most_rounds

QUICK_AND_SLOW = [50, pytest.param(2000, marks=pytest.mark.slow)]


def by_task(passes):
    return {str(number): count for number, count in enumerate(passes)}


def against(theirs, trials, ours, rounds):
    other = OtherRun(run="a", label="a", trials=trials, passes=by_task(theirs))
    return assess(Precision(points=3, against=other), by_task(ours), rounds, 20)


def luck(runs):
    """Return three standard errors of a rate of 5% that is measured on this many runs."""
    return 3 * sqrt(0.05 * 0.95 / runs)


@pytest.mark.parametrize(("passed", "points", "stops"), [(250, 5, True), (250, 4, False), (470, 3, True)])
def test_one_round_is_enough_where_the_worst_variance_is_small_enough(passed, points, stops):
    passes = by_task([1] * passed + [0] * (500 - passed))
    assert assess(Precision(points=points), passes, 1, 20).stops_the_run is stops


@pytest.mark.parametrize(("tasks", "points", "rounds"), [(500, 5, 1), (500, 3, 3), (100, 3, 12), (5, 3, 20)])
def test_the_most_rounds_are_those_of_a_coin(tasks, points, rounds):
    assert most_rounds(named(tasks=list(map(str, range(tasks))), precision=Precision(points=points))) == rounds


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [([2] * 400 + [0] * 100, "better"), ([2] * 200 + [0] * 300, "worse"), ([2] * 300 + [0] * 200, "within")],
)
def test_a_verdict_stops_the_run(ours, verdict):
    result = against([20] * 300 + [0] * 200, 20, ours, 2)
    assert (result.against.verdict, result.reached, result.stops_the_run) == (verdict, True, True)


def test_only_paired_tasks_count_towards_the_difference():
    result = against([20] * 100, 20, [2] * 100 + [0] * 400, 2).against
    assert (result.tasks, result.b, result.difference) == (100, 1, 0)


def test_a_run_gives_up_once_the_other_runs_noise_leaves_no_verdict_in_reach():
    close, apart = (against([1, 0] * 250, 1, [2] * passed + [0] * (500 - passed), 2) for passed in (250, 280))
    assert close.against.floor > 0.05 and close.stops_the_run and not close.reached
    assert apart.against.verdict == "undecided" and not apart.stops_the_run


@pytest.mark.parametrize("runs", QUICK_AND_SLOW)
def test_three_points_take_an_eighth_of_a_full_run_and_cover_the_truth(runs):
    found = [precision_figures(chances, 3, runs, seed) for seed, chances in enumerate(agents(500).values())]
    assert fmean(one.covered for one in found) >= 0.94
    assert min(one.covered for one in found) >= 0.95 - luck(runs)
    assert fmean(one.rounds for one in found) <= 20 / 8
    assert max(one.rounds for one in found) <= 3
    assert abs(fmean(one.bias for one in found)) < 0.002


@pytest.mark.parametrize("runs", QUICK_AND_SLOW)
def test_a_gap_of_five_points_is_found_for_a_fifth_of_a_full_run(runs):
    for seed, a in enumerate(agents(500).values()):
        found = against_figures(a, moved(a, 5), 3, runs, seed=seed)
        assert found.right_winner >= 0.95 and found.rounds <= 20 / 5


@pytest.mark.parametrize("runs", [20, pytest.param(2000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("short", [False, True])
def test_with_no_gap_a_winner_is_rare(runs, short):
    rates = [
        against_figures(a, a, 3, runs, short=short, seed=seed).winner for seed, a in enumerate(agents(500).values())
    ]
    assert fmean(rates) <= 0.05 and max(rates) <= 0.05 + luck(runs)


def test_few_tasks_are_covered_too():
    assert fmean(precision_figures(*case, 40, seed).covered for seed, case in enumerate(grid(20, [10]))) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("tasks", SIZES)
def test_coverage_holds_at_every_size_and_precision(tasks):
    for seed, case in enumerate(grid(tasks)):
        assert precision_figures(*case, 1000, seed).covered >= 0.95 - luck(1000)


@pytest.mark.slow
@pytest.mark.parametrize("tasks", SIZES)
def test_wrong_verdicts_are_rare_at_every_size(tasks):
    for seed, (a, points) in enumerate(grid(tasks, (3, 10))):
        good_at_other_tasks = a[::-1]
        assert against_figures(a, good_at_other_tasks, points, 500, seed=seed).winner <= 0.05
        assert against_figures(a, moved(a, points), points, 500, seed=seed).within <= 0.05
