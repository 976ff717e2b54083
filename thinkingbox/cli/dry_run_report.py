"""Prints what a dry run has checked and estimated, and sets the exit status."""

import shlex
from collections.abc import Iterator

from typer import Exit

from thinkingbox.base.terminal.output import EXIT_BAD_INPUT, EXIT_INCOMPLETE, format_count, format_dollars, print_note
from thinkingbox.cli.report_output import ReportOptions
from thinkingbox.reports.text.blocks import Block, ReportTable
from thinkingbox.reports.text.precision import format_margin
from thinkingbox.reports.text.summary import usage_table
from thinkingbox.runner.plan.size_choices import SizeName
from thinkingbox.runner.preflight.dry_run import DryRun, ModelCheck
from thinkingbox.runner.preflight.run_sizes import RunSize

_SIZE_LABELS: dict[SizeName, str] = {
    "given": "as given",
    "one_trial": "one trial each",
    "precision": "to a precision",
    "mini": "the mini suite",
    "full": "the full run",
}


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
        yield from _size_blocks(result)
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
        yield from _size_blocks(result)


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
    at_most = "at most " if result.sizes and result.sizes[0].may_stop_early else ""
    yield [
        f"An estimate for {format_count(result.tasks, 'task')}, {at_most}{format_count(result.trials, 'trial')} each:"
    ]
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
        "The estimate prices the reference solutions, at one request per step. In a live task, each read counts three times. "
        "A model that gives up early costs less, and one that wanders or reasons at length costs more.",
    ]


def _size_blocks(result: DryRun) -> Iterator[Block]:
    sizes = result.sizes
    if not sizes:
        return
    columns = {
        "": [_SIZE_LABELS[size.name] for size in sizes],
        "tasks": [f"{size.tasks:,}" for size in sizes],
        "trials": [f"{'up to ' if size.may_stop_early else ''}{size.trials:,}" for size in sizes],
    }
    if result.usage:
        columns["tokens in"] = [_format_millions(size.input_tokens) for size in sizes]
    if result.usage and result.cost is not None:
        columns["cost"] = [format_dollars(size.cost) for size in sizes]
        if result.cost != result.cost_without_cache:
            columns["uncached"] = [format_dollars(size.cost_without_cache) for size in sizes]
    columns["margin"] = ["-" if size.margin is None else format_margin(size.margin) for size in sizes]
    columns["flags"] = [shlex.join(size.flags) for size in sizes]
    rows = list(zip(*columns.values(), strict=True))
    yield ReportTable(rows, f"<{'>' * (len(columns) - 2)}<", list(columns), title="Sizes of run:")
    yield list(_size_notes(sizes))


def _size_notes(sizes: list[RunSize]) -> Iterator[str]:
    yield "Type a row's flags in place of those with which you chose the tasks and the trials."
    yield "The margin is that of pass@1 on the row's own tasks, at 95%, for the least consistent agent. Most do better."
    if any(size.is_subset for size in sizes):
        yield "A subset's margin does not say how far its score is from the whole suite's, and more trials do not close that gap."
    if any(size.may_stop_early for size in sizes):
        yield "A run that may stop early is priced at the most that it can take."


def _format_millions(tokens: int) -> str:
    return f"{tokens / 1e6:,.{0 if tokens >= 1e7 else 2}f}M"
