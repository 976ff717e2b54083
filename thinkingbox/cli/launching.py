"""Runs an evaluation or an experiment from the command line, and ends with the right status."""

import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from typer import Exit

from thinkingbox.cli.outputs import Outputs, report_on
from thinkingbox.display.blocks import Block
from thinkingbox.display.summary import usage_table
from thinkingbox.running import conducting
from thinkingbox.running.experiment_file import Design
from thinkingbox.running.options import Options
from thinkingbox.running.preflight import Estimate
from thinkingbox.terminal.output import FAILED, INCOMPLETE, INTERRUPTED, counted, dollars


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
                result: Path | Estimate = conducting.dry_run(agent, options, design)
            else:
                result = conducting.conduct(agent, options, how_to_resume, design)
    except KeyboardInterrupt:
        raise Exit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
    if isinstance(result, Estimate):
        outputs.print(result, _estimate_blocks(result))
    elif not (summary := report_on(result, outputs)).complete:
        raise Exit(INCOMPLETE)
    elif not all(gate.passed for gate in summary.gates):
        raise Exit(FAILED)


def _estimate_blocks(estimate: Estimate) -> Iterator[Block]:
    if not estimate.usage:
        yield ["There is no model to price. To try the agent itself, run it with -n 1 -k 1."]
        return
    yield [
        f"Every model answered. An estimate for {counted(estimate.tasks, 'task')}, {counted(estimate.trials, 'trial')} each:"
    ]
    yield usage_table(estimate.usage)
    if estimate.cost is None:
        cost = "The cost in all is unknown. --price gives a model a price; what your own agent spends cannot be seen."
    elif estimate.cost == estimate.cost_without_cache:
        cost = f"About {dollars(estimate.cost)}. No lower price for cached tokens is known."
    else:
        cost = f"About {dollars(estimate.cost)} with prompt caching, or {dollars(estimate.cost_without_cache)} without."
    yield [
        cost,
        "This prices the reference solutions, one request a step. A model that gives up early costs less, "
        "and one that wanders or reasons at length costs more.",
        *(f"Warning: {warning}" for warning in estimate.warnings),
    ]
