"""What the harness adds to a trial: `python benchmarks/trial_cost.py`.

The floor does the same work with nothing of ours around it. For each trial it opens an MCP server and the SDK's
in-memory client, makes the same calls to a handler that returns at once, and runs the same tool functions (the
database operations) in a transaction each, on a plain copy of the database. It has no argument checking, effects,
events, user, grading or store.
"""

import argparse
import asyncio
import gc
import resource
import sqlite3
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from thinkingbox import Db, Episode, Refusal, Task, load_task, task_ids
from thinkingbox.agents.replay import play_steps
from thinkingbox.records.data import Json
from thinkingbox.records.events import ToolResult
from thinkingbox.records.store import RunStore
from thinkingbox.records.trial import Trial
from thinkingbox.running.driver import drive
from thinkingbox.running.planning import add_tasks, default_plan
from thinkingbox.serving.mcp_versions import connect, make_server
from thinkingbox.serving.memory import mcp_tools
from thinkingbox.world.sandbox import Sandbox
from thinkingbox.world.system import System
from thinkingbox.world.transaction import Transaction


async def ours(tasks: list[Task], trials: int) -> tuple[float, list[Trial]]:
    """CPU seconds for a `careless` run as `eval --workers 1` does it, with the tasks already built."""
    plan = default_plan().model_copy(update={"trials": trials, "concurrency": 1})
    with tempfile.TemporaryDirectory() as folder, RunStore.create(Path(folder), plan) as store:
        add_tasks(store, tasks)
        finished: list[Trial] = []
        began = time.process_time()
        await drive(store, 1, lambda trial, _: finished.append(trial))
        return time.process_time() - began, finished


@dataclass(frozen=True)
class BareTrial:
    task: Task
    sandbox: Sandbox
    image: bytes
    calls: list[tuple[str, Json, dict[str, Any], ToolResult]]


def bare(task: Task, trial: Trial) -> BareTrial:
    with closing(System.of(task)) as system:
        calls = [
            (e.tool, e.arguments, system.sandbox.tools[e.tool].parse(e.arguments), ToolResult(text=e.text))
            for e in trial.events
            if e.tool and isinstance(e.arguments, dict)
        ]
        return BareTrial(task, system.sandbox, system.sqlite.serialize(), calls)


async def floor(trials: list[BareTrial]) -> float:
    began = time.process_time()
    for trial in trials:
        server = make_server("floor", mcp_tools(trial.sandbox), answering([call[3] for call in trial.calls]))
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(trial.image)
            async with connect(server) as client:
                for name, arguments, values, _ in trial.calls:
                    await client.call_tool(name, arguments)
                    with Transaction(database, trial.sandbox.tables) as work, suppress(Refusal):
                        db = Db(work, trial.task.now, trial.task.setting)
                        trial.sandbox.tools[name].function(db, **values)
                        work.commit()
    return time.process_time() - began


def answering(results: list[ToolResult]) -> Callable[[str, Json], Awaitable[ToolResult]]:
    async def answer(tool: str, arguments: Json) -> ToolResult:
        return results.pop(0)

    return answer


def resident_bytes() -> int:
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


async def bytes_per_live_trial(tasks: list[Task], live: int) -> float:
    """Growth of the process with this many episodes open at once, each at the end of its solution."""
    gc.collect()
    before = resident_bytes()
    async with AsyncExitStack() as stack:
        for number in range(live):
            episode = await stack.enter_async_context(Episode(tasks[number % len(tasks)]))
            await play_steps(episode, episode.task.solution.steps)
        return (resident_bytes() - before) / live


async def main(count: int, trials: int, rounds: int, live: int) -> bool:
    tasks = {task_id: load_task(task_id) for task_id in task_ids(limit=count)}
    await ours(list(tasks.values()), 1)
    memory = await bytes_per_live_trial(list(tasks.values()), live)
    _, finished = await ours(list(tasks.values()), trials)
    same_work = [bare(tasks[trial.task], trial) for trial in finished]
    await floor(same_work[::trials])
    pairs = [((await ours(list(tasks.values()), trials))[0], await floor(same_work)) for _ in range(rounds)]
    ratio = median(our / bare_cost for our, bare_cost in pairs)
    our_ms, floor_ms = (1000 * median(side) / len(finished) for side in zip(*pairs, strict=True))
    calls = sum(len(trial.calls) for trial in same_work) / len(finished)
    print(f"{len(finished)} careless trials of {calls:.1f} calls, median of {rounds} rounds")
    print(f"CPU a trial:  {our_ms:.1f} ms, floor {floor_ms:.1f} ms, ratio {ratio:.2f} (target: at most 2)")
    print(f"Memory a live trial, with {live} live: {memory / 1e6:.2f} MB (target: under 2)")
    return ratio <= 2 and memory < 2e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in {"--tasks": 20, "--trials": 10, "--rounds": 3, "--live": 300}.items():
        parser.add_argument(flag, type=int, default=default)
    sys.exit(0 if asyncio.run(main(*vars(parser.parse_args()).values())) else 1)
