"""`thinkingbox compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from thinkingbox.base.terminal.output import EXIT_FAILED, print_note
from thinkingbox.cli.options import AsJson, AsMarkdown, Junit, option


def compare(
    a: Annotated[Path, Argument(metavar="A", help="The run to compare against.")],
    b: Annotated[Path, Argument(metavar="B", help="The new run. Differences are B minus A.")],
    fail_on_regression: Annotated[
        bool, option("Exit with 1 if B's pass@1 is lower than A's, beyond noise.", "--fail-on-regression")
    ] = False,
    junit: Junit = None,
    markdown: AsMarkdown = False,
    as_json: AsJson = False,
) -> None:
    """Say whether one run is better than another, and where.

    Examples:
      thinkingbox compare runs/before runs/after
      thinkingbox compare runs/main runs/new --fail-on-regression
    """
    from thinkingbox.cli.report_output import ReportOptions, write_report
    from thinkingbox.reports.analysis.comparison import compare_runs, regression_gate
    from thinkingbox.reports.analysis.results import read_results
    from thinkingbox.reports.text.comparison import comparison_blocks
    from thinkingbox.reports.text.junit import comparison_as_junit

    options = ReportOptions(as_json=as_json, markdown=markdown, junit=junit)
    run_a, run_b = read_results(a), read_results(b)
    if run_a.folder.resolve() == run_b.folder.resolve():
        print_note("warning: A and B are the same run.")
    comparison = compare_runs(run_a, run_b)
    if fail_on_regression:
        comparison = comparison.model_copy(update={"gates": [regression_gate(comparison, run_a, run_b)]})
    if junit:
        write_report(junit, "xml", comparison_as_junit(comparison))
    options.print(comparison, comparison_blocks(comparison), comparison.gates)
    if not all(gate.passed for gate in comparison.gates):
        raise Exit(EXIT_FAILED)
