"""The stages of a run: check its models, build its tasks and run its trials, and finish the judging."""

from contextlib import nullcontext
from functools import cache

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import ExpiredTask, InputError
from thinkingbox.base.records.conventions import DEPARTURE
from thinkingbox.base.records.usage import total_cost
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_dollars, print_note
from thinkingbox.base.terminal.progress import ProgressDisplay
from thinkingbox.episode.backends.isolated.modes import prepare_isolation
from thinkingbox.runner.building.start import list_planned_tasks, start_building, unbuilt_tasks
from thinkingbox.runner.execute.backlog import Backlog
from thinkingbox.runner.execute.driver import OUT_OF_BUDGET, drive
from thinkingbox.runner.execute.served_model_watch import ResponderWatch
from thinkingbox.runner.execution_options import Execution, ResumeHint
from thinkingbox.runner.preflight.opening_checks import check_models
from thinkingbox.runner.replay.rejudge import awaits_judge, has_unjudged, judge_unanswered, retry_judging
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
        list_planned_tasks(store, suite)
        if missing := unbuilt_tasks(store):
            with with_all_file_errors(suite, missing):
                check_models(store, suite, missing)
        building = start_building(store, suite, execution.workers)
        for departure in store.plan.departures:
            print_note(f"{DEPARTURE} {departure}")
        if has_unjudged(store):
            print_note("Judging the stored trials that lack an answer.")
            run_sync(judge_unanswered(store))
        with (
            nullcontext() if execution.is_remote else prepare_isolation(store.plan, suite, store.domains()),
            ProgressDisplay("Trials", len(Backlog(store)), ["pass", "fail", "error"]) as progress,
        ):
            halted = run_sync(drive(store, execution, on_trial, progress.show_in_progress, on_round, building))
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
