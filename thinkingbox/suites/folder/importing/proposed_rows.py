"""Proposes a task's starting rows from the records that the recorded calls returned."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from thinkingbox.base.cell_values import comparable_text
from thinkingbox.base.parsing.syntax_tree import match_name
from thinkingbox.base.records.serialization import Json, Rows, canonical_json
from thinkingbox.episode.backends.external.cells import plain_cell
from thinkingbox.suites.folder.importing.conversation import Call, words_in
from thinkingbox.suites.folder.importing.row_finder import KnownTable, RowFinder

MAX_UNUSED_ROWS = 10
"""The most rows of a table to keep that no call names, such as the rest of a search's results."""


@dataclass
class Proposal:
    rows: Rows = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    of_parents: dict[tuple[str, str], Json] = field(default_factory=dict)
    """What is known of rows that others point to, by table and key. A search by email gives a customer's email."""


def propose_rows(finder: RowFinder, calls: Sequence[Call], writes: Collection[Call], *, from_writes: bool) -> Proposal:
    """Return the rows as they were first seen, without those that the conversation created.

    What a write returns is the state after it, so `from_writes` is a last resort for a row that nothing read.
    """
    used = words_in([call.arguments for call in calls])
    found: dict[str, dict[str, Json]] = {name: {} for name in finder.tables}
    proposal = Proposal()
    touched: set[str] = set()
    made: set[str] = set()
    for call in calls:
        if call in writes:
            touched |= words_in(call.arguments)
            made |= words_in(call.result) - touched
        for table, row in finder.rows_in(call.result, canonical_json([call.tool, call.arguments])):
            key = table.key_of(row)
            if call in writes and not (from_writes and _is_named_by(call, table, key)):
                continue
            if key in found[table.name]:
                if key not in touched:  # A list often has fewer fields than the record's own page.
                    found[table.name][key] = row | found[table.name][key]
            elif key in table.held:
                if not touched and (columns := _differing(row, table.held[key])):
                    proposal.notes.append(f"The suite has its own {table.name} {key}, with another {columns}.")
            elif not touched or (key in used and key not in made) or touched.isdisjoint(words_in(row)):
                found[table.name][key] = row
                _note_parents(proposal, table, row, call, finder.tables)
                if key in touched:
                    proposal.notes.append(
                        f"{table.name} {key} was first seen after a write. Undo that write in `rows`."
                    )
    proposal.rows = {name: _trimmed(batch, used) for name, batch in found.items() if batch}
    return proposal


def parents_first(rows: Rows, tables: Mapping[str, KnownTable]) -> Rows:
    """Order the tables so that a `reset` hook can insert them one after another."""
    parents = {name: sorted(set(tables[name].references.values()) - {name}) for name in rows}
    with suppress(CycleError):
        return {name: rows[name] for name in TopologicalSorter(parents).static_order() if name in rows}
    return rows


def _is_named_by(write: Call, table: KnownTable, key: str) -> bool:
    """Whether a write was aimed at this row. A new row's number may equal another argument by chance."""
    names = (*table.key, *(f"{table.noun}_{column}" for column in table.key))
    return any(match_name(name, names) and str(value) == key for name, value in write.arguments.items())


def _note_parents(
    proposal: Proposal, table: KnownTable, row: Json, call: Call, tables: Mapping[str, KnownTable]
) -> None:
    """Keep the arguments of a search that are no columns of the rows that it found, but of the rows' parents."""
    for column, target in table.references.items():
        if target not in tables or row.get(column) is None:
            continue
        parent = tables[target]
        for name, value in call.arguments.items():
            own = parent.column_for(name) or parent.column_for(name.removeprefix(f"{parent.noun}_"))
            if own and own not in parent.key and not table.column_for(name):
                proposal.of_parents.setdefault((target, str(row[column])), {})[own] = value


def _differing(recorded: Json, held: Json) -> str:
    def comparable(cell: object) -> object:
        return plain_cell(comparable_text(cell), "decimal") if isinstance(cell, str) else cell

    return ", ".join(name for name in recorded if name in held and comparable(recorded[name]) != comparable(held[name]))


def _trimmed(rows: dict[str, Json], used: Collection[str]) -> list[Json]:
    dropped = set([key for key in rows if key not in used][MAX_UNUSED_ROWS:])
    return [row for key, row in rows.items() if key not in dropped]
