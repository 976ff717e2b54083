"""Building a folder of task files, in a process that has already imported everything, with nothing cached.

The small folder is built several times in each round, since one short build is too noisy to divide by.
"""

import os
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from statistics import mean
from tempfile import mkdtemp

from benchmarks.speed import Comparison, cpu_seconds, interleaved
from thinkingbox.base.garbage_collection import collect_rarely
from thinkingbox.cli.main import run
from thinkingbox.suites.folder import suite

TITLE = "2,000 task files, against 200"
GOAL = 11


def _command(*arguments: str) -> None:
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as errors:
        status = run(arguments)
    if status:
        sys.exit(errors.getvalue())


def build(folder: Path) -> float:
    """Return the CPU seconds that it takes to build the folder's tasks."""
    suite._opened.clear()  # A new command opens the suite, and starts its server, again.
    return cpu_seconds(lambda: _command("tasks", "copy-*", "--suite", str(folder), "--workers", "1"))


def shop_with(count: int, scratch: Path, shared_rows: int = 0) -> Path:
    """Write the example suite with this many copies of a task file, in a new folder."""
    folder = Path(mkdtemp(dir=scratch), "shop")
    _command("new", str(folder))
    if shared_rows:
        orders = [f"ORD-{300_000 + number},Lamp,4900,2027-03-01\n" for number in range(shared_rows)]
        (folder / "orders.csv").write_text("".join(["id,item,price_cents,delivered_on\n", *orders]))
        (folder / "suite.yaml").write_text("code: domain.py\nrows: {order: orders.csv}\n")
    for number in range(count):
        shutil.copy(folder / "tasks/wrong-order-number.yaml", folder / f"tasks/copy-{number}.yaml")
    return folder


def measure(scratch: Path) -> Comparison:
    def build_new(count: int) -> float:
        os.environ["THINKINGBOX_CACHE"] = mkdtemp(dir=scratch)
        return build(shop_with(count, scratch))

    collect_rarely()  # As the command does.
    build_new(1)  # Importing is not what is measured.
    return interleaved(lambda: build_new(2_000), lambda: mean(build_new(200) for _ in range(5)))
