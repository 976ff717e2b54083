"""Serves many MCP servers on one port over streamable HTTP, each at an address that cannot be guessed."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import uvicorn
from mcp.server.streamable_http_manager import RequestBodyLimitMiddleware, StreamableHTTPSessionManager
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from thinkingbox.base.listening import LOOPBACK, listen, refuse_cross_site_requests, url_of
from thinkingbox.episode.mcp.direct_calls import answering_calls
from thinkingbox.episode.mcp.sdk_versions import ToolServer
from thinkingbox.episode.mcp.task_groups import in_own_task


class Gateway:
    """An ASGI app that routes each request by the secret first segment of its path."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self.port = host, port
        self._mounts: dict[str, ASGIApp] = {}
        self._routes: dict[str, ASGIApp] = {}

    @asynccontextmanager
    async def route(self, server: ToolServer) -> AsyncIterator[str]:
        """Serve an MCP server at a new URL until the block ends."""
        path = f"/{secrets.token_urlsafe(24)}/mcp"
        manager = StreamableHTTPSessionManager(server.sdk, json_response=True, stateless=True)
        app = answering_calls(server, manager.handle_request)
        async with in_own_task(manager.run()):
            self._routes[path] = RequestBodyLimitMiddleware(app, manager.max_request_body_size)
            try:
                yield url_of(self._host, self.port) + path
            finally:
                del self._routes[path]

    @contextmanager
    def mount(self, app: ASGIApp) -> Iterator[str]:
        """Serve an ASGI app under a new base URL until the block ends."""
        root = secrets.token_urlsafe(24)
        self._mounts[root] = app
        try:
            yield f"{url_of(self._host, self.port)}/{root}"
        finally:
            del self._mounts[root]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        root = scope["path"][1:].partition("/")[0]
        if root in self._mounts:
            await self._mounts[root]({**scope, "root_path": f"/{root}"}, receive, send)
            return
        route = self._routes.get(scope["path"].removesuffix("/"))
        if route is None:
            refusal = PlainTextResponse("There is no trial at this address. It may have ended.", 404)
        elif scope["method"] != "POST":
            refusal = PlainTextResponse("This server keeps no sessions and sends no events.", 405, {"Allow": "POST"})
        else:
            await route(scope, receive, send)
            return
        await refusal(scope, receive, send)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Install no signal handlers, because the caller handles Ctrl-C."""
        yield


@asynccontextmanager
async def open_gateway(host: str = LOOPBACK, port: int = 0) -> AsyncIterator[Gateway]:
    with listen(host, port) as listener:
        gateway = Gateway(host, listener.getsockname()[1])
        quiet: dict[str, Any] = {"log_config": None, "access_log": False, "lifespan": "off", "ws": "none"}
        quiet |= {"proxy_headers": False, "server_header": False, "date_header": False}
        app = refuse_cross_site_requests(gateway, host)
        # The keep-alive is long because an agent may think for minutes between two calls on one connection.
        server = _Server(uvicorn.Config(app, timeout_keep_alive=3600, timeout_graceful_shutdown=1, **quiet))
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield gateway
        finally:
            server.should_exit = True
            await serving
