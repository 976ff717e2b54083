"""Validates determinism: another process, in another time zone and locale, must build identical tasks."""

import json
import locale
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from thinkingbox.domain.generation.build_task import build_from_draw
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import open_suite

_OTHER_ENVIRONMENT = {"TZ": "XXX-13:45", "PYTHONUTF8": "0", "PYTHONHASHSEED": "random"}


def hashes_in_other_processes(ids: Sequence[str], suite: str, fresh: str | None, workers: int) -> dict[str, str]:
    """Rebuild the tasks in other processes. Return each task's hash, or the reason why there is none."""
    # Python fixes the encoding of file names at startup, and that must not change. So the child sets its locale later.
    same_names = {"LC_ALL": "C.UTF-8"} if sys.getfilesystemencoding() == "utf-8" else {}

    def run(share: Sequence[str]) -> dict[str, str]:
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            input=json.dumps([share, suite, fresh]),
            env=os.environ | _OTHER_ENVIRONMENT | same_names | {"PYTHONPATH": os.pathsep.join(sys.path)},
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
    return (suite.with_suite_settings(build_from_draw(draw)) if draw else suite.build_uncached(task_id)).hash


if __name__ == "__main__":
    locale.setlocale(locale.LC_ALL, "C")
    wanted, reference, seed = json.load(sys.stdin)
    opened = open_suite(reference)
    print(json.dumps({task_id: _hash(task_id, opened, seed) for task_id in wanted}))
