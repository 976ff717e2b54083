"""Print the table of speed ratios, and exit with 1 if one misses its goal: `python -m benchmarks.speed [ROW...]`."""

import argparse
import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks import speed
from benchmarks.speed._table import print_heading, print_row
from thinkingbox.base.processes import spawn_context

ROWS = [module.name for module in pkgutil.iter_modules(speed.__path__) if not module.name.startswith("_")]


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)} (default: all)")
    names = parser.parse_args().rows or ROWS
    for name in names:
        if name not in ROWS:
            parser.error(f"There is no row {name!r}. The rows are: {', '.join(ROWS)}.")
    print_heading()
    # Each row has a process of its own, so that it finds nothing that an earlier row left in memory.
    with ProcessPoolExecutor(1, spawn_context(), max_tasks_per_child=1) as pool:
        met = [pool.submit(print_row, name).result() for name in names]
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
