"""The backend for a sandbox that `sandbox_server` serves from another process or a container."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Protocol

from mcp import ClientSession

from thinkingbox.base.errors import ServerError
from thinkingbox.base.records.effects import Effect, net_effects
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.episode.backends.isolated.sandbox_server import CRASH, EFFECTS, starting_message
from thinkingbox.episode.mcp.sdk_versions import from_mcp, from_mcp_result
from thinkingbox.episode.mcp.socket_streams import message_streams
from thinkingbox.episode.mcp.task_groups import in_own_task

START_TIMEOUT = 300.0
CALL_TIMEOUT = 60.0


class ServerProcess(Protocol):
    """A running server: a forked process or a container."""

    channel: socket.socket
    """The socket that is its stdin and stdout."""

    async def stop(self) -> str:
        """Kill the server if it is still running, and say how it ended, as in "exited with status 1"."""


StartServer = Callable[[Task], AbstractAsyncContextManager[ServerProcess]]


class _IsolatedBackend:
    def __init__(self, client: ClientSession, server: ServerProcess) -> None:
        self._client, self._server = client, server
        self._effects: list[Effect] = []

    async def list_tools(self) -> list[ToolSpec]:
        listed = await self.answer(self._client.list_tools(), "the list of tools", CALL_TIMEOUT)
        return [from_mcp(tool) for tool in listed.tools]

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await self.answer(self._client.call_tool(tool, arguments), f"the call of {tool}", CALL_TIMEOUT)
        if CRASH in result.meta:
            raise ServerError(f"The call of {tool} crashed.\n{result.meta[CRASH]}")
        self._effects += map(Effect.model_validate, result.meta[EFFECTS])
        return from_mcp_result(result)

    async def effects(self) -> list[Effect]:
        effects = self._effects
        self._effects = []
        return net_effects(effects)

    async def answer(self, request: Awaitable[Any], what: str, seconds: float) -> Any:
        try:
            async with asyncio.timeout(seconds):
                return await request
        except TimeoutError:
            await self._server.stop()
            raise ServerError(f"The trial's server took over {seconds:g} seconds for {what}, and was killed.") from None
        except Exception as error:
            raise ServerError(f"During {what}, the trial's server {await self._server.stop()}") from error


@asynccontextmanager
async def open_isolated(start: StartServer, task: Task) -> AsyncIterator[Backend]:
    """Start a server for the task, and yield a backend that calls it."""
    async with (
        start(task) as server,
        message_streams(server.channel, starting_message(task)) as streams,
        in_own_task(ClientSession(*streams)) as client,
    ):
        backend = _IsolatedBackend(client, server)
        await backend.answer(client.initialize(), "its start", START_TIMEOUT)
        yield backend
