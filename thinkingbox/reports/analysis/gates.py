"""Gates for CI: the thresholds of `--fail-under`, and what they share with `--fail-on-regression`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.estimators import Z_POWER, smallest_drop
from thinkingbox.reports.analysis.name_lists import some_of
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.scores import Scores

_METRIC = re.compile(r"(?:pass(?:@|[-_]at[-_])1)?|(?P<all_k>(?:pass\^|all[-_ ])(?:k|(?P<k>[0-9]{1,6})))")
_TOLERANCE = 1e-12


class Gate(Record):
    """The outcome of one gate."""

    name: str
    """The name of its JUnit test, which spells pass^k as `all-k`."""
    passed: bool
    message: str
    smallest_drop: float | None = None
    """The smallest drop in score that the gate catches four times in five, as a fraction. None if it catches none."""


@dataclass(frozen=True)
class Threshold:
    """The lowest score that `--fail-under` accepts."""

    on_all_k: bool
    """True for a threshold on pass^k, and False for one on pass@1."""
    minimum: float
    k: int | None = None
    """The number of trials, if it was written out, as in `pass^20`."""

    def require_trials(self, trials: int) -> None:
        if self.k not in (None, trials):
            raise InputError(
                f"--fail-under is on pass^{self.k}, but the run has {trials} trials. Write pass^k for any number."
            )

    def require_all_trials(self, may_stop_early: bool) -> None:
        if self.on_all_k and may_stop_early:
            raise InputError(
                "--fail-under on pass^k needs every trial, and a run with --precision or --against stops sooner. "
                "Gate on pass@1, or run all the trials with --trials alone."
            )

    def score_of(self, scores: Scores) -> float:
        """Return the metric that this threshold applies to, as a fraction."""
        if self.on_all_k:
            return (scores.all_k or 0) / scores.tasks
        return scores.pass_at_1 or 0.0


def parse_threshold(text: str) -> Threshold:
    """Parse a value of `--fail-under`, such as `0.8`, `80%`, `pass@1=0.8`, `pass^k=50%` or `all-k=50%`."""
    name, _, number = (part.strip() for part in text.rpartition("="))
    metric = _METRIC.fullmatch(name.lower())
    if not metric:
        raise InputError(f"--fail-under applies to pass@1 or pass^k, not to {name!r}. An example: 'pass^k=50%'.")
    try:
        minimum = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        minimum = math.nan
    if not 0 <= minimum <= 1:
        raise InputError(f"--fail-under takes a share, such as 0.8 or 80%, and {number!r} is not one.")
    return Threshold(bool(metric["all_k"]), minimum, int(metric["k"]) if metric["k"] else None)


def require_named_agent(plan: Plan, flag: str, run: object = "this run") -> None:
    if plan.by_default:
        raise InputError(
            f"{flag} needs a run of your agent, but {run} is of the default baseline, which would pass or fail whatever "
            "you changed. Name an agent with -m, --agent or --agent-command."
        )


def threshold_gate(results: RunResults, threshold: Threshold) -> Gate:
    """Check that a run reaches a threshold, even with its doubtful passes counted as failures."""
    require_named_agent(results.plan, "--fail-under", results.folder)
    threshold.require_all_trials(results.stopped_early)
    threshold.require_trials(results.plan.trials)
    scores, k, minimum = results.overall, results.plan.trials, threshold.minimum
    name = f"{f'all-{k}' if threshold.on_all_k else 'pass@1'} at least {minimum * 100:g}%"
    if not scores.complete:
        return Gate(name=name, passed=False, message="The run is incomplete, so it has no score.")
    if unjudged := unjudged_passes_note(results):
        return Gate(name=name, passed=False, message=unjudged)
    score = threshold.score_of(scores)
    passed = score >= minimum - _TOLERANCE
    if threshold.on_all_k:
        message = f"pass^{k} is {score:.2%} ({scores.all_k:,} of {format_count(scores.tasks, 'task')})."
    else:
        message = f"pass@1 is {score:.2%}."
    at_worst = threshold.score_of(results.at_worst.overall)
    if passed and at_worst < minimum - _TOLERANCE:
        message += f" It may be as low as {at_worst:.2%}. {doubtful_passes_note(results)}"
        return Gate(name=name, passed=False, message=message)
    drop = _detectable_drop(results, threshold, score) if minimum else None
    return gate_with_power(name, passed, message, drop, "this score" if passed else "the threshold")


def _detectable_drop(results: RunResults, threshold: Threshold, score: float) -> float:
    tasks = results.overall.tasks
    trials = 1 if threshold.on_all_k or results.cut_short else results.plan.trials
    if trials > 1:
        rates = [tally.passed / trials for tally in results.tallies.values()]
        variance = sum(rate * (1 - rate) for rate in rates) / (trials - 1) / tasks**2
    else:  # One draw per task does not show how much a task varies, so assume the most that it could.
        variance = score * (1 - score) / tasks
    step = 1 / (tasks * trials)
    drop = smallest_drop(max(0.0, score - threshold.minimum) + step, Z_POWER, variance, step)
    # A fall to zero trips any threshold above zero, however few the trials are.
    return min(drop, max(score, threshold.minimum))


def doubtful_passes_note(results: RunResults) -> str:
    return (
        f"{results.doubtful_passes:,} of {format_count(results.overall.passed, 'passing trial')} came only after an attempt "
        f"that may have been a failure. {doubts_note(results.doubts)} Fix the cause, and start a new run."
    )


def doubts_note(doubts: Mapping[str, str]) -> str:
    """Name the tasks that have doubtful passes, and quote the error of the first."""
    first, cause = next(iter(doubts.items()))
    tasks = f"The tasks are {some_of(list(doubts))}. " if len(doubts) > 1 else ""
    return f'{tasks}In {first}, the attempt ended with: "{cause}"'


def unjudged_passes_note(results: RunResults) -> str | None:
    """Return a note if the run has a judge, and has passes that an unjudged rubric may still turn into failures."""
    if results.plan.judge is None:
        return None
    passes = [result for result in results.graded if result.passed]
    unjudged = sum(None in result.deciding_rubrics for result in passes)
    if not unjudged:
        return None
    total = format_count(len(passes), "passing trial")
    return f"In {unjudged:,} of {total}, a deciding rubric is not judged yet. --resume judges it."


def gate_with_power(name: str, passed: bool, message: str, drop: float | None, baseline: str) -> Gate:
    """Return a gate whose message ends with the smallest drop from `baseline` that it can detect."""
    if drop is None:
        power = "With these trials, the gate could detect no drop reliably."
    else:
        power = (
            f"The smallest drop from {baseline} that the gate detects four times in five is {drop * 100:.1f} points."
        )
    return Gate(name=name, passed=passed, message=f"{message} {power}", smallest_drop=drop)
