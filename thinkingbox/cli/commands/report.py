"""`thinkingbox report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.terminal.output import EXIT_FAILED
from thinkingbox.cli.latest_run import latest_run
from thinkingbox.cli.options import AsJson, AsMarkdown, FailUnder, Junit, option


def report(
    run: Annotated[
        Path | None, Argument(metavar="RUN", help="A run's folder.", show_default="the latest in runs/")
    ] = None,
    by: Annotated[
        list[str] | None,
        option(
            "Print the full table by domain, workflow, tag, rule, persona, length, k, level or hazard. May be repeated.",
            metavar="NAME",
        ),
    ] = None,
    held_out: Annotated[
        bool, option("Also score the workflows that the suite train never draws.", "--held-out")
    ] = False,
    html: Annotated[Path | None, option("Also write one page to share, with sample failures.", metavar="FILE")] = None,
    fail_under: FailUnder = None,
    junit: Junit = None,
    markdown: AsMarkdown = False,
    as_json: AsJson = False,
) -> None:
    """Print a run's scores, and how it failed.

    Examples:
      thinkingbox report  # the latest run
      thinkingbox report runs/mine --by workflow
      thinkingbox report runs/mine --html page.html
    """
    from thinkingbox.cli.report_output import ReportOptions, report_run
    from thinkingbox.reports.analysis.breakdowns import DIMENSIONS
    from thinkingbox.reports.analysis.gates import parse_threshold
    from thinkingbox.reports.text import hazards

    tables = [*DIMENSIONS, "k", *hazards.TABLES]
    for name in by or ():
        if name not in tables:
            raise InputError(unknown_name_message("table", name, tables))
    thresholds = [parse_threshold(text) for text in fail_under or ()]
    options = ReportOptions(
        as_json=as_json,
        markdown=markdown,
        html=html,
        junit=junit,
        thresholds=thresholds,
        held_out=held_out,
        by=by or (),
    )
    summary = report_run(run or latest_run(), options)
    if not all(gate.passed for gate in summary.gates):
        raise Exit(EXIT_FAILED)
