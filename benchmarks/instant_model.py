"""A model endpoint on loopback that streams its answer at once, in a process of its own so that its CPU is not counted."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from multiprocessing.connection import Connection

from tests.support import streams, wires
from thinkingbox.base.processes import become_worker, raise_open_file_limit, spawn_context
from thinkingbox.base.records.solution import Step

Scripts = Mapping[str, Sequence[Step]]
"""The steps for each opening message. After the last step, the model ends the conversation."""
Responder = Callable[[bytes], Awaitable[bytes]]
"""Returns the whole HTTP response to a request's body."""
CHARACTERS_A_TOKEN = 4
_HANG_UP = Step(tool="end_conversation")


def streamed(wire: str, answer: wires.Answer) -> bytes:
    """Return an HTTP response with an event for each token, and a chunk for each event, as a real server sends."""
    return chunked(map(streams.encoded, events_of(wire, answer)), "text/event-stream")


def events_of(wire: str, answer: wires.Answer) -> list[tuple[str | None, object]]:
    events: list[tuple[str | None, object]] = streams.events(wire, getattr(wires, wire)(answer), CHARACTERS_A_TOKEN)
    return events


def chunked(parts: Iterable[bytes], content_type: str) -> bytes:
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nTransfer-Encoding: chunked\r\n\r\n".encode()
    return head + b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in parts) + b"0\r\n\r\n"


class _Solver:
    def __init__(self, scripts: Scripts, crowd: int) -> None:
        self._scripts = scripts
        self._crowd = crowd
        self._everyone: asyncio.Barrier | None = None

    async def __call__(self, body: bytes) -> bytes:
        messages = json.loads(body)["messages"]
        steps = self._scripts[messages[1]["content"]]
        done = sum(message["role"] == "assistant" for message in messages)
        if done == len(steps):
            if self._everyone is None:
                self._everyone = asyncio.Barrier(self._crowd)
            await self._everyone.wait()
        step = steps[done] if done < len(steps) else _HANG_UP
        return _step(step.say, step.tool, json.dumps(step.arguments), done, len(body) // CHARACTERS_A_TOKEN)


@lru_cache(maxsize=4096)
def _step(text: str | None, tool: str | None, arguments: str, number: int, prompt_tokens: int) -> bytes:
    calls = [(f"call{number}", tool, arguments)] if tool else []
    return streamed("chat", wires.Answer(text or None, calls, tokens=(prompt_tokens, 0, 30)))


def _serve(pipe: Connection, respond: Responder) -> None:
    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                size = int(re.findall(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[0])
                writer.write(await respond(await reader.readexactly(size)))

    async def main() -> None:
        server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=4096)
        pipe.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    become_worker()
    raise_open_file_limit()
    asyncio.run(main())


@contextmanager
def serving(respond: Responder) -> Iterator[str]:
    """Start a server that answers with `respond`, and yield its base URL."""
    ours, theirs = spawn_context().Pipe()
    process = spawn_context().Process(target=_serve, args=(theirs, respond))
    process.start()
    try:
        yield f"http://127.0.0.1:{ours.recv()}/v1"
    finally:
        process.kill()
        process.join()


def instant_model(scripts: Scripts, crowd: int = 1) -> AbstractContextManager[str]:
    """Serve `/chat/completions`. A conversation waits at its end until `crowd` conversations are there."""
    return serving(_Solver(scripts, crowd))
