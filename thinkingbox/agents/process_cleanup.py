"""Kills a command and everything that it has started."""

import os
import signal
import sys
from contextlib import suppress

import psutil


def kill_process_tree(leader: int, *, running: bool) -> None:
    """Kill a process, its descendants and its group. After it has exited its id may be reused, so only the group is."""
    family: list[psutil.Process] = []
    if running:
        with suppress(psutil.Error):
            family = [psutil.Process(leader), *psutil.Process(leader).children(recursive=True)]
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.kill()


def start_time_of(pid: int) -> float:
    """Return when a process began, or when this one did if the other is already gone."""
    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return psutil.Process().create_time()


def kill_daemons(variable: str, value: str, since: float) -> None:
    """Kill the processes that left a command's tree and group. They began `since` it did, and still have its variable."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.create_time() >= since and _has_variable(process, variable, value):
                process.kill()


def _has_variable(process: psutil.Process, variable: str, value: str) -> bool:
    if sys.platform != "linux":
        return process.environ().get(variable) == value
    # Every trial looks at the processes of every other, and psutil's parsing would be most of the cost.
    with open(f"/proc/{process.pid}/environ", "rb", buffering=0) as file:  # noqa: PTH123
        return os.fsencode(f"{variable}={value}") in file.read().split(b"\0")
