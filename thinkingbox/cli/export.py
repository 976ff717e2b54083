"""The verb `export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from thinkingbox.base.errors import InputError, unknown
from thinkingbox.cli.options import Run


def export(
    run: Run,
    kind: Annotated[
        str | None, Option("--format", help="jsonl, csv or parquet.", show_default="by the file's ending, or jsonl")
    ] = None,
    output: Annotated[Path | None, Option("-o", "--output", help="A new file.", show_default="stdout")] = None,
) -> None:
    """Write a run's trials, one row each."""
    from thinkingbox.base.atomic_write import new_file
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.reports.analysis.export import WRITERS

    ending = output.suffix[1:].lower() if output else ""
    kind = kind or ("jsonl" if ending in ("", "json", "ndjson", "txt") else ending)
    if kind not in WRITERS:
        raise InputError(unknown("format", kind, WRITERS))
    with RunStore.open(run) as store:
        if output is None:
            if kind == "parquet" and sys.stdout.isatty():
                raise InputError("Parquet is binary: name a file with -o.")
            WRITERS[kind](store, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            return
        with new_file(output) as file:
            WRITERS[kind](store, file)
