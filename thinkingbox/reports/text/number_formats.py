"""Formats for metrics, intervals and differences."""

from thinkingbox.base.terminal.output import format_dollars
from thinkingbox.reports.analysis.behaviour import Unit
from thinkingbox.reports.analysis.estimators import Interval
from thinkingbox.reports.analysis.scores import Scores


def format_metric(scores: Scores, metric: str) -> tuple[str, str]:
    """Return a metric's value and its interval. For an incomplete run, the value is the range it could still take."""
    value, bounds = getattr(scores, metric), scores.bounds.get(metric)
    if value is None and bounds:
        ends = [f"{end:,.0f}/{scores.tasks:,}" if metric == "all_k" else f"{end:.1%}" for end in bounds]
        return " to ".join(ends), ""
    if metric == "all_k":
        return format_pass_all(value, scores.tasks, scores.intervals.get(metric))
    return format_value(value, "share"), format_interval(scores.intervals.get(metric))


def format_pass_all(passed: int | None, tasks: int, interval: Interval | None) -> tuple[str, str]:
    """Return pass^k with its count and denominator, and its interval. Both are given as numbers of tasks."""
    if passed is None:
        return "-", ""
    shares = (interval[0] / tasks, interval[1] / tasks) if interval else None
    return format_fraction(passed, tasks), format_interval(shares)


def format_fraction(count: int, total: int) -> str:
    return f"{count:,}/{total:,} = {count / total:.1%}"


def format_interval(shares: Interval | None) -> str:
    return f"[{shares[0] * 100:.1f}, {shares[1] * 100:.1f}]" if shares else ""


def format_value(value: float | None, unit: Unit) -> str:
    if value is None:
        return "-"
    if unit == "dollars":
        return format_dollars(value)
    return f"{value:.1%}" if unit == "share" else f"{value:,.1f}"


def format_difference(value: float, unit: Unit = "share", interval: Interval | None = None) -> str:
    """Return a signed difference and its interval. A difference between shares is in percentage points."""
    scale, form = {"share": (100, "+z.1f"), "dollars": (1, "+z.4f")}.get(unit, (1, "+z,.2f"))
    text = f"{value * scale:{form}}"
    if interval:
        text += f" [{interval[0] * scale:{form}}, {interval[1] * scale:{form}}]"
    return text
