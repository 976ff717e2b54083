import asyncio
import socket
from contextlib import asynccontextmanager, suppress
from itertools import count
from random import Random

from thinkingbox.episode.backends.isolated.tunnel import MAX_CONNECTIONS, Tunnel


async def echo(reader, writer):
    with suppress(ConnectionError):
        while (data := await reader.read(5000)) and data != b"bye":
            writer.write(data)
            await writer.drain()
    writer.close()


@asynccontextmanager
async def tunnel_to_an_echo():
    """Gives a way to connect through it."""
    ends = [await asyncio.open_connection(sock=end) for end in socket.socketpair()]
    (near, far), numbers, opened = [Tunnel(*end) for end in ends], count(1), []

    async def connect(server):
        opened.append(await asyncio.open_connection(*server.sockets[0].getsockname()))
        return opened[-1]

    async with (
        await asyncio.start_server(echo, "127.0.0.1", 0) as target,
        await asyncio.start_server(lambda *pair: near.adopt(next(numbers), *pair), "127.0.0.1", 0) as entrance,
    ):
        running = asyncio.gather(near.run(), far.run(lambda: connect(target)))
        yield lambda: connect(entrance)
        for _, writer in [*opened, *ends]:
            writer.close()
        await running
        await asyncio.sleep(0.05)


def test_connections_stay_apart_and_whole():
    async def talk(connect, seed):
        reader, writer = await connect()
        writer.write(data := Random(seed).randbytes(300_000))
        return await reader.readexactly(len(data)) == data

    async def main():
        async with tunnel_to_an_echo() as connect:
            return await asyncio.gather(*(talk(connect, seed) for seed in range(8)))

    assert asyncio.run(main()) == [True] * 8


def test_one_connection_too_many_is_closed_and_a_closed_one_frees_its_place():
    async def answer(pair, data):
        pair[1].write(data)
        with suppress(ConnectionError):
            return await pair[0].read(10)
        return b""

    async def main():
        async with tunnel_to_an_echo() as connect:
            kept = [await connect() for _ in range(MAX_CONNECTIONS)]
            assert [await answer(pair, b"hi") for pair in kept] == [b"hi"] * MAX_CONNECTIONS
            assert await answer(await connect(), b"hi") == b""
            assert await answer(kept[0], b"bye") == b""
            assert await answer(await connect(), b"hi") == b"hi"

    asyncio.run(main())
