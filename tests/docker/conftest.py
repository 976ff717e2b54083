import os
import shutil
import subprocess
from contextlib import closing
from uuid import uuid4

import pytest

from tests.support.cluster import ROOT
from thinkingbox import InputError
from thinkingbox.episode.backends.isolated.docker_engine import connect
from thinkingbox.episode.backends.isolated.docker_image import BASE_VARIABLE


def lacking(reason):
    """An engine answers, so in CI there is no excuse."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def engine():
    try:
        api = connect("This test")
    except InputError as error:
        pytest.skip(str(error))
    with closing(api):
        if not os.environ.get(BASE_VARIABLE):
            lacking(f"{BASE_VARIABLE} must name an image with Python 3.11. .ci/base-image makes one with no registry.")
        yield api


@pytest.fixture(scope="module")
def compose(engine):
    """Runs a command on our Compose file, as a project of its own whose image is built."""
    modern = subprocess.run(["docker", "compose", "version"], capture_output=True, check=False).returncode == 0
    if not modern and not shutil.which("docker-compose"):
        lacking("Docker Compose is not installed.")
    project = f"thinkingbox-test-{uuid4().hex[:8]}"
    program = [
        *(["docker", "compose"] if modern else ["docker-compose"]),
        "-p",
        project,
        "-f",
        ROOT / "docker/compose.yaml",
    ]

    def run(*arguments, **variables):
        environment = (
            os.environ | {"SERVER_IMAGE": "thinkingbox-server:test"} | {k: str(v) for k, v in variables.items()}
        )
        done = subprocess.run([*program, *arguments], env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("build")
    yield run
    run("down", "--volumes", "--timeout", "0")
