"""Estimators of pass@k and pass^k for one task, and confidence intervals that are clustered by workflow or by task."""

from collections.abc import Sequence
from math import comb, hypot, sqrt
from statistics import NormalDist

from thinkingbox.reports.analysis.student_t import t_95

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
        wilson = wilson_interval(mean, t_95(groups - 1) ** 2 * variance / (mean * (1 - mean)))
        low, high = min(low, wilson[0]), max(high, wilson[1])
    return max(0.0, low), min(1.0, high)


def clustered_rate_interval(clusters: Sequence[tuple[int, int]], most_draws: int) -> Interval | None:
    """Return a 95% interval for a pooled rate. Each cluster is a count of events and the total that it is out of.

    This is Wilson's interval at the effective sample size that the jackknife over clusters gives, or at `most_draws`
    if that is smaller. It is None below two clusters that are not empty.
    """
    clusters = [cluster for cluster in clusters if cluster[1]]
    if len(clusters) < 2:
        return None
    rate, shifts = _rate_shifts(clusters)
    inverse_size = 1 / most_draws
    if 0 < rate < 1:
        inverse_size = max(inverse_size, _variance_of(shifts) / (rate * (1 - rate)))
    low, high = wilson_interval(rate, t_95(len(clusters) - 1) ** 2 * inverse_size)
    return max(0.0, min(low, rate)), min(1.0, max(high, rate))


def rate_difference_margin(a: Sequence[tuple[int, int]], b: Sequence[tuple[int, int]]) -> float | None:
    """Return half the width of a 95% interval for the difference between two pooled rates over the same clusters.

    A rare event may not have happened yet, so the margin allows for one more on each side.
    """
    if any(sum(total > 0 for _, total in side) < 2 for side in (a, b)):
        return None
    shifts = [in_b - in_a for in_a, in_b in zip(_rate_shifts(a)[1], _rate_shifts(b)[1], strict=True)]
    one_event = [Z_95 / sum(total for _, total in side) for side in (a, b)]
    return hypot(t_95(len(a) - 1) * sqrt(_variance_of(shifts)), *one_event)


def wilson_interval(mean: float, weight: float) -> Interval:
    """Return Wilson's interval. `weight` is the square of the quantile, divided by the sample size."""
    middle = (mean + weight / 2) / (1 + weight)
    half_width = sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
    return middle - half_width, middle + half_width


def clustered_margin(clusters: Sequence[Sequence[float]]) -> float | None:
    """Return half the width of a 95% interval for a mean of differences, with each cluster as one draw."""
    return t_95(len(clusters) - 1) * sqrt(_jackknife(clusters)[1]) if len(clusters) > 1 else None


def _jackknife(clusters: Sequence[Sequence[float]]) -> tuple[float, float]:
    """Return the mean and its jackknife variance."""
    mean, shifts = _rate_shifts([(sum(cluster), len(cluster)) for cluster in clusters])
    return mean, _variance_of(shifts)


def _rate_shifts(clusters: Sequence[tuple[float, int]]) -> tuple[float, list[float]]:
    """Return the pooled rate of sums and their counts, and how far leaving out each cluster moves it."""
    total = sum(part for part, _ in clusters)
    count = sum(size for _, size in clusters)
    return total / count, [(total - part) / (count - size) - total / count for part, size in clusters]


def _variance_of(shifts: Sequence[float]) -> float:
    return (len(shifts) - 1) / len(shifts) * sum(shift**2 for shift in shifts)


def smallest_drop(threshold: float, sigmas: float, variance: float, step: float) -> float:
    """Return the drop that lies `sigmas` standard errors beyond `threshold`.

    One trial moves the score by `step`. The failures that make up a drop are random too, so they add to `variance`.
    """
    drop = threshold
    for _ in range(50):
        drop = threshold + sigmas * sqrt(variance + drop * step)
    return drop
