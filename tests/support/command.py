import json
import sys
from dataclasses import dataclass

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
