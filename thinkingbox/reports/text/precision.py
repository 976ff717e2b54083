"""The text on what a run with `--precision` or `--against` found, and on why it stopped."""

from collections.abc import Iterator
from math import ceil

from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.margins import narrowest_margin
from thinkingbox.reports.analysis.precision import AgainstResult, PrecisionResult, WholeRounds
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text.number_formats import format_difference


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
        yield from _unfinished_lines(summary.trials, result)
        return
    if result.against:
        yield from _against_lines(result.against, result.points)
    tasks = "this task" if summary.tasks == 1 else f"these {summary.tasks:,} tasks"
    yield f"pass@1 on {tasks} is {summary.pass_at_1:.1%} {format_margin(result.margin)}, with 95% confidence."
    if summary.intervals.get("pass_at_1"):
        yield "± is how far more trials of the same tasks could move it. [low, high] is about other tasks of this kind."
    yield _why_it_stopped(summary, result)
    if result.against and not result.reached and (result.against.futile or not summary.stopped_early):
        yield from _undecided_lines(result.against, result.max_trials)
    if _could_have_stopped(summary, result):
        yield (
            f"Runs that go this far tend to be those whose trials disagreed, so pass^{summary.trials} may be too low, "
            f"and pass@{summary.trials} too high."
        )


def _unfinished_lines(round_number: int, result: PrecisionResult) -> Iterator[str]:
    where = f"The run is in round {round_number} of at most {result.max_trials}."
    if result.so_far is None:
        yield f"{where} It has no margin of error until every task has had a trial."
        return
    yield from _so_far_lines(result.so_far)
    yield f"{where} The table below counts that unfinished round too."


def _so_far_lines(so_far: WholeRounds) -> Iterator[str]:
    yield (
        f"After {format_count(so_far.rounds, 'whole round')}, pass@1 on these tasks was {so_far.pass_at_1:.1%} "
        f"{format_margin(so_far.margin)}, with 95% confidence."
    )
    if so_far.against:
        yield f"The difference from {so_far.against.label}, was {_difference(so_far.against)}."


def _could_have_stopped(summary: Summary, result: PrecisionResult) -> bool:
    """Return whether a run had all its trials, although more agreement among them would have stopped it sooner."""
    if summary.stopped_early or result.against or summary.trials < 3:  # One round shows no agreement.
        return False
    return narrowest_margin(summary.tasks, summary.trials - 1) * 100 <= result.points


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
        return f"{size}. More would hardly help, since the other run's own noise is {format_margin(against.floor)}."
    if summary.stopped_early:  # Regrading, or a judge, has changed some verdicts since.
        return f"{size}, but as the trials are graded now, it has not reached {goal}. --resume goes on."
    missed = f"{size}, and did NOT reach {goal}."
    return missed if against else f"{missed} To go on, resume it with --precision {result.points:g} and more --trials."


def _undecided_lines(against: AgainstResult, max_trials: int) -> Iterator[str]:
    """Say what is known already, which costs nothing, and then what a verdict would take."""
    widest = abs(against.difference) + against.margin
    if widest < 1:
        yield f"As it stands, the two are within {format_margin(widest).removeprefix('±')} of each other."
    needed = against.trials_needed
    if needed is None:
        yield "A verdict would need more tasks in both runs, or a coarser --precision."
        return
    again = "--against again" if needed <= max_trials else f"--against again and --trials {needed}"
    if needed > against.trials:
        steps = f"Resume that run with --trials {needed}, and then this one with {again}."
    else:
        steps = f"Resume this run with {again}."
    yield f"A verdict would take about {format_count(needed, 'trial')} of each task. {steps}"


def stopped_early_note(summary: Summary) -> str:
    assert summary.precision
    return (
        "There is no pass@k or pass^k, since the point at which the run stops would bias them. "
        f"To get them, resume it with --trials {summary.precision.max_trials}."
    )
