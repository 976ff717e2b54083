"""One trial's private copy of a sandbox."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Self

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect, net_effects
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.live import Race
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Fault, Setting, Task
from thinkingbox.domain.sandbox.arguments import in_zone
from thinkingbox.domain.sandbox.db import Db, Refusal
from thinkingbox.domain.sandbox.db_snapshot import insert_rows, starting_snapshot
from thinkingbox.domain.sandbox.live.automations import run_automations
from thinkingbox.domain.sandbox.live.races import PendingRaces, refusal_for
from thinkingbox.domain.sandbox.new_ids import NewIds
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.tables import to_json_data
from thinkingbox.domain.sandbox.transaction import Transaction


class Timeout(Exception):
    """Raised by a call that a scenario has planned to time out. The agent cannot tell whether the call went through."""


def as_result(outcome: Any) -> ToolResult:
    """Convert what a tool returned or raised into the text that an agent reads."""
    if isinstance(outcome, Refusal | Timeout):
        return ToolResult(text=str(outcome), error=True)
    return ToolResult(text=json.dumps(to_json_data(outcome), ensure_ascii=False, separators=(",", ":")))


class SandboxInstance:
    """A sandbox's tools over an in-memory database. Each call is one transaction."""

    def __init__(
        self,
        sandbox: Sandbox,
        setting: Setting,
        image: bytes,
        now: datetime,
        faults: Sequence[Fault],
        races: Sequence[Race] = (),
    ) -> None:
        self.sandbox = sandbox
        self.pending_faults = list(faults)
        self._races = PendingRaces(races)
        self._setting = setting
        self._now = now
        self.sqlite = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=512)
        self.sqlite.deserialize(image)
        self.sqlite.execute("PRAGMA foreign_keys = ON")
        self._changes: list[Effect] = []
        self._new_ids = NewIds()
        self.tables_used: set[str] = set()
        """The names of the tables that the last call may have read or written."""

    @classmethod
    def of(cls, task: Task, sandbox: Sandbox | None = None) -> Self:
        """Open a task's sandbox. `sandbox` is for a task that is being built, and so has no suite yet."""
        # Loading raises the error for an unknown sandbox.
        sandbox = sandbox or task.sandbox or plugins.load("sandbox", task.domain)
        image = starting_snapshot(sandbox, task.setting, task.rows, task.hash)
        return cls(sandbox, task.setting, image, task.now, task.faults, task.races)

    def invoke(self, name: str, arguments: Json) -> Any:
        """Run a tool and return its Python result. Any exception but `Refusal` and `Timeout` is a bug in the tool."""
        sandbox = self.sandbox
        self.tables_used = set()
        tool, arguments = sandbox.resolve(name, arguments)
        name = tool.spec.name
        values = {key: in_zone(value, self._now.tzinfo) for key, value in tool.parse(arguments).items()}
        if name in sandbox.tools:
            transaction = Transaction(self.sqlite, sandbox.agent_tables, sandbox.user_table_names, self._new_ids)
        else:
            transaction = Transaction(self.sqlite, sandbox.tables, new_ids=self._new_ids)
        self.tables_used = transaction.tables_used
        if self._races and tool.spec.writes:
            self._yield_to(self._races.take_before_write(str(arguments)))
        with transaction:
            db = Db(transaction, self._now, self._setting)
            result = tool.function(db, **values)
            transaction.flush()
            if sandbox.automations:
                run_automations(sandbox.automations, db, transaction)
            if self._races:
                self._yield_to(self._races.take_before_commit(transaction.effects()))
            fault = self._take_fault(name, values)
            if fault is None or fault.committed:
                effects = transaction.effects()
                if effects and not tool.spec.writes:
                    raise RuntimeError(f"{name} changed the database, and is not declared with writes=True")
                transaction.commit()
                self._changes += effects
        if fault:
            raise Timeout(sandbox.phrases.timed_out.format(tool=name))
        return result

    def call(self, name: str, arguments: Json) -> ToolResult:
        """Run a tool and return the text that the agent reads. Other people's changes land as the calls go by."""
        if not self._races:
            return self._answer(name, arguments)
        self._land(self._races.take_before_call())
        result = self._answer(name, arguments)
        if result.error or self.sandbox.resolve(name, arguments)[0].spec.writes:
            return result
        landing = self._races.take_after_read(str(arguments), result.text)
        self._land(landing)
        return self._answer(name, arguments) if landing else result

    def _answer(self, name: str, arguments: Json) -> ToolResult:
        try:
            return as_result(self.invoke(name, arguments))
        except (Refusal, Timeout) as error:
            return as_result(error)

    def take_effects(self) -> list[Effect]:
        """Return what has changed since the last call of this method."""
        changes, self._changes = self._changes, []
        return net_effects(changes)

    def apply_effects(self, effects: Sequence[Effect]) -> None:
        """Apply effects directly to the database, without a tool and without recording them."""
        try:
            self._write(effects, defer_foreign_keys=False)
        except sqlite3.IntegrityError:  # The pragma discards every prepared statement, so it is a last resort.
            self._write(effects, defer_foreign_keys=True)

    def restore(self, effects: Sequence[Effect]) -> None:
        """Bring the database to a state that it could reach by calls, given every row that differs there, in any order."""
        if not self.sandbox.has_foreign_key_actions:
            with suppress(sqlite3.IntegrityError):
                self._write(effects, defer_foreign_keys=False)
                return
        # A cascade would reach rows that are to stay, and two rows may have swapped a unique value.
        removals = [Effect(table=effect.table, key=effect.key) for effect in effects]
        self.sqlite.execute("PRAGMA foreign_keys = OFF")
        try:
            self._write([*removals, *effects], defer_foreign_keys=False)
        finally:
            self.sqlite.execute("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        self.sqlite.close()

    def _land(self, races: Sequence[Race]) -> None:
        for race in races:
            self.apply_effects(race.effects)

    def _yield_to(self, races: Sequence[Race]) -> None:
        """Undo and refuse a write to a row that someone else is about to change, and let their change land."""
        if races:
            self.sqlite.rollback()
            self._land(races)
            raise Refusal(refusal_for(races))

    def _write(self, effects: Sequence[Effect], *, defer_foreign_keys: bool) -> None:
        with self.sqlite:
            self.sqlite.execute("BEGIN")
            if defer_foreign_keys:
                self.sqlite.execute("PRAGMA defer_foreign_keys = ON")
            for effect in effects:
                if effect.after:
                    insert_rows(self.sqlite, effect.table, [effect.after], overwrite=True)
                else:
                    self.sqlite.execute(f'DELETE FROM "{effect.table}" WHERE id = ?', [effect.key])
                    self._new_ids.release(effect.key)

    def _take_fault(self, name: str, values: dict[str, Any]) -> Fault | None:
        for fault in self.pending_faults:
            if fault.tool == name and all(to_json_data(values.get(key)) == value for key, value in fault.where.items()):
                self.pending_faults.remove(fault)
                return fault
        return None
