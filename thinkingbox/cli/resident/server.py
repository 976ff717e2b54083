"""The resident process. It runs each command that it is sent through the usual command line, with one `Player`."""

import io
import os
import select
import socket
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from thinkingbox.base.records.serialization import Json
from thinkingbox.base.store.run_files import holds_run
from thinkingbox.base.terminal.output import EXIT_FAILED
from thinkingbox.base.terminal.streams import guarded
from thinkingbox.cli.main import run
from thinkingbox.cli.resident.client import Channel
from thinkingbox.runner.interactive.player import Player

_SECONDS_BETWEEN_CHECKS = 0.5


@dataclass
class _Resident:
    listener: socket.socket
    socket_inode: int
    folder: Path
    environment: str
    """The digest of the interpreter and environment of the command that started this process."""
    idle_seconds: int
    started_ns: int

    def serve(self) -> None:
        """Answer one command at a time, for as long as there is an episode to keep."""
        self.listener.settimeout(_SECONDS_BETWEEN_CHECKS)
        last_used = time.monotonic()
        with Player() as player:
            try:
                while self._owns_socket() and holds_run(self.folder):
                    try:
                        connection, _ = self.listener.accept()
                    except TimeoutError:
                        if time.monotonic() - last_used > self.idle_seconds:
                            return
                        continue
                    with connection:
                        if not self._answer(connection, player):
                            return
                    last_used = time.monotonic()
            finally:
                if self._owns_socket():
                    Path(self.listener.getsockname()).unlink(missing_ok=True)
                self.listener.close()

    def _owns_socket(self) -> bool:
        try:
            return Path(self.listener.getsockname()).stat().st_ino == self.socket_inode
        except OSError:
            return False

    def _answer(self, connection: socket.socket, player: Player) -> bool:
        """Answer one command, and return whether to wait for another."""
        channel = Channel(connection)
        with suppress(OSError):  # A command that gives up while it waits for its turn changes nothing.
            if channel.receive() != self.environment or _code_changed_since(self.started_ns):
                return False
            channel.send(True)
            request = channel.receive()
            with _exiting_on_hangup(connection):
                answer = _run_captured(request, player)
            channel.send(answer)
        return player.holds_episode


class _Recorder(io.StringIO):
    """A stream that adds what it is given to a list, so that stdout and stderr keep their order."""

    def __init__(self, stream: str, output: list[tuple[str, str]]) -> None:
        super().__init__()
        self._stream = stream
        self._output = output

    def write(self, text: str) -> int:
        self._output.append((self._stream, text))
        return super().write(text)


def _run_captured(request: Json, player: Player) -> Json:
    output: list[tuple[str, str]] = []
    sys.stdin = io.StringIO(request["stdin"])
    with redirect_stdout(_Recorder("stdout", output)), redirect_stderr(guarded(_Recorder("stderr", output))):
        try:
            with chdir(request["cwd"]):
                status = run(["play", *request["arguments"]], player)
        except Exception:
            traceback.print_exc()
            status = EXIT_FAILED
    return {"output": output, "status": status}


@contextmanager
def _exiting_on_hangup(connection: socket.socket) -> Iterator[None]:
    """Exit at once if the command is stopped, so that Ctrl-C still ends a tool that never returns."""
    done = threading.Event()
    watched = connection.dup()

    def watch() -> None:
        with watched:
            select.select([watched], [], [])  # The command sends nothing more, so this returns when it has gone.
        if not done.is_set():
            os._exit(EXIT_FAILED)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _code_changed_since(moment_ns: int) -> bool:
    try:
        return any(file.stat().st_ctime_ns >= moment_ns for file in _code_files(len(sys.modules)))
    except OSError:
        return True


@lru_cache(maxsize=1)
def _code_files(module_count: int) -> set[Path]:
    """Return the file of each imported module, and the data in each package, such as a policy.

    `module_count` is only the cache's key.
    """
    names = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    modules = [Path(name) for name in names if isinstance(name, str)]
    packages = [file.parent for file in modules if file.name == "__init__.py"]
    data = [file for package in packages for file in package.iterdir() if file.suffix != ".py"]
    return {file for file in [*modules, *data] if file.is_file()}


if __name__ == "__main__":
    descriptor, inode, folder, environment, idle_seconds, started_ns = sys.argv[1:]
    listener = socket.socket(fileno=int(descriptor))
    _Resident(listener, int(inode), Path(folder), environment, int(idle_seconds), int(started_ns)).serve()
