"""The two places where an order of tasks can be built beside the trials: this process, or another."""

import asyncio
import os
import pickle
import subprocess
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO

from thinkingbox.base.errors import InputError
from thinkingbox.base.processes import python_command
from thinkingbox.episode.clocks import excuse_lag
from thinkingbox.runner.building import builder
from thinkingbox.runner.building.builder import Order, Result

Results = AsyncGenerator[Result, None]

_NICENESS = 10


class BuilderDied(InputError):
    """The process ended before it had answered for every task of its order."""


async def built_here(order: Order, rest: Callable[[float], Awaitable[object]]) -> Results:
    """Build in this process, which alone knows of a domain that the caller has registered or patched in memory.

    The event loop is blocked for each task on purpose. That time can be taken off the trials' clocks, unlike the time
    that they would lose to a busy thread. After each task, `rest` is told how long it took, and lets the trials go on.
    """
    results = builder.build(order)
    with ThreadPoolExecutor(1) as thread:  # A scenario may start an event loop of its own.
        for _ in order.ids:
            began = time.monotonic()
            result = thread.submit(next, results).result()
            seconds = time.monotonic() - began
            excuse_lag(seconds)
            yield result
            await rest(seconds)


async def built_elsewhere(order: Order, *, low_priority: bool) -> Results:
    """Build in a new process, and raise `BuilderDied` if that ends too soon.

    A thread talks to it, since not every event loop can start a process in a group of its own.
    """
    command, environment = python_command(builder.__name__)
    pipe = subprocess.PIPE
    # In a process group of its own, it is not interrupted by Ctrl-C in the middle of its imports.
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, process_group=0)
    assert process.stdin and process.stdout
    loop = asyncio.get_running_loop()
    with process, ThreadPoolExecutor(1) as thread:
        try:
            if low_priority and hasattr(os, "setpriority"):
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
            await loop.run_in_executor(thread, _send, order, process.stdin)
            for task_id in order.ids:
                try:
                    result = await loop.run_in_executor(thread, pickle.load, process.stdout)
                except (EOFError, pickle.UnpicklingError):
                    process.kill()
                    status = process.wait()
                    raise BuilderDied(f"The process that was building {task_id} ended with status {status}.") from None
                yield result
        finally:
            process.kill()


def _send(order: Order, pipe: IO[bytes]) -> None:
    try:
        pickle.dump(order, pipe)
        pipe.flush()
    except OSError:  # The builder has died, which shows when its first result is read.
        with suppress(OSError):
            pipe.close()
