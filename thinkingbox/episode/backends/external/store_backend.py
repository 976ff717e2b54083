"""The backend over a suite's own server, whose store may change after a call has returned, or without any call."""

import asyncio
import math
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import count

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Step, Task
from thinkingbox.episode.backends.external.backend import ExternalBackend
from thinkingbox.episode.backends.external.connection import TOOLS_CHANGED
from thinkingbox.episode.backends.external.elicitation import ANSWERS, Forms
from thinkingbox.episode.backends.external.snapshots import State
from thinkingbox.episode.backends.external.stores import Session, Store
from thinkingbox.episode.mcp.client.server_requests import FillForm

SECONDS_FOR_A_LATE_WRITE = 1.0
"""A call may have started work that is not done when it returns. The server is left running this long after it."""
_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass
class Timing:
    """What a suite's trials have shown of when its server writes. It spares most trials the wait for late writes."""

    prompt_tools: set[str] = field(default_factory=set)
    """The tools that were waited for, and wrote nothing late."""
    has_written_late: bool = False
    """From then on, every call is waited for."""


class StoreBackend(ExternalBackend):
    def __init__(self, store: Store, session: Session, tools: Sequence[ToolSpec], state: State, timing: Timing) -> None:
        super().__init__(session.connection, tools, session.look, state)
        self.is_shared, self._layouts = store.is_shared, store.layouts
        self.tables_in_order = {name for name, layout in store.layouts.items() if layout.in_order_of_insertion}
        self._naming_tools: set[str] = set()
        self._pause, self._leave, self._timing = store.pause, session.leave, timing
        self._last_call = -math.inf
        self._answered: str | None = None
        """The tool whose call has just worked."""
        self._in_doubt: dict[str, float] = {}
        """When each tool that is not known to be prompt last worked."""
        self._has_written = self.wrote_late = False
        self._forms: Forms | None = None
        self.unanswered: list[str] = []
        listed = session.connection.listed
        if any(tool.name not in listed or listed[tool.name].spec != tool for tool in tools):
            self.warnings.add(TOOLS_CHANGED)

    def ignored_in(self, table: str) -> frozenset[str]:
        return self._layouts[table].ignore

    def grade_only(self, tables: Container[str]) -> None:
        """A stored task knows nothing of a table that has come to be graded since it was built."""
        self.state = {name: rows for name, rows in self.state.items() if name in tables}

    def expect(self, steps: Sequence[Step]) -> None:
        """A step that names a new row needs its id before the next one, so a call of its tool waits for the row."""
        self._naming_tools = {step.tool for step in steps if step.tool and step.creates}

    def answer_for(self, task: Task) -> None:
        """Have this task's user answer the server's questions."""
        self._forms = Forms(task.given.get(ANSWERS, []))
        self.unanswered = self._forms.unanswered

    def _form_filler(self, tool: str) -> FillForm | None:
        forms, asked = self._forms, count()
        if forms is None:
            return None
        return lambda params: forms.fill(tool, params, is_first=next(asked) == 0)

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        if self._in_doubt and not self.wrote_late:  # After the call, a late write would pass for its work.
            state = await self._look()
            self.wrote_late = any(state[table] != rows for table, rows in self.state.items())
        result = await super().call(tool, arguments)
        self._answered = None if result.error else tool
        self._last_call = time.monotonic()
        return result

    async def effects(self) -> list[Effect]:
        tool, self._answered = self._answered, None
        effects = await super().effects()
        if tool and tool not in self._timing.prompt_tools:
            self._in_doubt[tool] = self._last_call
            if not effects and tool in self._naming_tools:
                return await self._late_effects()
        self._has_written |= bool(effects)
        return effects

    async def _late_effects(self) -> list[Effect]:
        while time.monotonic() < self._last_call + SECONDS_FOR_A_LATE_WRITE:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if effects := await super().effects():
                self.wrote_late = True
                return effects
        return []

    async def settle(self) -> list[Effect]:
        """The waits count from the calls, so an agent that takes a second over its last message is not held up."""
        deadlines = [called + SECONDS_FOR_A_LATE_WRITE for called in self._in_doubt.values()]
        await asyncio.sleep(max(0, max([self._last_call + self._pause, *deadlines]) - time.monotonic()))
        late = self._move_to(await self._leave())
        self.wrote_late |= bool(late)
        if self.wrote_late:
            self._timing.has_written_late = True
            self._timing.prompt_tools.clear()
        elif self._has_written and not self._timing.has_written_late:
            self._timing.prompt_tools.update(self._in_doubt)
        return late
