"""The verbs `report`, `view` and `regrade`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.terminal.output import FAILED, note
from thinkingbox.cli.options import AsJson, AsMarkdown, FailUnder, Junit, Run, Workers, flag

_VIEWER_PORT = 7575


def report(
    run: Run,
    by: Annotated[
        list[str] | None,
        flag("A whole table: domain, workflow, tag, rule, persona, length or k. May be repeated.", metavar="WHAT"),
    ] = None,
    held_out: Annotated[bool, Option("--held-out", help="Show apart the workflows that training never draws.")] = False,
    html: Annotated[Path | None, flag("Also write one page to share, with sample failures.", metavar="FILE")] = None,
    fail_under: FailUnder = None,
    junit: Junit = None,
    markdown: AsMarkdown = False,
    as_json: AsJson = False,
) -> None:
    """Print a run's scores, and how it failed."""
    from thinkingbox.cli.outputs import Outputs, report_on
    from thinkingbox.reports.analysis.breakdowns import DIMENSIONS
    from thinkingbox.reports.analysis.gates import parse_threshold

    for name in by or ():
        if name not in (*DIMENSIONS, "k"):
            raise InputError(unknown("table", name, [*DIMENSIONS, "k"]))
    bars = [parse_threshold(text) for text in fail_under or ()]
    if not all(
        gate.passed for gate in report_on(run, Outputs(as_json, markdown, html, junit, bars, held_out, by or ())).gates
    ):
        raise Exit(FAILED)


def view(
    folders: Annotated[
        list[Path] | None, Argument(metavar="FOLDER", help="A run, or a folder of runs.", show_default="runs")
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="On loopback.", show_default=f"{_VIEWER_PORT}, or any that is free")
    ] = None,
) -> None:
    """Browse runs, their trials and their findings."""
    import uvicorn

    from thinkingbox.base.listening import LOOPBACK, closed_to_other_sites, listen, url_of
    from thinkingbox.reports.web.app import viewer
    from thinkingbox.reports.web.run_index import RunIndex

    shelf = RunIndex(folders or [Path("runs")])
    try:
        listener = listen(LOOPBACK, _VIEWER_PORT if port is None else port)
    except InputError:
        if port is not None:
            raise
        listener = listen(LOOPBACK, 0)
    with listener:
        note(f"Viewing at {url_of(LOOPBACK, listener.getsockname()[1])}{shelf.first_page()}  (Ctrl-C stops it)")
        config = uvicorn.Config(closed_to_other_sites(viewer(shelf), LOOPBACK), log_level="warning", ws="none")
        uvicorn.Server(config).run([listener])


def regrade(
    run: Run,
    output: Annotated[Path | None, flag("The new run's folder.", "-o", "--output", default="RUN-regraded")] = None,
    suite: Annotated[
        str | None, flag("The run's own suite, named again. A run from elsewhere needs it if that suite is a folder.")
    ] = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Replay a run's stored calls under the current checks, into a new run. No model is asked."""
    from thinkingbox.base.processes import cores
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.cli.outputs import Outputs, report_on
    from thinkingbox.runner.plan.provenance import claim_copy, require_own_suite
    from thinkingbox.runner.replay import regrade

    with RunStore.open(run, thorough=False) as store:
        source = store.folder
        require_own_suite(source, store.plan, suite)
    named = source.resolve() if source.name in ("", "..") else source
    output = output or named.with_name(f"{named.name}-regraded")
    regrade.regrade(source, output, workers or cores())
    claim_copy(source, output)
    report_on(output, Outputs(as_json=as_json))
