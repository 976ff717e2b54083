"""Runs many attempts at one task. They mostly repeat each other, so each call is made once per state and remembered."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from thinkingbox.base.records.effects import Effect, net
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json, canonical
from thinkingbox.base.records.task import Fault
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.instance import SandboxInstance, Timeout, as_result


@dataclass(frozen=True)
class Answer:
    result: Any
    error: Refusal | Timeout | None
    effects: list[Effect]

    @cached_property
    def as_read(self) -> ToolResult:
        return as_result(self.error or self.result)


@dataclass(eq=False)
class _State:
    effects: list[Effect]
    """All that has changed since the start, in order."""
    faults: list[Fault]
    calls: dict[tuple[str, str], tuple[Answer, "_State"]] = field(default_factory=dict)


class CallCache:
    def __init__(self, system: SandboxInstance) -> None:
        self._system, self.sandbox = system, system.sandbox
        self._start = _State([], list(system.pending_faults))
        self._state = self._start
        self._held = self._start
        """The state that the database is in. It catches up only when a call is new."""

    def restart(self) -> None:
        self._state = self._start

    def call(self, tool: str, arguments: Json) -> Answer:
        key = (tool, canonical(arguments))
        if key not in self._state.calls:
            self._catch_up()
            self._state.calls[key] = self._run(tool, arguments)
        answer, self._state = self._state.calls[key]
        return answer

    def close(self) -> None:
        self._system.close()

    def _catch_up(self) -> None:
        held, wanted = self._held.effects, self._state.effects
        if held is not wanted:
            shared = sum(ours is theirs for ours, theirs in zip(held, wanted, strict=False))
            undone = [Effect(table=e.table, key=e.key, before=e.after, after=e.before) for e in reversed(held[shared:])]
            self._system.force(net([*undone, *wanted[shared:]]))
        self._system.pending_faults = list(self._state.faults)
        self._held = self._state

    def _run(self, tool: str, arguments: Json) -> tuple[Answer, _State]:
        try:
            result, error = self._system.invoke(tool, arguments), None
        except (Refusal, Timeout) as raised:
            result, error = None, raised
        effects, faults = self._system.take_effects(), self._system.pending_faults
        if effects or faults != self._held.faults:
            self._held = _State(self._held.effects + effects, list(faults))
        return Answer(result, error, effects), self._held
