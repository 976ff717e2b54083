"""An MCP session with somebody else's server, which may hang, crash or answer with a protocol error."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from mcp import ClientSession, types

from thinkingbox.errors import ServerFault
from thinkingbox.isolation.backend import SECONDS_A_CALL, SECONDS_TO_START
from thinkingbox.records.data import Json, storable
from thinkingbox.records.events import ToolResult, ToolSpec
from thinkingbox.serving.holding import held
from thinkingbox.serving.mcp_versions import ProtocolError, from_mcp, result_of

Hidden = Mapping[str, str]
"""Values that a fault's message must not hold, by the names of their variables."""
_MOST_PAGES = 100
_SHORTEST_SECRET = 4


class Connection:
    def __init__(self, last_words: Callable[[], str], hidden: Hidden) -> None:
        self._last_words, self._hidden = last_words, hidden
        self._client: ClientSession | None = None
        self._gone: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()

    async def tools(self) -> list[ToolSpec]:
        tools: list[ToolSpec] = []
        page = None
        for _ in range(_MOST_PAGES):
            listed = await self._answer(lambda client, page=page: client.list_tools(params=page), "the list of tools")
            tools += map(from_mcp, listed.tools)
            if not (cursor := listed.model_dump(by_alias=True, exclude={"tools"}).get("nextCursor")):
                break
            page = types.PaginatedRequestParams(cursor=cursor)
        return tools

    async def call(self, tool: str, arguments: Json, seconds: float | None = None) -> ToolResult:
        try:
            result = await self._answer(
                lambda client: client.call_tool(tool, arguments), f"the call of {tool}", seconds
            )
        except ServerFault as fault:
            if not isinstance(refusal := fault.__context__, ProtocolError):
                raise
            try:  # Many servers refuse a call in this way. The SDK also says so when the server has gone.
                await self.tools()
            except ServerFault:
                raise fault from None
            return ToolResult(text=storable(str(refusal)), error=True)
        answer = result_of(result)
        structured = None if answer.text else result.model_dump(by_alias=True).get("structuredContent")
        text = answer.text if structured is None else json.dumps(structured, ensure_ascii=False)
        return ToolResult(text=storable(text), error=answer.error)

    async def _answer(self, ask: Callable[..., Awaitable[Any]], what: str, seconds: float | None = None) -> Any:
        seconds, cause = seconds or SECONDS_A_CALL, None
        if not self._gone.done():
            request = asyncio.ensure_future(ask(self._client))
            try:
                await asyncio.wait([request, self._gone], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            finally:
                answered = not request.cancel()
            if answered and not (cause := request.exception()):
                return request.result()
            if not answered and not self._gone.done():
                raise self._fault(f"The server took over {seconds:g} seconds for {what}.")
        cause = cause or self._gone.result()
        fault = self._fault(f"The server failed during {what}: {_innermost(cause)}.")
        fault.__context__ = cause
        raise fault from None  # A traceback would show the cause's text as it is.

    def _fault(self, what: str) -> ServerFault:
        message = f"{what} {self._last_words()}".strip()
        for name, value in sorted(self._hidden.items(), key=lambda item: -len(item[1])):
            message = message.replace(value, f"${{{name}}}") if len(value) >= _SHORTEST_SECRET else message
        return ServerFault(message)

    @asynccontextmanager
    async def _open(self, transport: AbstractAsyncContextManager[Any]) -> AsyncIterator[None]:
        """A transport's fault is kept for the next request, which can say what it was about."""
        trouble = None
        try:
            async with transport as streams, ClientSession(streams[0], streams[1]) as self._client:
                yield
        except Exception as error:
            trouble = error
        self._gone.set_result(trouble)
        if self._client is None:
            yield


def _innermost(error: BaseException | None) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error) or type(error).__name__).rstrip(".")


@asynccontextmanager
async def connected(
    transport: AbstractAsyncContextManager[Any], last_words: Callable[[], str] = str, hidden: Hidden | None = None
) -> AsyncIterator[Connection]:
    """`last_words` gives what the server has printed or last answered, for a fault's message."""
    connection = Connection(last_words, hidden or {})
    async with held(connection._open(transport)):
        await connection._answer(lambda client: client.initialize(), "its start", SECONDS_TO_START)
        await connection.tools()  # The SDK would fetch only the first page, and warn at each call of another tool.
        yield connection
