"""Decides, after each round of a run with `--precision`, whether the run stops."""

from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.margins import widest_margin


def stop_after_round(store: RunStore, rounds: int) -> bool:
    """Return whether the run stops here, and if it does, record that in its plan.

    Every task's trials up to number `rounds` must have been graded, and no later one begun.
    """
    plan = store.plan
    if plan.precision is None:
        return False
    if rounds < plan.trials and widest_margin(len(plan.tasks), rounds) * 100 > plan.precision.points:
        return False
    stopped = plan.precision.model_copy(update={"stopped_after": rounds})
    store.set_plan(plan.model_copy(update={"precision": stopped}))
    return True
