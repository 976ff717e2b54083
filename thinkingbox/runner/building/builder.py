"""The program that builds tasks for a driver. It reads an `Order` on stdin, and writes a result for each task on stdout.

It is not a `multiprocessing` worker, since that would run the caller's script again. The order holds the `--fresh`
seed, so it is kept out of the command line and the environment, which other processes can read.
"""

import os
import pickle
import sys
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from thinkingbox.base.errors import InputError
from thinkingbox.base.processes import become_worker
from thinkingbox.base.store.packing import PackedTask
from thinkingbox.runner.building.requirements import require_runnable
from thinkingbox.suites.loading import open_suite

Result = PackedTask | InputError


class Order(NamedTuple):
    suite: str
    ids: list[str]
    fresh: str | None
    has_judge: bool


def build(order: Order) -> Iterator[Result]:
    """Yield each task, or why it cannot be built. A setting comes only with the first task that has it."""
    suite = open_suite(order.suite)
    left = deque(order.ids)
    settings: set[str] = set()
    has_shown_a_bug = False
    while left:
        try:
            for task in suite.load_tasks(list(left), order.fresh):
                require_runnable(task, has_judge=order.has_judge)
                yield PackedTask.of(task, with_setting=task.setting.hash not in settings)
                settings.add(task.setting.hash)
                left.popleft()
        except InputError as error:
            left.popleft()
            yield InputError(error.for_terminal())
        except Exception as error:
            if not has_shown_a_bug:
                traceback.print_exc()
                has_shown_a_bug = True
            yield InputError(f"{left.popleft()} cannot be built: {error!r}")


def _exit_after_driver() -> None:
    """The driver keeps stdin open, so its end means that the driver has gone, even if it was killed."""
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    to_driver = os.fdopen(os.dup(1), "wb")
    become_worker()
    try:
        order = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_exit_after_driver, daemon=True).start()
        for result in build(order):
            pickle.dump(result, to_driver)
            to_driver.flush()
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):  # The driver has gone.
        os._exit(1)
    sys.stdout.flush()
    os._exit(0)  # No thread that a scenario has left may keep this process alive.


if __name__ == "__main__":
    main()
