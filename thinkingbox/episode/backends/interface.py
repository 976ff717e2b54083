"""The one seam between an episode and its world."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from typing import Protocol, runtime_checkable

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.domain.sandbox.instance import SandboxInstance


class Backend(Protocol):
    async def list_tools(self) -> list[ToolSpec]: ...

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        """The agent's mistakes come back as results. An exception is our fault."""

    async def effects(self) -> list[Effect]:
        """What has changed since this was last asked."""


@runtime_checkable
class Settling(Protocol):
    """A backend whose store can change outside a tool call, or cannot always be read after one."""

    async def settle(self) -> list[Effect]:
        """Read the store for the last time, and return the changes that `effects` has not. No call follows this."""


OpenBackend = Callable[[Task], AbstractAsyncContextManager[Backend]]


class DirectBackend:
    def __init__(self, system: SandboxInstance) -> None:
        self._system = system

    async def list_tools(self) -> list[ToolSpec]:
        return list(self._system.sandbox.specs)

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        return self._system.call(tool, arguments)

    async def effects(self) -> list[Effect]:
        return self._system.take_effects()


@asynccontextmanager
async def direct(task: Task) -> AsyncIterator[Backend]:
    """The same tools and database with no MCP in between, for replaying many solutions."""
    with closing(SandboxInstance.of(task)) as system:
        yield DirectBackend(system)
