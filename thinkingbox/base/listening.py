"""Opens a port to serve on, and keeps web pages in the user's browser from calling it."""

import ipaddress
import socket
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from thinkingbox.base.errors import InputError

LOOPBACK = "127.0.0.1"
_KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPINTVL": 20, "TCP_KEEPCNT": 3}
"""These drop a peer whose machine is gone within two minutes.

A busy peer stays, since its kernel answers the probes.
"""


def listen(host: str, port: int) -> socket.socket:
    if not host:
        raise InputError("--host is empty.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEPALIVE.items():
        if hasattr(socket, name):
            listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return listener


def url_of(host: str, port: int) -> str:
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def is_local(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def refuse_cross_site_requests(app: ASGIApp, host: str) -> ASGIApp:
    """Wrap an app so that it refuses requests from other sites' pages.

    `host` is the address that the server listens on.
    """

    @lru_cache(maxsize=16)
    def is_ours(name: str) -> bool:
        # A page that rebinds its own name to this machine still sends that name. It cannot send a bare address.
        return is_local(name) or name == host.lower() or (not is_local(host) and bool(_address(name)))

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        handler = app
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if not is_ours(_host_of(headers.get("host", ""))):
                handler = PlainTextResponse("The Host header does not name this server.", 421)
            elif "origin" in headers and not is_local(_host_of(headers["origin"].partition("://")[2])):
                handler = PlainTextResponse("Pages from other sites may not call this server.", 403)
        await handler(scope, receive, send)

    return guarded


def _host_of(authority: str) -> str:
    return (authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]).lower()


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
