"""How a run scales with workers, trials in flight and length, and what each isolation costs: `python -m benchmarks.run_scale`.

Each reading is a whole `thinkingbox eval` process, with its tasks already built: its start-up and its report are counted.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from benchmarks.instant_model import instant_model
from thinkingbox import load_task, task_ids
from thinkingbox.base.processes import available_cores
from thinkingbox.base.store.run_files import RUN_FILE_NAME
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.plan.build_plan import add_tasks, apply_options, default_plan
from thinkingbox.suites.loading import suite_of


@dataclass(frozen=True)
class Reading:
    trials: int
    seconds: float
    driver_seconds: float
    """The CPU time of the driver."""
    memory: int
    """The peak, in bytes, of the driver and its children together."""
    stored: int

    @property
    def rate(self) -> float:
        return self.trials / self.seconds


def run(tasks: int, trials: int, *flags: object, url: str | None = None) -> Reading:
    """Time `eval --resume` on a run that has its tasks and no trial yet."""
    plan = apply_options(default_plan(), None, {"limit": tasks, "trials": trials})
    if url:
        plan = apply_options(plan, None, {"model": "vllm/instant", "base_url": url})
        flags = (*flags, "--base-url", url)  # The command did not start this run, so it does not trust its address.
    with tempfile.TemporaryDirectory() as folder:
        with RunStore.create(Path(folder), plan) as store:
            add_tasks(store, suite_of(plan).load_tasks(plan.tasks, None, available_cores()))
        before = Path(folder, RUN_FILE_NAME).stat().st_size
        peak = 0
        spent = 0.0
        began = time.monotonic()
        command = [sys.executable, "-m", "thinkingbox", "eval", "--resume", folder, *map(str, flags)]
        with tempfile.TemporaryFile("w+") as output, psutil.Popen(command, stdout=output, stderr=output) as driver:
            while driver.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(one.memory_info().rss for one in (driver, *driver.children(recursive=True))))
                    spent = sum(driver.cpu_times()[:2])
                with suppress(psutil.TimeoutExpired):
                    driver.wait(0.25)
            output.seek(0)
            assert driver.returncode == 0, output.read()[-2000:]
        seconds = time.monotonic() - began
        return Reading(tasks * trials, seconds, spent, peak, Path(folder, RUN_FILE_NAME).stat().st_size - before)


@cache
def whole_suite(workers: int, trials: int = 20) -> Reading:
    return run(500, trials, "--workers", workers)


def workers() -> bool:
    one, two = whole_suite(1), whole_suite(2)
    print(f"10,000 careless trials: {one.rate:.0f} a second with one worker, and {two.rate:.0f} with two.")
    print(f"  {two.rate / one.rate:.2f} times (target: at least 1.7)")
    return two.rate >= 1.7 * one.rate


def length() -> bool:
    short, long = whole_suite(2), whole_suite(2, 200)
    pace = short.rate / long.rate
    memory = long.memory / short.memory
    print(f"100,000 trials against 10,000: {pace:.2f} times the time a trial, and {memory:.2f} times the memory.")
    print(f"  {long.memory / 1e6:.0f} MB in all processes; {long.stored / long.trials / 1e3:.1f} kB stored a trial")
    print(
        f"  The driver takes {1000 * long.driver_seconds / long.trials:.2f} ms of CPU a trial (targets: at most 1.2 times)"
    )
    return max(pace, memory) <= 1.2


def in_flight() -> bool:
    """Measure the memory of trials that have all played their whole solution, and wait on a last request."""
    scripts = {task.opening: task.solution.steps for task in map(load_task, task_ids(limit=50))}
    with instant_model(scripts) as url:
        few = run(50, 2, "--workers", 1, "-c", 1, url=url)
    with instant_model(scripts, crowd=1000) as url:
        many = run(50, 20, "--workers", 1, "-c", 1000, url=url)
    each = (many.memory - few.memory) / 999
    print(f"1,000 trials in flight: {each / 1e6:.2f} MB each (target: under 2), at {many.rate:.1f} trials a second.")
    return each < 2e6


def isolations() -> bool:
    """Measure each isolation, and Dask, by the difference between a short run and a longer one, which leaves out start-up.

    The short one has over 50 trials, or the driver would run them itself.
    """
    named = {
        "memory": ((25, 100), ("--isolation", "memory")),
        "process": ((5, 20), ("--isolation", "process")),
        "docker": ((3, 6), ("--isolation", "docker", "-c", 4)),
        "Dask": ((25, 100), ("--scheduler", "local", "-c", 64)),
    }
    if not os.environ.get("THINKINGBOX_BASE_IMAGE"):
        print("docker is left out, since THINKINGBOX_BASE_IMAGE is not set.")
        del named["docker"]
    for name, (trials, flags) in named.items():
        run(5, 1, *flags)
        short, long = (run(20, count, "--workers", 2, *flags) for count in trials)
        more = long.trials - short.trials
        rate = more / (long.seconds - short.seconds)
        cost = (long.driver_seconds - short.driver_seconds) / more
        print(f"{name}: {rate:.1f} careless trials a second.")
        if more >= 1000:  # Over fewer, the driver's share is lost in the spread of its start-up.
            print(f"  The driver takes {1000 * cost:.1f} ms of CPU a trial.")
    return True


if __name__ == "__main__":
    parts: dict[str, Callable[[], bool]] = {part.__name__: part for part in (workers, length, in_flight, isolations)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(parts), nargs="+", default=list(parts))
    met = [parts[name]() for name in parser.parse_args().only]
    sys.exit(0 if all(met) else 1)
