"""How many trials `--against` needs to show a tie, which is its verdict `within`, between two equally good agents.

The other run (A) supplies the variance of both. Each answer counts on one look, so looking after every round does better.
"""

from dataclasses import replace
from math import sqrt
from statistics import NormalDist

from thinkingbox.base.records.plan import OtherRun
from thinkingbox.reports.analysis.margins import PassRate, difference_margin

_LIKELY = 0.8
"""The chance of a tie that advice aims for."""
_MOST_TRIALS = 100
"""Beyond this many trials of each task, the advice is to use more tasks."""


def tie_tolerance(other: OtherRun, rounds: int, *, other_trials: int | None = None, chance: float = _LIKELY) -> float:
    """Return the finest precision, as a fraction, at which a run of this many rounds has this chance of a tie.

    `other_trials` supposes that A had that many trials of each task.
    """
    measured = PassRate.of(other.passes.values(), other.trials)
    a = replace(measured, trials=len(other.passes) * (other_trials or other.trials))
    b = replace(measured, trials=len(other.passes) * rounds)
    standard_error = sqrt(measured.variance * (1 / a.trials + 1 / b.trials))
    return difference_margin(a, b, rounds) + NormalDist().inv_cdf((1 + chance) / 2) * standard_error


def trials_for_a_tie(other: OtherRun, tolerance: float) -> int | None:
    """Return the fewest trials of each task that both runs need for a tie to be likely. None if that is too many.

    Two runs' noise is least for their cost when they are of one size, so A is raised only as far as the new run goes.
    """
    for trials in range(1, _MOST_TRIALS + 1):
        if tie_tolerance(other, trials, other_trials=max(trials, other.trials)) <= tolerance:
            return trials
    return None


def trials_to_decide(other: OtherRun, tolerance: float, rounds: int, *, futile: bool) -> int | None:
    """Return the trials of each task to which both runs should go, now that this many rounds gave no verdict."""
    needed = trials_for_a_tie(other, tolerance)
    limiting = other.trials if futile else min(other.trials, rounds)
    if needed is None or needed > limiting:
        return needed
    return 2 * limiting  # That was enough for equal agents, so these two probably differ by a little.
