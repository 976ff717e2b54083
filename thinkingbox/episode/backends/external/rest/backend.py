"""The backend for a REST API, which an agent may also call by itself."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from thinkingbox.base.errors import ServerError
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event, ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.episode import call_arguments
from thinkingbox.episode.backends.external.rest.connection import RestConnection
from thinkingbox.episode.backends.external.rest.forwarding import Forwarder
from thinkingbox.episode.backends.external.store_backend import StoreBackend
from thinkingbox.episode.backends.interface import ServerDown


class RestBackend(StoreBackend):
    connection: RestConnection
    _forwarder: Forwarder | None = None
    _calls = 0
    _accepted_write: str | None = None

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await super().call(tool, arguments)
        self._calls += 1
        if not result.error and self._tools[tool].writes:
            self._accepted_write = tool
        return result

    def unseen_write(self, steps: Sequence[Step]) -> str | None:
        """Return a tool that should write and has succeeded, if all these steps were played and nothing has changed."""
        is_whole = self._calls == sum(step.tool is not None for step in steps)
        return self._accepted_write if is_whole and not (self._has_written or self.wrote_late) else None

    @asynccontextmanager
    async def open_address(self, is_over: Callable[[], bool], on_request: Callable[[], None]) -> AsyncIterator[str]:
        self._forwarder = Forwarder(self.connection, self._read_state, is_over, on_request)
        async with self._forwarder.serving() as address:
            yield address

    def take_request(self) -> tuple[Event, Exception | None] | None:
        if not (self._forwarder and self._forwarder.finished):
            return None
        request = self._forwarder.finished.popleft()
        effects = self._move_to(request.state) if request.state else []
        self._note_direct_call(request.tool, request.result, effects)
        self._calls += 1
        if request.tool not in self._tools:
            self.warnings.add(
                "The agent made a request that is none of the suite's `tools`. It was sent and graded, but no rule can "
                "name it, and `regrade` cannot repeat it."
            )
        arguments = call_arguments.decode(request.arguments)
        call = Event(
            actor="agent", kind="call", tool=request.tool, arguments=arguments, effects=effects, **vars(request.result)
        )
        return call, request.fault

    async def settle(self) -> list[Effect]:
        if self._forwarder:
            await self._forwarder.close()
            self._forwarder.finished.clear()  # These ended after the conversation. The last reading has their effects.
        effects = await super().settle()
        if not self._calls:  # An agent with the server's own address would not report an outage to us.
            try:
                await self.connection.require_server("the trial")
            except ServerError as fault:
                raise ServerDown(str(fault)) from None
        return effects
