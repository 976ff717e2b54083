"""Prints a run's results, and writes the files that were asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.base.atomic_write import is_stream, write_file
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import note, show, show_json
from thinkingbox.reports.analysis.gates import Threshold, threshold_gate
from thinkingbox.reports.analysis.results import Results
from thinkingbox.reports.analysis.summary import Summary, summarise
from thinkingbox.reports.text.blocks import Block, as_markdown, as_text
from thinkingbox.reports.text.junit import run_as_junit
from thinkingbox.reports.text.summary import gate_line, next_step_blocks, summary_blocks

_BEGINNINGS = {"html": b"<!doctype html>\n<!-- thinkingbox -->", "xml": b"<?xml", "json": b'{\n "format"'}


@dataclass(frozen=True)
class Outputs:
    """Bad ones are refused when this is made, which is before a run that may take hours."""

    as_json: bool = False
    markdown: bool = False
    html: Path | None = None
    junit: Path | None = None
    bars: Sequence[Threshold] = ()
    held_out: bool = False
    by: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.as_json and self.markdown:
            raise InputError("Give --json or --markdown, not both.")
        if self.html and self.html == self.junit and not is_stream(self.html):
            raise InputError("--html and --junit name the same file. Give each its own.")
        for file, kind in ((self.html, "html"), (self.junit, "xml")):
            if file:
                require_replaceable(file, kind)

    def print(self, record: Record, blocks: Iterable[Block]) -> None:
        if self.as_json:
            show_json(record.model_dump(mode="json"))
        else:
            show((as_markdown if self.markdown else as_text)(blocks))


def report_on(folder: Path, outputs: Outputs) -> Summary:
    with RunStore.open(folder) as store:
        results = Results(store)
        summary = summarise(results).model_copy(
            update={"gates": [threshold_gate(results, bar) for bar in outputs.bars]}
        )
        # The files come first, since a pipe that closes early ends the process.
        if outputs.junit:
            write(outputs.junit, run_as_junit(results, summary.gates))
        if outputs.html:
            from thinkingbox.reports.web.static_pages import report_page

            write(outputs.html, report_page(store, results, summary))
        body = summary_blocks(summary, held_out=outputs.held_out, by=outputs.by)
        gates = [[gate_line(gate)] for gate in summary.gates]
        outputs.print(
            summary, [*gates, *body] if outputs.markdown else [*body, *next_step_blocks(results, store), *gates]
        )
        if outputs.as_json and gates:
            note(as_text(gates))
    return summary


def require_replaceable(file: Path, kind: str) -> None:
    """An earlier report may be replaced, and nothing else."""
    try:
        if file.is_dir() or any(folder.is_file() for folder in file.parents):
            raise InputError(f"Cannot write {file}: it is a folder, or lies in something that is not one.")
        if file.is_file() and not is_stream(file) and file.stat().st_size:
            with file.open("rb") as earlier:
                start = earlier.read(300)
            if not start.startswith(_BEGINNINGS[kind]) or (kind == "xml" and b'name="thinkingbox"' not in start):
                raise InputError(f"{file} exists, and is not an earlier report. Name another file.")
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error


def write(file: Path, text: str) -> None:
    """Write a report whole or not at all. Its place is checked again, since hours may have passed."""
    data = text.encode(errors="replace")
    require_replaceable(file, next(kind for kind, start in _BEGINNINGS.items() if data.startswith(start)))
    write_file(file, data, replace=True)
    note(f"Wrote {file}")
