"""Where things go in a chart. The templates draw them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from thinkingbox.reports.analysis.leaderboard import Board, Entry
from thinkingbox.reports.analysis.summary import Point

Place = tuple[float, float]
_LINE_HEIGHT = 13


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    across: Sequence[tuple[float, str]]
    up: Sequence[tuple[float, str]]
    """Ticks, each with its share of the axis."""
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
class Curves:
    frame: Frame
    pass_at: list[Place]
    pass_all: list[Place]


def curves_of(points: Sequence[Point]) -> Curves:
    """It needs two points or more."""
    last = points[-1].k
    step = _round_step(last / 5)
    ks = [1, *(k for k in range(step, last, step) if k > 1 and last - k > step / 2), last]
    frame = Frame(460, 250, [((k - 1) / (last - 1), str(k)) for k in ks], [(n / 4, f"{n / 4:.0%}") for n in range(5)])
    lines = (
        [(frame.x((point.k - 1) / (last - 1)), frame.y(getattr(point, name))) for point in points]
        for name in ("pass_at", "pass_all")
    )
    return Curves(frame, *lines)


@dataclass(frozen=True)
class Dot:
    entry: Entry
    place: Place
    whisker: Place | None
    """The two heights of its interval."""
    label_y: float


@dataclass(frozen=True)
class Pareto:
    frame: Frame
    dots: list[Dot]
    frontier: list[Place]


def pareto_of(board: Board) -> Pareto | None:
    """Cost is on a log scale, where a run that cost nothing lies at the left end. None if no ranked run has a price."""
    priced = [
        (entry.cost_per_trial, entry) for entry in board.entries if entry.rank and entry.cost_per_trial is not None
    ]
    if not priced:
        return None
    powers = [math.log10(cost) for cost, _ in priced if cost > 0] or [-2]
    any_free = len(powers) < len(priced) or not any(cost for cost, _ in priced)
    low, high = math.floor(min(powers)) - any_free, math.floor(max(powers)) + 1
    across = [((p - low) / (high - low), f"${10**p:,.{max(0, -p)}f}") for p in range(low, high + 1)]
    if any_free:
        across[0] = (0, "$0")
    up = [(count / board.tasks, f"{count:,}") for count in range(0, board.tasks + 1, _round_step(board.tasks / 5))]
    frame, dots = Frame(720, 340, across, up), list[Dot]()
    for cost, entry in sorted(priced, key=lambda pair: (-(pair[1].all_k or 0), pair[0])):
        x = frame.x((math.log10(cost) - low) / (high - low) if cost else 0)
        y, ends = frame.y((entry.all_k or 0) / board.tasks), entry.intervals.get("all_k")
        whisker = ends and (frame.y(ends[0] / board.tasks), frame.y(ends[1] / board.tasks))
        near = [dot.label_y + _LINE_HEIGHT for dot in dots if abs(dot.place[0] - x) < frame.width / 5]
        dots.append(Dot(entry, (x, y), whisker, max([y, *near])))
    return Pareto(frame, dots, sorted(dot.place for dot in dots if dot.entry.pareto))


def _round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20 and so on that is no smaller."""
    return next(step for power in range(20) for digit in (1, 2, 5) if (step := digit * int(10**power)) >= least)
