"""Multiplexes TCP connections over one stream.

Run as a program, it accepts connections on a loopback port and carries them over stdin and stdout. That is how an
agent's container reaches its trial without any network. This file's text is passed as a container's command, so
it uses only the standard library.
"""

import asyncio
import itertools
import struct
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

PORT = 8700
MAX_CONNECTIONS = 32
_HEADER = struct.Struct(">LL")
"""A connection's number, and the size of the data that follows. A size of 0 means that the connection has closed."""
_CHUNK = 2**16

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Tunnel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._open: dict[int, asyncio.StreamWriter] = {}
        self._pumps: set[asyncio.Task[None]] = set()

    def adopt(self, number: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Carry a local connection through the tunnel under this number."""
        if len(self._open) >= MAX_CONNECTIONS:
            writer.close()
            self._writer.write(_HEADER.pack(number, 0))
            return
        self._open[number] = writer
        pump = asyncio.create_task(self._pump(number, reader, writer))
        self._pumps.add(pump)
        pump.add_done_callback(self._pumps.discard)

    async def run(self, connect: Callable[[], Awaitable[Connection]] | None = None) -> None:
        """Deliver incoming data until the stream ends. `connect`, if given, opens a connection for each new number."""
        known: set[int] = set()
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    number, size = _HEADER.unpack(await self._reader.readexactly(_HEADER.size))
                    data = await self._reader.readexactly(min(size, _CHUNK))
                    if connect and data and number not in known:
                        self.adopt(number, *await connect())
                        known.add(number)
                    await self._deliver(number, data)
        finally:
            for writer in self._open.values():
                writer.transport.abort()
            for pump in self._pumps:
                pump.cancel()

    async def _deliver(self, number: int, data: bytes) -> None:
        writer = self._open.get(number)
        if writer and not writer.is_closing():
            if not data:
                writer.close()
                return
            writer.write(data)
            with suppress(OSError):
                await writer.drain()

    async def _pump(self, number: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await reader.read(_CHUNK):
                self._writer.write(_HEADER.pack(number, len(data)) + data)
                await self._writer.drain()
        writer.close()
        del self._open[number]
        if not self._writer.is_closing():
            self._writer.write(_HEADER.pack(number, 0))


async def _relay() -> None:
    loop = asyncio.get_running_loop()
    incoming = asyncio.StreamReader()
    numbers = itertools.count(1)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(incoming), sys.stdin)
    pipe, flow = await loop.connect_write_pipe(lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sys.stdout)
    tunnel = Tunnel(incoming, asyncio.StreamWriter(pipe, flow, None, loop))
    await asyncio.start_server(lambda *connection: tunnel.adopt(next(numbers), *connection), "127.0.0.1", PORT)
    pipe.write(b"\n")  # This tells the other side that the port is open.
    await tunnel.run()


if __name__ == "__main__":
    asyncio.run(_relay())
