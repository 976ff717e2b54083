"""`thinkingbox experiment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from thinkingbox.base.errors import InputError
from thinkingbox.cli import options as shared
from thinkingbox.cli.options import execution_option, limit_option


def experiment(
    file: Annotated[Path | None, Argument(metavar="FILE", help="A TOML file of the factors and their levels.")] = None,
    trials: Annotated[
        int | None,
        limit_option("Run each task K times.", "-k", "--trials", metavar="K", default="as in FILE", minimum=1),
    ] = None,
    budget: shared.Budget = None,
    dry_run: shared.DryRunFlag = False,
    resume: Annotated[
        Path | None, execution_option("Continue this run. A run started on this machine needs no FILE.", metavar="RUN")
    ] = None,
    concurrency: shared.Concurrency = None,
    workers: shared.Workers = None,
    isolation: shared.IsolationMode = None,
    confine: shared.Confine = None,
    scheduler: shared.Scheduler = None,
    output: shared.RunOutput = None,
    as_json: shared.AsJson = False,
) -> None:
    """Try several models, prompts or settings in one run.

    The report estimates what each one adds to the score.

    Examples:
      thinkingbox experiment prompts.toml --dry-run
      thinkingbox experiment prompts.toml -o runs/prompts --budget 100
    """
    flags = {name: value for name, value in locals().items() if name not in ("file", "dry_run", "as_json")}

    from thinkingbox.base.processes import available_cores
    from thinkingbox.base.store.run_store import read_run_plan
    from thinkingbox.cli.launch import launch
    from thinkingbox.cli.report_output import ReportOptions
    from thinkingbox.runner.experiment.experiment_file import read_design
    from thinkingbox.runner.options import read_options
    from thinkingbox.runner.plan.resume import require_this_release

    if not file and not resume:
        raise InputError("Name the experiment's FILE, or continue one with --resume RUN.")
    if resume:
        require_this_release(resume)
    if resume and not read_run_plan(resume).arms:
        raise InputError(f"{resume} is not an experiment. Continue it with `thinkingbox eval --resume`.")
    design = read_design(file) if file else None
    in_file = design.shared if design else {}
    unstored = {
        "workers": workers or in_file.get("workers") or available_cores(),
        "scheduler": scheduler or in_file.get("scheduler"),
    }
    options = read_options(flags | unstored)
    launch(None, options, ReportOptions(as_json=as_json), dry_run=dry_run, command="experiment", design=design)
