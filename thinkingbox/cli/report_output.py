"""Prints a report in the form that was asked for, and writes its files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.base.atomic_write import is_stream, write_file
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import print_json, print_note, print_result
from thinkingbox.reports.analysis.gates import Gate, Threshold, threshold_gate
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.summary import Summary, summarise
from thinkingbox.reports.text.blocks import Block, as_markdown, as_text
from thinkingbox.reports.text.junit import run_as_junit
from thinkingbox.reports.text.summary import gate_line, next_step_blocks, summary_blocks

MAX_COMMENT_BYTES = 60_000
"""GitHub refuses a comment of over 65,536 characters. This leaves room for a heading and a link."""
_REPORT_BEGINNINGS = {"html": b"<!doctype html>\n<!-- thinkingbox -->", "xml": b"<?xml", "json": b'{\n "format"'}


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """How to print a report, and which files to write.

    Bad options are refused on construction, so that they fail before a run that may take hours.
    """

    as_json: bool = False
    markdown: bool = False
    html: Path | None = None
    junit: Path | None = None
    thresholds: Sequence[Threshold] = ()
    held_out: bool = False
    by: Sequence[str] = ()
    max_markdown_bytes: int | None = None

    def __post_init__(self) -> None:
        if self.as_json and self.markdown:
            raise InputError("Give --json or --markdown, not both.")
        if self.html and self.html == self.junit and not is_stream(self.html):
            raise InputError("--html and --junit name the same file. Give each its own.")
        for file, kind in ((self.html, "html"), (self.junit, "xml")):
            if file:
                require_replaceable(file, kind)

    def print(
        self, record: Record, blocks: Iterable[Block], gates: Sequence[Gate] = (), headline: Iterable[Block] = ()
    ) -> None:
        """Print the record as JSON, or else its `headline` and blocks.

        Gates go where a reader looks first: a comment's top, a log's end.
        """
        gate_blocks = [[gate_line(gate)] for gate in gates]
        if self.as_json:
            print_json(record.model_dump(mode="json"))
            if gates:
                print_note(as_text(gate_blocks))
        elif self.markdown:
            print_result(as_markdown([*headline, *gate_blocks, *blocks], self.max_markdown_bytes))
        else:
            print_result(as_text([*headline, *blocks, *gate_blocks]))


def report_run(folder: Path, options: ReportOptions) -> Summary:
    """Write a run's report files, print its report, and return its summary with the gates filled in."""
    with RunStore.open(folder) as store:
        results = RunResults(store)
        gates = [threshold_gate(results, threshold) for threshold in options.thresholds]
        summary = summarise(results).model_copy(update={"gates": gates})
        # The files come first, because a pipe that closes early ends the process.
        if options.junit:
            write_report(options.junit, "xml", run_as_junit(results, gates))
        if options.html:
            from thinkingbox.reports.web.static_pages import report_page

            write_report(options.html, "html", report_page(store, results, summary))
        blocks = list(summary_blocks(summary, held_out=options.held_out, by=options.by))
        if not options.markdown:
            blocks += next_step_blocks(results, store)
        options.print(summary, blocks, gates)
    return summary


def require_replaceable(file: Path, kind: str) -> None:
    """Check that writing the file would destroy nothing but an earlier report of the same kind."""
    try:
        if file.is_dir() or any(folder.is_file() for folder in file.parents):
            raise InputError(f"Cannot write {file}: it is a folder, or lies in something that is not one.")
        if file.is_file() and not is_stream(file) and file.stat().st_size:
            with file.open("rb") as earlier:
                start = earlier.read(300)
            if not start.startswith(_REPORT_BEGINNINGS[kind]) or (kind == "xml" and b'name="thinkingbox"' not in start):
                raise InputError(f"{file} exists, and is not an earlier report. Name another file.")
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error


def write_report(file: Path, kind: str, text: str) -> None:
    """Write a report atomically. The file is checked again, because hours may have passed since the first check."""
    require_replaceable(file, kind)
    write_file(file, text.encode(errors="replace"), replace=True)
    print_note(f"Wrote {file}")
