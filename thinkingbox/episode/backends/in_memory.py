"""The default backend: a private MCP server over a fresh database, joined to the SDK's client in memory."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import cache
from typing import Any

from mcp import types

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.episode.clocks import MIN_LAG, excuse_lag
from thinkingbox.episode.mcp.sdk_versions import connect, from_mcp, from_mcp_result, make_server, to_mcp
from thinkingbox.episode.mcp.task_groups import in_own_task


@cache
def mcp_tools(sandbox: Sandbox) -> list[types.Tool]:
    return list(map(to_mcp, sandbox.specs))


class MemoryBackend:
    client: Any

    def __init__(self, instance: SandboxInstance) -> None:
        self._instance = instance
        self._crash: Exception | None = None
        self.server = make_server(instance.sandbox.name, mcp_tools(instance.sandbox), self._serve)

    async def _serve(self, tool: str, arguments: Json) -> ToolResult:
        began = time.monotonic()
        try:
            return self._instance.call(tool, arguments)
        except Exception as crash:  # The SDK would make a tool error of it, and so blame our bug on the agent.
            self._crash = crash
            return ToolResult(text="Internal error.", error=True)
        finally:
            seconds = time.monotonic() - began
            if seconds >= MIN_LAG:  # A slow tool holds up every trial in this process.
                excuse_lag(seconds)

    async def list_tools(self) -> list[ToolSpec]:
        return [from_mcp(tool) for tool in (await self.client.list_tools()).tools]

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await self.client.call_tool(tool, arguments)
        if self._crash:
            raise self._crash
        return from_mcp_result(result)

    async def effects(self) -> list[Effect]:
        return self._instance.take_effects()


@asynccontextmanager
async def open_in_memory(task: Task) -> AsyncIterator[Backend]:
    with closing(SandboxInstance.of(task)) as instance:
        backend = MemoryBackend(instance)
        async with in_own_task(connect(backend.server)) as backend.client:
            yield backend
