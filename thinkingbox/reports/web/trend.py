"""Lays out the trend of a suite's pass@1 from run to run. A line joins only runs that measure the same thing."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.web.charts import PERCENT_TICKS, Axes, Position, band_outline
from thinkingbox.reports.web.run_index import RunListing

_MAX_RUNS = 60
_DATE_TICKS = 5
_COLOURS = 4


@dataclass(frozen=True)
class TrendPoint:
    run: RunListing
    position: Position
    """The x coordinate is a percentage of the chart's width."""
    whisker: tuple[float, float] | None
    """The y coordinates of the ends of the confidence interval."""


@dataclass(frozen=True)
class TrendLine:
    points: list[TrendPoint]
    label: str
    colour: int | None
    """The line's place in the legend, or None for the older lines, which are all grey."""

    @property
    def band(self) -> list[Position]:
        whiskers = [(point.position[0], point.whisker) for point in self.points if point.whisker]
        return band_outline(whiskers) if len(whiskers) > 1 else []


@dataclass(frozen=True)
class Trend:
    suite: str
    axes: Axes
    lines: list[TrendLine]
    """The line with the latest run comes first."""
    runs: int
    """The number of the suite's runs that have a score."""
    shown: int
    usual_branch: str | None
    """The git branch that has the most runs, if there are several branches."""


def trend_of(listings: Sequence[RunListing], have_same_tasks: Callable[[RunListing, RunListing], bool]) -> Trend | None:
    """Return the trend of the latest suite that has two scored runs, or None. The newest run must come first."""
    by_suite: dict[str, list[RunListing]] = {}
    for run in listings:
        if run.scores.pass_at_1 is not None and not run.plan.arms:
            by_suite.setdefault(run.suite, []).append(run)
    scored = next((runs for runs in by_suite.values() if len(runs) > 1), None)
    if scored is None:
        return None
    runs = scored[:_MAX_RUNS][::-1]
    axes = Axes(100, 190, _date_ticks(runs), PERCENT_TICKS[::2])
    series: list[list[TrendPoint]] = []
    latest_by_conditions: dict[object, list[TrendPoint]] = {}
    for number, run in enumerate(runs):
        ends = run.scores.intervals.get("pass_at_1")
        position = round(100 * _share(number, runs), 2), axes.y(run.scores.pass_at_1 or 0)
        point = TrendPoint(run, position, (axes.y(ends[0]), axes.y(ends[1])) if ends else None)
        conditions = tuple(run.conditions.values())
        line = latest_by_conditions.get(conditions)
        if line is None or not have_same_tasks(line[-1].run, run):
            line = latest_by_conditions[conditions] = []
            series.append(line)
        line.append(point)
    latest_first = sorted(series, key=lambda points: -points[-1].position[0])
    latest = latest_first[0][-1].run
    lines = [
        TrendLine(points, _label(points[-1].run, latest), number if number < _COLOURS else None)
        for number, points in enumerate(latest_first)
    ]
    branches = Counter(run.plan.git.branch for run in runs if run.plan.git and run.plan.git.branch)
    usual_branch = branches.most_common(1)[0][0] if len(branches) > 1 else None
    return Trend(latest.suite, axes, lines, len(scored), len(runs), usual_branch)


def _share(number: int, runs: Sequence[RunListing]) -> float:
    return (number + 0.5) / len(runs)


def _date_ticks(runs: Sequence[RunListing]) -> list[tuple[float, str]]:
    times = [run.plan.created.astimezone() for run in runs]
    form = "%H:%M" if times[0].date() == times[-1].date() else "%b %d"
    step = -(-len(runs) // _DATE_TICKS)
    ticks: dict[str, float] = {}
    for number in range(step // 2, len(runs), step):
        ticks.setdefault(times[number].strftime(form), _share(number, runs))
    return [(share, label) for label, share in ticks.items()]


def _label(run: RunListing, latest: RunListing) -> str:
    """Name a line by its agent and its number of tasks, and by whatever else sets it apart from the latest run."""
    apart = [name for name, value in run.conditions.items() if value != latest.conditions[name] and name != "agent"]
    if "tasks" in apart and "tools" in apart:  # Other tasks may be of other domains.
        apart.remove("tools")
    if "tasks" in apart and run.scores.tasks != latest.scores.tasks:
        apart.remove("tasks")
    label = f"{run.plan.agent.full_name}, {format_count(run.scores.tasks, 'task')}"
    if run is not latest and run.conditions == latest.conditions:
        return f"{label} (before a task was edited)"
    return f"{label} (other {', '.join(apart)})" if apart else label
