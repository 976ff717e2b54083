"""Starts each trial's server as a process, by sending a request to `fork_server`."""

import asyncio
import os
import signal
import socket
import subprocess
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from types import ModuleType

from thinkingbox.episode.backends.isolated import fork_server
from thinkingbox.episode.backends.isolated.backend import ServerProcess

_BOOT = (
    "import sys; sys.path = list(filter(None, sys.path)); "  # A file in the working folder must not replace a module.
    "import runpy; runpy.run_path(sys.argv[1])['main'](runpy.run_path(sys.argv[2])['prepare'])"
)


def arguments_to_serve(module: ModuleType) -> list[str]:
    """Return the arguments with which any Python runs `fork_server` and a module's `prepare`, without thinkingbox."""
    return ["-c", _BOOT, fork_server.__file__, str(module.__file__)]


class _ForkedServer:
    def __init__(self, channel: socket.socket, lifeline: socket.socket) -> None:
        self.channel = channel
        self._lifeline = lifeline
        self._ending: asyncio.Task[str] | None = None
        lifeline.setblocking(False)

    async def stop(self) -> str:
        if self._ending is None:
            self._ending = asyncio.create_task(self._stop())
        return await asyncio.shield(self._ending)

    async def _stop(self) -> str:
        with suppress(OSError, ValueError):
            self._lifeline.shutdown(socket.SHUT_WR)
            code = int(await asyncio.get_running_loop().sock_recv(self._lifeline, 16))
            return f"exited with status {code}." if code >= 0 else f"was ended by {signal.Signals(-code).name}."
        return "was lost with the process that started it."


class ForkClient:
    """Launches `fork_server` with `command` on first use. It and its children print to the descriptor `output`."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], output: int = 2) -> None:
        self._command, self._environment, self._output = command, environment, output
        self._launching = threading.Lock()
        self._control: socket.socket | None = None
        self._process: subprocess.Popen[bytes] | None = None

    @asynccontextmanager
    async def start(self, server: str) -> AsyncIterator[ServerProcess]:
        request = server.encode().ljust(fork_server.REQUEST_SIZE)
        channel, their_channel = socket.socketpair()
        lifeline, their_lifeline = socket.socketpair()
        with channel, lifeline:
            with their_channel, their_lifeline:
                await self._send(request, [their_channel.fileno(), their_lifeline.fileno()])
            fork = _ForkedServer(channel, lifeline)
            try:
                yield fork
            finally:
                await fork.stop()

    def close(self) -> None:
        if self._control and self._process:
            self._control.close()
            with suppress(OSError):  # The process has not been reaped, so its id cannot have been reused.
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
