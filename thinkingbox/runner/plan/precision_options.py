"""Applies `--precision` and `--against` to a plan."""

from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan, Precision
from thinkingbox.base.store.run_files import find_run
from thinkingbox.runner.options import Options
from thinkingbox.runner.plan.other_run import name_other_run

DEFAULT_POINTS = 3.0
"""The precision of `--against` alone."""
_FEWEST_POINTS = 0.25
"""No run of ordinary size gets finer than this, so a smaller number is a fraction that was meant as a percentage."""
MOST_POINTS = 25.0
_TASK_CHOICES = frozenset({"tasks", "suite", "domains", "levels", "limit", "resume"})


def may_stop_early(plan: Plan, options: Options) -> bool:
    """Return whether a plan has a precision once the options are applied. `--trials` alone asks for every trial."""
    return "precision" in options or "against" in options or (plan.precision is not None and "trials" not in options)


def with_precision(plan: Plan, options: Options) -> Plan:
    """Return the plan with these two options applied. All the others must have been applied already."""
    if not may_stop_early(plan, options):
        return plan.model_copy(update={"precision": None})
    flag = "--against" if "against" in options else "--precision"
    if plan.stop_on_fail:
        raise InputError(f"{flag} cannot go with --stop-on-fail, since each round needs a trial of every task.")
    if plan.arms:
        raise InputError(f"{flag} is for one agent, and an experiment needs every trial.")
    precision = plan.precision or Precision(points=DEFAULT_POINTS)
    if "precision" in options:
        precision = precision.model_copy(update={"points": _read_points(options["precision"])})
    if "against" in options:
        chosen = not _TASK_CHOICES.isdisjoint(options)
        other = name_other_run(Path(options["against"]), plan, tasks_were_chosen=chosen)
        if "resume" in options and find_run(Path(options["resume"])).samefile(other.run):
            raise InputError("--against names the run that is being resumed. Name another.")
        precision = Precision(points=precision.points, against=other)
    return plan.model_copy(update={"precision": precision})


def _read_points(points: float) -> float:
    if _FEWEST_POINTS <= points <= MOST_POINTS:
        return points
    message = (
        f"--precision is in percentage points, from {_FEWEST_POINTS:g} to {MOST_POINTS:g}, "
        f"and {points:g} is not in that range."
    )
    if _FEWEST_POINTS <= points * 100 <= MOST_POINTS:
        message += f" For ±{points * 100:g}%, write --precision {points * 100:g}."
    raise InputError(message)
