"""A connection to an external MCP server, which may hang, crash or answer with a protocol error."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.network import connection_advice
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.tool_connection import (
    SHORTEST_SECRET_IN_A_PROMPT,
    SHORTEST_SECRET_IN_AN_ERROR,
    without_secrets,
)
from thinkingbox.episode.backends.isolated.backend import CALL_TIMEOUT, START_TIMEOUT
from thinkingbox.episode.mcp.client.options import STATELESS_VERSION, WRONG_VERSION_ERROR, ConnectionOptions
from thinkingbox.episode.mcp.client.protocol_versions import McpClient
from thinkingbox.episode.mcp.client.rpc import RpcClient, RpcError
from thinkingbox.episode.mcp.client.server_requests import FillForm, ServerRequests
from thinkingbox.episode.mcp.client.tool_listing import ListedTool, read_tools
from thinkingbox.episode.mcp.client.tool_results import read_result
from thinkingbox.episode.mcp.task_groups import in_own_task

TOOLS_CHANGED = (
    "The server's tools changed after the task was built, or during a trial. The agent kept those that the server "
    "listed at first."
)
_MAX_PAGES = 100


class Connection:
    """Lists and calls a server's tools. A timeout or a broken transport raises `ServerError`."""

    def __init__(self, server_output: Callable[[], str], options: ConnectionOptions) -> None:
        self._server_output, self._options = server_output, options
        self.warnings: set[str] = set()
        """Warnings about the server. None includes text that differs between trials, so a run shows each once."""
        self.instructions = ""
        self.listed: dict[str, ListedTool] = {}
        """The tools, as the server last listed them."""
        self._server_requests = ServerRequests(options, self.warnings)
        self._rpc = RpcClient(self._handle, self.warnings)
        self._client = McpClient(self._rpc, self._handle, self._server_requests.capabilities)
        self._list_is_stale = False
        self._closed: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()

    async def tools(self) -> list[ToolSpec]:
        """Fetch the server's tools, following its pagination."""
        entries: list[Any] = []
        params: Json = {}
        cursors = []
        self._list_is_stale = False
        for _ in range(_MAX_PAGES):
            page = await self._answer(partial(self._client.request, "tools/list", params), "the list of tools")
            if isinstance(page.get("tools"), list):
                entries += page["tools"]
            params = {"cursor": page.get("nextCursor")}
            if not params["cursor"] or params in cursors:
                break
            cursors.append(params)
        earlier = self.listed
        self.listed = read_tools(self._options.mask_folder(entries), self.warnings)
        if earlier and earlier != self.listed:
            self.warnings.add(TOOLS_CHANGED)
        return [tool.spec for tool in self.listed.values()]

    async def call(
        self, tool: str, arguments: Json, seconds: float | None = None, fill_form: FillForm | None = None
    ) -> ToolResult:
        listed = self.listed.get(tool)
        schema = listed.spec.input_schema if listed else None
        output_schema = listed.output_schema if listed else None
        self._server_requests.begin_call(fill_form)
        request = partial(self._client.call, tool, self._options.unmask_folder(arguments), schema)
        try:
            result = await self._answer(request, f"the call of {tool}", seconds)
        except ServerError as fault:
            refusal = fault.__context__
            if not isinstance(refusal, RpcError):
                raise
            # Many servers reject a call with a JSON-RPC error, but the SDK also raises one when the server has died.
            try:
                await self.tools()
            except ServerError:
                raise fault from None
            if str(refusal) == WRONG_VERSION_ERROR:
                self._warn_of_result(
                    tool, f"was refused by the server's own SDK. Try `protocol: {STATELESS_VERSION}` under `server`."
                )
            result = {"content": [{"type": "text", "text": str(refusal)}], "isError": True}
        questions = self._server_requests.record
        self._server_requests.begin_call(None)
        if self._list_is_stale:
            await self.tools()
        answer = read_result(self._options.mask_folder(result), output_schema, partial(self._warn_of_result, tool))
        return answer.model_copy(update={"questions": questions})

    def _warn_of_result(self, tool: str, what: str) -> None:
        self.warnings.add(f"A result of {tool} {what}")

    def _handle(self, method: str, params: Json) -> Json:
        if method == "notifications/tools/list_changed":
            self._list_is_stale = True
        return self._server_requests.answer(method, params)

    async def _start(self) -> None:
        about = await self._answer(partial(self._client.start, self._options.protocol), "its start", START_TIMEOUT)
        instructions = self._options.mask_folder(str(about.get("instructions") or "")).strip()
        self.instructions = without_secrets(instructions, self._options.secrets, SHORTEST_SECRET_IN_A_PROMPT)
        await self.tools()

    async def _answer(self, ask: Callable[[], Awaitable[Json]], what: str, seconds: float | None = None) -> Json:
        """Return the result of `ask()`, or raise a `ServerError` whose message names the request as `what`."""
        seconds = seconds or CALL_TIMEOUT
        cause = None
        if not self._closed.done():
            request = asyncio.ensure_future(ask())
            either: list[asyncio.Future[Any]] = [request, self._closed]
            try:
                await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            finally:
                answered = not request.cancel()
            if answered:
                cause = request.exception()
                if not cause:
                    return request.result()
            elif not self._closed.done():
                raise self._fault(f"The server took over {seconds:g} seconds for {what}.")
        cause = cause or self._closed.result()
        error = _innermost(cause)
        if isinstance(error, InputError):
            raise error
        words = (str(error) or type(error).__name__).rstrip(".")
        advice = connection_advice(self._options.url, error) if self._options.url and error else ""
        fault = self._fault(f"The server failed during {what}: {words}. {advice}".strip())
        fault.__context__ = cause
        raise fault from None  # A traceback would show the cause without its secrets redacted.

    def _fault(self, what: str) -> ServerError:
        message = f"{what} {self._server_output()}".strip()
        return ServerError(without_secrets(message, self._options.secrets, SHORTEST_SECRET_IN_AN_ERROR))

    @asynccontextmanager
    async def _open(self, transport: AbstractAsyncContextManager[Any]) -> AsyncIterator[None]:
        """Open the transport. Its error is kept for the next request, whose message can say what was being done."""
        failure = None
        has_opened = False
        try:
            async with self._rpc.open(transport):
                has_opened = True
                yield
        except Exception as error:
            failure = error
        self._closed.set_result(failure)
        if not has_opened:
            yield


def _innermost(error: BaseException | None) -> BaseException | None:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


@asynccontextmanager
async def connected(
    transport: AbstractAsyncContextManager[Any],
    server_output: Callable[[], str] = str,
    options: ConnectionOptions | None = None,
) -> AsyncIterator[Connection]:
    """Connect to a server. `server_output` returns what it last printed or answered, for error messages."""
    connection = Connection(server_output, options or ConnectionOptions())
    async with in_own_task(connection._open(transport)):
        await connection._start()
        yield connection
