"""Episodes a second, beside an OpenEnv environment that does nothing: `python -m benchmarks.episode_rate`.

A 12-call episode is a task's reference solution with all its writes and messages, and as many of its reads as fit, so it
earns 1. The empty environment is sent the same actions, and is served with the same settings. A server's cost is the CPU
time of its own process. The rate is by the clock, with the client on the same machine.
"""

import argparse
import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median
from typing import Any

import psutil
from openenv.core.env_server.http_server import create_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.mcp_types import CallToolAction
from openenv.core.env_server.types import Action, Observation, State
from openenv.core.generic_client import GenericEnvClient

from thinkingbox import Task, load_task, task_ids
from thinkingbox.base.listening import LOOPBACK, listen, url_of
from thinkingbox.client import ThinkingboxEnvironment
from thinkingbox.domain.generation.build_task import build_without_flips
from thinkingbox.integrations.openenv.server import run_app
from thinkingbox.integrations.rl.splits import id_at
from thinkingbox.suites.installed.catalog import draw_of

CALLS = 12
MAX_TIMES_EMPTY = 5
CLIENTS = 8


class Empty(Environment[Action, Observation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed: int | None = None, episode_id: str | None = None, **_: Any) -> Observation:
        return Observation()

    def step(self, action: Action, timeout_s: float | None = None, **_: Any) -> Observation:
        return Observation(reward=0.0)

    async def reset_async(self, seed: int | None = None, episode_id: str | None = None, **_: Any) -> Observation:
        return Observation()

    async def step_async(self, action: Action, timeout_s: float | None = None, **_: Any) -> Observation:
        """Without the async methods, OpenEnv would hand each step to a thread, and the floor would be higher."""
        return Observation(reward=0.0)

    @property
    def state(self) -> State:
        return State()


def serve_empty() -> None:
    with listen(LOOPBACK, 0) as listener:
        print(url_of(LOOPBACK, listener.getsockname()[1]), file=sys.stderr, flush=True)
        run_app(create_app(Empty, CallToolAction, Observation, max_concurrent_envs=4 * CLIENTS), listener)


@dataclass(frozen=True)
class Script:
    task_id: str
    actions: list[CallToolAction]


def script_for(task: Task, calls: int | None) -> Script | None:
    """Return actions that pass the task in exactly this many calls, or None if there are none."""
    steps = task.solution.steps
    reads = [
        place for place, step in enumerate(steps) if not (step.say or step.writes or step.tool == "verify_identity")
    ]
    excess = 0 if calls is None else len(steps) + 1 - calls
    reads_to_keep = 3 if calls else 0
    if not 0 <= excess <= len(reads) - reads_to_keep:
        return None
    kept = [step for place, step in enumerate(steps) if place not in reads[:excess]]
    pairs = [(step.tool, step.arguments) if step.tool else ("message_user", {"text": step.say}) for step in kept]
    return Script(task.id, [CallToolAction(tool_name=t, arguments=a) for t, a in [*pairs, ("end_conversation", {})]])


@dataclass(frozen=True)
class Cost:
    """The means for one episode."""

    seconds: float
    cpu: float
    reward: float


@contextmanager
def server(*command: str) -> Iterator[tuple[str, psutil.Process]]:
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            url = re.search(r"http://\S+", process.stderr.readline())
            assert url, "the server did not start"
            yield url[0], psutil.Process(process.pid)
        finally:
            process.kill()


async def over_the_wire(url: str, process: psutil.Process, scripts: list[Script]) -> Cost:
    waiting = list(scripts)
    rewards = []

    async def client() -> None:
        async with GenericEnvClient(url) as env:
            while waiting:
                script = waiting.pop()
                await env.reset(task_id=script.task_id)
                rewards.append([await env.step(action.model_dump()) for action in script.actions][-1].reward)

    count = len(scripts)
    began = time.perf_counter()
    spent = sum(process.cpu_times()[:2])
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    cpu = sum(process.cpu_times()[:2]) - spent
    return Cost((time.perf_counter() - began) / count, cpu / count, sum(rewards) / count)


async def in_process(scripts: list[Script]) -> Cost:
    count = len(scripts)
    rewards = 0.0
    began = time.perf_counter()
    spent = time.process_time()
    with ThinkingboxEnvironment() as env:
        for script in scripts:
            await env.reset_async(task_id=script.task_id)
            rewards += [await env.step_async(action) for action in script.actions][-1].reward or 0
    return Cost((time.perf_counter() - began) / count, (time.process_time() - spent) / count, rewards / count)


async def main(tasks: int, episodes: int, rounds: int, drawn: int) -> bool:
    core = [load_task(task_id) for task_id in task_ids(limit=tasks)]
    new = [build_without_flips(draw_of(id_at("train", seed, 0))) for seed in range(2 * drawn)]
    short, whole, unseen = (
        list(filter(None, (script_for(task, calls) for task in chosen)))
        for chosen, calls in ((core, CALLS), (core, None), (new, None))
    )
    if not short:
        sys.exit(f"None of these {tasks} tasks can be passed in {CALLS} calls. Raise --tasks.")
    print(f"{'':32}{'in process':>12}{'WebSocket':>12}{'empty':>10}{'server CPU':>14}{'empty':>10}{'ratio':>8}")
    ratios = []
    with server("-m", "thinkingbox", "serve", "--openenv", "--port", "0") as ours, server(__file__, "--empty") as empty:
        for name, warm_up, scripts, times in (
            (f"{CALLS} calls, {len(short)} tasks", short, (short * episodes)[:episodes], rounds),
            ("whole solutions", whole, (whole * episodes)[:episodes], rounds),
            ("whole, each newly drawn", unseen[:drawn], unseen[drawn:], 1),
        ):
            costs = [
                (await in_process(batch), await over_the_wire(*ours, batch), await over_the_wire(*empty, batch))
                for batch in [warm_up, *[scripts] * times]
            ][1:]
            assert all(local.reward == wire.reward == 1 for local, wire, _ in costs), costs
            local, wire, idle = (1 / median(cost.seconds for cost in side) for side in zip(*costs, strict=True))
            _, our_ms, idle_ms = (1000 * median(cost.cpu for cost in side) for side in zip(*costs, strict=True))
            ratios.append(median(wire.cpu / floor.cpu for _, wire, floor in costs))
            print(
                f"{name:32}{local:10.0f}/s{wire:10.0f}/s{idle:8.0f}/s{our_ms:11.1f} ms{idle_ms:7.1f} ms{ratios[-1]:8.1f}"
            )
    print(f"A whole solution has {sum(len(script.actions) for script in whole) / len(whole):.0f} calls.")
    print(f"Target: the first ratio is at most {MAX_TIMES_EMPTY}.")
    return ratios[0] <= MAX_TIMES_EMPTY


if __name__ == "__main__":
    if sys.argv[1:] == ["--empty"]:
        serve_empty()
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        for flag, default in {"--tasks": 100, "--episodes": 400, "--rounds": 3, "--drawn": 100}.items():
            parser.add_argument(flag, type=int, default=default)
        sys.exit(0 if asyncio.run(main(*vars(parser.parse_args()).values())) else 1)
