"""Prepares a run with `--precision`, and says what it cannot achieve, before anything is spent."""

from collections.abc import Iterator

from thinkingbox.base.records.plan import OtherRun, Plan
from thinkingbox.base.store.rounds import rounds_begun
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.reports.analysis.margins import narrowest_margin
from thinkingbox.reports.analysis.precision import noise_floor
from thinkingbox.reports.text.precision import format_margin, format_points, more_trials_advice
from thinkingbox.runner.building.start import build_tasks
from thinkingbox.runner.execute.stopping import set_precision, stop_after_round
from thinkingbox.runner.plan.other_run import pair_by_ids, pair_with_other_run
from thinkingbox.runner.preflight.opening_checks import check_models
from thinkingbox.suites.loading import attach_suite


def prepare_precision(store: RunStore, workers: int) -> None:
    """Pair the tasks with those of `--against`, and let a stopped run go on if it is now asked for more."""
    precision = store.plan.precision
    if precision is None:
        return
    must_pair = precision.against is not None and not precision.against.passes
    suite = attach_suite(store)
    if precision.against and must_pair:
        build_tasks(store, suite, workers)
        set_precision(store, precision.model_copy(update={"against": pair_with_other_run(store, precision.against)}))
    if precision.stopped_after and stop_after_round(store, precision.stopped_after):
        return
    _warn(store.plan)
    if must_pair and not rounds_begun(store):  # The run checks its models only if it has tasks left to build.
        check_models(store, suite, store.plan.tasks)


def preview_precision(plan: Plan) -> None:
    """Give a dry run the warnings that the run would begin with."""
    if plan.precision and plan.precision.against:
        paired = plan.precision.model_copy(update={"against": pair_by_ids(plan, plan.precision.against)})
        plan = plan.model_copy(update={"precision": paired})
    _warn(plan)


def _warn(plan: Plan) -> None:
    for warning in _warnings(plan):
        print_note(f"warning: {warning}")


def _warnings(plan: Plan) -> Iterator[str]:
    if plan.precision is None:
        return
    points, other = plan.precision.points, plan.precision.against
    best = narrowest_margin(len(plan.tasks), plan.trials)
    if best * 100 > points:
        yield (
            f"With {format_count(len(plan.tasks), 'task')} and at most {format_count(plan.trials, 'trial')} of each, the "
            f"margin is {format_margin(best)} at best, so it cannot reach ±{format_points(points)}. That needs more "
            "tasks or --trials."
        )
    if other and other.passes:
        yield from _other_run_warnings(other, len(plan.tasks), points)


def _other_run_warnings(other: OtherRun, tasks: int, points: float) -> Iterator[str]:
    if len(other.passes) < tasks:
        yield (
            f"Only {len(other.passes):,} of this run's {format_count(tasks, 'task')} can be paired with {other.run}. "
            "The others are run too, but say nothing about the difference."
        )
    floor = noise_floor(other)
    if floor * 100 > points:
        yield (
            f"{other.run} has {format_count(other.trials, 'trial')} of each task, and its own noise is "
            f"{format_margin(floor)}, which no trial of this run can lower. So this run can find a larger gap than that, "
            f"but cannot show that the two are within {format_points(points)}. {more_trials_advice(other.run, other.trials)}"
        )
