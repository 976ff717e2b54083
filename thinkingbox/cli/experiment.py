"""The verb `experiment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from thinkingbox.base.errors import InputError
from thinkingbox.cli.options import AsJson, Confine, Isolated, Scheduler, Workers, flag


def experiment(
    file: Annotated[
        Path | None, Argument(metavar="FILE", help="The factors and their levels, in TOML.", show_default=False)
    ] = None,
    trials: Annotated[
        int | None, flag("Trials of each task, in place of the file's.", "-k", "--trials", least=1)
    ] = None,
    budget: Annotated[float | None, flag("Stop before the whole run has spent this.", metavar="USD", least=0)] = None,
    dry_run: Annotated[bool, flag("Prove the set-up and estimate the cost. Run no trial.", "--dry-run")] = False,
    concurrency: Annotated[
        int | None, flag("Trials in flight, over all workers.", "-c", "--concurrency", default=16, least=1)
    ] = None,
    workers: Workers = None,
    confine: Confine = None,
    isolation: Isolated = None,
    scheduler: Scheduler = None,
    output: Annotated[Path | None, flag("The run's folder.", "-o", "--output", default="a new one in runs/")] = None,
    resume: Annotated[
        Path | None, flag("Go on with this run. One that you started here needs no file.", metavar="RUN")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Try models, prompts and settings in one run, and estimate what each one adds."""
    flags = {name: value for name, value in locals().items() if name not in ("file", "dry_run", "as_json")}

    from thinkingbox.base.processes import cores
    from thinkingbox.base.store.run_store import plan_in
    from thinkingbox.cli.launching import launch
    from thinkingbox.cli.outputs import Outputs
    from thinkingbox.runner.experiment.experiment_file import read_design
    from thinkingbox.runner.options import read_options
    from thinkingbox.runner.plan.resume import require_this_release

    if not file and not resume:
        raise InputError("Name the experiment's FILE, or go on with one by --resume RUN.")
    if resume:
        require_this_release(resume)
    if resume and not plan_in(resume).arms:
        raise InputError(f"{resume} is not an experiment. Go on with it by `thinkingbox eval --resume`.")
    design = read_design(file) if file else None
    shared = design.shared if design else {}
    unstored = {
        "workers": workers or shared.get("workers") or cores(),
        "scheduler": scheduler or shared.get("scheduler"),
    }
    options = read_options(flags | unstored)
    launch(None, options, Outputs(as_json=as_json), dry_run=dry_run, verb="experiment", design=design)
