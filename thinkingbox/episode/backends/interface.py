"""`Backend`, the interface between an episode and the tools and database of its task."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from typing import Protocol, runtime_checkable

from thinkingbox.base.errors import ServerError
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event, ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.domain.sandbox.instance import SandboxInstance


class Backend(Protocol):
    async def list_tools(self) -> list[ToolSpec]: ...

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        """Call a tool. The agent's mistakes come back as results, and an exception is a harness error."""

    async def effects(self) -> list[Effect]:
        """Return the changes to the database since this was last called."""


@runtime_checkable
class SettlingBackend(Protocol):
    """A backend whose database can change outside a tool call, or cannot always be read after one."""

    async def settle(self) -> list[Effect]:
        """Read the database for the last time, and return the changes that `effects` has not. No call follows this."""


@runtime_checkable
class AddressableBackend(Protocol):
    """A backend that an agent may also send requests to by itself."""

    def open_address(
        self, is_over: Callable[[], bool], on_request: Callable[[], None]
    ) -> AbstractAsyncContextManager[str]:
        """Serve this trial's address. `on_request` is called on this event loop after each request."""

    def take_request(self) -> tuple[Event, Exception | None] | None:
        """Return the oldest request that has not been taken yet as a call, with the outage that it met, if any."""


class ServerDown(ServerError):
    """The server is down at the end of a trial whose agent may have been calling it unseen, and crashed for that."""


OpenBackend = Callable[[Task], AbstractAsyncContextManager[Backend]]


class DirectBackend:
    """A backend that calls a sandbox's tools as functions, with no MCP in between."""

    def __init__(self, instance: SandboxInstance) -> None:
        self._instance = instance

    async def list_tools(self) -> list[ToolSpec]:
        return list(self._instance.sandbox.specs)

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        return self._instance.call(tool, arguments)

    async def effects(self) -> list[Effect]:
        return self._instance.take_effects()


@asynccontextmanager
async def open_direct(task: Task) -> AsyncIterator[Backend]:
    """Open a task's sandbox without MCP. This is the fast way to replay many solutions."""
    with closing(SandboxInstance.of(task)) as instance:
        yield DirectBackend(instance)
