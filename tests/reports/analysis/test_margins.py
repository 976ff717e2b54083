"""Margins of pass@1 on a run's own tasks."""

from math import sqrt

import numpy as np
import pytest
from scipy.signal import fftconvolve
from scipy.stats import binom, norm

from thinkingbox.reports.analysis.margins import PassRate, narrowest_margin, repeated_quantile, widest_margin


def test_only_the_variance_within_tasks_counts():
    steady, flaky = PassRate.of([4, 0] * 250, 4), PassRate.of([2] * 500, 4)
    assert steady.value == flaky.value == 0.5
    assert (steady.variance, flaky.variance) == (0, 0.25)
    assert steady.margin() < 0.003 and flaky.margin() == pytest.approx(1.96 * sqrt(0.25 / 2000), abs=3e-4)


def test_one_trial_of_each_task_assumes_the_most_variance_that_its_score_allows():
    assert PassRate.of([1] * 90 + [0] * 10, 1).variance == pytest.approx(0.09)


def test_a_few_tasks_that_all_pass_twice_leave_a_wide_margin():
    assert PassRate.of([2] * 5, 2).margin() > 1 - 0.025 ** (1 / 10)  # Clopper and Pearson's exact bound.


def test_every_margin_lies_between_the_narrowest_and_the_widest():
    random = np.random.default_rng(0)
    for _ in range(500):
        tasks, k = (int(number) for number in random.integers(1, 30, 2))
        passes = random.binomial(k, random.beta(0.3, 0.3, tasks)).tolist()
        assert 0 < narrowest_margin(tasks, k) <= PassRate.of(passes, k).margin() <= widest_margin(tasks, k) <= 1


@pytest.mark.parametrize("tasks", [5, 20, 100, 500])
def test_one_round_covers_every_chance_exactly_computed(tasks):
    counts = np.arange(tasks + 1)
    margins = np.array([PassRate.of([1] * count + [0] * (tasks - count), 1).margin() for count in range(tasks + 1)])
    for chance in np.linspace(0, 1, 101):
        assert binom.pmf(counts, tasks, chance)[abs(counts / tasks - chance) <= margins].sum() >= 0.95


def test_a_thousand_looks_together_err_under_five_percent_of_the_time():
    """Follows the density of a sum of normal steps, and takes out what crosses the boundary at each look."""
    step = 0.1
    places = np.arange(-1300, 1301) * step
    one_round = norm.pdf(np.arange(-70, 71) * step) * step
    inside = (abs(places) < step / 2).astype(float)
    for rounds in range(1, 1001):
        boundary = repeated_quantile(rounds) * sqrt(rounds)
        inside = fftconvolve(inside, one_round, "same") * np.clip((boundary - abs(places)) / step + 0.5, 0, 1)
    assert 0.04 < 1 - inside.sum() < 0.045
