"""Writes a run's trials as JSON Lines, CSV or Parquet. Each row is the latest attempt at one trial."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any, BinaryIO

from thinkingbox.base.extras import require_extra
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import CONTROL_CHARACTERS, escape_controls

EXPORT_FORMAT = 1
_COLUMNS = {
    "format": int,
    "task": str,
    "domain": str,
    "workflow": str,
    "trial": int,
    "attempt": int,
    "agent": str,
    "agent_kind": str,
    "outcome": str,
    "stop_reason": str,
    "state_correct": bool,
    "signature": str,
    "seconds": float,
    "persona": str,
    "levels": str,
    "cost": float,
    "usage": str,
    "signals": str,
    "diagnosis": str,
    "findings": str,
    "rubrics": str,
    "ruling": str,
    "events": str,
    "output": str,
    "answered_by": str,
    "false_claim": bool,
    "truth": str,
}
_LIVE_COLUMNS = {"level": int, "hints": bool, "hazards": str, "twins": str}
"""The further columns of a run that has live tasks."""
_CUSTOM_AGENT_COLUMNS = {"trial_id": str, "trace_url": str}
"""The further columns of a run of a custom agent."""
_LONG_COLUMNS = ("events", "output")
_NESTED_COLUMNS = (
    "levels",
    "usage",
    "signals",
    "diagnosis",
    "findings",
    "rubrics",
    "ruling",
    "truth",
    "answered_by",
    "hazards",
    "twins",
    *_LONG_COLUMNS,
)
_FORMULA = re.compile(r"[\t\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
"""The start of a cell that a spreadsheet would run as a formula, in half-width or full-width characters."""


def _columns(store: RunStore) -> dict[str, type]:
    columns: dict[str, type] = dict(_COLUMNS)
    if any(entry.level is not None for entry in store.entries()):
        columns |= _LIVE_COLUMNS
    if store.plan.has_custom_agent:
        columns |= _CUSTOM_AGENT_COLUMNS
    if store.has_named_answers():
        columns["answer"] = str
    return columns


def _rows(store: RunStore, columns: Collection[str], only_passed: bool) -> Iterator[Json]:
    entries = {entry.id: entry for entry in store.entries()}
    hints = store.plan.hints
    for trial in store.trials(events="events" in columns):
        if only_passed and trial.outcome != "pass":
            continue
        entry = entries[trial.task]
        agent = store.plan.agent_for_levels(trial.levels)
        row = trial.model_dump(mode="json") | {
            "format": EXPORT_FORMAT,
            "domain": entry.domain,
            "workflow": entry.workflow,
            "level": entry.level,
            "hints": hints,
            "agent": agent.full_name,
            "agent_kind": agent.kind,
            "state_correct": trial.state_correct,
            "false_claim": None if trial.truth is None or trial.truth.truthful is None else not trial.truth.truthful,
            "signature": trial.signature,
            "cost": agent.cost_of(trial.usage),
        }
        yield {name: row[name] for name in columns}


def _flattened(row: Json) -> Json:
    return row | {
        name: json.dumps(row[name], ensure_ascii=False) for name in _NESTED_COLUMNS if row.get(name) is not None
    }


def _write_jsonl(store: RunStore, out: BinaryIO, only_passed: bool) -> None:
    for row in _rows(store, _columns(store), only_passed):
        # Non-ASCII characters are escaped, because some readers end a line at characters such as U+2028.
        out.write(json.dumps(row).encode() + b"\n")


def _inert_cell(name: str, cell: Any) -> Any:
    """Return a cell that is safe in a spreadsheet or terminal. JSON is escaped as JSON, which keeps its value."""
    if not isinstance(cell, str):
        return cell
    text = (
        CONTROL_CHARACTERS.sub(lambda match: f"\\u{ord(match[0]):04x}", cell)
        if name in _NESTED_COLUMNS
        else escape_controls(cell)
    )
    return f"'{text}" if _FORMULA.match(text) else text


def _write_csv(store: RunStore, out: BinaryIO, only_passed: bool) -> None:
    """Write CSV without the transcripts, which are too long for a spreadsheet's cell."""
    columns = [name for name in _columns(store) if name not in _LONG_COLUMNS]
    text = io.TextIOWrapper(out, encoding="utf-8", newline="")
    try:
        writer = csv.writer(text)
        writer.writerow(columns)
        for row in _rows(store, columns, only_passed):
            writer.writerow(_inert_cell(name, cell) for name, cell in _flattened(row).items())
    finally:
        text.detach()


def _write_parquet(store: RunStore, out: BinaryIO, only_passed: bool) -> None:
    require_extra("parquet", "Parquet", "pyarrow")
    import pyarrow
    import pyarrow.parquet

    types = {str: pyarrow.string(), int: pyarrow.int64(), bool: pyarrow.bool_(), float: pyarrow.float64()}
    columns = _columns(store)
    schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
    remaining = map(_flattened, _rows(store, columns, only_passed))
    with pyarrow.parquet.ParquetWriter(out, schema) as writer:
        while batch := list(islice(remaining, 1000)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


WRITERS: dict[str, Callable[[RunStore, BinaryIO, bool], None]] = {
    "jsonl": _write_jsonl,
    "csv": _write_csv,
    "parquet": _write_parquet,
}
