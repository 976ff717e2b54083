"""Unbiased estimators for one task, and intervals that allow for tasks of one workflow being alike."""

from collections.abc import Sequence
from math import comb, sqrt

Interval = tuple[float, float]


def pass_at(k: int, passes: int, trials: int) -> float:
    """The chance that at least one of k trials passes."""
    return 1 - comb(trials - passes, k) / comb(trials, k)


def pass_all(k: int, passes: int, trials: int) -> float:
    """pass^k: the chance that all of k trials pass. `(passes / trials) ** k` would overstate it."""
    return comb(passes, k) / comb(trials, k)


def clustered_interval(clusters: Sequence[Sequence[float]]) -> Interval | None:
    """A 95% interval for the mean of scores in [0, 1], treating each cluster as one draw. None below two clusters.

    The variance is the jackknife's over clusters. It gives an effective sample size for Wilson's interval, with a
    Student's t quantile, which stays within [0, 1]. Where the clusters all score much the same, their spread says
    too little, so the interval is at least wide enough for a rare kind of cluster that the sample missed.
    """
    from scipy.special import stdtrit  # A tenth of the import time of scipy.stats.

    groups = len(clusters)
    if groups < 2:
        return None
    count, total = sum(map(len, clusters)), sum(map(sum, clusters))
    mean = total / count
    without = [(total - sum(cluster)) / (count - len(cluster)) for cluster in clusters]
    variance = (groups - 1) / groups * sum((estimate - mean) ** 2 for estimate in without)
    # A kind of workflow this rare goes undrawn one time in ten, and it could score anything.
    unseen = 1 - 0.1 ** (1 / groups)
    low, high = mean * (1 - unseen), mean + (1 - mean) * unseen
    if 0 < mean < 1:
        weight = float(stdtrit(groups - 1, 0.975)) ** 2 * variance / (mean * (1 - mean))
        middle = (mean + weight / 2) / (1 + weight)
        reach = sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
        low, high = min(low, middle - reach), max(high, middle + reach)
    return max(0.0, low), min(1.0, high)
