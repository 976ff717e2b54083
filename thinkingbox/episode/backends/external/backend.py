"""The base class of backends that call an external MCP server."""

import os
from collections.abc import Awaitable, Callable, Sequence
from typing import IO, Any

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.snapshots import State, effects_between
from thinkingbox.episode.backends.external.tool_connection import ToolConnection
from thinkingbox.episode.mcp.client.server_requests import FillForm

ReadState = Callable[[], Awaitable[State]]
_TAIL_BYTES = 1000


class ExternalBackend:
    """Forwards tool calls to a server, and finds their effects by comparing snapshots of its store."""

    def __init__(
        self, connection: ToolConnection, tools: Sequence[ToolSpec], read_state: ReadState, state: State
    ) -> None:
        self.connection, self.state, self._read_state = connection, state, read_state
        self._tools = {tool.name: tool for tool in tools}
        self.warnings = connection.warnings

    async def list_tools(self) -> list[ToolSpec]:
        return list(self._tools.values())

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        """Call a tool on the server. A tool that the agent was not offered is refused."""
        if tool not in self._tools:
            refusal = unknown_name_message("tool", tool, self._tools, "Use only the tools that you were given.")
            return ToolResult(text=refusal, error=True)
        return await self.connection.call(tool, arguments, fill_form=self._form_filler(tool))

    def _form_filler(self, tool: str) -> FillForm | None:
        """Return the function that answers the server's questions to the user during this call."""
        return None

    async def effects(self) -> list[Effect]:
        return self._move_to(await self._read_state())

    def _move_to(self, state: State) -> list[Effect]:
        before = self.state
        self.state = {table: state[table] for table in before}
        return effects_between(before, self.state)

    def require_start_of(self, task: Task, hint: str) -> None:
        """Check that the store is in the task's starting state. Otherwise the verdict would not be about the agent."""
        differences = effects_between(task.start, self.state)
        if not differences:
            return
        effect = differences[0]
        old, new = effect.before or {}, effect.after or {}
        column = next(name for name in old | new if name not in old or name not in new or old[name] != new[name])
        how = {"insert": "is new", "delete": "is gone", "update": f"has another {column}"}[effect.action]
        raise InputError(
            f"{task.id} does not start as it did when it was built: {effect.table} {effect.key} {how}. {hint}"
        )


def log_tail(log: IO[Any]) -> str:
    """Return a sentence that quotes the end of a server's log, or "" if it is empty. The file is open for appending."""
    os.lseek(log.fileno(), max(0, os.fstat(log.fileno()).st_size - _TAIL_BYTES), os.SEEK_SET)
    printed = os.read(log.fileno(), _TAIL_BYTES).decode(errors="replace").strip()
    if "Traceback (most recent call last)" in printed or '\n  File "' in printed:
        printed = printed.rpartition('  File "')[2].replace('"', "", 1)  # A Python server's last frame says enough.
    return f"It printed: {printed}" if printed else ""
