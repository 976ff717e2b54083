"""The example suites over servers from PyPI, each installed as it is in an environment of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.endpoint import replaying
from tests.support.suites import ROOT
from thinkingbox import evaluate, load_task

pytestmark = pytest.mark.slow
MISTAKES = {
    "sqlite_server": ("running-low", "in_stock = 2", "in_stock = 0", "in_stock is 0 and should be 2"),
    "public_servers/duckdb": ("misread-meter", "meter = 'M-201' AND ", "", "kwh is 342 and should have stayed 295"),
    "public_servers/alchemy": ("renew", "id = 1", "id < 3", "loan 2: due"),
    "public_servers/git": ("commit-one-file", '["holidays.md"]', '["."]', "more-holidays/salaries.md"),
    "public_servers/excel": ("dear-meal", "[[30]]", "[[47]]", "paid is 47 and should be 30"),
}
"""For each suite: a task, an edit of its reference that makes it wrong, and what is then found."""


def install(suite, monkeypatch):
    """The hooks import from the server's environment what ours lacks."""
    environment = Path("environment").resolve()
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "-q", "-r", suite / "requirements.txt"], check=True)
    monkeypatch.setenv("PATH", f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}")
    sys.path.extend(map(str, environment.glob("lib/*/site-packages")))


@pytest.mark.parametrize("name", MISTAKES)
def test_a_public_server_runs_as_a_suite(name, cli, endpoint, monkeypatch):
    suite, (task_id, right, wrong, finding) = ROOT / "examples" / name, MISTAKES[name]
    install(suite, monkeypatch)
    proved = cli("validate", "--suite", suite, "--json").json
    assert proved["sound"] == len(list(suite.glob("tasks/*"))) and proved["wrong_caught"] == proved["wrong_tried"] > 0
    reference = evaluate("reference", suite=suite, tasks=task_id, trials=2)
    assert (reference.passed, reference.warnings) == (2, [])
    assert evaluate("idle", suite=suite, tasks=task_id, trials=1).failed == 1

    task = load_task(task_id, suite=suite)
    steps = json.dumps([step.plain() for step in task.solution.steps])
    for run, played, passed in [("right", steps, 1), ("wrong", steps.replace(right, wrong), 0)]:
        endpoint.answer = replaying({task.opening: json.loads(played)})
        summary = cli("eval", task_id, "--suite", suite, *endpoint.flags, "-k", 1, "-o", run, "--json").json
        assert (summary["passed"], summary["failed"]) == (passed, 1 - passed)
    assert finding in " ".join(found["message"] for found in cli("export", "wrong").lines[0]["findings"])
