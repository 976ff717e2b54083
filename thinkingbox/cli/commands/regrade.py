"""`thinkingbox regrade`."""

from pathlib import Path
from typing import Annotated

from thinkingbox.cli.options import AsJson, Run, Workers, option


def regrade(
    run: Run,
    output: Annotated[
        Path | None, option("The new run's folder.", "-o", "--output", metavar="DIR", default="RUN-regraded")
    ] = None,
    suite: Annotated[
        str | None, option("The run's own suite. Needed if that is a folder and the run comes from another machine.")
    ] = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Grade a run again under the current checks, into a new run.

    This replays the stored tool calls, so no model is asked.

    Examples:
      thinkingbox regrade runs/mine
    """
    from thinkingbox.base.processes import available_cores
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.cli.report_output import ReportOptions, report_run
    from thinkingbox.runner.plan.provenance import require_trusted_suite, trust_copy
    from thinkingbox.runner.replay import regrade

    with RunStore.open(run, thorough=False) as store:
        source = store.folder
        require_trusted_suite(source, store.plan, suite)
    named = source.resolve() if source.name in ("", "..") else source
    output = output or named.with_name(f"{named.name}-regraded")
    regrade.regrade(source, output, workers or available_cores())
    trust_copy(source, output)
    report_run(output, ReportOptions(as_json=as_json))
