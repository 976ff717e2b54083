"""Margins of error for pass@1 on a run's own tasks, where only the chance within each task counts."""

from math import sqrt

from thinkingbox.reports.analysis.estimators import Z_95


def widest_margin(tasks: int, trials: int) -> float:
    """Return the 95% margin of pass@1, as a fraction, for the least consistent agent: a coin toss on every task."""
    return Z_95 / 2 / sqrt(tasks * trials + Z_95**2)
