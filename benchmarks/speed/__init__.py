"""The shape of a row of the speed table, and the clocks that rows share.

Each module in this package is one row. It has a `TITLE`, a `GOAL`, which is the highest ratio that passes, and a function
`measure(scratch: Path) -> Comparison`. That runs in a new process, and may write anything in the empty folder `scratch`.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Comparison:
    """The seconds that a row's subject takes, and those of what it is compared with."""

    measured: float
    baseline: float

    @property
    def ratio(self) -> float:
        return self.measured / self.baseline


def interleaved(measured: Callable[[], float], baseline: Callable[[], float], rounds: int = 3) -> Comparison:
    """Run the two sides in turn, since a machine's speed drifts, and compare the medians of the seconds that they return."""
    taken = [(measured(), baseline()) for _ in range(rounds)]
    return Comparison(*map(median, zip(*taken, strict=True)))


def cpu_seconds(work: Callable[[], object]) -> float:
    """Return the CPU time of `work`, with that of the child processes that it waited for."""

    def spent() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began = spent()
    work()
    return spent() - began


def command_seconds(*arguments: object) -> float:
    """Return the CPU time of a `thinkingbox` command as a whole process. Raise an error if it fails."""

    def run() -> None:
        command = [sys.executable, "-m", "thinkingbox", *map(str, arguments)]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        if finished.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{finished.stderr}")

    return cpu_seconds(run)
