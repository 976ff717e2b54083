"""Decides whether a run's trials wait for all of its tasks, and builds those that they wait for."""

from collections.abc import Iterable, Iterator, Sequence

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.records.plan import OtherRun, Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.base.terminal.progress import with_progress
from thinkingbox.runner.building.background import BackgroundBuild
from thinkingbox.runner.building.late_pairing import paired_plan, will_be_comparable
from thinkingbox.runner.building.requirements import require_no_need_of_judge, require_runnable, require_solution
from thinkingbox.runner.plan.build_plan import add_tasks
from thinkingbox.suites.interface import TASKS_WORTH_WORKERS, Suite

_QUICK_TO_READ = 200
"""Reading fewer tasks than this from the cache is quicker than starting a process to do it."""


def unbuilt_tasks(store: RunStore) -> list[str]:
    built = {entry.id for entry in store.entries()}
    return [task_id for task_id in store.plan.tasks if task_id not in built]


def list_planned_tasks(store: RunStore, suite: Suite) -> None:
    """Give each task its place in the store, so that a report counts it whether or not it is ever built."""
    if not suite.runs_own_code and (ids := unbuilt_tasks(store)):
        store.add_unbuilt(_unbuilt_entries(suite, ids))


def start_building(store: RunStore, suite: Suite, workers: int) -> BackgroundBuild | None:
    """Return the building that is to be done beside the trials, or else build every task now."""
    ids = unbuilt_tasks(store)
    if source := _source_if_built_late(store.plan, suite, ids):
        to_generate = suite.count_to_generate(ids, store.plan.fresh)
        processes = min(workers, to_generate) if to_generate >= TASKS_WORTH_WORKERS else 1
        return BackgroundBuild(store, suite, ids, source, processes if workers > 1 else 0)
    build_tasks(store, suite, workers)
    store.set_plan(paired_plan(store))
    return None


def can_pair_late(store: RunStore, suite: Suite, against: OtherRun) -> bool:
    """Tell whether a run with `--against` may begin its trials before its tasks are built. This may build the first."""
    plan = store.plan
    if not _source_if_built_late(plan, suite, unbuilt_tasks(store)):
        return False
    list_planned_tasks(store, suite)
    if not store.entries():
        store.add_task(require_runnable(suite.load_task(plan.tasks[0], plan.fresh), has_judge=plan.judge is not None))
    return will_be_comparable(store, suite, against)


def _source_if_built_late(plan: Plan, suite: Suite, unbuilt: list[str]) -> str | None:
    """Return the digest of the tasks' source if they are to be built beside the trials, and otherwise None.

    They are built first if that is quick, or if the suite could not tell on a resume that its unbuilt tasks are still
    the same. The latter holds for a folder or a dataset, so an error in its files comes before anything is spent.
    """
    if len(unbuilt) >= _QUICK_TO_READ or suite.count_to_generate(unbuilt, plan.fresh) >= TASKS_WORTH_WORKERS:
        return suite.source_digest(plan.tasks)
    return None


def build_tasks(store: RunStore, suite: Suite, workers: int) -> None:
    """Build and store every task that the run lacks, and complete its plan. No model is called."""
    ids = unbuilt_tasks(store)
    tasks = _runnable(store, suite.load_tasks(ids, store.plan.fresh, workers))
    add_tasks(store, with_progress("Building tasks", tasks, len(ids)))


def _runnable(store: RunStore, tasks: Iterable[Task]) -> Iterator[Task]:
    """Yield the tasks that have a solution, and then raise an error for each of the others."""
    has_judge = store.plan.judge is not None
    errors = ErrorCollector()
    with errors:
        for task in errors.each(require_solution, tasks):
            yield task if has_judge else require_no_need_of_judge(task)
    errors.raise_any()


def _unbuilt_entries(suite: Suite, ids: Sequence[str]) -> Iterator[TaskEntry]:
    listed = {task.id: task for task in suite.list_tasks()} if suite.draw(ids[0]) is None else {}
    for task_id in ids:
        if draw := suite.draw(task_id):
            slot = draw.slot
            yield TaskEntry.unbuilt(task_id, slot.domain_name, slot.workflow, slot.level, held_out=slot.held_out)
        else:
            task = listed[task_id]
            yield TaskEntry.unbuilt(task_id, task.domain_name, task.workflow, task.level)
