"""How far a run with `--precision` has come. Round r is trial r of every task."""

from collections import Counter

from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.run_store import RunStore


def passes_by_task(store: RunStore, rounds: int) -> dict[str, int]:
    """Return each task's passes in the first rounds."""
    passes = Counter(task for task, number, outcome in store.outcomes() if outcome == "pass" and number <= rounds)
    return {task_id: passes[task_id] for task_id in store.plan.tasks}


def rounds_begun(store: RunStore) -> int:
    return max((number for _, number, _ in store.outcomes()), default=0)


def plan_so_far(store: RunStore) -> Plan:
    """Return the plan as reports read it, with `trials` as the round at which the run stopped, or in which it is now.

    A run that has not stopped thus always lacks a trial, unless it has had all that it could.
    """
    plan = store.plan
    if plan.precision is None:
        return plan
    rounds = plan.precision.stopped_after
    if rounds is None:
        rounds = rounds_begun(store)
        graded = sum(outcome != "error" for _, _, outcome in store.outcomes())
        if graded == rounds * len(plan.tasks):
            rounds += 1
    return plan.model_copy(update={"trials": min(rounds, plan.trials)})
