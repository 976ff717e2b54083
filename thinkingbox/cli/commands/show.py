"""`thinkingbox show`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal import output
from thinkingbox.cli.options import AsJson, Fresh, SuiteOfTask, option


def show(
    task_id: Annotated[str, Argument(metavar="TASK", help="A task's id.")],
    run: Annotated[Path | None, option("Show a trial of the task from this run.")] = None,
    trial: Annotated[
        int | None, option("The trial's number.", metavar="N", default="the first that did not pass", minimum=1)
    ] = None,
    suite: SuiteOfTask = "core",
    fresh: Fresh = None,
    full: Annotated[bool, option("Do not shorten tool results or reasoning.", "--full")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a task and its solution, or a trial and its findings.

    Examples:
      thinkingbox show retail-001
      thinkingbox show retail-001 --run runs/mine --trial 2
    """
    from thinkingbox.base.store.run_files import holds_run
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.reports.text.task import task_lines
    from thinkingbox.reports.text.transcript import trial_lines

    if run is None:
        if holds_run(Path(task_id)):
            raise InputError(f"{task_id} is a run. Name a task too: thinkingbox show TASK --run {task_id}")
        if trial is not None:
            raise InputError("--trial needs --run.")
        from thinkingbox.suites.loading import load_task

        task = load_task(task_id, fresh=fresh, suite=suite)
        return output.print_json(task.plain()) if as_json else output.print_result(*task_lines(task))
    with RunStore.open(run) as store:
        task_id = store.plan.positions.get(task_id, task_id)
        task = store.task(task_id)
        hints = store.plan.hints
        trials = list(store.trials(task_id, events=True))
    candidates = [found for found in trials if trial in (None, found.trial)]
    if not candidates:
        missing = f"trial {trial}" if trial else "trial"
        raise InputError(f"{run} has no {missing} of {task_id}; it has {output.format_count(len(trials), 'trial')}.")
    shown = next((found for found in candidates if found.outcome != "pass"), candidates[0])
    return (
        output.print_json(shown.model_dump(mode="json"))
        if as_json
        else output.print_result(*trial_lines(shown, task, full, hints=hints))
    )
