"""A confined command that is running. It is not our child, so its parent, in `namespaces`, tells us how it exits."""

import asyncio
import marshal
import os
import socket
from contextlib import AsyncExitStack
from typing import Any, cast

from thinkingbox.agents.confinement.namespaces import NUMBER, Request
from thinkingbox.episode.backends.isolated.fork_client import ForkClient

_READ_SIZE = 2**16


class ConfinedProcess:
    """Stands in for the transport of an asyncio subprocess, and calls its protocol in the same way."""

    def __init__(self, protocol: asyncio.SubprocessProtocol, stack: AsyncExitStack) -> None:
        """Closing `stack` closes the command's pipes, and ends its parent."""
        self._protocol = protocol
        self._stack = stack
        self._loop = asyncio.get_running_loop()
        self._pid = 0
        self._status: int | None = None
        self._open_outputs = 0

    def get_pid(self) -> int:
        return self._pid

    def get_returncode(self) -> int | None:
        return self._status

    async def start(self, forks: ForkClient, request: Request) -> None:
        parent = await self._stack.enter_async_context(forks.start("confine"))
        stdin, held_open = os.pipe()
        self._stack.callback(os.close, held_open)
        theirs = [stdin]
        try:
            theirs.append(self._open_output(1))
            theirs.append(self._open_output(2))
            socket.send_fds(parent.channel, [b"!"], theirs)
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        parent.channel.setblocking(False)
        await self._loop.sock_sendall(parent.channel, marshal.dumps(cast("Any", request)))
        parent.channel.shutdown(socket.SHUT_WR)
        self._pid = await self._next_number(parent.channel)
        waiting = asyncio.create_task(self._wait_for_exit(parent.channel))
        self._stack.push_async_callback(_cancel, waiting)

    async def _wait_for_exit(self, channel: socket.socket) -> None:
        try:
            self._status = await self._next_number(channel)
        finally:
            self._protocol.process_exited()

    async def _next_number(self, channel: socket.socket) -> int:
        sent = await self._loop.sock_recv(channel, NUMBER.size)
        if not sent:
            raise ConnectionError("The process that starts the agent's command was killed.")
        return int(NUMBER.unpack(sent)[0])

    def _open_output(self, number: int) -> int:
        """Open a pipe for stdout or stderr, and return the end to write to."""

        def read() -> None:
            data = os.read(ours, _READ_SIZE)
            if data:
                self._protocol.pipe_data_received(number, data)
                return
            self._loop.remove_reader(ours)
            self._open_outputs -= 1
            if not self._open_outputs:
                self._protocol.connection_lost(None)

        ours, theirs = os.pipe()
        self._stack.callback(os.close, ours)
        self._loop.add_reader(ours, read)
        self._stack.callback(self._loop.remove_reader, ours)
        self._open_outputs += 1
        return theirs


async def _cancel(task: "asyncio.Task[None]") -> None:
    """Cancel a task, or raise its error if it has failed."""
    task.cancel()
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
