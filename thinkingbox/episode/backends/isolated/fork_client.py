"""Starts each trial's server as a process, through `fork_server`."""

import asyncio
import os
import signal
import socket
import subprocess
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

from thinkingbox.episode.backends.isolated import fork_server
from thinkingbox.episode.backends.isolated.backend import Peer


class _Fork:
    def __init__(self, channel: socket.socket, leash: socket.socket) -> None:
        self.channel, self._leash = channel, leash
        self._ending: asyncio.Task[str] | None = None
        leash.setblocking(False)

    async def stop(self) -> str:
        self._ending = self._ending or asyncio.create_task(self._stop())
        return await asyncio.shield(self._ending)

    async def _stop(self) -> str:
        with suppress(OSError, ValueError):
            self._leash.shutdown(socket.SHUT_WR)
            code = int(await asyncio.get_running_loop().sock_recv(self._leash, 16))
            return f"exited with status {code}." if code >= 0 else f"was ended by {signal.Signals(-code).name}."
        return "was lost with the process that started it."


class Forks:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str], output: int = 2) -> None:
        """`command` runs `fork_server`. What it and its children print goes to the descriptor `output`."""
        self._command, self._environment, self._output = command, environment, output
        self._launching = threading.Lock()
        self._control: socket.socket | None = None
        self._process: subprocess.Popen[bytes] | None = None

    @asynccontextmanager
    async def start(self, server: str) -> AsyncIterator[Peer]:
        request = server.encode().ljust(fork_server.REQUEST_SIZE)
        (channel, their_channel), (leash, their_leash) = socket.socketpair(), socket.socketpair()
        with channel, leash:
            with their_channel, their_leash:
                await self._send(request, [their_channel.fileno(), their_leash.fileno()])
            fork = _Fork(channel, leash)
            try:
                yield fork
            finally:
                await fork.stop()

    def close(self) -> None:
        if self._control and self._process:
            self._control.close()
            with suppress(OSError):  # It has not been waited for, so its id is still its own.
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._control = self._process = None

    async def _send(self, request: bytes, descriptors: list[int]) -> None:
        while True:
            new = self._control is None
            try:
                with self._launching:
                    socket.send_fds(self._control or self._launch(), [request], descriptors)
                return
            except BlockingIOError:
                await asyncio.sleep(0.05)
            except ConnectionError:
                self.close()
                if new:
                    raise

    def _launch(self) -> socket.socket:
        control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                self._command,
                stdin=theirs.fileno(),
                stdout=self._output,
                stderr=self._output,
                env=self._environment,
                start_new_session=True,
            )
        control.setblocking(False)
        self._control = control
        return control
