"""`thinkingbox compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import EXIT_FAILED, print_note, print_result
from thinkingbox.cli.options import AsJson, AsMarkdown, Junit, option


def compare(
    a: Annotated[Path, Argument(metavar="A", help="The run to compare against.")],
    b: Annotated[Path, Argument(metavar="B", help="The new run. Differences are B minus A.")],
    fail_on_regression: Annotated[
        bool, option("Exit with 1 if B's pass@1 is lower than A's, beyond noise.", "--fail-on-regression")
    ] = False,
    fail_on_task_regression: Annotated[
        bool, option("Exit with 1 if a task passed every trial in A, and none in B.", "--fail-on-task-regression")
    ] = False,
    accept_task_changes: Annotated[
        bool,
        option(
            "Let the gates pass although tasks or their expected states changed, or the suite grades less.",
            "--accept-task-changes",
        ),
    ] = False,
    html: Annotated[Path | None, option("Also write the comparison as one page to share.", metavar="FILE")] = None,
    junit: Junit = None,
    markdown: AsMarkdown = False,
    as_json: AsJson = False,
) -> None:
    """Say whether one run is better than another, and where.

    Examples:
      thinkingbox compare runs/before runs/after
      thinkingbox compare runs/main runs/new --fail-on-regression
      thinkingbox compare runs/main runs/new --fail-on-task-regression --markdown
    """
    from thinkingbox.cli.report_output import MAX_COMMENT_BYTES, ReportOptions, write_report
    from thinkingbox.reports.analysis.comparison import compare_runs
    from thinkingbox.reports.analysis.comparison_gates import GateOptions, comparison_gates
    from thinkingbox.reports.analysis.gates import Gate
    from thinkingbox.reports.analysis.results import read_results
    from thinkingbox.reports.text.comment import as_comment
    from thinkingbox.reports.text.comparison import detail_blocks
    from thinkingbox.reports.text.comparison_tasks import regression_table
    from thinkingbox.reports.text.junit import comparison_as_junit

    options = ReportOptions(
        as_json=as_json, markdown=markdown, html=html, junit=junit, max_markdown_bytes=MAX_COMMENT_BYTES
    )
    wanted = GateOptions(
        on_regression=fail_on_regression,
        on_task_regression=fail_on_task_regression,
        accept_task_changes=accept_task_changes,
    )
    run_a, run_b = read_results(a), read_results(b)
    if run_a.folder.resolve() == run_b.folder.resolve():
        print_note("warning: A and B are the same run.")
    comparison = compare_runs(run_a, run_b)
    refusal = None
    try:
        gates = comparison_gates(comparison, run_a, run_b, wanted)
    except InputError as error:  # The report is still written, so that a pull request shows why it has no verdict.
        refusal = error
        gates = [Gate(name="runs that can be gated", passed=False, message=str(error))]
    comparison = comparison.model_copy(update={"gates": gates})
    if junit:
        write_report(junit, "xml", comparison_as_junit(comparison))
    if html:
        from thinkingbox.reports.web.static_pages import comparison_page

        write_report(html, "html", comparison_page(comparison, run_a, run_b))
    if markdown and gates:
        print_result(as_comment(comparison, MAX_COMMENT_BYTES))
    else:
        options.print(comparison, detail_blocks(comparison), gates, headline=regression_table(comparison))
    if refusal:
        raise refusal
    if not all(gate.passed for gate in gates):
        raise Exit(EXIT_FAILED)
