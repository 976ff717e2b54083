"""The text on what a run with `--precision` or `--against` found, and on why it stopped."""

import shlex
from collections.abc import Iterator
from math import ceil

from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.precision import AgainstResult, PrecisionResult
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text.number_formats import format_difference

_FULL_TRIALS = 20


def format_points(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def format_margin(margin: float) -> str:
    """Return a margin in points. It is rounded up, so that it never looks finer than it is."""
    return f"±{ceil(round(margin * 1000, 6)) / 10:.1f} points"


def round_line(result: PrecisionResult, pass_at_1: float, rounds: int) -> str:
    """Return the progress note that follows a round."""
    assert result.margin is not None
    if result.against:
        return f"After round {rounds}, the difference in pass@1 is {_difference(result.against)}."
    return f"After round {rounds}, pass@1 on these tasks is {pass_at_1:.1%} {format_margin(result.margin)}."


def precision_lines(summary: Summary) -> Iterator[str]:
    """Yield the finding of a run with `--precision`, which stands above its scores. Any other run has none."""
    result = summary.precision
    if result is None:
        return
    if result.margin is None:
        yield (
            f"The run is in round {summary.trials} of at most {result.max_trials}. "
            "It has no margin of error until it has stopped, which it does only after a whole round."
        )
        return
    if result.against:
        yield from _against_lines(result.against, result.points)
    tasks = "this task" if summary.tasks == 1 else f"these {summary.tasks:,} tasks"
    yield f"pass@1 on {tasks} is {summary.pass_at_1:.1%} {format_margin(result.margin)}, with 95% confidence."
    if summary.intervals.get("pass_at_1"):
        yield "± is how far more trials of the same tasks could move it. [low, high] is about other tasks of this kind."
    yield _why_it_stopped(summary, result)


def _against_lines(against: AgainstResult, points: float) -> Iterator[str]:
    verdicts = {
        "better": "BETTER than",
        "worse": "WORSE than",
        "within": f"WITHIN {format_points(points)} of",
        "undecided": "UNDECIDED against",
    }
    yield f"{verdicts[against.verdict]} {against.label}."
    yield (
        f"On {format_count(against.tasks, 'paired task')}, pass@1 is {against.b:.1%} here and {against.a:.1%} there: "
        f"a difference of {_difference(against)}."
    )
    if against.verdict in ("better", "worse"):
        yield "A run that stops on a clear difference tends to overstate it. The margins allow for that."


def _difference(against: AgainstResult) -> str:
    return f"{format_difference(against.difference)} {format_margin(against.margin)}"


def _why_it_stopped(summary: Summary, result: PrecisionResult) -> str:
    against = result.against
    goal = "a verdict" if against else f"±{format_points(result.points)}"
    if summary.stopped_early:
        size = f"It stopped after {summary.trials} of {format_count(result.max_trials, 'trial')}"
    else:
        size = f"It ran all of its {format_count(result.max_trials, 'trial')}"
    if result.reached:
        return f"{size}, on reaching {goal}." if summary.stopped_early else f"{size}, and reached {goal}."
    if against and against.futile:
        return (
            f"{size}. More would hardly help, since the other run's own noise is {format_margin(against.floor)}. "
            f"{more_trials_advice(None, against.trials)}"
        )
    if summary.stopped_early:  # Regrading, or a judge, has changed some verdicts since.
        return f"{size}, but as the trials are graded now, it has not reached {goal}. --resume goes on."
    return (
        f"{size}, and did NOT reach {goal}. To go on, resume it with --precision {result.points:g} and more --trials."
    )


def more_trials_advice(run: str | None, trials: int) -> str:
    """Say how to lower the noise of the run that `--against` names, which has this many trials of each task."""
    more = max(_FULL_TRIALS, 2 * trials)
    if run:
        return f"To lower it: thinkingbox eval --resume {shlex.quote(run)} --trials {more}"
    return f"Resume that run with --trials {more}, and then this one with --against again."


def stopped_early_note(summary: Summary) -> str:
    assert summary.precision
    return (
        "There is no pass@k or pass^k, since the point at which the run stops would bias them. "
        f"To get them, resume it with --trials {summary.precision.max_trials}."
    )
