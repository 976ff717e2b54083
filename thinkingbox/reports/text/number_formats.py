"""How numbers are written."""

from thinkingbox.base.terminal.output import dollars
from thinkingbox.reports.analysis.behaviour import Unit
from thinkingbox.reports.analysis.estimators import Interval
from thinkingbox.reports.analysis.scores import Scores

FIGURES = ("pass_at_1", "pass_at_k", "all_k", "state_pass_at_1")


def score(scores: Scores, name: str) -> tuple[str, str]:
    """A figure and its interval, or the range that it could still take."""
    value, is_count = getattr(scores, name), name == "all_k"
    if value is None:
        bounds = scores.bounds.get(name)
        return " to ".join(f"{end:.0f}" if is_count else f"{end:.1%}" for end in bounds) if bounds else "-", ""
    return str(value) if is_count else f"{value:.1%}", interval(scores.intervals.get(name), count=is_count)


def interval(ends: Interval | None, *, count: bool = False) -> str:
    return f"[{', '.join(f'{end:.0f}' if count else f'{end * 100:.1f}' for end in ends)}]" if ends else ""


def amount(value: float | None, unit: Unit) -> str:
    if value is None:
        return "-"
    return f"{value:.1%}" if unit == "share" else dollars(value) if unit == "dollars" else f"{value:,.1f}"


def change(value: float, unit: Unit = "share", ends: Interval | None = None) -> str:
    """A change in a share is in points."""
    scale, form = {"share": (100, "+z.1f"), "dollars": (1, "+z.4f")}.get(unit, (1, "+z,.2f"))
    return f"{value * scale:{form}}" + (f" [{ends[0] * scale:{form}}, {ends[1] * scale:{form}}]" if ends else "")
