import json
import shlex
import socket
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from thinkingbox.cli.main import run

THINKINGBOX = [sys.executable, "-m", "thinkingbox"]


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Command:
    """The command line, run in this process."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments, status=0):
        self._capture.readouterr()
        result = Result(run([str(argument) for argument in arguments]), *self._capture.readouterr())
        assert result.status == status, result
        return result


def python(*arguments):
    """Return a shell command that runs this interpreter with these arguments."""
    return shlex.join(map(str, [sys.executable, *arguments]))


def mcp_player(solutions):
    Path("steps.json").write_text(json.dumps(solutions))
    return python(Path(__file__).with_name("mcp_player.py"), "steps.json")


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def family_of(pid):
    return [child.pid for child in psutil.Process(pid).children(recursive=True)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(pause)
    return result
