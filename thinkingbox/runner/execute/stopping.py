"""Decides, after each round of a run with `--precision`, whether the run stops."""

from thinkingbox.base.records.plan import Precision
from thinkingbox.base.store.rounds import passes_by_task
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import print_note
from thinkingbox.reports.analysis.precision import assess
from thinkingbox.reports.text.precision import round_line


def stop_after_round(store: RunStore, rounds: int) -> bool:
    """Return whether the run stops here, and record that in its plan.

    Every task's trials up to number `rounds` must have been graded, and no later one begun.
    """
    plan = store.plan
    if plan.precision is None:
        return False
    passes = passes_by_task(store, rounds)
    result = assess(plan.precision, passes, rounds, plan.trials)
    print_note(round_line(result, sum(passes.values()) / (len(passes) * rounds), rounds))
    stops = result.stops_the_run or rounds >= plan.trials
    set_precision(store, plan.precision.model_copy(update={"stopped_after": rounds if stops else None}))
    return stops


def set_precision(store: RunStore, precision: Precision) -> None:
    store.set_plan(store.plan.model_copy(update={"precision": precision}))
