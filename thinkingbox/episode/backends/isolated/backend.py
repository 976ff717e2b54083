"""The backend of an episode whose world is served apart, by `world_server`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Protocol

from mcp import ClientSession

from thinkingbox.base.errors import ServerFault
from thinkingbox.base.records.effects import Effect, net
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.episode.backends.isolated.sandbox_server import CRASH, EFFECTS, world_of
from thinkingbox.episode.mcp.sdk_versions import from_mcp, result_of
from thinkingbox.episode.mcp.socket_streams import message_streams
from thinkingbox.episode.mcp.task_groups import held

SECONDS_TO_START, SECONDS_A_CALL = 300.0, 60.0


class Peer(Protocol):
    channel: socket.socket
    """Its stdin and stdout."""

    async def stop(self) -> str:
        """Kill it if it still runs, and say how it ended, as in "exited with status 1"."""


StartPeer = Callable[[Task], AbstractAsyncContextManager[Peer]]


class _Apart:
    def __init__(self, client: ClientSession, peer: Peer) -> None:
        self._client, self._peer = client, peer
        self._effects: list[Effect] = []

    async def list_tools(self) -> list[ToolSpec]:
        listed = await self.answer(self._client.list_tools(), "the list of tools", SECONDS_A_CALL)
        return [from_mcp(tool) for tool in listed.tools]

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await self.answer(self._client.call_tool(tool, arguments), f"the call of {tool}", SECONDS_A_CALL)
        if CRASH in result.meta:
            raise ServerFault(f"The call of {tool} crashed.\n{result.meta[CRASH]}")
        self._effects += map(Effect.model_validate, result.meta[EFFECTS])
        return result_of(result)

    async def effects(self) -> list[Effect]:
        effects, self._effects = self._effects, []
        return net(effects)

    async def answer(self, request: Awaitable[Any], what: str, seconds: float) -> Any:
        try:
            async with asyncio.timeout(seconds):
                return await request
        except TimeoutError:
            await self._peer.stop()
            raise ServerFault(f"The trial's server took over {seconds:g} seconds for {what}, and was killed.") from None
        except Exception as error:
            raise ServerFault(f"During {what}, the trial's server {await self._peer.stop()}") from error


@asynccontextmanager
async def apart(start: StartPeer, task: Task) -> AsyncIterator[Backend]:
    async with (
        start(task) as peer,
        message_streams(peer.channel, world_of(task)) as streams,
        held(ClientSession(*streams)) as client,
    ):
        backend = _Apart(client, peer)
        await backend.answer(client.initialize(), "its start", SECONDS_TO_START)
        yield backend
