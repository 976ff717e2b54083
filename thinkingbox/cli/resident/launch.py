"""Takes an action that no resident process has taken, and starts one for the actions that follow."""

import os
import socket
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

from thinkingbox.base.processes import python_command
from thinkingbox.base.terminal.output import EXIT_BAD_INPUT, print_note
from thinkingbox.base.terminal.streams import guarded
from thinkingbox.cli.main import run
from thinkingbox.cli.play_arguments import PlayArguments
from thinkingbox.runner.interactive.player import Player

_IDLE_VARIABLE = "THINKINGBOX_PLAY_IDLE"
_DEFAULT_IDLE_SECONDS = "300"


def act_and_launch(arguments: PlayArguments, path: Path | None, environment: str) -> int:
    """Take the action in this process, and return the exit status. `environment` is the digest that the client sends."""
    sys.stderr = guarded(sys.stderr)
    idle_seconds = os.environ.get(_IDLE_VARIABLE) or _DEFAULT_IDLE_SECONDS
    if not idle_seconds.isdecimal():
        print_note(f"error: {_IDLE_VARIABLE} must be a whole number of seconds, and is {idle_seconds!r}.")
        return EXIT_BAD_INPUT
    with Player() as player:
        status = run(["play", *arguments.given], player)
        if path and player.holds_episode and int(idle_seconds):
            with suppress(OSError):  # The next command then replays the attempt, as this one did.
                _launch(path, arguments.run.resolve(), environment, idle_seconds)
    return status


def _launch(path: Path, folder: Path, environment: str, idle_seconds: str) -> None:
    """Start a resident process on a socket that already listens, so that the next command can wait for it there."""
    with socket.socket(socket.AF_UNIX) as listener:
        path.unlink(missing_ok=True)  # An earlier process exits when it sees that its socket is gone.
        listener.bind(str(path))
        path.chmod(0o600)
        listener.listen()
        settings = [listener.fileno(), path.stat().st_ino, folder, environment, idle_seconds, time.time_ns()]
        command, variables = python_command("thinkingbox.cli.resident.server", *map(str, settings))
        with warnings.catch_warnings(action="ignore", category=ResourceWarning):  # It is meant to outlive this process.
            subprocess.Popen(
                command,
                env=variables,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
