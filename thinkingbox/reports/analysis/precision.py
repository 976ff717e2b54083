"""The stopping rule of `--precision` and `--against`, and what it says of a run's whole rounds."""

from collections.abc import Mapping
from typing import Literal

from thinkingbox.base.records.plan import OtherRun, Plan, Precision
from thinkingbox.base.records.serialization import Record, absent_if_none
from thinkingbox.reports.analysis.margins import PassRate, difference_margin, repeated_quantile, widest_margin

AgainstVerdict = Literal["better", "worse", "within", "undecided"]


class AgainstResult(Record):
    """How a run (B) compares with the one that it was run against (A), on the paired tasks. Rates are fractions."""

    run: str
    label: str
    trials: int
    """The number of A's trials of each task."""
    tasks: int
    a: float
    b: float
    difference: float
    """B − A."""
    margin: float
    """The 95% margin of the difference. It allows for a look after every round."""
    floor: float
    """What the margin would still be after another round if B had no noise at all. Only more trials of A lower it."""
    verdict: AgainstVerdict
    """`within` says that the two differ by no more than the run's precision, and that neither is clearly better."""
    futile: bool
    """Whether the verdict is `undecided`, and more trials of B are unlikely to change that, because of `floor`."""
    trials_needed: int | None = absent_if_none()
    """In the report of an `undecided` run, the trials of each task that both runs need. None if that is too many."""


class WholeRounds(Record):
    """What an incomplete run knew after its last whole round. The trials of the next round are left out."""

    rounds: int
    pass_at_1: float
    margin: float
    against: AgainstResult | None = None


class PrecisionResult(Record):
    """What a run with `--precision` knows about pass@1 on its own tasks."""

    points: float
    """The margin that was asked for, in percentage points."""
    max_trials: int
    """The number of trials of each task that the run would have had without stopping."""
    margin: float | None = None
    """The 95% margin of pass@1 on these tasks, as a fraction. None while the run is incomplete."""
    reached: bool = False
    """Whether the margin is within `points`, or with `--against`, whether there is a verdict."""
    against: AgainstResult | None = None
    so_far: WholeRounds | None = absent_if_none()
    """The finding of an incomplete run, once it has a whole round."""

    @property
    def stops_the_run(self) -> bool:
        return self.reached or (self.against is not None and self.against.futile)


def assess(precision: Precision, passes: Mapping[str, int], rounds: int, max_trials: int) -> PrecisionResult:
    """Apply the stopping rule to each task's passes in this many whole rounds."""
    rate = PassRate.of(passes.values(), rounds)
    if precision.against is None:
        margin = rate.margin()
        reached = margin * 100 <= precision.points
        return PrecisionResult(points=precision.points, max_trials=max_trials, margin=margin, reached=reached)
    against = _compare(precision.against, passes, rounds, precision.points / 100)
    return PrecisionResult(
        points=precision.points,
        max_trials=max_trials,
        margin=rate.margin(repeated_quantile(rounds)),  # This run stops on its score, so every look counts here too.
        reached=against.verdict != "undecided",
        against=against,
    )


def _compare(other: OtherRun, passes: Mapping[str, int], rounds: int, tolerance: float) -> AgainstResult:
    a = PassRate.of(other.passes.values(), other.trials)
    b = PassRate.of([passes[task_id] for task_id in other.passes], rounds)
    difference = round(b.value - a.value, 12)
    margin = difference_margin(a, b, rounds)
    verdict: AgainstVerdict = "undecided"
    if abs(difference) > margin:
        verdict = "better" if difference > 0 else "worse"
    elif abs(difference) + margin <= tolerance:
        verdict = "within"
    floor = noise_floor(other, rounds + 1)
    # More trials of B would move the difference by up to B's own margin, and leave its margin above the floor.
    could_win = abs(difference) + b.margin() > floor
    could_be_within = max(0.0, abs(difference) - b.margin()) + floor <= tolerance
    return AgainstResult(
        run=other.run,
        label=other.label,
        trials=other.trials,
        tasks=len(other.passes),
        a=round(a.value, 12),
        b=round(b.value, 12),
        difference=difference,
        margin=margin,
        floor=floor,
        verdict=verdict,
        futile=verdict == "undecided" and not (could_win or could_be_within),
    )


def noise_floor(other: OtherRun, rounds: int = 1) -> float:
    """Return the margin that the other run's noise alone gives the difference, from this round on."""
    return PassRate.of(other.passes.values(), other.trials).margin(repeated_quantile(rounds))


def most_rounds(plan: Plan) -> int:
    """Return the most trials of each task that a new run can take, whatever its agent does."""
    if plan.precision and not plan.precision.against:
        for rounds in range(1, plan.trials):
            if widest_margin(len(plan.tasks), rounds) * 100 <= plan.precision.points:
                return rounds
    return plan.trials
