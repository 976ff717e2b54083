"""A `/chat/completions` endpoint on loopback that answers at once, in a process of its own so that its CPU is not counted."""

import asyncio
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from thinkingbox.processes import allow_many_files, become_worker, context
from thinkingbox.records.data import Json
from thinkingbox.records.task import Step

Scripts = Mapping[str, Sequence[Step]]
"""The steps for each opening. After its last, the model ends the conversation."""
_HANG_UP = Step(tool="end_conversation")


def _answer(step: Step, number: int, size: int) -> bytes:
    call = {"id": f"call{number}", "function": {"name": step.tool, "arguments": json.dumps(step.arguments)}}
    message: Json = {"tool_calls": [{"type": "function", **call}]} if step.tool else {"content": step.say}
    choice = {"message": {"role": "assistant", **message}, "finish_reason": "tool_calls" if step.tool else "stop"}
    body = json.dumps({"choices": [choice], "usage": {"prompt_tokens": size // 4, "completion_tokens": 30}}).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)


def _serve(pipe: Connection, scripts: Scripts, crowd: int) -> None:
    async def main() -> None:
        everyone = asyncio.Barrier(crowd)

        async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    size = int(re.findall(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[0])
                    messages = json.loads(await reader.readexactly(size))["messages"]
                    steps, done = scripts[messages[1]["content"]], sum(m["role"] == "assistant" for m in messages)
                    if done == len(steps):
                        await everyone.wait()
                    writer.write(_answer(steps[done] if done < len(steps) else _HANG_UP, done, size))

        server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=4096)
        pipe.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    become_worker()
    allow_many_files()
    asyncio.run(main())


@contextmanager
def instant_model(scripts: Scripts, crowd: int = 1) -> Iterator[str]:
    """Its base URL. A conversation that is at its end waits until `crowd` are."""
    ours, theirs = context().Pipe()
    process = context().Process(target=_serve, args=(theirs, scripts, crowd))
    process.start()
    try:
        yield f"http://127.0.0.1:{ours.recv()}/v1"
    finally:
        process.kill()
        process.join()
