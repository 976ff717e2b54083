"""The gates and the experiment, on agents whose true chances are known. With `-s` these print the rates in the docs."""

from itertools import product

import numpy as np
import pytest

from tests.support.runs import VERDICTS, named
from tests.support.simulation import by_workflow, chances, entries, results_of
from thinkingbox.base.records.behaviour_signals import Signals
from thinkingbox.base.records.plan import Arm
from thinkingbox.base.records.trial import Trial
from thinkingbox.reports.analysis.comparison import (
    TaskPair,
    compare_runs,
    detectable_drop,
    difference_of,
    verdict_of,
)
from thinkingbox.reports.analysis.comparison_gates import GateOptions, comparison_gates
from thinkingbox.reports.analysis.factors import factors_of
from thinkingbox.reports.analysis.gates import Threshold, threshold_gate
from thinkingbox.runner.experiment.assignment import levels_for

pytestmark = pytest.mark.heavy


def pairs_of(tasks, random, k, a, b):
    """`k` is the trials of both runs, or of each."""
    ka, kb = k if isinstance(k, tuple) else (k, k)
    passes = zip(tasks, random.binomial(ka, a).tolist(), random.binomial(kb, b).tolist(), strict=True)
    return [TaskPair(task.cluster, (ours, ka), (theirs, kb)) for task, ours, theirs in passes]


def trips(limit, k, worsen, seeds=1000, skill=1.0):
    """The share of seeds in which the second run is found worse."""
    tasks, tripped = entries(limit), 0
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        a = chances(tasks, random, skill)
        tripped += verdict_of(difference_of(pairs_of(tasks, random, k, a, worsen(a, tasks, random)))) == "worse"
    print(f"{len(tasks)} tasks, {k} trials: {tripped / seeds:.1%}")
    return tripped / seeds


def evenly(drop):
    return lambda a, tasks, random: a * (1 - drop / a.mean())


def in_few_workflows(a, tasks, random):
    """Whole workflows break, until five points are gone."""
    b, order = a.copy(), np.argsort(by_workflow(tasks, random, 1), kind="stable")
    b[order] -= np.diff(np.minimum(np.cumsum(a[order]), 0.05 * len(a)), prepend=0)
    return b.clip(0)


def run_with(passes, tasks, k):
    trials = (
        Trial(task=task.id, trial=n + 1, **VERDICTS["P" if n < count else "R"])
        for task, count in zip(tasks, passes, strict=True)
        for n in range(k)
    )
    return results_of(named(trials=k), tasks, trials)


@pytest.mark.parametrize(("limit", "k", "skill"), [(500, 20, 1), (500, 20, 6), (500, 1, 1), (50, 5, 1), (10, 3, 1)])
def test_two_runs_of_one_agent_seldom_trip_the_gate(limit, k, skill):
    assert trips(limit, k, evenly(0), skill=skill) <= 0.05


@pytest.mark.parametrize("worsen", [evenly(0.05), in_few_workflows], ids=["evenly", "in few workflows"])
def test_a_drop_of_five_points_on_the_full_suite_trips_it(worsen):
    assert trips(500, 20, worsen, seeds=300) >= 0.8


def test_the_gate_on_whole_runs_is_the_one_that_is_simulated():
    tasks, random = entries(), np.random.default_rng(0)
    a = chances(tasks, random)
    for b, passed in [(a, True), (evenly(0.05)(a, tasks, random), False)]:
        pairs = pairs_of(tasks, random, 20, a, b)
        runs = [run_with([getattr(pair, side)[0] for pair in pairs], tasks, 20) for side in "ab"]
        comparison = compare_runs(*runs)
        [gate] = comparison_gates(comparison, *runs, GateOptions(on_regression=True))
        assert comparison.pass_at_1 == difference_of(pairs) and gate.passed == passed


@pytest.mark.parametrize(("limit", "k"), [(500, 20), (100, 5), (30, 3), (100, (1, 20)), (100, (20, 2))])
def test_the_smallest_drop_that_a_comparison_names_is_caught_about_four_times_in_five(limit, k):
    tasks, caught = entries(limit), 0
    for random in map(np.random.default_rng, range(400)):
        a = chances(tasks, random)
        same = pairs_of(tasks, random, k, a, a)
        b = evenly(detectable_drop(same, difference_of(same)))(a, tasks, random)
        caught += verdict_of(difference_of(pairs_of(tasks, random, k, a, b))) == "worse"
    print(f"{limit} tasks, {k} trials: {caught / 400:.1%}")
    assert 0.75 <= caught / 400 <= 0.92


def test_the_smallest_drop_does_not_depend_on_how_the_second_run_fared():
    tasks = entries(100)
    a = chances(tasks, np.random.default_rng(0))
    runs = [pairs_of(tasks, np.random.default_rng(1), 5, a, b) for b in (a, a / 2, a * 0)]
    assert len({detectable_drop(pairs, difference_of(pairs)) for pairs in runs}) == 1


def test_the_smallest_drop_that_a_threshold_names_is_caught_about_four_times_in_five():
    tasks, caught = entries(60), 0
    for random in map(np.random.default_rng, range(200)):
        a = chances(tasks, random)
        passes = random.binomial(5, a)
        threshold = Threshold(False, passes.mean() / 5 - 0.03)
        score_then = passes.mean() / 5 - threshold_gate(run_with(passes, tasks, 5), threshold).smallest_drop
        caught += random.binomial(5, (a * score_then / a.mean()).clip(0, 1)).mean() / 5 < threshold.minimum
    print(f"{caught / 200:.1%}")
    assert 0.75 <= caught / 200 <= 0.92


EFFECTS = {"model": {"small": -0.08, "large": 0.08}, "prompt": {"none": -0.03, "short": 0.0, "long": 0.03}}
STEPS = {"small": 4, "large": -4}


@pytest.mark.parametrize(
    ("limit", "k", "seeds"),
    [
        (60, 6, 150),
        pytest.param(200, 12, 400, marks=pytest.mark.slow),
        pytest.param(20, 4, 1000, marks=pytest.mark.slow),
    ],
)
def test_an_experiment_recovers_planted_effects(limit, k, seeds):
    """An effect is larger in some workflows than in others, and what is planted is its mean over all that there could be."""
    tasks, covered, errors = entries(limit), [], []
    every = [dict(zip(EFFECTS, names, strict=True)) for names in product(*EFFECTS.values())]
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        plan = named(trials=k, seed=seed, arms=[Arm(levels=levels, agent=named().agent) for levels in every])
        base, reach = 0.25 + 0.5 * chances(tasks, random), 1 + by_workflow(tasks, random, 0.6).clip(-1, 1)
        trials = []
        for (place, task), number in product(enumerate(tasks), range(1, k + 1)):
            levels = levels_for(plan, task.id, number)
            chance = base[place] + reach[place] * sum(EFFECTS[factor][level] for factor, level in levels.items())
            signals = Signals(steps=int(random.poisson(30 + STEPS[levels["model"]])))
            verdict = VERDICTS["P" if random.random() < chance else "R"]
            trials.append(Trial(task=task.id, trial=number, levels=levels, signals=signals, **verdict))
        for factor in factors_of(results_of(plan, tasks, trials)):
            for level in factor.levels:
                for measure, truth in {
                    "passed": EFFECTS[factor.name][level.name],
                    "steps": STEPS.get(level.name, 0),
                }.items():
                    gain = level.measures[measure]
                    covered.append((measure, gain.interval[0] <= truth <= gain.interval[1]))
                    errors += [gain.gain - truth] * (measure == "passed" and level.name in ("large", "long"))
    shares = [np.mean([hit for name, hit in covered if name == measure]) for measure in ("passed", "steps")]
    print(f"{limit} tasks, {k} trials: coverage {shares[0]:.1%} and {shares[1]:.1%}, bias {np.mean(errors):.4f}")
    assert all(0.92 <= share <= 0.98 for share in shares) and abs(np.mean(errors)) < 0.005


@pytest.mark.parametrize(("limit", "k"), [(2, 2), (20, 2), (50, 4)])
def test_an_interval_allows_for_a_rare_event_that_has_not_happened_yet(limit, k):
    tasks, failing, covered = entries(limit), {"old": 0.05, "new": 0.01}, 0
    for seed in range(300):
        random = np.random.default_rng(seed)
        plan = named(trials=k, seed=seed, arms=[Arm(levels={"model": name}, agent=named().agent) for name in failing])
        trials = [
            Trial(task=task.id, trial=n, levels=levels, **VERDICTS["PR"[random.random() < failing[levels["model"]]]])
            for task, n in product(tasks, range(1, k + 1))
            for levels in [levels_for(plan, task.id, n)]
        ]
        low, high = factors_of(results_of(plan, tasks, trials))[0].levels[1].measures["passed"].interval
        covered += -0.5 <= low <= 0.02 <= high <= 0.5
    print(f"{limit} tasks, {k} trials: {covered / 300:.1%}")
    assert covered / 300 >= 0.93
