"""One trial's private copy of a sandbox. A tool call is one transaction."""

import json
import sqlite3
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Self

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect, net
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Fault, Setting, Task
from thinkingbox.domain.sandbox.db import Db, Refusal
from thinkingbox.domain.sandbox.db_snapshot import insert_rows, starting_image
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.tables import plain
from thinkingbox.domain.sandbox.transaction import Transaction


class Timeout(Exception):
    """A planned fault. The agent cannot tell from it whether the call went through."""


def as_result(answer: Any) -> ToolResult:
    if isinstance(answer, Refusal | Timeout):
        return ToolResult(text=str(answer), error=True)
    return ToolResult(text=json.dumps(plain(answer), ensure_ascii=False, separators=(",", ":")))


class SandboxInstance:
    def __init__(
        self, sandbox: Sandbox, setting: Setting, image: bytes, now: datetime, faults: Sequence[Fault]
    ) -> None:
        self.sandbox = sandbox
        self.pending_faults = list(faults)
        self._setting, self._now = setting, now
        self.sqlite = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=512)
        self.sqlite.deserialize(image)
        self.sqlite.execute("PRAGMA foreign_keys = ON")
        self._changes: list[Effect] = []

    @classmethod
    def of(cls, task: Task) -> Self:
        sandbox = task.sandbox or plugins.load("sandbox", task.domain)  # Loading raises the error for an unknown one.
        image = starting_image(sandbox, task.setting, task.rows, task.hash)
        return cls(sandbox, task.setting, image, task.now, task.faults)

    def invoke(self, name: str, arguments: Json) -> Any:
        """Run a tool for its Python result. Anything that it raises but `Refusal` and `Timeout` is our bug."""
        sandbox = self.sandbox
        tool, arguments = sandbox.resolve(name, arguments)
        name, values = tool.spec.name, tool.parse(arguments)
        reach = (sandbox.agent_tables, sandbox.user_table_names) if name in sandbox.tools else (sandbox.tables, ())
        with Transaction(self.sqlite, *reach) as work:
            result = tool.function(Db(work, self._now, self._setting), **values)
            work.flush()
            fault = self._due_fault(name, values)
            if fault is None or fault.committed:
                if (effects := work.effects()) and not tool.spec.writes:
                    raise RuntimeError(f"{name} changed the database, and is not declared with writes=True")
                work.commit()
                self._changes += effects
        if fault:
            raise Timeout(sandbox.phrases.timed_out.format(tool=name))
        return result

    def call(self, name: str, arguments: Json) -> ToolResult:
        """Run a tool for the text that the agent reads."""
        try:
            return as_result(self.invoke(name, arguments))
        except (Refusal, Timeout) as error:
            return as_result(error)

    def take_effects(self) -> list[Effect]:
        """What has changed since this was last asked."""
        changes, self._changes = self._changes, []
        return net(changes)

    def force(self, effects: Sequence[Effect]) -> None:
        """Write these rows as they are, with no tool and no record."""
        try:
            self._write(effects, "SELECT 1")
        except sqlite3.IntegrityError:  # The pragma throws away every prepared statement, so it is the second try.
            self._write(effects, "PRAGMA defer_foreign_keys = ON")

    def close(self) -> None:
        self.sqlite.close()

    def _write(self, effects: Sequence[Effect], first: str) -> None:
        with self.sqlite:
            self.sqlite.execute("BEGIN")
            self.sqlite.execute(first)
            for effect in effects:
                if effect.after:
                    insert_rows(self.sqlite, effect.table, [effect.after], overwrite=True)
                else:
                    self.sqlite.execute(f'DELETE FROM "{effect.table}" WHERE id = ?', [effect.key])

    def _due_fault(self, name: str, values: dict[str, Any]) -> Fault | None:
        for fault in self.pending_faults:
            if fault.tool == name and all(plain(values.get(key)) == value for key, value in fault.where.items()):
                self.pending_faults.remove(fault)
                return fault
        return None
