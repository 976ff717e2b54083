"""What reading a run costs as it grows tenfold: `python -m benchmarks.report_cost`.

A real `careless` run is copied out to 10,000 trials, and to 100,000 in two ways: more trials of each task, and more tasks.
Each reading is CPU time, the least of some rounds, with nothing of the run cached. A page is timed in a viewer that is
already running; a command, as a whole process.
"""

import argparse
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest import mock

from starlette.testclient import TestClient

from thinkingbox import evaluate
from thinkingbox.base.processes import available_cores
from thinkingbox.base.store.run_files import RUN_FILE_NAME
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.web.app import create_viewer
from thinkingbox.reports.web.run_index import RunIndex
from thinkingbox.reports.web.urls import run_url, trial_url

TASKS = 100
TRIALS = 20
MAX_TIMES = 10
SHAPES = {"500 x 20": (5, 1), "500 x 200": (5, 10), "5,000 x 20": (50, 1)}
"""How many copies of each task, and of each of its trials."""
_COPIES = "WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n + 1 < :copies)"
_NUMBER = "number + n * :numbers"
_MORE_TRIALS = [
    f"INSERT INTO transcript SELECT {_NUMBER}, events FROM transcript, copy",
    f"""INSERT INTO trial SELECT {_NUMBER}, task, trial + n * {TRIALS}, attempt,
        json_set(body, '$.trial', trial + n * {TRIALS}) FROM trial, copy""",
    f"UPDATE plan SET body = json_set(body, '$.trials', :copies * {TRIALS})",
]
_MORE_TASKS = [
    _MORE_TRIALS[0],
    f"""INSERT INTO trial SELECT {_NUMBER}, task || '.' || n, trial, attempt,
        json_set(body, '$.task', task || '.' || n) FROM trial, copy""",
    """INSERT INTO task SELECT id || '.' || n, domain, workflow, tags, held_out, rules, length, hash, setting, body
        FROM task, copy""",
    "UPDATE plan SET body = json_set(body, '$.tasks', (SELECT json_group_array(id) FROM task))",
]


def copy_enlarged(source: Path, folder: Path, tasks: int, trials: int) -> Path:
    shutil.copytree(source, folder)
    with closing(sqlite3.connect(folder / RUN_FILE_NAME)) as database, database:
        for copies, statements in ((trials, _MORE_TRIALS), (tasks, _MORE_TASKS)):
            if copies == 1:
                continue
            [numbers] = database.execute("SELECT max(number) FROM trial").fetchone()
            for statement in statements:
                database.execute(f"{_COPIES} {statement}", {"copies": copies, "numbers": numbers})
    return folder


def time_command(*flags: str, run: Path) -> tuple[float, None]:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began = spent()
    arguments = [sys.executable, "-m", "thinkingbox", "report", str(run), *flags]
    subprocess.run(arguments, check=True, capture_output=True, cwd=run.parent)
    return spent() - began, None


def time_page(address: str, run: Path) -> tuple[float, int]:
    """Return the CPU seconds that a page takes, and how many transcripts it read."""
    with (
        TestClient(create_viewer(RunIndex([run]))) as client,
        mock.patch.object(
            RunStore, "_with_transcript", autospec=True, side_effect=RunStore._with_transcript
        ) as reading,
    ):
        began = time.process_time()
        client.get(address).raise_for_status()
        return time.process_time() - began, reading.call_count


def main(rounds: int) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        evaluate("careless", limit=TASKS, trials=TRIALS, workers=available_cores(), output=source)
        with RunStore.open(source) as store:
            failed = next(trial for trial in store.trials() if trial.outcome == "fail")
        runs = [copy_enlarged(source, Path(scratch, str(n), "run"), *shape) for n, shape in enumerate(SHAPES.values())]
        readings: dict[str, tuple[Callable[..., tuple[float, int | None]], int | None]] = {
            "report": (time_command, None),
            "report --html": (partial(time_command, "--html", "page.html"), None),
            "list of runs": (partial(time_page, "/"), 0),
            "run": (partial(time_page, run_url("run")), 0),
            "trial": (partial(time_page, trial_url("run", failed.task, failed.trial)), 1),
            "side by side": (partial(time_page, trial_url("run", failed.task, failed.trial, TRIALS)), 2),
        }
        print(f"{'tasks x trials':16}" + "".join(f"{shape:>20}" for shape in SHAPES) + "  transcripts read")
        worst = 0.0
        for name, (read, shown) in readings.items():
            taken = [[read(run=run) for run in runs] for _ in range(rounds)]
            assert all(transcripts == shown for row in taken for _, transcripts in row), (name, taken)
            costs = [min(seconds for seconds, _ in column) for column in zip(*taken, strict=True)]
            worst = max(worst, max(costs) / costs[0])
            cells = "".join(f"{f'{cost:.3f} s, {cost / costs[0]:.1f}x':>20}" for cost in costs)
            print(f"{name:16}{cells}  {'' if shown is None else shown}")
    print(f"Target: at most {MAX_TIMES} times.")
    return worst <= MAX_TIMES


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    sys.exit(0 if main(parser.parse_args().rounds) else 1)
