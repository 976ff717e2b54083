"""Measures a row of the speed table, and prints it."""

import importlib
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import speed

_LINE = "{:18}{:>11}{:>11}{:>8}{:>7}  {:8}{}"


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.1f} ms"


def print_heading() -> None:
    print(_LINE.format("Row", "Measured", "Against", "Ratio", "Goal", "", "").rstrip(), flush=True)


def print_row(name: str) -> bool:
    """Measure and print one row, and return whether it meets its goal."""
    try:
        row = importlib.import_module(f"{speed.__name__}.{name}")
    except ImportError as error:
        print(f"{name:18}Not measured: {error}", flush=True)
        return False
    with TemporaryDirectory() as scratch:
        found: speed.Comparison = row.measure(Path(scratch))
    met: bool = found.ratio <= row.GOAL
    times = _duration(found.measured), _duration(found.baseline)
    print(_LINE.format(name, *times, f"{found.ratio:.2f}", row.GOAL, "met" if met else "MISSED", row.TITLE), flush=True)
    return met
