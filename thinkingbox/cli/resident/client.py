"""Hands an action of `play` to the run's resident process. Each import here adds to the time of every action."""

import hashlib
import io
import json
import os
import socket
import sys
from pathlib import Path
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.processes import private_temp_dir
from thinkingbox.base.terminal.output import EXIT_BAD_INPUT, EXIT_FAILED, EXIT_INTERRUPTED, print_note
from thinkingbox.cli.play_arguments import PlayArguments

SECONDS_TO_WAIT = 60
"""How long either side waits for the other before an action has begun."""
_SHELL_VARIABLES = ("_", "OLDPWD", "PWD", "SHLVL")
"""The variables that a shell changes by itself from one command to the next."""


class Channel:
    """A connection that carries JSON values, one on each line."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def send(self, value: object) -> None:
        self._connection.sendall(json.dumps(value).encode() + b"\n")

    def receive(self, timeout: float | None = SECONDS_TO_WAIT) -> Any:
        """Return the next value. The sides take turns, so nothing can follow it."""
        self._connection.settimeout(timeout)
        with self._connection.makefile("rb") as stream:
            line = stream.readline()
        if not line.endswith(b"\n"):
            raise ConnectionResetError("The other side has gone.")
        return json.loads(line)


def socket_path(run: Path) -> Path | None:
    """Return where a run's resident process listens, or None if it can have none.

    The socket is not in the run's folder, whose path may be too long for one, and which others may be able to write.
    """
    if not hasattr(socket, "AF_UNIX"):
        return None
    try:
        return private_temp_dir() / f"play-{_digest(os.path.realpath(run))[:16]}"
    except (OSError, InputError):
        return None


def run_action(arguments: PlayArguments) -> int:
    """Take one action, in the resident process if there is one, and return the exit status."""
    path = socket_path(arguments.run)
    variables = {name: value for name, value in os.environ.items() if name not in _SHELL_VARIABLES}
    environment = _digest([sys.executable, sys.path, variables])
    try:
        text = ""
        if "-" in arguments.words and arguments.words[0] != "start":
            text = sys.stdin.read()
            sys.stdin = io.StringIO(text)
        answer = _ask_resident(path, environment, arguments, text) if path else None
        if answer:
            for stream, written in answer["output"]:
                print(written, end="", file=getattr(sys, stream), flush=True)
            return int(answer["status"])
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python fails to flush it again at exit.
        return EXIT_FAILED
    except (OSError, InputError) as error:
        print_note(f"error: {error}")
        return EXIT_BAD_INPUT
    from thinkingbox.cli.resident.launch import act_and_launch

    return act_and_launch(arguments, path, environment)


def _ask_resident(path: Path, environment: str, arguments: PlayArguments, text: str) -> Any:
    """Return the resident process's answer, or None if it has not been given the action."""
    try:
        connection = socket.socket(socket.AF_UNIX)
    except OSError:  # A sandbox may forbid sockets.
        return None
    with connection:
        channel = Channel(connection)
        try:
            connection.settimeout(SECONDS_TO_WAIT)
            connection.connect(str(path))
            channel.send(environment)
            channel.receive()
            channel.send({"arguments": arguments.given, "cwd": str(Path.cwd()), "stdin": text})
        except OSError:
            return None
        try:
            return channel.receive(timeout=None)
        except OSError:
            raise InputError(
                "The process that held the attempt was stopped during this action, which may or may not have been taken. "
                "The attempt goes on with the next command."
            ) from None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
