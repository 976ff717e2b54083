"""`thinkingbox tasks` as a whole process, with every task cached. The five tasks are one from each domain.

The tasks are built first, in the usual cache, if they are not there yet.
"""

from pathlib import Path

from benchmarks.speed import Comparison, command_seconds, interleaved

TITLE = "Listing 500 cached tasks, against 5"
GOAL = 2


def measure(scratch: Path) -> Comparison:
    command_seconds("tasks")
    return interleaved(lambda: command_seconds("tasks"), lambda: command_seconds("tasks", "-n", 5))
