"""`thinkingbox export`."""

import sys
from pathlib import Path
from typing import Annotated

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.cli.options import Run, option


def export(
    run: Run,
    kind: Annotated[
        str | None,
        option("jsonl, csv or parquet.", "--format", metavar="FORMAT", default="the file's extension, or jsonl"),
    ] = None,
    output: Annotated[Path | None, option("A new file.", "-o", "--output", metavar="FILE", default="stdout")] = None,
) -> None:
    """Write a run's trials as JSON Lines, CSV or Parquet.

    Each trial is one row.

    Examples:
      thinkingbox export runs/mine -o trials.csv
    """
    from thinkingbox.base.atomic_write import new_file
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.reports.analysis.export import WRITERS

    extension = output.suffix[1:].lower() if output else ""
    kind = kind or ("jsonl" if extension in ("", "json", "ndjson", "txt") else extension)
    if kind not in WRITERS:
        raise InputError(unknown_name_message("format", kind, WRITERS))
    with RunStore.open(run) as store:
        if output is None:
            if kind == "parquet" and sys.stdout.isatty():
                raise InputError("Parquet is binary: name a file with -o.")
            WRITERS[kind](store, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            return
        with new_file(output) as file:
            WRITERS[kind](store, file)
