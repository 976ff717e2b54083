"""Margins of error for pass@1 on a run's own tasks, which is the mean of those tasks' chances of passing.

The tasks are fixed, so only the chance within each task counts. The intervals in `estimators` are about other tasks.
"""

from collections.abc import Collection
from dataclasses import dataclass
from math import hypot, log, sqrt
from typing import Self

from thinkingbox.reports.analysis.estimators import Z_95, wilson_interval

_FIRST_LOOK = 6.6
"""The square of the first quantile of `repeated_quantile`. A test integrates the chance of an error that it gives."""


@dataclass(frozen=True)
class PassRate:
    """pass@1 on some tasks that have each had the same number of trials."""

    value: float
    variance: float
    """The variance of a trial's outcome within its task, averaged over the tasks."""
    trials: int
    """The number of trials of all tasks together."""

    @classmethod
    def of(cls, passes: Collection[int], k: int) -> Self:
        """Estimate it from each task's passes in k trials."""
        value = sum(passes) / (len(passes) * k)
        variance = value * (1 - value)  # The most that it can be, and all that one trial of each task can tell.
        if k > 1:
            variance = min(variance, sum(count * (k - count) for count in passes) / (len(passes) * k * (k - 1)))
        return cls(value, variance, len(passes) * k)

    def margin(self, quantile: float = Z_95) -> float:
        """Return the margin of error, as a fraction.

        It is the longer side of Wilson's interval, with a continuity correction, for an agent that has this variance on
        every task. Wilson's interval allows for the variance that the trials have missed, so the margin is never 0.
        """
        even_rate = (1 - sqrt(1 - 4 * self.variance)) / 2
        half_step = 1 / (2 * self.trials)
        far_end = wilson_interval(even_rate + half_step, quantile**2 / self.trials)[1]
        if far_end > 1 / 2:  # The variance is highest at a half, and the interval includes that.
            return min(1.0, half_step + quantile / (2 * sqrt(self.trials)))
        return far_end - even_rate


def widest_margin(tasks: int, trials: int) -> float:
    """Return the 95% margin of pass@1, as a fraction, for the least consistent agent: a coin toss on every task."""
    return PassRate(1 / 2, 1 / 4, tasks * trials).margin()


def narrowest_margin(tasks: int, trials: int) -> float:
    """Return the 95% margin of pass@1, as a fraction, for an agent whose trials of a task always agree."""
    return PassRate(1, 0, tasks * trials).margin()


def repeated_quantile(rounds: int) -> float:
    """Return the normal quantile for a look after this many rounds, such that all looks together err at most 5% of the time.

    It depends on nothing but the round, so a run may be resumed, with other options, for as long as is wanted.
    """
    return sqrt(_FIRST_LOOK + log(rounds))


def difference_margin(a: PassRate, b: PassRate, rounds: int) -> float:
    """Return the margin of the difference between two runs on the same tasks, when it is looked at after every round."""
    quantile = repeated_quantile(rounds)
    return hypot(a.margin(quantile), b.margin(quantile))
