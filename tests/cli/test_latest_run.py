import os
import re
import signal
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import httpx2
import pytest

from tests.support.command import THINKINGBOX
from tests.support.runs import stored


@pytest.fixture
def three_runs():
    """The latest is neither the first nor the last by name, nor the last to be created."""
    for name, written in {"a": 2000, "b": 3000, "c": 1000}.items():
        stored(folder=f"runs/{name}", plain="PW")
        os.utime(f"runs/{name}/run.sqlite", (written, written))


def test_report_takes_the_latest_run_and_names_it_on_stderr(cli, three_runs):
    result = cli("report", "--json")
    assert (result.json["run"], result.err) == ("runs/b", "Using the latest run: runs/b\n")


def test_reading_a_run_does_not_make_it_the_latest(cli, three_runs):
    assert cli("report", "runs/c").err == ""
    assert cli("report", "--json").json["run"] == "runs/b"


def test_view_opens_at_the_latest_run_and_serves_the_others_too(three_runs):
    with subprocess.Popen([*THINKINGBOX, "view", "--port", "0"], stderr=subprocess.PIPE, text=True) as viewer:
        try:
            assert viewer.stderr.readline() == "Using the latest run: runs/b\n"
            url = re.search(r"http://127\.0\.0\.1:\d+/runs/b ", viewer.stderr.readline())[0].strip()
            listing = httpx2.get(urljoin(url, "/"), timeout=60, trust_env=False).text
            assert sorted(re.findall(r'href="/runs/(\w+)"', listing)) == ["a", "b", "c"]
        finally:
            viewer.send_signal(signal.SIGINT)


@pytest.mark.parametrize("command", ["report", "view"])
@pytest.mark.parametrize("folder", ["elsewhere", "runs", "runs/empty"])
def test_with_no_run_the_error_says_how_to_make_one(cli, command, folder):
    Path(folder).mkdir(parents=True)
    error = cli(command, status=2).err
    assert "There is no run in runs/" in error and "thinkingbox eval" in error
