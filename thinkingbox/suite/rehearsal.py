"""Runs many attempts at one task. They mostly repeat each other, so each call is made once per state and remembered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from thinkingbox.records.data import Json, canonical
from thinkingbox.records.effects import Effect
from thinkingbox.records.events import ToolResult
from thinkingbox.world.db import Refusal
from thinkingbox.world.system import System, Timeout, as_result

Call = tuple[str, str]


@dataclass(frozen=True)
class Answer:
    result: Any
    error: Refusal | Timeout | None
    effects: list[Effect]

    @cached_property
    def as_read(self) -> ToolResult:
        return as_result(self.error or self.result)


class Rehearsal:
    def __init__(self, open_system: Callable[[], System]) -> None:
        self._open = open_system
        self._system = open_system()
        self.sandbox = self._system.sandbox
        self._faulty = {fault.tool for fault in self._system.pending_faults}
        self._answers: dict[tuple[tuple[Call, ...], Call], Answer] = {}
        self._arguments: dict[Call, Json] = {}
        self._history: tuple[Call, ...] = ()
        """The calls so far in this run that may have changed something."""
        self._applied: tuple[Call, ...] = ()
        """Those that the open database has had."""

    def restart(self) -> None:
        self._history = ()

    def call(self, tool: str, arguments: Json) -> Answer:
        call = (tool, canonical(arguments))
        self._arguments[call] = arguments
        key = (self._history, call)
        if key not in self._answers:
            if self._history[: len(self._applied)] != self._applied:
                self._system.close()
                self._system, self._applied = self._open(), ()
            for earlier in self._history[len(self._applied) :]:
                self._run(earlier)
            self._answers[key] = self._run(call)
        if self._may_change(tool):
            self._history += (call,)
        return self._answers[key]

    def close(self) -> None:
        self._system.close()

    def _may_change(self, tool: str) -> bool:
        return tool in self._faulty or self.sandbox.tools[tool].spec.writes

    def _run(self, call: Call) -> Answer:
        if self._may_change(call[0]):
            self._applied += (call,)
        try:
            result, error = self._system.invoke(call[0], self._arguments[call]), None
        except (Refusal, Timeout) as raised:
            result, error = None, raised
        return Answer(result, error, self._system.take_effects())
