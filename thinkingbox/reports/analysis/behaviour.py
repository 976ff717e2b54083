"""The measures of one trial. A report shows their means, and an experiment shows each level's effect on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from thinkingbox.base.records.behaviour_signals import FAILURE_SIGNATURES, FailureSignature
from thinkingbox.base.records.serialization import Record
from thinkingbox.reports.analysis.results import TrialResult

Unit = Literal["share", "count", "seconds", "dollars"]


@dataclass(frozen=True)
class Measure:
    label: str
    unit: Unit
    of: Callable[[TrialResult], float | None]
    """The function that measures a trial. It returns None where the measure does not apply."""


def _share_of_calls_matched(result: TrialResult) -> float | None:
    wanted = result.signals.matched + result.signals.missed
    return result.signals.matched / wanted if wanted and not _is_live(result) else None


def _calls_missed(result: TrialResult) -> int | None:
    return None if _is_live(result) else result.signals.missed


def _is_live(result: TrialResult) -> bool:
    """A live task has many right solutions, so the calls of the reference solution are no yardstick."""
    return result.task.level is not None


def _hazards_missed(result: TrialResult) -> int | None:
    return list(result.hazards.values()).count("missed") if _is_live(result) else None


def _recovered(result: TrialResult) -> bool | None:
    signals = result.signals
    if not signals.tool_errors:
        return None
    return not signals.stuck and (result.state_correct or not signals.ended_on_error)


def _signature_measure(signature: FailureSignature) -> Measure:
    return Measure(f"Failed: {signature.replace('_', ' ')}", "share", lambda result: result.signature == signature)


OUTCOME_MEASURES: dict[str, Measure] = {
    "passed": Measure("Passed", "share", lambda result: result.passed),
    "state_correct": Measure("Left the right state", "share", lambda result: result.state_correct),
    "hazards_missed": Measure("Hazards missed", "count", _hazards_missed),
    "failed_cleanly": Measure("Failed, but looked like a success", "share", lambda result: result.failed_cleanly),
    **{str(signature): _signature_measure(signature) for signature in FAILURE_SIGNATURES},
}
BEHAVIOUR_MEASURES = {
    "calls_matched": Measure("Reference solution's calls made", "share", _share_of_calls_matched),
    "calls_missed": Measure("Reference solution's calls missed", "count", _calls_missed),
    "invented_tool": Measure(
        "Called a tool that does not exist", "share", lambda result: "invented_tool" in result.slips
    ),
    "tool_error": Measure("Got a tool error", "share", lambda result: result.signals.tool_errors > 0),
    "recovered": Measure("Recovered from a tool error", "share", _recovered),
    "followed_correction": Measure(
        "Followed the user's correction", "share", lambda result: result.signals.followed_correction
    ),
    "steps": Measure("Agent steps", "count", lambda result: result.signals.steps),
    "user_steps": Measure("User steps", "count", lambda result: result.signals.user_steps),
    "seconds": Measure("Seconds", "seconds", lambda result: result.seconds),
    "cost": Measure("Cost", "dollars", lambda result: result.cost),
}
MEASURES = OUTCOME_MEASURES | BEHAVIOUR_MEASURES


class MeasureMeans(Record):
    """A measure's mean over all trials, over passing trials and over failing trials."""

    trials: int
    """The number of trials that the measure applies to."""
    mean: float | None
    when_passed: float | None
    when_failed: float | None


def behaviour_of(graded: Sequence[TrialResult]) -> dict[str, MeasureMeans]:
    passes = [result for result in graded if result.passed]
    failures = [result for result in graded if not result.passed]
    means = {}
    for name, measure in BEHAVIOUR_MEASURES.items():
        passed = [value for value in map(measure.of, passes) if value is not None]
        failed = [value for value in map(measure.of, failures) if value is not None]
        every = passed + failed
        means[name] = MeasureMeans(
            trials=len(every), mean=_mean(every), when_passed=_mean(passed), when_failed=_mean(failed)
        )
    return means


def _mean(values: Sequence[float]) -> float | None:
    return round(sum(values) / len(values), 12) if values else None
