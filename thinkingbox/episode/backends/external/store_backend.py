"""The backend for a suite's external server, whose store may change after a call returns or without any call."""

import asyncio
import math
import time
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.backend import ExternalBackend, ReadState
from thinkingbox.episode.backends.external.connection import TOOLS_CHANGED
from thinkingbox.episode.backends.external.elicitation import ANSWERS, FormAnswerer
from thinkingbox.episode.backends.external.snapshots import State
from thinkingbox.episode.backends.external.store_interface import Store, StoreSession
from thinkingbox.episode.mcp.client.server_requests import FillForm

SECONDS_FOR_A_LATE_WRITE = 1.0
"""How long the server keeps running after a call, which may have started work that is unfinished when it returns."""
_SECONDS_BETWEEN_READS = 0.05


@dataclass
class WriteTiming:
    """What a suite's trials have shown about when its server writes. This spares most trials the wait for late writes."""

    synchronous_tools: set[str] = field(default_factory=set)
    """The tools that were waited for and wrote nothing late."""
    has_written_late: bool = False
    """Whether any trial has seen a late write. After that, every call is waited for."""

    def note_late_write(self) -> None:
        self.has_written_late = True
        self.synchronous_tools.clear()

    def note_synchronous(self, tools: Iterable[str]) -> None:
        if not self.has_written_late:
            self.synchronous_tools.update(tools)

    async def wait_after(self, tools: Collection[str], state: State, read_state: ReadState) -> None:
        """Wait for the late writes of calls that have just left this state, unless their tools are known to make none."""
        if self.synchronous_tools.issuperset(tools):
            return
        await asyncio.sleep(SECONDS_FOR_A_LATE_WRITE)
        if await read_state() == state:
            self.note_synchronous(tools)
        else:
            self.note_late_write()


class StoreBackend(ExternalBackend):
    """An external backend that waits for late writes and answers the server's forms."""

    def __init__(
        self, store: Store, session: StoreSession, tools: Sequence[ToolSpec], state: State, timing: WriteTiming
    ) -> None:
        super().__init__(session.connection, tools, session.read_state, state)
        self.is_shared = store.is_shared
        self._layouts = store.layouts
        self.tables_in_order = {name for name, layout in store.layouts.items() if layout.in_order_of_insertion}
        self._naming_tools: set[str] = set()
        self._pause = store.pause
        self._close_and_read = session.close_and_read
        self._timing = timing
        self._last_call = -math.inf
        self._answered: str | None = None
        """The tool whose call has just succeeded."""
        self._may_write_late: dict[str, float] = {}
        """The time of the last successful call of each tool that may write late."""
        self._has_written = False
        self.wrote_late = False
        self._forms: FormAnswerer | None = None
        self.unanswered: list[str] = []
        listed = session.connection.listed
        if any(tool.name not in listed or listed[tool.name].spec != tool for tool in tools):
            self.warnings.add(TOOLS_CHANGED)

    def ignored_in(self, table: str) -> frozenset[str]:
        return self._layouts[table].ignore

    def grade_only(self, tables: Container[str]) -> None:
        """Stop tracking all other tables. A stored task knows nothing of a table that became graded after it was built."""
        self.state = {name: rows for name, rows in self.state.items() if name in tables}

    def wait_for_rows_of(self, steps: Sequence[Step]) -> None:
        """Make each tool that creates a row named in these steps wait for the row, whose id a later step needs."""
        self._naming_tools = {step.tool for step in steps if step.tool and step.creates}

    def use_answers_of(self, task: Task) -> None:
        """Use this task's answers for the server's questions to the user."""
        self._forms = FormAnswerer(task.given.get(ANSWERS, []))
        self.unanswered = self._forms.unanswered

    def _form_filler(self, tool: str) -> FillForm | None:
        forms = self._forms
        if forms is None:
            return None
        asked = count()
        return lambda params: forms.fill(tool, params, is_first=next(asked) == 0)

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        if self._may_write_late and not self.wrote_late:  # After the call, a late write would look like its effect.
            state = await self._read_state()
            self.wrote_late = any(state[table] != rows for table, rows in self.state.items())
        result = await super().call(tool, arguments)
        self._answered = None if result.error else tool
        self._last_call = time.monotonic()
        return result

    def _note_direct_call(self, tool: str, result: ToolResult, effects: Sequence[Effect]) -> None:
        """Count a call that the agent made by itself, so that `settle` waits for its late writes too."""
        if effects:
            self._has_written = True
        self._last_call = time.monotonic()
        if not result.error and tool not in self._timing.synchronous_tools:
            self._may_write_late[tool] = self._last_call

    async def effects(self) -> list[Effect]:
        tool = self._answered
        self._answered = None
        effects = await super().effects()
        if tool and tool not in self._timing.synchronous_tools:
            self._may_write_late[tool] = self._last_call
            if not effects and tool in self._naming_tools:
                return await self._late_effects()
        if effects:
            self._has_written = True
        return effects

    async def _late_effects(self) -> list[Effect]:
        while time.monotonic() < self._last_call + SECONDS_FOR_A_LATE_WRITE:
            await asyncio.sleep(_SECONDS_BETWEEN_READS)
            if effects := await super().effects():
                self.wrote_late = True
                return effects
        return []

    async def settle(self) -> list[Effect]:
        """Wait for late writes, close the connection, and return the remaining effects.

        Each wait counts from its call, so an agent that takes a second over its last message adds no delay.
        """
        deadlines = [called + SECONDS_FOR_A_LATE_WRITE for called in self._may_write_late.values()]
        await asyncio.sleep(max(0, max([self._last_call + self._pause, *deadlines]) - time.monotonic()))
        late = self._move_to(await self._close_and_read())
        if late:
            self.wrote_late = True
        if self.wrote_late:
            self._timing.note_late_write()
        elif self._has_written:
            self._timing.note_synchronous(self._may_write_late)
        elif self._timing.synchronous_tools:  # The server's writes show in time, and these tools claim to make none.
            reading = {name for name, tool in self._tools.items() if not tool.writes}
            self._timing.note_synchronous(reading.intersection(self._may_write_late))
        return late
