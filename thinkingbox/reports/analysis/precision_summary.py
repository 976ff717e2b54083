"""What a stored run with `--precision` or `--against` has found, whether or not it has stopped."""

from thinkingbox.base.records.plan import Precision
from thinkingbox.reports.analysis.precision import PrecisionResult, WholeRounds, assess
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.ties import trials_to_decide


def precision_of(results: RunResults) -> PrecisionResult | None:
    precision = results.plan.precision
    if precision is None:
        return None
    is_unpaired = precision.against is not None and not precision.against.passes
    if is_unpaired or not results.overall.complete:
        so_far = None if is_unpaired else _whole_rounds(results, precision)
        return PrecisionResult(points=precision.points, max_trials=results.max_trials, so_far=so_far)
    rounds = results.plan.trials
    result = assess(precision, _passes(results, rounds), rounds, results.max_trials)
    if precision.against and result.against and not result.reached:
        needed = trials_to_decide(precision.against, precision.points / 100, rounds, futile=result.against.futile)
        return result.model_copy(update={"against": result.against.model_copy(update={"trials_needed": needed})})
    return result


def _whole_rounds(results: RunResults, precision: Precision) -> WholeRounds | None:
    """Assess the rounds that every task has finished. A part of a round is biased, since slow trials fail more often."""
    graded = {(result.task.id, result.trial) for result in results.graded}
    rounds = 0
    while graded and all((task_id, rounds + 1) in graded for task_id in results.plan.tasks):
        rounds += 1
    if not rounds:
        return None
    passes = _passes(results, rounds)
    result = assess(precision, passes, rounds, results.max_trials)
    assert result.margin is not None
    pass_at_1 = round(sum(passes.values()) / (len(passes) * rounds), 12)
    return WholeRounds(rounds=rounds, pass_at_1=pass_at_1, margin=result.margin, against=result.against)


def _passes(results: RunResults, rounds: int) -> dict[str, int]:
    return {
        task_id: sum(result.passed for result in graded if result.trial <= rounds)
        for task_id, graded in results.graded_by_task.items()
    }
