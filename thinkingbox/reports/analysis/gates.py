"""A bar that a run must clear, for CI."""

import math
import re
from dataclasses import dataclass

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Record
from thinkingbox.reports.analysis.estimators import Z_POWER, smallest_drop
from thinkingbox.reports.analysis.results import Results
from thinkingbox.reports.analysis.scores import Scores


class Gate(Record):
    name: str
    passed: bool
    message: str
    smallest_drop: float | None = None
    """A fraction. The gate catches an agent that is this much worse four times in five. None if it can catch none."""


@dataclass(frozen=True)
class Bar:
    all_k: bool
    """Otherwise it is on pass@1."""
    least: float
    k: int | None = None
    """If it was written out, as in `all-20`."""

    def require_trials(self, trials: int) -> None:
        if self.k not in (None, trials):
            raise InputError(
                f"--fail-under is on all-{self.k}, and the run has {trials} trials. Write all-k for any number."
            )


def read_bar(text: str) -> Bar:
    """`0.8`, `80%`, `pass@1=0.8` or `all-k=50%`."""
    figure, _, number = (part.strip() for part in text.rpartition("="))
    if not (known := re.fullmatch(r"(?:pass(?:@|[-_]at[-_])1)?|(all[-_ ](?:k|([0-9]{1,6})))", figure.lower())):
        raise InputError(f"--fail-under is on pass@1 or all-k, not on {figure!r}. An example: all-k=50%.")
    try:
        least = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        least = math.nan
    if not 0 <= least <= 1:
        raise InputError(f"--fail-under takes a share, such as 0.8 or 80%, and {number!r} is not one.")
    return Bar(bool(known[1]), least, int(known[2]) if known[2] else None)


def require_named_agent(plan: Plan, flag: str, run: object = "this run") -> None:
    if plan.by_default:
        raise InputError(
            f"{flag} needs a run of your agent, and {run} is of the default baseline, which would pass or fail whatever "
            "you changed. Name one with -m, --agent or --agent-command."
        )


def gate_on(results: Results, bar: Bar) -> Gate:
    require_named_agent(results.plan, "--fail-under", results.folder)
    bar.require_trials(results.plan.trials)
    scores, k = results.overall, results.plan.trials
    figure = f"all-{k}" if bar.all_k else "pass@1"
    name = f"{figure} at least {bar.least * 100:g}%"
    if scores.pass_at_1 is None or scores.all_k is None:
        return Gate(name=name, passed=False, message="The run is incomplete, so it has no score.")
    if unjudged := unjudged_passes(results):
        return Gate(name=name, passed=False, message=unjudged)
    value = _figure(scores, bar)
    trials = 1 if bar.all_k or results.cut_short else k
    if trials > 1:
        rates = [tally.passed / k for tally in results.tallies.values()]
        variance = sum(rate * (1 - rate) for rate in rates) / (k - 1) / scores.tasks**2
    else:  # One draw a task does not show how much a task varies, so this takes the most that it could.
        variance = value * (1 - value) / scores.tasks
    passed, step = value >= bar.least - 1e-12, 1 / (scores.tasks * trials)
    drop = smallest_drop(max(0.0, value - bar.least) + step, Z_POWER, variance, step)
    finding = f"{figure} is {value:.2%}."
    at_worst = _figure(results.at_worst.overall, bar)
    if passed and at_worst < bar.least - 1e-12:
        return Gate(name=name, passed=False, message=f"{finding} It may be as low as {at_worst:.2%}. {doubts(results)}")
    # A fall to nothing trips any bar above 0, however few the trials.
    detected = min(drop, max(value, bar.least)) if bar.least else None
    return gate(name, passed, finding, detected, "this score" if passed else "the bar")


def _figure(scores: Scores, bar: Bar) -> float:
    return (scores.all_k or 0) / scores.tasks if bar.all_k else scores.pass_at_1 or 0.0


def doubts(results: Results) -> str:
    return (
        f"{results.doubtful_passes:,} of the passes came only after an attempt that may have been a failure: a tool "
        "crashed on the agent's call, or it was cut short after more steps than the pass took. "
        "Mend the cause, and start a new run."
    )


def unjudged_passes(results: Results) -> str | None:
    """Say so if the run has a judge, and has passes that a rubric may yet turn into failures."""
    if results.plan.judge is None:
        return None
    count = sum(result.passed and result.rubrics_decide and None in result.rubrics for result in results.graded)
    return (
        f"{count:,} of the passes have a deciding rubric that is not judged yet. --resume judges it." if count else None
    )


def gate(name: str, passed: bool, finding: str, drop: float | None, start: str) -> Gate:
    power = (
        "With these trials it could detect no drop reliably."
        if drop is None
        else f"The smallest drop from {start} that it detects four times in five is {drop * 100:.1f} points."
    )
    return Gate(name=name, passed=passed, message=f"{finding} {power}", smallest_drop=drop)
