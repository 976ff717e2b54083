"""The stages of a run: check its models, build its tasks, run its trials, and finish the judging."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cache

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import ExpiredTask, InputError
from thinkingbox.base.records.conventions import DEPARTURE
from thinkingbox.base.records.task import NO_STEPS, Task
from thinkingbox.base.records.usage import total_cost
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_dollars, print_note
from thinkingbox.base.terminal.progress import ProgressDisplay, with_progress
from thinkingbox.episode.backends.isolated.modes import prepare_isolation
from thinkingbox.grading.judging import no_judge_error
from thinkingbox.runner.execute.backlog import Backlog
from thinkingbox.runner.execute.driver import OUT_OF_BUDGET, drive
from thinkingbox.runner.execute.served_model_watch import ResponderWatch
from thinkingbox.runner.execution_options import Execution, ResumeHint
from thinkingbox.runner.plan.build_plan import add_tasks
from thinkingbox.runner.preflight.opening_checks import check_models
from thinkingbox.runner.replay.rejudge import awaits_judge, has_unjudged, judge_unanswered, retry_judging
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import attach_suite, with_all_file_errors


def run_stages(store: RunStore, execution: Execution, resume_hint: ResumeHint) -> None:
    """Do what the stored plan still needs, and say how to resume if anything is left. Progress goes to stderr."""
    suite = attach_suite(store)
    finished = 0
    note_once = cache(print_note)
    responders = ResponderWatch(store)

    def on_trial(trial: PackedTrial, skipped: int) -> None:
        nonlocal finished
        finished += 1
        progress.advance(trial.outcome, skipped)
        for warning in trial.warnings:
            note_once(f"warning: {warning}")
        responders.add(trial)

    def on_round(number: int, trials: int) -> None:
        progress.restart(f"Round {number}", trials)

    try:
        if missing := _missing_tasks(store):
            with with_all_file_errors(suite, missing):
                check_models(store, suite, missing)
        build_tasks(store, suite, execution.workers)
        for departure in store.plan.departures:
            print_note(f"{DEPARTURE} {departure}")
        if has_unjudged(store):
            print_note("Judging the stored trials that lack an answer.")
            run_sync(judge_unanswered(store))
        with (
            nullcontext() if execution.is_remote else prepare_isolation(store.plan, suite, store.domains()),
            ProgressDisplay("Trials", len(Backlog(store)), ["pass", "fail", "error"]) as progress,
        ):
            halted = run_sync(drive(store, execution, on_trial, progress.show_in_progress, on_round))
        if store.plan.precision is None:  # Each round has done this for itself.
            retry_judging(store)
    except KeyboardInterrupt:
        print_note(f"Interrupted. Every finished trial is kept. To go on: {resume_hint(store.folder, False)}")
        raise
    except InputError as error:
        if not finished:
            raise
        go_on = "" if isinstance(error, ExpiredTask) else f" To go on: {resume_hint(store.folder, False)}"
        print_note(f"error: {error}\nEvery finished trial is kept.{go_on}")
        return
    if Backlog(store) or awaits_judge(store):
        reason = halted or "Some trials ended in an error."
        if halted == OUT_OF_BUDGET:
            reason += f" {format_dollars(total_cost(store.usage().values()))} of {format_dollars(store.plan.budget)} is spent."
        print_note(f"{reason} To go on: {resume_hint(store.folder, halted == OUT_OF_BUDGET)}")


def _missing_tasks(store: RunStore) -> list[str]:
    built = {entry.id for entry in store.entries()}
    return [task_id for task_id in store.plan.tasks if task_id not in built]


def build_tasks(store: RunStore, suite: Suite, workers: int) -> None:
    """Build and store every task that the run lacks, and complete its plan. No model is called."""
    plan = store.plan
    missing = _missing_tasks(store)
    tasks = _with_solutions(suite.load_tasks(missing, plan.fresh, workers))
    if plan.judge is None:
        tasks = map(_require_no_need_of_judge, tasks)
    add_tasks(store, with_progress("Building tasks", tasks, len(missing)))


def _with_solutions(tasks: Iterable[Task]) -> Iterator[Task]:
    """Yield the tasks that have a solution, and then raise an error for each of the others."""
    errors = ErrorCollector()
    with errors:
        yield from errors.each(_require_solution, tasks)
    errors.raise_any()


def _require_no_need_of_judge(task: Task) -> Task:
    """Refuse a task that needs a judge, if its suite could not say so before the task was built."""
    if task.needs_judge:
        raise no_judge_error([task.id])
    return task


def _require_solution(task: Task) -> Task:
    if not task.solution.steps:
        raise InputError(f"{task.id} {NO_STEPS}")
    return task
