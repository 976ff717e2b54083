"""The wait for the first finished trial of the default `eval`, from an empty cache, against that of `eval -n 1`.

Each command starts in a new process with a cache of its own, and is stopped with Ctrl-C once its store holds a trial.
The wait is wall time, since several processes work at once, so it needs a quiet machine. The figures are the medians of
three runs of each, in turn.
"""

import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.speed import Comparison, interleaved

TITLE = "The first trial of the default `eval` from an empty cache, against `eval -n 1`"
GOAL = 2.0
_SECONDS_BETWEEN_LOOKS = 0.02


def has_a_trial(run: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{(run / 'run.sqlite').as_uri()}?mode=ro", uri=True)) as store:
            return store.execute("SELECT 1 FROM trial LIMIT 1").fetchone() is not None
    except sqlite3.OperationalError:  # The store has yet to be made.
        return False


def seconds_to_first_trial(scratch: Path, *arguments: str) -> float:
    folder = Path(tempfile.mkdtemp(dir=scratch)).resolve()
    run, log = folder / "run", folder / "log.txt"
    command = [sys.executable, "-m", "thinkingbox", "eval", *arguments, "-o", str(run)]
    environment = os.environ | {"THINKINGBOX_CACHE": str(folder / "cache")}
    began = time.perf_counter()
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            while process.poll() is None and not has_a_trial(run):
                time.sleep(_SECONDS_BETWEEN_LOOKS)
            seconds = time.perf_counter() - began
        finally:
            process.send_signal(signal.SIGINT)
    if not has_a_trial(run):
        raise RuntimeError(f"{' '.join(command)} finished no trial:\n{log.read_text()}")
    return seconds


def measure(scratch: Path) -> Comparison:
    return interleaved(lambda: seconds_to_first_trial(scratch), lambda: seconds_to_first_trial(scratch, "-n", "1"))
