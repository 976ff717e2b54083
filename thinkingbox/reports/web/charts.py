"""Computes the coordinates of the charts, which the templates draw as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from thinkingbox.reports.analysis.curve_bands import CurveBands
from thinkingbox.reports.analysis.estimators import Interval
from thinkingbox.reports.analysis.leaderboard import Board, LeaderboardEntry
from thinkingbox.reports.analysis.summary import CurvePoint

Position = tuple[float, float]
_LINE_HEIGHT = 13
PERCENT_TICKS = [(n / 4, f"{n / 4:.0%}") for n in range(5)]


@dataclass(frozen=True)
class Axes:
    """A chart's size and ticks. A tick is its position, as a share of the axis, and its label."""

    width: int
    height: int
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]
    left = 48
    top = 14

    @property
    def right(self) -> int:
        return self.width - 22

    @property
    def bottom(self) -> int:
        return self.height - 40

    def x(self, share: float) -> float:
        return round(self.left + share * (self.right - self.left), 1)

    def y(self, share: float) -> float:
        return round(self.bottom - share * (self.bottom - self.top), 1)


@dataclass(frozen=True)
class CurveChart:
    axes: Axes
    pass_at: list[Position]
    pass_all: list[Position]
    pass_at_band: list[Position]
    pass_all_band: list[Position]


def band_outline(whiskers: Sequence[tuple[float, Interval]]) -> list[Position]:
    """Return the corners of a band, given its x coordinates with the y coordinates of its two edges at each."""
    return [(x, ends[0]) for x, ends in whiskers] + [(x, ends[1]) for x, ends in reversed(whiskers)]


def curve_chart(points: Sequence[CurvePoint], bands: CurveBands | None) -> CurveChart:
    """Lay out pass@k and pass^k against k. There must be at least two points."""
    last = points[-1].k
    step = _round_step(last / 5)
    ks = [1, *(k for k in range(step, last, step) if k > 1 and last - k > step / 2), last]
    axes = Axes(460, 250, [((k - 1) / (last - 1), str(k)) for k in ks], PERCENT_TICKS)
    pass_at = [(axes.x((point.k - 1) / (last - 1)), axes.y(point.pass_at)) for point in points]
    pass_all = [(axes.x((point.k - 1) / (last - 1)), axes.y(point.pass_all)) for point in points]
    if bands is None:
        return CurveChart(axes, pass_at, pass_all, [], [])

    def outline(intervals: Sequence[Interval]) -> list[Position]:
        edges = [(axes.y(low), axes.y(high)) for low, high in intervals]
        return band_outline([(x, ends) for (x, _), ends in zip(pass_at, edges, strict=True)])

    return CurveChart(axes, pass_at, pass_all, outline(bands.pass_at), outline(bands.pass_all))


@dataclass(frozen=True)
class Dot:
    entry: LeaderboardEntry
    position: Position
    whisker: Position | None
    """The y coordinates of the ends of the confidence interval."""
    label_y: float


@dataclass(frozen=True)
class ParetoChart:
    axes: Axes
    dots: list[Dot]
    frontier: list[Position]


def pareto_chart(board: Board) -> ParetoChart | None:
    """Lay out pass^k against cost, or return None if no ranked run has a price.

    Cost is on a log scale, and a run that cost nothing lies at its left end.
    """
    priced = [
        (entry.cost_per_trial, entry) for entry in board.entries if entry.rank and entry.cost_per_trial is not None
    ]
    if not priced:
        return None
    powers = [math.log10(cost) for cost, _ in priced if cost > 0] or [-2]
    any_free = len(powers) < len(priced) or not any(cost for cost, _ in priced)
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1
    if any_free:
        low -= 1
    x_ticks = [((p - low) / (high - low), f"${10**p:,.{max(0, -p)}f}") for p in range(low, high + 1)]
    if any_free:
        x_ticks[0] = (0, "$0")
    y_ticks = [(count / board.tasks, f"{count:,}") for count in range(0, board.tasks + 1, _round_step(board.tasks / 5))]
    axes = Axes(720, 340, x_ticks, y_ticks)
    dots: list[Dot] = []
    for cost, entry in sorted(priced, key=lambda pair: (-(pair[1].all_k or 0), pair[0])):
        x = axes.x((math.log10(cost) - low) / (high - low) if cost else 0)
        y = axes.y((entry.all_k or 0) / board.tasks)
        ends = entry.intervals.get("all_k")
        whisker = (axes.y(ends[0] / board.tasks), axes.y(ends[1] / board.tasks)) if ends else None
        near = [dot.label_y + _LINE_HEIGHT for dot in dots if abs(dot.position[0] - x) < axes.width / 5]
        dots.append(Dot(entry, (x, y), whisker, max([y, *near])))
    return ParetoChart(axes, dots, sorted(dot.position for dot in dots if dot.entry.pareto))


def _round_step(least: float) -> int:
    """Return the first of 1, 2, 5, 10, 20 and so on that is at least `least`."""
    steps = (digit * int(10**power) for power in range(20) for digit in (1, 2, 5))
    return next(step for step in steps if step >= least)
