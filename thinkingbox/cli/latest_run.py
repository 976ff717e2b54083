"""Finds the run that `report` and `view` take when they are given none."""

from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import print_note

RUNS_FOLDER = Path("runs")


def latest_run() -> Path:
    """Return the run in `runs/` that was written to last, and say which one it is."""
    from thinkingbox.base.store.run_files import RUN_FILE_NAME
    from thinkingbox.reports.web.run_index import runs_in

    runs = runs_in(RUNS_FOLDER)
    if not runs:
        raise InputError(
            f"There is no run in {RUNS_FOLDER}/. Name a run's folder, or start one: thinkingbox eval -n 10"
        )
    latest = max(runs, key=lambda run: ((run / RUN_FILE_NAME).stat().st_mtime_ns, run.name))
    print_note(f"Using the latest run: {latest}")
    return latest
