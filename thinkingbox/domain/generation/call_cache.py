"""Caches tool calls by the rows that they use, since the many runs of a procedure on one task mostly repeat each other."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from operator import is_
from typing import Any

from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.effects import Effect, cells_changed, net_effects
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Fault
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.instance import SandboxInstance, Timeout, as_result
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.tables import sql_table


@dataclass(frozen=True)
class CachedCall:
    """What a call returned or raised, and what it changed."""

    result: Any
    error: Refusal | Timeout | None
    effects: list[Effect]
    step: Step

    @cached_property
    def tool_result(self) -> ToolResult:
        """The result as an agent would read it."""
        return as_result(self.error or self.result)


@dataclass(frozen=True)
class _State:
    """A state of the database."""

    effects: list[Effect]
    """Every change since the start, in order."""
    faults: list[Fault]
    last_changes: dict[str, Effect]
    """Each table's last change. Two states that have the same object here have the same rows in that table."""

    def after(self, effects: list[Effect], faults: list[Fault]) -> "_State":
        if not effects and faults == self.faults:
            return self
        return _State(self.effects + effects, faults, self.last_changes | {effect.table: effect for effect in effects})


@dataclass(frozen=True)
class _Entry:
    """A call that has been made, and what its outcome depended on."""

    call: CachedCall
    made_in: _State
    tables: set[str]
    faults_left: list[Fault]

    def holds_in(self, state: _State) -> bool:
        if state is self.made_in:
            return True
        then, now = self.made_in.last_changes, state.last_changes
        return state.faults == self.made_in.faults and all(then.get(name) is now.get(name) for name in self.tables)


class CallCache:
    """A sandbox instance that can go back to the start, and repeats a call only if a table that it uses has changed."""

    def __init__(self, instance: SandboxInstance) -> None:
        self._instance = instance
        self.sandbox = instance.sandbox
        self._entries: defaultdict[tuple[str, str], list[_Entry]] = defaultdict(list)
        self._start = _State([], list(instance.pending_faults), {})
        self._current = self._start
        self._in_database: list[Effect] = []
        """The changes that the database holds. It is brought up to date only for a call that is not cached."""

    def restart(self) -> None:
        self._current = self._start

    def call(self, tool: str, arguments: Json) -> CachedCall:
        entries = self._entries[tool, repr(arguments)]
        entry = next((entry for entry in entries if entry.holds_in(self._current)), None)
        if entry is None:
            self._update_database()
            entry = self._run(tool, arguments)
            entries.append(entry)
            self._in_database = self._in_database + entry.call.effects
        self._current = self._current.after(entry.call.effects, entry.faults_left)
        return entry.call

    def close(self) -> None:
        self._instance.close()

    def _update_database(self) -> None:
        applied, wanted = self._in_database, self._current.effects
        shared = sum(takewhile(bool, map(is_, applied, wanted)))
        undone = [Effect(table=e.table, key=e.key, before=e.after, after=e.before) for e in reversed(applied[shared:])]
        if undone or wanted[shared:]:
            self._instance.restore(net_effects([*undone, *wanted[shared:]]))
        self._instance.pending_faults = list(self._current.faults)
        self._in_database = wanted

    def _run(self, tool: str, arguments: Json) -> _Entry:
        result = error = None
        try:
            result = self._instance.invoke(tool, arguments)
        except (Refusal, Timeout) as raised:
            error = raised
        effects = self._instance.take_effects()
        step = Step(
            tool=tool,
            arguments=arguments,
            writes=bool(effects),
            error=error is not None,
            creates=[effect.key for effect in effects if effect.action == "insert"],
            changes=cells_changed(effects) if tool == ASK_USER else [],
        )
        tables = self._instance.tables_used
        if tables and self.sandbox.resolve(tool, arguments)[0].spec.writes:
            # SQLite checks a write's foreign keys by itself.
            tables = tables.union(*(_checked_by_table(self.sandbox).get(name, ()) for name in tables))
        faults_left = list(self._instance.pending_faults)
        return _Entry(CachedCall(result, error, effects, step), self._current, tables, faults_left)


@cache
def _checked_by_table(sandbox: Sandbox) -> dict[str, set[str]]:
    """Return the tables that an insert or an update of each table is checked against."""
    checked = defaultdict(set)
    for table in map(sql_table, sandbox.tables):
        for key in table.foreign_keys:
            checked[table.name].add(key.column.table.name)
            if key.column.name != "id":  # Unlike an id, such a column can change under the rows that point to it.
                checked[key.column.table.name].add(table.name)
    return checked
