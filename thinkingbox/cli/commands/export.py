"""`thinkingbox export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, BinaryIO

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.cli.options import Run, option

_CHAT = "chat"


def export(
    run: Run,
    kind: Annotated[
        str | None,
        option(
            "jsonl, csv or parquet, or chat for JSON Lines to train on.",
            "--format",
            metavar="FORMAT",
            default="the file's extension, or jsonl",
        ),
    ] = None,
    output: Annotated[Path | None, option("A new file.", "-o", "--output", metavar="FILE", default="stdout")] = None,
    passed: Annotated[bool, option("Write only the trials that passed.", "--passed")] = False,
    suite: Annotated[
        str | None, option("The run's own suite. --format chat needs it if its code defines the tools, and runs it.")
    ] = None,
) -> None:
    """Write a run's trials as JSON Lines, CSV, Parquet or chats.

    Each trial is one row. A chat has the system prompt, the tools and the messages, as chat templates take them.

    Examples:
      thinkingbox export runs/mine -o trials.csv
      thinkingbox export runs/mine --format chat --passed -o chats.jsonl
    """
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.reports.analysis.export import WRITERS

    extension = output.suffix[1:].lower() if output else ""
    kind = kind or ("jsonl" if extension in ("", "json", "ndjson", "txt") else extension)
    if kind not in (*WRITERS, _CHAT):
        raise InputError(unknown_name_message("format", kind, [*WRITERS, _CHAT]))
    if kind == _CHAT:
        if extension in ("csv", "parquet"):
            raise InputError(f"Chats are written as JSON Lines, so the file's name cannot end in .{extension}.")
        _export_chats(run, output, passed, suite)
        return
    if suite is not None:
        raise InputError("--suite needs --format chat.")
    if kind == "parquet" and output is None and sys.stdout.isatty():
        raise InputError("Parquet is binary: name a file with -o.")
    with RunStore.open(run) as store, _opened(output) as file:
        WRITERS[kind](store, file, passed)


def _export_chats(run: Path, output: Path | None, only_passed: bool, suite: str | None) -> None:
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.episode.chat_rows import write_chat_rows
    from thinkingbox.runner.chat_export.export import ChatExport

    # What a suite's code prints must not get among the rows.
    with RunStore.open(run) as store, store.snapshot(), _opened(output) as file, redirect_stdout(sys.stderr):
        chats = ChatExport(store, only_passed=only_passed, suite=suite)
        count = write_chat_rows(chats.rows(), file)
    if output:
        print_note(f"Wrote {format_count(count, 'row')} to {output}.")
    for note in chats.notes():
        print_note(note)


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    from thinkingbox.base.atomic_write import new_file

    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with new_file(output) as file:
            yield file
