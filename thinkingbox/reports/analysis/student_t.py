"""The critical value of Student's t. Importing scipy for this one number would double the time of `report`."""

from functools import cache
from math import atan, cos, pi, sin, sqrt, tan
from statistics import NormalDist

_NEWTON_STEPS = 8
"""Enough for full precision at any degrees of freedom, starting from the normal distribution's value."""


@cache
def t_95(degrees: int) -> float:
    """Return the t for which 95% of the distribution lies between -t and t."""
    angle = atan(NormalDist().inv_cdf(0.975) / sqrt(degrees))
    for _ in range(_NEWTON_STEPS):
        share, slope = _share_within(angle, degrees - 1)
        angle += (0.95 - share) / slope
    return sqrt(degrees) * tan(angle)


def _share_within(angle: float, power: int) -> tuple[float, float]:
    """Return the share of the distribution between -t and t, and its derivative by the angle.

    With t = sqrt(degrees) * tan(angle), the density is proportional to cos(angle) ** power. Integration by parts gives
    the integral of each power from that of the power two below it.
    """
    sine, cosine = sin(angle), cos(angle)
    within, whole = (sine, 1.0) if power % 2 else (angle, pi / 2)
    for n in range(2 + power % 2, power + 1, 2):
        within = (sine * cosine ** (n - 1) + (n - 1) * within) / n
        whole *= (n - 1) / n
    return within / whole, cosine**power / whole
