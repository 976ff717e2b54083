import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import dask.config
import httpx2
import pytest
import yaml

from tests.support.cluster import ROOT, make_key
from tests.support.command import eventually, free_port
from tests.support.runs import errors, finished, is_graded_once, results
from thinkingbox import load_task
from thinkingbox.runner.dask import driver

pytestmark = pytest.mark.docker
EPISODE = """
import json, sys
from thinkingbox.client import ThinkingboxAction, ThinkingboxEnv
with ThinkingboxEnv("http://127.0.0.1:8000").sync() as env:
    env.reset(task_id="retail-001")
    for tool, arguments in json.load(sys.stdin):
        last = env.step(ThinkingboxAction(tool_name=tool, arguments=arguments))
print(last.done, last.reward)
"""


def test_the_openenv_server_serves_an_episode(compose):
    port = free_port()
    compose("up", "-d", "openenv", OPENENV_PORT=port)

    def is_healthy():
        try:
            return httpx2.get(f"http://127.0.0.1:{port}/health").is_success
        except httpx2.HTTPError:
            return False

    eventually(is_healthy, 300, 1)
    steps = load_task("retail-001").solution.steps
    actions = [(s.tool, s.arguments) if s.tool else ("message_user", {"text": s.say}) for s in steps]
    client = ["docker", "exec", "-i", compose("ps", "-q", "openenv").strip(), "python", "-c", EPISODE]
    done = subprocess.run(
        client, input=json.dumps([*actions, ("end_conversation", {})]), capture_output=True, text=True, check=False
    )
    compose("stop", "--timeout", "0", "openenv")
    assert done.stdout == "True 1.0\n", done.stderr


def test_a_worker_killed_and_another_cut_off_lose_no_trial_and_double_none(cli, engine, compose, monkeypatch):
    monkeypatch.setattr(driver, "LEASE", 12.0)
    port, plan = free_port(), ("eval", "-n", 2, "--domain", "retail", "-k", 500, "-c", 12)
    compose("up", "-d", "--scale", "worker=3", "worker", SCHEDULER_PORT=port, CLUSTER_KEY=make_key())
    workers = compose("ps", "-q", "worker").split()
    eventually(lambda: all(b"Registered to" in engine.logs(worker) for worker in workers), 300, 1)
    networks = [engine.inspect_container(worker)["NetworkSettings"]["Networks"] for worker in workers]
    (network,), addresses = networks[0], [f"//{next(iter(at.values()))['IPAddress']}:" for at in networks]

    def harm():
        eventually(lambda: len(finished("there")) > 300, 300, 0.2)
        engine.kill(workers[0])
        engine.disconnect_container_from_network(workers[1], network)

    settings = yaml.safe_load((ROOT / "docker/dask.yaml").read_text())
    with ThreadPoolExecutor() as pool, dask.config.set(dask.config.merge(dask.config.config, settings)):
        harming = pool.submit(harm)
        cli(*plan, "-o", "there", "--scheduler", f"tls://127.0.0.1:{port}")
        harming.result()
    assert [any(address in words for words in errors("there")) for address in addresses] == [True, True, False]
    cli(*plan, "-o", "here", "--workers", 1)
    assert is_graded_once("there", 1000) and results(cli, "there") == results(cli, "here")
