"""`thinkingbox demos`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thinkingbox.base.terminal.output import EXIT_FAILED, print_note
from thinkingbox.cli.options import Domains, Levels, Workers, output_option, task_option

if TYPE_CHECKING:
    from thinkingbox.base.records.serialization import Json
    from thinkingbox.runner.demos.drawing import Attempt


def demos(
    n: Annotated[int, task_option("How many to write.", "-n", "--limit", metavar="N", minimum=1)],
    workflows: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORKFLOW", help="Workflow names. * and ? are wildcards.", show_default="all"),
    ] = None,
    suite: Annotated[
        str, task_option("The suite whose training tasks are drawn: core, dual, live, or a folder with scenarios.")
    ] = "core",
    domains: Domains = None,
    levels: Levels = None,
    depth: Annotated[
        str | None, task_option("Use only tasks with this many writes, such as 4 or 1-6.", metavar="WRITES")
    ] = None,
    max_tokens: Annotated[
        int | None,
        task_option("Leave out any row of more than about N tokens, and draw another.", metavar="N", minimum=1),
    ] = None,
    seed: Annotated[int, task_option("The seed of the tasks and of the wording.", minimum=0)] = 0,
    output: Annotated[
        Path | None, output_option("A new file.", "-o", "--output", metavar="FILE", default="stdout")
    ] = None,
    workers: Workers = None,
) -> None:
    """Write scripted demonstrations of training tasks, for fine-tuning.

    Each is a chat row of JSON Lines, and has passed in a real episode. No model writes them.

    Examples:
      thinkingbox demos -n 1000 -o demos.jsonl
      thinkingbox demos -n 200 --suite live --max-tokens 32000 -o live.jsonl
    """
    from thinkingbox.base.atomic_write import new_file
    from thinkingbox.base.processes import available_cores
    from thinkingbox.episode.chat_rows import write_chat_rows
    from thinkingbox.runner.demos.drawing import DemoOptions, attempts

    selection = {"suite": suite, "seed": seed, "workflows": workflows, "domains": domains, "levels": levels}
    options = DemoOptions.read(
        n=n, depth=depth, max_tokens=max_tokens, workers=workers or available_cores(), **selection
    )
    drawn = attempts(options)
    results: Counter[str] = Counter()
    lengths: list[int] = []
    with new_file(output) if output else nullcontext(sys.stdout.buffer) as file:
        write_chat_rows(_rows(drawn, n, results, lengths), file)
        file.flush()
    print_note(_summary(results, lengths))
    if results["failed"]:
        raise typer.Exit(EXIT_FAILED)


def _rows(drawn: Iterable["Attempt"], total: int, results: Counter[str], lengths: list[int]) -> Iterator["Json"]:
    """Yield the rows, report each failure as it comes, and count every result."""
    from thinkingbox.base.terminal.progress import ProgressDisplay

    with ProgressDisplay("Demonstrating", total) as progress:
        for attempt in drawn:
            results[attempt.result] += 1
            if attempt.result == "failed":
                print_note(f"{attempt.task_id} cannot be demonstrated. {attempt.problem}")
                progress.advance()
            elif attempt.row:
                lengths.append(attempt.row["tokens"])
                progress.advance()
                yield attempt.row


def _summary(results: Counter[str], lengths: list[int]) -> str:
    lines = [f"Scripted demonstrations written: {len(lengths):,}."]
    if lengths:
        lines.append(f"They have about {sum(lengths):,} tokens in all, and the longest has about {max(lengths):,}.")
    for result, label in [
        ("too long", "Left out as too long"),
        ("other depth", "Left out for their depth"),
        ("failed", "Could not be demonstrated"),
    ]:
        if results[result]:
            lines.append(f"{label}: {results[result]:,}.")
    return " ".join(lines)
