"""Starts worker processes and child programs, and maps a function over workers."""

import multiprocessing
import os
import signal
import stat
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.context import SpawnContext
from pathlib import Path
from typing import TypeVar

from thinkingbox.base.errors import InputError
from thinkingbox.base.garbage_collection import collect_rarely
from thinkingbox.base.terminal.streams import guard_streams

A = TypeVar("A")
R = TypeVar("R")

MAX_OUTPUT_BYTES = 64_000
"""How many bytes are kept from the end of each output stream of a child program."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def raise_open_file_limit() -> None:
    """Raise the limit on open files. A running trial holds a few sockets, and the usual soft limit is 256 or 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        # macOS reports no hard limit, and yet refuses more than 10,240.
        most = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        if 0 <= soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def private_temp_dir() -> Path:
    """Return the folder for temporary files that an agent must not read, such as a trial's database.

    The folder is hidden from an agent that is a command.
    """
    if not hasattr(os, "getuid"):  # On Windows, each user has a temporary folder of their own.
        return Path(tempfile.gettempdir())
    folder = Path(tempfile.gettempdir(), f"thinkingbox-private-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid():
        raise InputError(f"{folder} is not a folder of yours. Remove it, or set TMPDIR to another place.")
    return folder


def python_command(module: str, *arguments: str) -> tuple[list[str], dict[str, str]]:
    """Return the command and environment that run a module with this process's interpreter and import path."""
    path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return [sys.executable, "-P", "-m", module, *arguments], {**os.environ, "PYTHONPATH": path}


def spawn_context() -> SpawnContext:
    """Return the context that spawns workers. A plain fork is unsafe once a thread has started."""
    return multiprocessing.get_context("spawn")


@contextmanager
def starting_workers() -> Iterator[None]:
    """Block Ctrl-C while workers start.

    A child inherits the block, so it is not interrupted in the middle of its imports.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it would unblock the signal again.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def become_worker(grace: float = 0) -> None:
    """Set up a worker process: leave Ctrl-C and stdout to the parent, and exit within `grace` seconds after it."""
    # A program started from here would inherit a signal that is ignored or blocked, but it inherits no handler.
    signal.signal(signal.SIGINT, lambda *_: None)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    os.dup2(2, 1)
    guard_streams()
    collect_rarely()
    if parent := multiprocessing.parent_process():

        def exit_after_parent() -> None:
            parent.join()
            time.sleep(grace)
            os._exit(1)

        threading.Thread(target=exit_after_parent, daemon=True).start()


def parallel_map(function: Callable[[A], R], items: Iterable[A], workers: int) -> Iterator[R]:
    """Map a function over worker processes, in order.

    The workers stay only a little ahead of the reader, to bound memory.
    """
    if workers == 1:
        yield from map(function, items)
        return
    pool = ProcessPoolExecutor(workers, spawn_context(), initializer=become_worker)
    try:
        ahead: deque[Future[R]] = deque()
        for item in items:
            with starting_workers():
                ahead.append(pool.submit(function, item))
            if len(ahead) > 4 * workers:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
