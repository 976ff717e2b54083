"""Prints what a dry run has checked and estimated, and sets the exit status."""

from collections.abc import Iterator

from typer import Exit

from thinkingbox.base.terminal.output import EXIT_BAD_INPUT, EXIT_INCOMPLETE, format_count, format_dollars, print_note
from thinkingbox.cli.report_output import ReportOptions
from thinkingbox.reports.text.blocks import Block
from thinkingbox.reports.text.summary import usage_table
from thinkingbox.runner.preflight.dry_run import DryRun, ModelCheck


def report_dry_run(result: DryRun, options: ReportOptions) -> None:
    options.print(result, _blocks(result))
    faults = dict.fromkeys(proof.fault for proof in result.proofs if proof.fault)
    for fault in faults:
        print_note(f"error: {' '.join(fault.split())}")
    if faults:
        raise Exit(EXIT_BAD_INPUT)
    if any(proof.unproved for proof in result.proofs):
        print_note("Not all of the set-up could be proved. Run it with -n 2 -k 1, and read the transcripts.")
        raise Exit(EXIT_INCOMPLETE)


def _blocks(result: DryRun) -> Iterator[Block]:
    if not result.proofs:
        yield ["There is no model to price. To try the agent itself, run it with -n 1 -k 1."]
        return
    yield from map(_proof_lines, result.proofs)
    if result.warnings:
        yield [f"Warning: {warning}" for warning in result.warnings]
    spent = result.spent
    cost = "Its cost is unknown" if spent.cost is None else f"It cost {format_dollars(spent.cost)}"
    tokens = f", with {spent.input_tokens:,} tokens in and {spent.output_tokens:,} out" if spent.input_tokens else ""
    yield [f"This dry run made {format_count(spent.requests, 'answered request')}{tokens}. {cost}."]
    if result.usage and not any(proof.fault for proof in result.proofs):
        yield from _estimate_blocks(result)


def _proof_lines(proof: ModelCheck) -> list[str]:
    arm = f" ({', '.join(f'{name}={level}' for name, level in proof.levels.items())})" if proof.levels else ""
    answered = f", answered by {' and '.join(who.label for who in proof.answered_by)}" if proof.answered_by else ""
    lines = [
        f"The {proof.role}{arm}: {proof.model}{answered}",
        *(f"  Proved: {line}" for line in proof.proved),
        *(f"  Not proved: {line}" for line in proof.unproved),
    ]
    return [*lines, "  Failed: see the error."] if proof.fault else lines


def _estimate_blocks(result: DryRun) -> Iterator[Block]:
    yield [f"An estimate for {format_count(result.tasks, 'task')}, {format_count(result.trials, 'trial')} each:"]
    yield usage_table(result.usage)
    if any(usage.cost is None for usage in result.usage.values()):
        cost = "The total cost is unknown, since a model has no known price. --price gives it one."
    elif result.cost is None:
        cost = "The total cost is unknown, since what your own agent spends cannot be seen."
    elif result.cost == result.cost_without_cache:
        cost = f"About {format_dollars(result.cost)}. No lower price for cached tokens is known."
    else:
        cost = f"About {format_dollars(result.cost)} with prompt caching, or {format_dollars(result.cost_without_cache)} without."
    yield [
        cost,
        "The estimate prices the reference solutions, at one request per step. In a live task, each read counts twice. "
        "A model that gives up early costs less, and one that wanders or reasons at length costs more.",
    ]
