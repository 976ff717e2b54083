"""Runs an evaluation or an experiment from the command line, and ends with the right status."""

import shlex
import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path

from typer import Exit

from thinkingbox.base.terminal.output import FAILED, INCOMPLETE, INTERRUPTED
from thinkingbox.cli.dry_run import report_dry_run
from thinkingbox.cli.outputs import Outputs, report_on
from thinkingbox.runner import run
from thinkingbox.runner.experiment.experiment_file import Design
from thinkingbox.runner.options import Options
from thinkingbox.runner.preflight.dry_run import DryRun


def launch(
    agent: str | None,
    options: Options,
    outputs: Outputs,
    *,
    dry_run: bool,
    verb: str = "eval",
    design: Design | None = None,
) -> None:
    def how_to_resume(folder: Path, raise_budget: bool) -> str:
        cluster = ["--scheduler", options["scheduler"]] if "scheduler" in options else []
        return shlex.join(["thinkingbox", verb, "--resume", str(folder), *cluster, *["--budget", "USD"] * raise_budget])

    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # As after `&` in a script. SIGTERM must still stop the run.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    previous = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with redirect_stdout(sys.stderr):  # An agent's prints are not results.
            if dry_run:
                result: Path | DryRun = run.dry_run(agent, options, design)
            else:
                result = run.conduct(agent, options, how_to_resume, design)
    except KeyboardInterrupt:
        raise Exit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
    if isinstance(result, DryRun):
        report_dry_run(result, outputs)
    elif not (summary := report_on(result, outputs)).complete:
        raise Exit(INCOMPLETE)
    elif not all(gate.passed for gate in summary.gates):
        raise Exit(FAILED)
