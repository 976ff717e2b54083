"""Caches tool calls by database state, since the many runs of a procedure on one task mostly repeat each other."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.effects import Effect, cells_changed, net_effects
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Fault
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.instance import SandboxInstance, Timeout, as_result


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


@dataclass(eq=False)
class _State:
    """A state of the database, and the calls that have been made from it."""

    effects: list[Effect]
    """Every change since the start, in order."""
    faults: list[Fault]
    calls: dict[tuple[str, str], tuple[CachedCall, "_State"]] = field(default_factory=dict)


class CallCache:
    """A sandbox instance that runs each call only once from each state, and can go back to the start."""

    def __init__(self, instance: SandboxInstance) -> None:
        self._instance = instance
        self.sandbox = instance.sandbox
        self._start = _State([], list(instance.pending_faults))
        self._current = self._start
        self._in_database = self._start
        """The state that the database holds. It is brought up to the current one only for a call that is not cached."""

    def restart(self) -> None:
        self._current = self._start

    def call(self, tool: str, arguments: Json) -> CachedCall:
        key = (tool, repr(arguments))
        if key not in self._current.calls:
            self._update_database()
            self._current.calls[key] = self._run(tool, arguments)
        call, self._current = self._current.calls[key]
        return call

    def close(self) -> None:
        self._instance.close()

    def _update_database(self) -> None:
        applied = self._in_database.effects
        wanted = self._current.effects
        if applied is not wanted:
            shared = sum(old is new for old, new in zip(applied, wanted, strict=False))
            undone = [
                Effect(table=e.table, key=e.key, before=e.after, after=e.before) for e in reversed(applied[shared:])
            ]
            self._instance.apply_effects(net_effects([*undone, *wanted[shared:]]))
        self._instance.pending_faults = list(self._current.faults)
        self._in_database = self._current

    def _run(self, tool: str, arguments: Json) -> tuple[CachedCall, _State]:
        result = error = None
        try:
            result = self._instance.invoke(tool, arguments)
        except (Refusal, Timeout) as raised:
            error = raised
        effects = self._instance.take_effects()
        faults = self._instance.pending_faults
        if effects or faults != self._in_database.faults:
            self._in_database = _State(self._in_database.effects + effects, list(faults))
        step = Step(
            tool=tool,
            arguments=arguments,
            writes=bool(effects),
            error=error is not None,
            creates=[effect.key for effect in effects if effect.action == "insert"],
            changes=cells_changed(effects) if tool == ASK_USER else [],
        )
        return CachedCall(result, error, effects, step), self._in_database
