"""MCP servers over streamable HTTP. One port serves many, each at an address that cannot be guessed."""

import asyncio
import ipaddress
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from typing import Any

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from thinkingbox.errors import InputError
from thinkingbox.serving.holding import held

LOOPBACK = "127.0.0.1"


class Gateway:
    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        self._routes: dict[str, StreamableHTTPSessionManager] = {}

    @asynccontextmanager
    async def route(self, server: Any) -> AsyncIterator[str]:
        """Serve at a new address until the block ends."""
        path = f"/{secrets.token_urlsafe(24)}/mcp"
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with held(manager.run()):
            self._routes[path] = manager
            try:
                host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self._host, self._host)
                yield f"http://{f'[{host}]' if ':' in host else host}:{self._port}{path}"
            finally:
                del self._routes[path]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, manager = Headers(scope=scope), self._routes.get(scope["path"].removesuffix("/"))
        origin = headers.get("origin")
        if not self._is_ours(headers.get("host", "")):
            refusal = PlainTextResponse("The Host header does not name this server.", 421)
        elif origin is not None and not _is_local(_name_in(origin.partition("://")[2])):
            refusal = PlainTextResponse("Pages from other sites may not call this server.", 403)
        elif manager is None:
            refusal = PlainTextResponse("There is no trial at this address. It may have ended.", 404)
        elif scope["method"] != "POST":
            refusal = PlainTextResponse("This server keeps no sessions and sends no events.", 405, {"Allow": "POST"})
        else:
            await manager.handle_request(scope, receive, send)
            return
        await refusal(scope, receive, send)

    def _is_ours(self, host: str) -> bool:
        """A page that rebinds its own name to this machine still sends that name. It cannot send a bare address."""
        name = _name_in(host)
        return _is_local(name) or name == self._host.lower() or (not _is_local(self._host) and bool(_address(name)))


def _name_in(authority: str) -> str:
    return (authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]).lower()


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_local(name: str) -> bool:
    return address.is_loopback if (address := _address(name)) else name == "localhost"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl-C belongs to whoever runs the trials."""
        yield


@asynccontextmanager
async def open_gateway(host: str = LOOPBACK, port: int = 0) -> AsyncIterator[Gateway]:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    with closing(listener):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        gateway = Gateway(host, listener.getsockname()[1])
        # An agent may think for minutes between two calls on one connection.
        quiet: dict[str, Any] = {"log_config": None, "access_log": False, "lifespan": "off", "ws": "none"}
        server = _Server(uvicorn.Config(gateway, timeout_keep_alive=3600, timeout_graceful_shutdown=1, **quiet))
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield gateway
        finally:
            server.should_exit = True
            await serving
