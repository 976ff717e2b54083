"""Unbiased estimators for one task, and intervals that allow for tasks of one workflow being alike."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist

Interval = tuple[float, float]
Z_95 = NormalDist().inv_cdf(0.975)
Z_POWER = NormalDist().inv_cdf(0.8)
"""A drop counts as detectable if it is caught four times in five."""


def pass_at(k: int, passes: int, trials: int) -> float:
    """The chance that at least one of k trials passes."""
    return 1 - comb(trials - passes, k) / comb(trials, k)


def pass_all(k: int, passes: int, trials: int) -> float:
    """pass^k: the chance that all of k trials pass. `(passes / trials) ** k` would overstate it."""
    return comb(passes, k) / comb(trials, k)


def pass_power(k: int, passes: int, trials: int) -> float:
    """pass^k as some other benchmarks estimate it. It is above 0 for a task that has passed at all."""
    return (passes / trials) ** k


def clustered_interval(clusters: Sequence[Sequence[float]]) -> Interval | None:
    """A 95% interval for the mean of scores in [0, 1], treating each cluster as one draw. None below two clusters.

    The variance is the jackknife's over clusters. It gives an effective sample size for Wilson's interval, with a
    Student's t quantile, which stays within [0, 1]. Where the clusters all score much the same, their spread says
    too little, so the interval is at least wide enough for a rare kind of cluster that the sample missed.
    """
    groups = len(clusters)
    if groups < 2:
        return None
    mean, variance = _jackknife(clusters)
    # A kind of workflow this rare goes undrawn one time in ten, and it could score anything.
    unseen = 1 - 0.1 ** (1 / groups)
    low, high = mean * (1 - unseen), mean + (1 - mean) * unseen
    if 0 < mean < 1:
        weight = _quantile(groups) ** 2 * variance / (mean * (1 - mean))
        middle = (mean + weight / 2) / (1 + weight)
        reach = sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
        low, high = min(low, middle - reach), max(high, middle + reach)
    return max(0.0, low), min(1.0, high)


def clustered_margin(clusters: Sequence[Sequence[float]]) -> float | None:
    """Half the width of a 95% interval for the mean of differences, treating each cluster as one draw."""
    return _quantile(len(clusters)) * sqrt(_jackknife(clusters)[1]) if len(clusters) > 1 else None


def _jackknife(clusters: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The mean, and its variance."""
    count, total, groups = sum(map(len, clusters)), sum(map(sum, clusters)), len(clusters)
    without = [(total - sum(cluster)) / (count - len(cluster)) for cluster in clusters]
    return total / count, (groups - 1) / groups * sum((estimate - total / count) ** 2 for estimate in without)


def _quantile(groups: int) -> float:
    from scipy.special import stdtrit  # A tenth of the import time of scipy.stats.

    return float(stdtrit(groups - 1, 0.975))


def smallest_drop(bar: float, sigmas: float, variance: float, step: float) -> float:
    """The drop that lies `sigmas` standard errors beyond `bar`.

    One trial moves the score by `step`. The failures that make a drop are random too, and add to the `variance`.
    """
    drop = bar
    for _ in range(50):
        drop = bar + sigmas * sqrt(variance + drop * step)
    return drop
