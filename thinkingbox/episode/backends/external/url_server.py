"""What the stores behind a URL share: connecting to the server, taking turns at it, and the final reading."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from http import HTTPStatus
from itertools import cycle
from typing import Protocol

from filelock import FileLock, Timeout

from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.records.serialization import digest
from thinkingbox.episode.backends.external.connection import connected
from thinkingbox.episode.backends.external.rest.connection import RestConnection
from thinkingbox.episode.backends.external.snapshots import State
from thinkingbox.episode.backends.external.stdio_server import NOW, with_now
from thinkingbox.episode.backends.external.store_interface import StoreSession
from thinkingbox.episode.backends.external.tool_connection import ToolConnection
from thinkingbox.episode.mcp.client.options import ConnectionOptions
from thinkingbox.episode.mcp.sdk_versions import http_transport
from thinkingbox.episode.server_queue import queueing

SECONDS_BETWEEN_TRIES = 0.02
_MAX_FINAL_READS = 50


class Connect(Protocol):
    """Opens a connection to the server at a URL, which is an MCP server or a REST API."""

    def __call__(
        self, url: str, headers: Mapping[str, str], options: ConnectionOptions
    ) -> AbstractAsyncContextManager[ToolConnection]: ...


def connect_over_mcp(
    url: str, headers: Mapping[str, str], options: ConnectionOptions
) -> AbstractAsyncContextManager[ToolConnection]:
    refusal = ""

    def on_status(status: int, name: str) -> None:
        nonlocal refusal
        refusal = ""
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            refusal = f"It answered HTTP {status} {name}".strip() + "."

    return connected(http_transport(url, headers, on_status), lambda: refusal, options)


@dataclass(frozen=True)
class UrlServer:
    """A server that the user has started, at one or more URLs. Each URL has its own store."""

    urls: Sequence[str]
    headers: Mapping[str, str]
    options: ConnectionOptions
    connect: Connect

    @property
    def is_told_the_time(self) -> bool:
        return any(NOW in value for value in self.headers.values())

    @asynccontextmanager
    async def free_url(self) -> AsyncIterator[str]:
        """Lock and yield a URL that no other trial is using, in any of this user's runs or processes."""
        folder = cache_root() / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        with queueing():
            for url in cycle(self.urls):
                lock = FileLock(folder / digest(url), thread_local=False)
                with suppress(Timeout):
                    lock.acquire(blocking=False)
                    break
                await asyncio.sleep(SECONDS_BETWEEN_TRIES)
        try:
            yield url
        finally:
            lock.release()

    @asynccontextmanager
    async def session(
        self, url: str, protocol: str | None, now: datetime | None, read: Callable[[], Awaitable[State]], pause: float
    ) -> AsyncIterator[StoreSession]:
        """Connect to the server at one URL, whose store `read` reads."""
        latest: State = {}

        async def read_state() -> State:
            nonlocal latest
            latest = await read()
            return latest

        async def close_and_read() -> State:
            await client.aclose()
            for _ in range(_MAX_FINAL_READS):
                earlier = latest
                if await read_state() == earlier:
                    break
                await asyncio.sleep(pause)  # A store that changed without a call may still be changing.
            return latest

        async def is_unchanged() -> bool:
            return await read() == latest

        async with AsyncExitStack() as client:
            options = replace(self.options.with_default_protocol(protocol), url=url)
            headers = {name: with_now(value, now) for name, value in self.headers.items()}
            connection = await client.enter_async_context(self.connect(url, headers, options))
            if isinstance(connection, RestConnection):
                connection.is_unchanged = is_unchanged
            yield StoreSession(connection, read_state, close_and_read)
