from itertools import combinations
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thinkingbox.reports.analysis.estimators import clustered_interval, pass_all, pass_at

pytestmark = pytest.mark.heavy


@given(st.lists(st.booleans(), min_size=1, max_size=10), st.data())
def test_the_estimators_are_the_mean_over_every_choice_of_k_trials(trials, data):
    k = data.draw(st.integers(1, len(trials)))
    choices = list(combinations(trials, k))
    assert pass_at(k, sum(trials), len(trials)) == pytest.approx(fmean(map(any, choices)))
    assert pass_all(k, sum(trials), len(trials)) == pytest.approx(fmean(map(all, choices)))


def test_19_passes_of_20_count_nothing_toward_pass_k():
    assert (pass_all(20, 19, 20), pass_at(20, 1, 20), pass_all(2, 10, 20)) == (0, 1, pytest.approx(9 / 38))


def coverage(workflows, shape, measure, truth, clustered=True):
    """Workflows differ in difficulty, tasks differ around their workflow's, and trials are coin flips."""
    random, covered, runs = Random(0), 0, 600
    for _ in range(runs):
        clusters = []
        for _ in range(workflows):
            level = min(max(random.betavariate(*shape), 1e-4), 1 - 1e-4)
            rates = [random.betavariate(3 * level, 3 * (1 - level)) for _ in range(random.randint(2, 8))]
            clusters.append([measure(sum(random.random() < rate for _ in range(20))) for rate in rates])
        low, high = clustered_interval(
            clusters if clustered else [[score] for cluster in clusters for score in cluster]
        )
        covered += low <= truth <= high
    return covered / runs


@pytest.mark.parametrize(
    ("workflows", "shape"), [(24, (2, 1)), (24, (1, 1)), (24, (4, 0.5)), (24, (2, 0.1)), (120, (2, 1))]
)
def test_intervals_for_pass_at_1_cover_about_95_percent(workflows, shape):
    assert 0.93 <= coverage(workflows, shape, lambda passes: passes / 20, shape[0] / sum(shape)) <= 0.985


def test_intervals_for_pass_k_cover_about_95_percent():
    random = Random(1)
    levels = (min(max(random.betavariate(2, 1), 1e-4), 1 - 1e-4) for _ in range(200_000))
    truth = fmean(random.betavariate(3 * level, 3 * (1 - level)) ** 20 for level in levels)
    assert 0.93 <= coverage(24, (2, 1), lambda passes: pass_all(20, passes, 20), truth) <= 0.985


def test_ignoring_the_workflows_would_cover_far_less():
    assert coverage(24, (2, 1), lambda passes: passes / 20, 2 / 3, clustered=False) < 0.85


def test_one_failure_in_2000_does_not_narrow_the_interval():
    perfect = [[1.0] * 4] * 25
    assert clustered_interval([[0.95, 1, 1, 1], *perfect[1:]])[0] <= clustered_interval(perfect)[0] < 0.95


def test_one_workflow_gives_no_interval():
    assert clustered_interval([[0.5, 1.0]]) is None
