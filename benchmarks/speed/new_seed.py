"""The CPU time of `thinkingbox serve --openenv` for whole solutions of training tasks. This needs the `openenv` extra.

Each batch of seeds is played twice over the WebSocket. The server generates the tasks the first time, and has them in
memory the second. An earlier batch has loaded the domains and their backgrounds, which happens once for a server.
"""

import asyncio
from pathlib import Path
from statistics import mean

from benchmarks.episode_rate import over_the_wire, script_for, server
from benchmarks.speed import Comparison
from thinkingbox.domain.generation.build_task import build_without_flips
from thinkingbox.integrations.rl.splits import id_at
from thinkingbox.suites.installed.catalog import draw_of

TITLE = "An OpenEnv episode on a new seed, against a repeated one"
GOAL = 2.5
_BATCH = 50
_BATCHES = 3


def measure(scratch: Path) -> Comparison:
    def new_and_repeated(seeds: range) -> list[float]:
        tasks = [build_without_flips(draw_of(id_at("train", seed, 0))) for seed in seeds]
        scripts = [script for task in tasks if (script := script_for(task, None))]
        costs = [asyncio.run(over_the_wire(*serving, scripts)) for _ in range(2)]
        assert all(cost.reward == 1 for cost in costs), costs
        return [cost.cpu for cost in costs]

    with server("-m", "thinkingbox", "serve", "--openenv", "--port", "0") as serving:
        new_and_repeated(range(2 * _BATCH))
        taken = [new_and_repeated(range(n * _BATCH, (n + 1) * _BATCH)) for n in range(2, 2 + _BATCHES)]
    return Comparison(*map(mean, zip(*taken, strict=True)))
