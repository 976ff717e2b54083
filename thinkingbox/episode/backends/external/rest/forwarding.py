"""A trial's own address for an agent that calls the REST API itself. Each request is forwarded and recorded.

The address is served from a thread of its own. An `async` agent may well make a blocking request, which stops the
episode's event loop until it is answered. So a request is finished without the episode, which collects it later.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus

import httpx2
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from thinkingbox.base.async_bridge import run_in_background
from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.rest.connection import RestConnection
from thinkingbox.episode.backends.external.rest.recorded_calls import call_of
from thinkingbox.episode.backends.external.rest.requests import climbs_out
from thinkingbox.episode.backends.external.snapshots import State
from thinkingbox.episode.conversation import ENDED
from thinkingbox.episode.mcp.http_gateway import open_gateway

_OF_ONE_HOP = {"connection", "content-length", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
_NOT_SENT_ON = _OF_ONE_HOP | {"accept-encoding", "expect", "host", "proxy-authorization"}
_NOT_SENT_BACK = _OF_ONE_HOP | {"content-encoding", "date", "server"}


@dataclass(frozen=True)
class ForwardedRequest:
    tool: str
    arguments: Json
    result: ToolResult
    state: State | None = None
    """The store after the request."""
    fault: Exception | None = None
    """The outage that kept the request from being answered."""


class Forwarder:
    """An ASGI app that sends requests to the test server, one at a time, with the suite's headers."""

    def __init__(
        self,
        connection: RestConnection,
        read_state: Callable[[], Awaitable[State]],
        is_over: Callable[[], bool],
        on_request: Callable[[], None],
    ) -> None:
        self._connection, self._read_state, self._is_over = connection, read_state, is_over
        self._on_request, self._loop = on_request, asyncio.get_running_loop()
        self._turn = asyncio.Lock()
        self._is_closed = False
        self.finished: deque[ForwardedRequest] = deque()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Yield the address. When the block ends, no request is under way."""
        stack = AsyncExitStack()

        async def start() -> str:
            self._client = await stack.enter_async_context(self._connection.new_client())
            gateway = await stack.enter_async_context(open_gateway())
            return stack.enter_context(gateway.mount(self))

        async def stop() -> None:
            await self._close()
            await stack.aclose()

        try:
            yield await asyncio.wrap_future(run_in_background(start()))
        finally:
            await asyncio.shield(asyncio.wrap_future(run_in_background(stop())))

    async def close(self) -> None:
        """Refuse further requests, and wait for the one that is under way."""
        await asyncio.wrap_future(run_in_background(self._close()))

    async def _close(self) -> None:
        self._is_closed = True
        async with self._turn:
            pass

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        incoming = Request(scope, receive)
        content = await incoming.body()
        async with self._turn:
            response = await self._answer(incoming, content)
        await response(scope, receive, send)

    async def _answer(self, incoming: Request, content: bytes) -> Response:
        connection = self._connection
        if self._is_closed or self._is_over():
            return PlainTextResponse(ENDED, HTTPStatus.GONE)
        path = self._path_of(incoming)
        if climbs_out(path):
            return PlainTextResponse("A path may not hold . or .. between slashes.", HTTPStatus.BAD_REQUEST)
        headers = httpx2.Headers([pair for pair in incoming.headers.raw if pair[0].decode() not in _NOT_SENT_ON])
        headers.update(connection.headers)
        query = incoming.scope["query_string"].decode("latin-1")
        address = connection.url + path + (f"?{query}" if query else "")
        request = httpx2.Request(incoming.method, address, headers=headers, content=content)
        tool, arguments = call_of(connection.api, path, request)
        try:
            answer = await connection.send(self._client, request, f"the call of {tool}")
            self._finish(
                ForwardedRequest(tool, arguments, connection.result_of(answer, tool), await self._read_state())
            )
        except (ServerError, InputError) as fault:
            self._finish(ForwardedRequest(tool, arguments, ToolResult(text=ENDED, error=True), fault=fault))
            return PlainTextResponse(str(fault), HTTPStatus.BAD_GATEWAY)
        response = Response(answer.content, answer.status_code)
        # The agent's client would follow a redirect that leaves the test server.
        dropped = _NOT_SENT_BACK | ({"location"} if answer.next_request else set())
        response.raw_headers += [pair for pair in answer.headers.raw if pair[0].decode().lower() not in dropped]
        return response

    def _path_of(self, incoming: Request) -> str:
        """Return the request's path from the suite's `url` on. An agent may or may not add that URL's own path."""
        connection = self._connection
        path: str = "/" + "".join(incoming.scope["raw_path"].decode("latin-1").split("/", 2)[2:])
        base_path = httpx2.URL(connection.url).raw_path.decode().rstrip("/")
        if path.startswith(f"{base_path}/") and not connection.api.match(incoming.method, path):
            return path.removeprefix(base_path)
        return path

    def _finish(self, request: ForwardedRequest) -> None:
        self.finished.append(request)
        with suppress(RuntimeError):  # The episode's loop has closed.
            self._loop.call_soon_threadsafe(self._on_request)
