"""Proof 6: another process, in another time zone and locale, builds the very same tasks."""

import json
import locale
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from thinkingbox.domain.generation.build_task import build
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import open_suite

_FOREIGN = {"TZ": "XXX-13:45", "PYTHONUTF8": "0", "PYTHONHASHSEED": "random"}


def hashes_elsewhere(ids: Sequence[str], suite: str, fresh: str | None, workers: int) -> dict[str, str]:
    """Each task's hash, or why there is none."""
    # Python settles how files are named as it starts, and they must keep their names. The locale changes after that.
    same_names = {"LC_ALL": "C.UTF-8"} if sys.getfilesystemencoding() == "utf-8" else {}

    def run(share: Sequence[str]) -> dict[str, str]:
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            input=json.dumps([share, suite, fresh]),
            env=os.environ | _FOREIGN | same_names | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode:
            return dict.fromkeys(share, f"no hash ({done.stderr.strip().rpartition(os.linesep)[2]})")
        hashes: dict[str, str] = json.loads(done.stdout.splitlines()[-1])
        return hashes

    with ThreadPoolExecutor(workers) as pool:
        shares = [ids[start::workers] for start in range(min(workers, len(ids)))]
        return {task_id: digest for part in pool.map(run, shares) for task_id, digest in part.items()}


def _hash(task_id: str, suite: Suite, fresh: str | None) -> str:
    draw = suite.draw(task_id, fresh)
    return (build(draw) if draw else suite.load_task(task_id)).hash


if __name__ == "__main__":
    locale.setlocale(locale.LC_ALL, "C")
    wanted, reference, seed = json.load(sys.stdin)
    opened = open_suite(reference)
    print(json.dumps({task_id: _hash(task_id, opened, seed) for task_id in wanted}))
