import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.surface import exported, gone
from thinkingbox import client
from thinkingbox.cli.main import run

OPENENV = str(Path(sys.executable).with_name("openenv"))


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("staged") / "space"
    assert run(["space", str(folder)]) == 0
    return folder


def validated(*arguments):
    done = subprocess.run([OPENENV, "validate", *arguments, "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_the_staged_folder_is_what_openenv_push_needs(staged):
    from openenv.cli.commands.push import _validate_openenv_directory

    assert _validate_openenv_directory(staged)[0] == "thinkingbox"
    assert validated(staged, "--level", "static")["verdict"] == "pass"


def test_the_running_server_passes_openenv_validate(server):
    assert validated("--url", server.url, "--timeout", "60")["passed"]


def test_autoenv_loads_it(staged, server, tmp_path):
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*install, "--target", "site", staged], check=True)
    code = f"""if True:
        from openenv import AutoAction, AutoEnv
        with AutoEnv.from_env("thinkingbox", base_url={server.url!r}).sync() as env:
            last = env.reset(task_id="kiosk-001")
            while not last.done:
                last = env.step(AutoAction.from_env("thinkingbox")(tool_name="end_conversation"))
            print(type(last.observation).__name__, last.observation.outcome)
    """
    env = os.environ | {"PYTHONPATH": "site", "XDG_CACHE_HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "ThinkingboxObservation fail\n"


def test_no_released_name_of_the_client_has_gone_or_moved():
    assert gone("surface-client.txt", exported(client)) == []
