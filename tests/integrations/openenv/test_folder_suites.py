"""Suites in folders, through OpenEnv."""

import json
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.support.command import eventually
from tests.support.openenv import action, actions, serving
from tests.support.suites import gym, write
from thinkingbox import load_task
from thinkingbox.client import ThinkingboxEnv, ThinkingboxEnvironment


def test_an_environment_serves_a_folders_scenarios_and_task_files(shop):
    with ThinkingboxEnvironment(suite=Path("shop")) as env:
        assert env.num_tasks("test") == 4
        for choice in ({"seed": 4}, {"split": "test", "index": 3}):
            first = env.reset(**choice)
            assert "issue_refund" in [tool.name for tool in first.tools]
            steps = load_task(first.task_id, suite="shop").solution.steps
            assert sum(env.step(each).reward for each in actions(steps)) == 1


@pytest.fixture
def gym_server():
    gym()
    with serving("--suite", "gym") as process:
        yield process


def test_a_client_plays_on_a_suites_server_and_cannot_name_another_folder(gym_server):
    write("other/suite.yaml", "code: code.py")
    write("other/code.py", "open('opened', 'w')")
    write("other/tasks/theirs.yaml", "brief: Hello.")
    with ThinkingboxEnv(gym_server.url).sync() as env:
        env.reset(seed=0)
        booking = json.loads(env.step(action("book", card="0042", room="Blue Room")).observation.result)
        for choice in (
            {"suite": "other"},
            {"domain": "other"},
            {"task_id": "../../other/tasks/theirs"},
            {"task_id": str(Path("other/tasks/theirs.yaml").resolve())},
            {"task_id": "retail-001"},
        ):
            with pytest.raises(RuntimeError, match="Unknown"):
                env.reset(**choice)
        env.step(action("charge", booking_id=booking, cents=1500))
        env.step(action("message_user", text="It is booked."))
        assert env.step(action("end_conversation")).reward == 1
        env.reset(task_id="booking")
        env.reset(task_id="booking")
        assert len(psutil.Process(gym_server.pid).children()) == 1
    eventually(lambda: not psutil.Process(gym_server.pid).children())
    listed = httpx2.post(f"{gym_server.url}/thinkingbox/tasks", json={"split": "train"}).json()["tasks"]
    assert [task["id"] for task in listed] == ["booking"] and not Path("opened").exists()
