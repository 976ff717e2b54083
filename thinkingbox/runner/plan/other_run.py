"""Checks the run that `--against` names, and keeps its results in the new run's plan."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import OtherRun, Plan
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.comparability import pairs_by_content, plan_obstacles, setup_obstacles
from thinkingbox.reports.analysis.pairing.tasks import pair_tasks
from thinkingbox.reports.analysis.results import RunResults, read_results
from thinkingbox.reports.text.comparison_tasks import NO_PAIRS
from thinkingbox.suites.loading import suite_of


def name_other_run(folder: Path, plan: Plan, *, tasks_were_chosen: bool) -> OtherRun:
    """Return the other run with no task paired yet. Refuse it if that needs no task to be built."""
    other = _read_other(folder, plan)
    if not tasks_were_chosen:
        _require_the_default_tasks(other, plan)
    planned = plan.model_copy(update={"departures": suite_of(plan).departures(plan)})
    _refuse(other, plan_obstacles(other.plan, planned))
    label = f"{other.plan.name or other.folder.resolve().name}, a run of {other.plan.agent.label}"
    return OtherRun(run=str(other.folder.resolve()), label=label, trials=_trials_that_count(other), passes={})


def _require_the_default_tasks(other: RunResults, plan: Plan) -> None:
    """Refuse to spend trials on tasks that nobody chose, and that the other run lacks."""
    shared = sum(task in other.tasks for task in plan.tasks)
    if shared == len(plan.tasks):
        return
    suite = shlex.quote(other.plan.suite)
    raise InputError(
        f"With no tasks chosen, this would run all {len(plan.tasks):,} of {plan.suite}, and {other.folder} has "
        f"{shared:,} of those to compare with. It ran {format_count(len(other.tasks), 'task')} of {other.plan.suite}. "
        f"Add --suite {suite}, and any -n, --domain, --level or task names that it had."
    )


def pair_with_other_run(store: RunStore, named: OtherRun) -> OtherRun:
    """Return the other run with its passes on the tasks that `compare` would pair. The store must hold every task."""
    ours = RunResults(store)
    other = _read_other(Path(named.run), ours.plan)
    pairing = pair_tasks(other, ours)
    other = other.renamed(pairing.renamed)
    _refuse(other, setup_obstacles(other, ours, pairing.paired))
    if not pairing.paired:
        _refuse(other, [NO_PAIRS])
    return _with_passes(named, other, pairing.paired)


def pair_by_ids(plan: Plan, named: OtherRun) -> OtherRun:
    """Return the other run with its passes on the tasks whose ids the plan has too. A dry run builds too few to do more."""
    other = _read_other(Path(named.run), plan)
    shared = [task for task in plan.tasks if task in other.tasks]
    if not shared and not pairs_by_content(other.plan, plan):
        _refuse(other, ["They have no task in common."])
    return _with_passes(named, other, shared)


def _with_passes(named: OtherRun, other: RunResults, tasks: Iterable[str]) -> OtherRun:
    passes = {task: sum(trial.passed for trial in other.graded_by_task[task]) for task in tasks}
    return named.model_copy(update={"trials": _trials_that_count(other), "passes": passes})


def _read_other(folder: Path, plan: Plan) -> RunResults:
    try:
        other = read_results(folder)
    except InputError as error:
        raise InputError(f"--against: {error}") from None
    if other.plan.arms:
        _refuse(other, ["A is an experiment, which holds several agents."])
    if not other.overall.complete or len(other.tasks) < len(other.plan.tasks):
        _refuse(other, ["A is incomplete. Finish it with --resume."])
    if other.plan.fresh != plan.fresh:
        _refuse(other, ["They differ in --fresh, so their tasks are not the same."])
    return other


def _trials_that_count(run: RunResults) -> int:
    return 1 if run.cut_short else run.plan.trials


def _refuse(other: RunResults, obstacles: Iterable[str]) -> None:
    if reasons := " ".join(obstacles):
        raise InputError(f"--against cannot compare {other.folder} (A) with this run (B). {reasons}")
