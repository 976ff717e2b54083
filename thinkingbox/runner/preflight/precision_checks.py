"""Prepares a run with `--precision`, and says what it cannot achieve, before anything is spent."""

import shlex
from collections.abc import Iterator
from math import ceil

from thinkingbox.base.records.plan import OtherRun, Plan
from thinkingbox.base.store.rounds import rounds_begun
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.reports.analysis.margins import narrowest_margin
from thinkingbox.reports.analysis.precision import noise_floor
from thinkingbox.reports.analysis.ties import tie_tolerance, trials_for_a_tie
from thinkingbox.reports.text.precision import format_margin, format_points
from thinkingbox.runner.building.late_pairing import paired_plan
from thinkingbox.runner.building.start import build_tasks, can_pair_late
from thinkingbox.runner.execute.stopping import stop_after_round
from thinkingbox.runner.plan.other_run import pair_by_ids
from thinkingbox.runner.plan.precision_options import MOST_POINTS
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
        if can_pair_late(store, suite, precision.against):
            preview_precision(store.plan)
            return
        build_tasks(store, suite, workers)
        store.set_plan(paired_plan(store))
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
    if other and other.passes:
        yield from _other_run_warnings(other, plan, points)
        return
    best = narrowest_margin(len(plan.tasks), plan.trials)
    if best * 100 > points:
        yield (
            f"With {format_count(len(plan.tasks), 'task')} and at most {format_count(plan.trials, 'trial')} of each, the "
            f"margin is {format_margin(best)} at best, so it cannot reach ±{format_points(points)}. That needs more "
            "tasks or --trials."
        )


def _other_run_warnings(other: OtherRun, plan: Plan, points: float) -> Iterator[str]:
    if len(other.passes) < len(plan.tasks):
        yield (
            f"Only {len(other.passes):,} of this run's {format_count(len(plan.tasks), 'task')} can be paired with "
            f"{other.run}. The others are run too, but say nothing about the difference."
        )
    if all(tie_tolerance(other, rounds, chance=1 / 2) * 100 > points for rounds in range(1, plan.trials + 1)):
        cause = (
            f"{other.run} has {format_count(other.trials, 'trial')} of each task, and its own noise is "
            f"{format_margin(noise_floor(other))}, which no trial of this run can lower. With at most "
            f"{format_count(plan.trials, 'trial')}, this run can find a larger gap than that, but is unlikely to show "
            f"that the two are within {format_points(points)}."
        )
        yield "\n  ".join([cause, *_ways_to_a_tie(other, plan.trials, points)])


def _ways_to_a_tie(other: OtherRun, max_trials: int, points: float) -> Iterator[str]:
    """Yield what to type so that two equal agents are likely to be called `within`, cheapest first."""
    yield "To look only for a larger gap, change nothing."
    rounds = min(other.trials, max_trials)
    coarser = ceil(tie_tolerance(other, rounds) * 100)
    if coarser <= MOST_POINTS:
        yield (
            f"If within {format_points(coarser)} will do, use --precision {coarser}. "
            f"That takes about {format_count(rounds, 'trial')} of each task here, and no more there."
        )
    needed = trials_for_a_tie(other, points / 100)
    if needed is None:
        yield f"For {format_points(points)}, both runs need more tasks."
        return
    advice = f"For {format_points(points)}, both runs need about {format_count(needed, 'trial')} of each task."
    if needed > max_trials:
        advice += f" Give this one --trials {needed}."
    if needed > other.trials:
        advice += f" First run: thinkingbox eval --resume {shlex.quote(other.run)} --trials {needed}"
    yield advice
