"""How long one `thinkingbox play call` takes late in a long attempt: `python -m benchmarks.play_latency`.

An attempt is played to 280 actions and over 1 MB of tool results, with one command for each action. Each of the last
commands is timed in turn with a bare `python -c pass`. A copy of the run then takes actions with no resident process.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from thinkingbox.base.records.plan import Limits
from thinkingbox.base.store.run_store import RunStore

ACTIONS = 280
TIMED = 20
MIN_RESULT_BYTES = 1_000_000
MAX_SECONDS = 0.15
PLAY = [str(Path(sys.executable).with_name("thinkingbox")), "play"]
SEARCH = [*PLAY, "call", "search_policy", "query=A request over several items or orders"]


def seconds_of(command: list[str], run: Path, idle_seconds: int = 60) -> float:
    variables = os.environ | {"THINKINGBOX_PLAY": str(run), "THINKINGBOX_PLAY_IDLE": str(idle_seconds)}
    began = time.perf_counter()
    subprocess.run(command, env=variables, check=True, capture_output=True)
    return time.perf_counter() - began


def time_actions(label: str, run: Path, count: int, idle_seconds: int) -> float:
    """Print and return the median time of an action."""
    actions, bare = [], []
    for _ in range(count):
        actions.append(seconds_of(SEARCH, run, idle_seconds))
        bare.append(seconds_of([sys.executable, "-c", "pass"], run))
    print(
        f"{label}: {median(actions):.3f} s ({min(actions):.3f} to {max(actions):.3f}), "
        f"{median(actions) / median(bare):.1f} times a bare start of {median(bare):.3f} s"
    )
    return median(actions)


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "run")
        seconds_of([*PLAY, "start", "retail-058"], run)
        with RunStore.open(run, write=True) as store:
            store.set_plan(store.plan.model_copy(update={"limits": Limits(max_steps=2 * ACTIONS)}))
        for _ in range(ACTIONS - TIMED):
            seconds_of(SEARCH, run)
        resident = time_actions("With the resident process", run, TIMED, idle_seconds=60)
        with RunStore.open(run) as store:
            _, events = store.unfinished() or ("", [])
        results = [event.text for event in events if event.tool and not event.error]
        size = sum(map(len, results))
        assert len(results) == ACTIONS and size >= MIN_RESULT_BYTES, (len(results), size)
        time_actions("By replay", shutil.copytree(run, Path(scratch, "copy")), 5, idle_seconds=0)
    print(f"{ACTIONS} actions, with {size / 1e6:.2f} MB of results. Target: under {MAX_SECONDS} s.")
    return resident < MAX_SECONDS


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
