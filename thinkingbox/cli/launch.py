"""Starts the run of `eval` or `experiment`, prints its report, and sets the exit status."""

import shlex
import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path

from typer import Exit

from thinkingbox.base.terminal.output import EXIT_FAILED, EXIT_INCOMPLETE, EXIT_INTERRUPTED
from thinkingbox.cli.dry_run_report import report_dry_run
from thinkingbox.cli.report_output import ReportOptions, report_run
from thinkingbox.runner import launch as runner
from thinkingbox.runner.experiment.experiment_file import Design
from thinkingbox.runner.options import Options
from thinkingbox.runner.preflight.dry_run import DryRun


def launch(
    agent: str | None,
    options: Options,
    report_options: ReportOptions,
    *,
    dry_run: bool,
    command: str = "eval",
    design: Design | None = None,
) -> None:
    def how_to_resume(folder: Path, raise_budget: bool) -> str:
        words = ["thinkingbox", command, "--resume", str(folder)]
        if "scheduler" in options:
            words += ["--scheduler", options["scheduler"]]
        if raise_budget:
            words += ["--budget", "USD"]
        return shlex.join(words)

    # A job that a script starts with `&` ignores SIGINT. SIGTERM stops a run by raising SIGINT, so restore its handler.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    previous = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with redirect_stdout(sys.stderr):  # An agent's prints are not results.
            if dry_run:
                result: Path | DryRun = runner.dry_run(agent, options, design)
            else:
                result = runner.start_or_resume(agent, options, how_to_resume, design)
    except KeyboardInterrupt:
        raise Exit(EXIT_INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
    if isinstance(result, DryRun):
        report_dry_run(result, report_options)
        return
    summary = report_run(result, report_options)
    if not summary.complete:
        raise Exit(EXIT_INCOMPLETE)
    if not all(gate.passed for gate in summary.gates):
        raise Exit(EXIT_FAILED)
