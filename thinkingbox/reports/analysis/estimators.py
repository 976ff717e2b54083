"""Estimators of pass@k and pass^k for one task, and confidence intervals that are clustered by workflow."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist

Interval = tuple[float, float]
Z_95 = NormalDist().inv_cdf(0.975)
Z_POWER = NormalDist().inv_cdf(0.8)
"""A drop counts as detectable if it is caught four times in five."""


def pass_at(k: int, passes: int, trials: int) -> float:
    """Estimate pass@k without bias: the chance that at least one of k trials passes."""
    return 1 - comb(trials - passes, k) / comb(trials, k)


def pass_all(k: int, passes: int, trials: int) -> float:
    """Estimate pass^k without bias: the chance that all k trials pass."""
    return comb(passes, k) / comb(trials, k)


def pass_power(k: int, passes: int, trials: int) -> float:
    """Estimate pass^k as some other benchmarks do. This overstates it, and is above 0 for a task that ever passed."""
    return (passes / trials) ** k


def clustered_interval(clusters: Sequence[Sequence[float]]) -> Interval | None:
    """Return a 95% interval for the mean of scores in [0, 1], with each cluster as one draw. None below two clusters.

    The variance is the jackknife's over clusters. It gives an effective sample size for Wilson's interval, which uses
    a Student's t quantile and stays within [0, 1]. If the clusters all score much the same, their spread says too
    little, so the interval is made wide enough to allow for a rare kind of cluster that the sample missed.
    """
    groups = len(clusters)
    if groups < 2:
        return None
    mean, variance = _jackknife(clusters)
    # One sample in ten misses a kind of workflow that is this rare, and that kind could have any score.
    unseen = 1 - 0.1 ** (1 / groups)
    low, high = mean * (1 - unseen), mean + (1 - mean) * unseen
    if 0 < mean < 1:
        weight = _t_quantile(groups) ** 2 * variance / (mean * (1 - mean))
        middle = (mean + weight / 2) / (1 + weight)
        half_width = sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
        low, high = min(low, middle - half_width), max(high, middle + half_width)
    return max(0.0, low), min(1.0, high)


def clustered_margin(clusters: Sequence[Sequence[float]]) -> float | None:
    """Return half the width of a 95% interval for a mean of differences, with each cluster as one draw."""
    return _t_quantile(len(clusters)) * sqrt(_jackknife(clusters)[1]) if len(clusters) > 1 else None


def _jackknife(clusters: Sequence[Sequence[float]]) -> tuple[float, float]:
    """Return the mean and its jackknife variance."""
    count = sum(map(len, clusters))
    total = sum(map(sum, clusters))
    groups = len(clusters)
    leave_one_out = [(total - sum(cluster)) / (count - len(cluster)) for cluster in clusters]
    return total / count, (groups - 1) / groups * sum((estimate - total / count) ** 2 for estimate in leave_one_out)


def _t_quantile(groups: int) -> float:
    from scipy.special import stdtrit  # This imports ten times as fast as scipy.stats.

    return float(stdtrit(groups - 1, 0.975))


def smallest_drop(threshold: float, sigmas: float, variance: float, step: float) -> float:
    """Return the drop that lies `sigmas` standard errors beyond `threshold`.

    One trial moves the score by `step`. The failures that make up a drop are random too, so they add to `variance`.
    """
    drop = threshold
    for _ in range(50):
        drop = threshold + sigmas * sqrt(variance + drop * step)
    return drop
