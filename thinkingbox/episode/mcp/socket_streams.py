"""MCP's stdio framing over a socket. The SDK's stdio client cannot be used, because it starts the server itself."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from mcp.shared.message import SessionMessage

from thinkingbox.episode.mcp.sdk_versions import from_line, to_line

_MAX_LINE_LENGTH = 64 * 2**20
_GONE = (OSError, ValueError, anyio.BrokenResourceError, anyio.ClosedResourceError)


@asynccontextmanager
async def message_streams(channel: socket.socket, greeting: bytes) -> AsyncIterator[tuple[Any, Any]]:
    """Yield the read and write streams for a `ClientSession`, after sending `greeting`.

    The read stream ends when the other side disconnects or sends something that is not a message.
    """
    reader, writer = await asyncio.open_connection(sock=channel.dup(), limit=_MAX_LINE_LENGTH)
    writer.write(greeting)
    deliver, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, collect = anyio.create_memory_object_stream[SessionMessage]()

    async def receive() -> None:
        with deliver, suppress(*_GONE):
            async for line in reader:
                await deliver.send(SessionMessage(from_line(line)))

    async def send() -> None:
        with collect, suppress(*_GONE):
            async for message in collect:
                writer.write(to_line(message.message))
                await writer.drain()

    pumps = [asyncio.create_task(receive()), asyncio.create_task(send())]
    with deliver, incoming, outgoing, collect:
        try:
            yield incoming, outgoing
        finally:
            writer.transport.abort()
            for pump in pumps:
                pump.cancel()
            await asyncio.gather(*pumps, writer.wait_closed(), return_exceptions=True)
