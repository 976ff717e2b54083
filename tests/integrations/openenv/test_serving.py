"""What a long training run does to a server."""

import asyncio
import gc
import json
import socket
import struct
import threading
import time
from contextlib import AsyncExitStack, contextmanager
from itertools import pairwise
from statistics import median

import psutil
import pytest
import uvicorn
from openenv.core import GenericEnvClient
from websockets.sync.client import connect

from tests.support.attempts import Plain, changed, kiosk_task
from tests.support.command import eventually
from tests.support.endpoint import error, says
from tests.support.openenv import action, actions, serving
from thinkingbox.base.listening import LOOPBACK, listen
from thinkingbox.client import ThinkingboxEnv
from thinkingbox.integrations.openenv.server import app_for
from thinkingbox.integrations.rl.episode_factory import EpisodeFactory
from thinkingbox.integrations.rl.rollout import Rollout


@contextmanager
def in_this_process(concurrency, idle_timeout):
    server = uvicorn.Server(
        uvicorn.Config(app_for(EpisodeFactory({}), concurrency, idle_timeout), log_level="critical")
    )
    with listen(LOOPBACK, 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"ws://{LOOPBACK}:{listener.getsockname()[1]}/ws"
        finally:
            server.should_exit = True
            thread.join()


def live_episodes():
    gc.collect()
    return sum(type(thing) is Rollout for thing in gc.get_objects())


@pytest.mark.parametrize("how", ["is killed", "hangs"])
def test_a_client_that_vanishes_frees_its_slot_and_its_database(how):
    reset, before = json.dumps({"type": "reset", "data": {"task_id": kiosk_task().id}}), live_episodes()
    with in_this_process(1, 8 if how == "hangs" else None) as url, connect(url) as first:
        for _ in range(50):
            first.send(reset)
            assert json.loads(first.recv())["type"] == "observation"
        with connect(url) as second:
            assert json.loads(second.recv())["data"]["code"] == "CAPACITY_REACHED"
        assert live_episodes() == before + 1
        if how == "is killed":
            first.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            first.close_socket()
        eventually(lambda: live_episodes() == before, pause=0.5)
        if how == "hangs":
            first.send(reset)
            assert "closed" in json.loads(first.recv())["data"]["message"]
        with connect(url) as third:
            third.send(reset)
            assert json.loads(third.recv())["type"] == "observation"


@pytest.mark.parametrize("seconds", [45, pytest.param(200, marks=pytest.mark.slow)])
def test_a_policy_that_blocks_its_loop_keeps_its_connection(server, seconds):
    """With uvicorn's usual pings, 40 seconds is the end."""

    async def play():
        async with ThinkingboxEnv(server.url) as ours, GenericEnvClient(server.url) as theirs:
            for env in (ours, theirs):
                await env.reset(task_id=kiosk_task().id)
            time.sleep(seconds)
            for step in actions(kiosk_task().solution.steps):
                last = [await ours.step(step), await theirs.step(step.model_dump())]
            return [result.reward for result in last]

    assert asyncio.run(play()) == [1, 1]


def test_a_harness_error_is_flagged_and_has_no_reward(server):
    with ThinkingboxEnv(server.url).sync() as env:
        env.reset(task_id=kiosk_task().id)
        for result in (env.step(action("self_test", code="short circuit")), env.step(action("end_conversation"))):
            assert (result.done, result.reward, result.observation.outcome) == (True, None, "error")
            assert result.observation.fault == "KeyError: 'a bug of ours'"
        assert not env.reset(task_id=kiosk_task().id).done


def test_a_slow_user_model_holds_up_only_its_own_episode_and_its_failure_is_ours(side, monkeypatch):
    monkeypatch.setenv("TEAM", "research")
    asked, may_answer = threading.Event(), threading.Event()

    def answer(request):
        heard = json.dumps(request)
        if "Take your time" in heard:
            asked.set()
            assert may_answer.wait(120)
        return error(401, "Bad key.") if "Break down" in heard else says("Go on.")

    async def play(url):
        async with ThinkingboxEnv(url) as slow, ThinkingboxEnv(url) as quick:
            for env in (slow, quick):
                await env.reset(task_id=kiosk_task().id)
            waiting = asyncio.ensure_future(slow.step(action("message_user", text="Take your time.")))
            assert await asyncio.to_thread(asked.wait, 120)
            assert [await quick.step(step) for step in actions(kiosk_task().solution.steps)][-1].reward == 1
            assert not waiting.done()
            may_answer.set()
            assert "Go on." in (await waiting).observation.result
            broken = await slow.step(action("message_user", text="Break down."))
            assert (broken.done, broken.reward, broken.observation.outcome) == (True, None, "error")

    side.answer = answer
    flags = ("--user-header", "X-Team: $TEAM", "--user-setting", "temperature=0.4")
    with serving(*side.flags_as("user"), *flags) as server:
        asyncio.run(play(server.url))
    assert (side.headers[0]["X-Team"], side.requests[0]["temperature"]) == ("research", 0.4)


def test_256_episodes_of_one_task_stay_separate(server):
    plain = Plain()
    right = plain.refund.arguments["cents"]

    async def play():
        async with AsyncExitStack() as stack:
            envs = [await stack.enter_async_context(ThinkingboxEnv(server.url)) for _ in range(256)]
            await asyncio.gather(*(env.reset(task_id=plain.task.id) for env in envs))
            plans = [actions(plain.swapping(plain.refund, changed(plain.refund, cents=right + n))) for n in range(256)]
            for steps in zip(*plans, strict=True):
                results = await asyncio.gather(*(env.step(step) for env, step in zip(envs, steps, strict=True)))
            return results

    results = asyncio.run(play())
    assert [result.reward for result in results] == [1] + [0] * 255
    for extra, result in enumerate(results[1:], 1):
        assert [f.actual for f in result.observation.findings if f.kind != "reply"] == [right + extra]


@pytest.mark.slow
@pytest.mark.parametrize(
    "choice",
    [lambda n: {"split": "test", "index": n % 500}, lambda n: {"seed": n, "domain": "kiosk"}],
    ids=["core", "newly drawn"],
)
def test_memory_is_flat_over_10000_resets(choice):
    sizes = []
    with serving() as server:
        for connection in range(100):
            with GenericEnvClient(server.url).sync() as env:
                for number in range(100):
                    env.reset(**choice(100 * connection + number))
                env.step(action("message_user", text="Hello.").model_dump())
            sizes.append(psutil.Process(server.pid).memory_info().rss)
    print([size // 10**6 for size in sizes[9::10]], "MB")
    assert sizes[-1] - sizes[19] < 8e6  # A kilobyte for each reset.


@pytest.mark.slow
def test_memory_levels_off_under_new_draws_of_the_real_domains():
    """A draw that needs other policy figures moves the size by tens of megabytes, up or down. A leak is steady."""
    sizes = []
    with serving() as server, GenericEnvClient(server.url).sync() as env:
        for seed in range(4000):
            env.reset(seed=seed)
            sizes.append(psutil.Process(server.pid).memory_info().rss)
    print([size // 10**6 for size in sizes[199::200]], "MB")
    assert median(after - before for before, after in pairwise(sizes[999::200])) < 200_000  # A kilobyte for each reset.
    assert max(sizes[2000:]) < 1.1 * max(sizes[:2000])
