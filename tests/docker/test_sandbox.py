import asyncio
import json
import os
import signal
import subprocess

import pytest

from tests.support.attempts import kiosk_task
from tests.support.command import THINKINGBOX, eventually, family_of, free_port
from tests.support.containers import containers_of, run_in
from tests.support.endpoint import calls
from tests.support.runs import errors, results
from thinkingbox import Episode
from thinkingbox.base import plugins
from thinkingbox.episode.backends.isolated import backend
from thinkingbox.episode.backends.isolated.docker_image import BASE_VARIABLE, sandbox_image
from thinkingbox.episode.backends.isolated.modes import open_isolation
from thinkingbox.episode.host import TaskHost
from thinkingbox.suites.loading import open_suite

pytestmark = pytest.mark.docker
CONTAINED = ("eval", "kiosk-001", "--domain", "kiosk", "--isolation", "docker")


def test_one_seed_gives_the_same_verdicts_in_every_isolation_and_on_dask(cli, engine):
    ways = {name: ("--isolation", name) for name in ("memory", "process", "docker")} | {
        "dask": ("--scheduler", "local")
    }
    for name, flags in ways.items():
        cli("eval", "-n", 5, "-k", 3, "--seed", 5, "-c", 4, "--workers", 1, "-o", name, *flags)
    expected = results(cli, "memory")
    assert {row["outcome"] for row in expected} == {"pass", "fail"}
    assert all(results(cli, name) == expected and not errors(name) for name in ways)
    assert not containers_of(engine, os.getpid())


def test_the_image_holds_no_task_and_no_check(engine):
    image = sandbox_image(
        engine, map(TaskHost().sandbox_address, set(plugins.installed("sandbox")) - {"kiosk", "router"})
    )
    assert run_in(image, "sh", "-c", "find / -xdev -name 'thinkingbox*' -prune 2>/dev/null | sort").split() == [
        "/opt/source/thinkingbox",
        "/opt/source/thinkingbox_sandboxes",
    ]


def test_a_suites_own_code_goes_into_the_image_and_its_other_files_do_not(cli, engine):
    cli("new", "shop")
    assert (
        cli("eval", "--suite", "shop", "--isolation", "docker", "--agent", "reference", "-k", 1, "--json").json[
            "passed"
        ]
        == 4
    )
    listed = run_in(
        sandbox_image(engine, [open_suite("shop").sandbox_address("shop")]),
        "sh",
        "-c",
        "ls /opt/source/thinkingbox_suite_*",
    )
    assert set(listed.split()) - {"__pycache__"} == {"domain.py"}


def test_a_tool_runs_confined(engine, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a key")

    async def look(opener):
        async with Episode(kiosk_task(), backend=opener) as episode:
            (ours,) = containers_of(engine, os.getpid())
            seen = json.loads((await episode.call("self_test", {"code": "look around"})).text)
            return seen, engine.inspect_container(ours)["HostConfig"]

    with open_isolation("docker", TaskHost(), ["kiosk"]) as opener:
        seen, limits = asyncio.run(look(opener))
    assert (seen["user"], seen["read_only"], seen["has_checks"], seen["routes"]) == (65534, True, False, [])
    assert "OPENAI_API_KEY" not in seen["variables"] and not limits["Binds"] and limits["CapDrop"] == ["ALL"]
    assert (limits["Memory"], limits["NanoCpus"], limits["PidsLimit"]) == (512 * 2**20, 10**9, 64)


@pytest.mark.parametrize(
    ("code", "words"),
    [("power cut", "exited with status 1."), ("jam", "was killed."), ("flood", "used up its 512 MB.")],
)
def test_a_tool_that_crashes_hangs_or_floods_costs_one_attempt(cli, endpoint, monkeypatch, code, words):
    monkeypatch.setattr(backend, "CALL_TIMEOUT", 5 if code == "jam" else 60)
    endpoint.script(calls(("self_test", {"code": code})))
    summary = cli(*CONTAINED, "-k", 2, "-o", "run", "--json", *endpoint.flags).json
    assert (summary["failed"], summary["replaced_attempts"]) == (2, 1) and words in errors("run")[0]


@pytest.mark.parametrize(("sent", "workers"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGKILL, 1)])
def test_ctrl_c_leaves_no_container_and_what_a_kill_leaves_goes_at_the_next_start(cli, engine, endpoint, sent, workers):
    endpoint.answer = lambda request: calls(("self_test", {"code": "jam"}))
    command = [*THINKINGBOX, *CONTAINED, "-k", 150, "-c", 2, "--workers", workers, *endpoint.flags]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        eventually(lambda: len(endpoint.requests) == 2, 600)
        owners = [run.pid, *family_of(run.pid)]
        cli(*CONTAINED, "--dry-run")
        assert len(containers_of(engine, *owners)) == 2, "A live run's containers are left alone."
        os.killpg(run.pid, sent)
        assert "Traceback" not in run.communicate(timeout=120)[1]
    if sent == signal.SIGKILL:
        cli(*CONTAINED, "--dry-run")
    assert not containers_of(engine, *owners)


def test_a_base_image_that_cannot_be_had_is_named(cli, monkeypatch):
    monkeypatch.setenv(BASE_VARIABLE, name := f"127.0.0.1:{free_port()}/python")
    assert f"Docker could not pull {name}" in cli(*CONTAINED, status=2).err
