"""The backend of an episode over an outside server."""

import os
from collections.abc import Awaitable, Callable, Sequence
from typing import IO, Any

from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.connection import Connection
from thinkingbox.episode.backends.external.snapshots import State, changes
from thinkingbox.episode.mcp.client.server_requests import FillForm

Look = Callable[[], Awaitable[State]]
_LAST_BYTES = 1000


class ExternalBackend:
    def __init__(self, connection: Connection, tools: Sequence[ToolSpec], look: Look, state: State) -> None:
        self.connection, self.state, self._look = connection, state, look
        self._tools = {tool.name: tool for tool in tools}
        self.warnings = connection.warnings

    async def list_tools(self) -> list[ToolSpec]:
        return list(self._tools.values())

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        """A tool that is not offered cannot be called either."""
        if tool not in self._tools:
            refusal = unknown("tool", tool, self._tools, "Use only the tools that you were given.")
            return ToolResult(text=refusal, error=True)
        return await self.connection.call(tool, arguments, fill_form=self._form_filler(tool))

    def _form_filler(self, tool: str) -> FillForm | None:
        """Return what answers the server's questions to the user during this call."""
        return None

    async def effects(self) -> list[Effect]:
        return self._move_to(await self._look())

    def _move_to(self, state: State) -> list[Effect]:
        before, self.state = self.state, {table: state[table] for table in self.state}
        return changes(before, self.state)

    def require_start_of(self, task: Task, hint: str) -> None:
        """Otherwise the verdict would be on something other than the agent."""
        for effect in changes(task.start, self.state)[:1]:
            old, new = effect.before or {}, effect.after or {}
            column = next(name for name in old | new if name not in old or name not in new or old[name] != new[name])
            how = {"insert": "is new", "delete": "is gone", "update": f"has another {column}"}[effect.action]
            raise InputError(
                f"{task.id} does not start as it did when it was built: {effect.table} {effect.key} {how}. {hint}"
            )


def last_words_in(log: IO[Any]) -> str:
    """The end of what a server has printed to a file that is open for appending."""
    os.lseek(log.fileno(), max(0, os.fstat(log.fileno()).st_size - _LAST_BYTES), os.SEEK_SET)
    printed = os.read(log.fileno(), _LAST_BYTES).decode(errors="replace").strip()
    if "Traceback (most recent call last)" in printed or '\n  File "' in printed:
        printed = printed.rpartition('  File "')[2].replace('"', "", 1)  # A Python server's last frame says enough.
    return printed and f"It printed: {printed}"
