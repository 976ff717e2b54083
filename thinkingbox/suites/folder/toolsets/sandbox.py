"""A sandbox as the tools of a folder suite. Its tables check each row of a task file."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import AuthoringError, InputError
from thinkingbox.base.parsing.starting_rows import Columns, TypedRow, read_rows
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.effects import ANY_TABLE
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.build_task import PUBLIC_SEED, build_background
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.sandbox.arguments import describe_validation_error
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.tables import sql_table
from thinkingbox.episode.backends.interface import Backend, DirectBackend
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.clocks import SuiteClock
from thinkingbox.suites.folder.suite_rules import SuiteRules
from thinkingbox.suites.folder.task_files.background_rows import renumber_clashing_rows
from thinkingbox.suites.folder.task_files.rubrics import Judging

_DEFAULT_CLOCK = datetime(2027, 1, 4, 10, tzinfo=UTC)


class SandboxToolset:
    judging = Judging()
    uses_real_clock = False
    capacity = None
    rules = SuiteRules()

    def __init__(
        self, sandbox: Sandbox, domain: Domain | None, rows: Node | None, clock: SuiteClock, address: str = ""
    ) -> None:
        """`address` locates the suite's own code. Without one, an installed domain lends its tools and background rows."""
        self.sandbox = sandbox
        self.domain = domain
        self.address = address
        self.name = sandbox.name
        if not clock.is_stated:
            now = domain.epoch if domain else _DEFAULT_CLOCK
            clock = replace(clock, now=now, has_time=True, is_stated=True, today=None)
        self.clock = clock
        self._shared = rows
        self.slots: Mapping[str, Slot] = domain.slots if domain and address else {}
        self.tools = {spec.name: spec for spec in sandbox.specs}
        self._tables = {sql_table(table).name: table for table in sandbox.tables}

    @cached_property
    def columns(self) -> dict[str, Columns]:
        return {
            name: Columns(
                {c: TypeAdapter[Any](f.annotation or Any).json_schema() for c, f in table.model_fields.items()}, True
            )
            for name, table in self._tables.items()
        }

    @cached_property
    def setting(self) -> Setting:
        base = (
            build_background(self.domain, PUBLIC_SEED).setting
            if self.domain
            else self.sandbox.setting(self.sandbox.terms, {})
        )
        base = renumber_clashing_rows(base, self._shared_rows)
        shared = self._checked_rows(self._shared_rows, base, _ids_in(base))
        rows = {table: base.rows.get(table, []) + shared.get(table, []) for table in base.rows | shared}
        return self.sandbox.setting(self.sandbox.terms, rows) if shared else base

    @cached_property
    def _shared_rows(self) -> list[TypedRow]:
        return read_rows(self._shared, self.columns, self.clock)

    @cached_property
    def _ids(self) -> dict[str, set[str]]:
        return _ids_in(self.setting)

    def without_shared_rows(self) -> "SandboxToolset":
        return SandboxToolset(self.sandbox, self.domain, None, self.clock, self.address)

    def build_file(self, file: Path, build: Callable[[], Task], cache: BuildCache) -> Task:
        return build()

    @asynccontextmanager
    async def stage(self, draft: Task, rows: Sequence[TypedRow]) -> AsyncIterator[tuple[Task, Backend]]:
        setting, own = self._starting_state(rows)
        task = draft.replaced(setting=setting, rows=own)
        try:
            image = starting_snapshot(self.sandbox, task.setting, task.rows, task.hash)
        except AuthoringError as error:
            raise (rows[0].node.error(str(error)) if rows else error) from None
        with closing(SandboxInstance(self.sandbox, task.setting, image, task.now, task.faults)) as instance:
            yield task, DirectBackend(instance)

    def check_rows(self, rows: Sequence[TypedRow]) -> None:
        self._starting_state(rows)

    def _starting_state(self, rows: Sequence[TypedRow]) -> tuple[Setting, Rows]:
        """Return a task's setting and its own rows. The shared rows are gone through only if an id clashes."""
        setting, ids = self.setting, self._ids
        if any(row.cells.get("id") in ids[row.table] for row in rows):
            visible = {(row.table, row.cells.get("id")) for row in self._shared_rows}
            setting = renumber_clashing_rows(setting, rows, kept=visible)
            ids = _ids_in(setting)
        return setting, self._checked_rows(rows, setting, ids)

    def _checked_rows(self, typed: Sequence[TypedRow], base: Setting, base_ids: Mapping[str, set[str]]) -> Rows:
        """Check the rows, and return them in order of id, so that the order in a file changes nothing."""
        typed = self._without_repeats(typed)
        errors = ErrorCollector()
        held = {table: ids.copy() for table, ids in base_ids.items()}
        for row in (row for row in typed if row.cells.get("id")):
            if row.cells["id"] in held[row.table]:
                errors.add(row.node.error(f"Another row of {row.table} has the id {row.cells['id']}."))
            held[row.table].add(row.cells["id"])
        rows: Rows = {}
        numbers = count(100_001)
        for row in typed:
            spare = (f"{self._tables[row.table].prefix}-{number}" for number in numbers)
            with errors:
                cells = self._row(row, row.cells.get("id") or next(id_ for id_ in spare if id_ not in held[row.table]))
                for column, table in base.shapes[row.table].references.items():
                    if table != ANY_TABLE and cells[column] is not None and cells[column] not in held[table]:
                        errors.add(row.node.error(f"{column} is {cells[column]!r}, and no row of {table} has that id."))
                rows.setdefault(row.table, []).append(cells)
        errors.raise_any()
        return {table: sorted(rows[table], key=lambda row: row["id"]) for table in sorted(rows)}

    def _without_repeats(self, typed: Sequence[TypedRow]) -> list[TypedRow]:
        """Drop a row that repeats another's id and values, as happens when two exports overlap."""
        first: dict[tuple[str, str], TypedRow] = {}
        rows = []
        for row in typed:
            row_id = row.cells.get("id", "")
            earlier = first.setdefault((row.table, row_id), row)
            if not row_id or earlier is row or not self._is_repeat(row, earlier, row_id):
                rows.append(row)
        return rows

    def _is_repeat(self, row: TypedRow, earlier: TypedRow, row_id: str) -> bool:
        try:
            return self._row(row, row_id) == self._row(earlier, row_id)
        except InputError:  # The row's error is reported with those of the others.
            return row.cells == earlier.cells

    def _row(self, row: TypedRow, row_id: str) -> Json:
        table = self._tables[row.table]
        cells = row.cells | {"id": row_id}
        for name, field in table.model_fields.items():
            schema = self.columns[row.table].schemas[name]
            if name not in cells and field.is_required():
                was_blank = name in row.node.named(table.model_fields, "column")
                if {"type": "null"} in schema.get("anyOf", ()):
                    cells[name] = None
                elif was_blank and schema in ({"type": "string"}, {"type": "array", "items": {"type": "string"}}):
                    cells[name] = [] if "items" in schema else ""
                else:
                    raise row.node.error(f"A row of {row.table} needs a value for {name}.")
        try:
            return table(**cells).plain()
        except ValidationError as error:
            raise row.node.error(describe_validation_error(error)) from None


def _ids_in(setting: Setting) -> dict[str, set[str]]:
    return {table: {row["id"] for row in setting.rows.get(table, [])} for table in setting.shapes}
