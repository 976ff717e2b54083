"""What the harness adds to a trial with a model that answers at once: `python -m benchmarks.trial_cost`.

The floor does the same work with nothing of ours around it. For each trial it opens an MCP server and the SDK's in-memory
client, lists the tools, and makes the same calls to a handler that returns at once. It runs the same tool functions (the
database operations) in a transaction each, on a plain copy of the database. It sends the same requests through the OpenAI
SDK's cheapest method, reads each stream as plain JSON, and joins its pieces. It has no argument checking, effects, events,
user, grading, prices or store. Both sides have as many trials in flight.
"""

import argparse
import asyncio
import gc
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from openai import AsyncOpenAI, AsyncStream
from pydantic_core import to_json

from benchmarks.instant_model import Scripts, instant_model
from thinkingbox import Brief, Db, Refusal, Task, load_task, task_ids
from thinkingbox.base.garbage_collection import collect_rarely
from thinkingbox.base.records.events import Event, ToolResult
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.domain.sandbox.transaction import Transaction
from thinkingbox.episode.backends.in_memory import mcp_tools
from thinkingbox.episode.conversation_tools import end_conversation
from thinkingbox.episode.mcp.sdk_versions import connect, make_server
from thinkingbox.models.streaming.negotiation import StreamMode
from thinkingbox.models.wire.openai_chat import ChatHistory
from thinkingbox.runner.execute.driver import drive
from thinkingbox.runner.execution_options import Execution
from thinkingbox.runner.options import Options
from thinkingbox.runner.plan.build_plan import add_tasks, apply_options, default_plan

MAX_TIMES_THE_FLOOR = 1.3
LIVE_STEPS = 530
"""The median length of a model's trial at level 5."""


def clock() -> float:
    """Return the CPU time after a collection, so that neither side pays for the other's garbage."""
    gc.collect()
    return time.process_time()


async def ours(plan: Plan, tasks: list[Task]) -> tuple[float, list[Trial]]:
    """Return the CPU seconds and the trials of a run as `eval --workers 1` does it, with the tasks already built."""
    with tempfile.TemporaryDirectory() as folder, RunStore.create(Path(folder), plan) as store:
        add_tasks(store, tasks)
        began = clock()
        await drive(store, Execution(), lambda *_: None, on_flight=lambda _: None)
        return time.process_time() - began, list(store.trials(events=True))


@dataclass(frozen=True)
class BareTrial:
    task: Task
    sandbox: Sandbox
    image: bytes
    first_request: Json
    turns: list[tuple[Event, dict[str, Any] | None, Json]]
    """What the agent did, the tool's parsed arguments if it was a call of the sandbox's, and what the model hears next."""


def bare(plan: Plan, task: Task, trial: Trial) -> BareTrial:
    with closing(SandboxInstance.of(task)) as instance:
        tools = instance.sandbox.tools
        turns: list[tuple[Event, dict[str, Any] | None, Json]] = []
        specs = [*(tool.spec for tool in tools.values()), end_conversation(task.setting.phrases)]
        history = ChatHistory(plan.agent, task.instructions, specs)
        history.add_user(task.opening)
        for event, after in zip(trial.events, trial.events[1:], strict=False):
            if event.is_step:
                values = None
                if event.tool in tools and isinstance(event.arguments, dict):
                    values = tools[event.tool].parse(event.arguments)
                result = {"role": "tool", "tool_call_id": f"call{len(turns)}", "content": event.text}
                turns.append((event, values, result if event.tool else {"role": "user", "content": after.text}))
        request = StreamMode.STREAM_WITH_COUNTS.apply(history.request() | {"model": "x"})
        return BareTrial(task, instance.sandbox, instance.sqlite.serialize(), request, turns)


async def floor(plan: Plan, trials: list[BareTrial]) -> float:
    async def keep_busy(waiting: Iterator[BareTrial]) -> None:
        for trial in waiting:
            await bare_trial(sdk, trial)

    waiting = iter(trials)
    began = clock()
    async with AsyncOpenAI(base_url=plan.agent.base_url, api_key="none", max_retries=0) as sdk:
        await asyncio.gather(*(keep_busy(waiting) for _ in range(plan.concurrency)))
    return time.process_time() - began


async def bare_message(sdk: AsyncOpenAI, request: Json) -> Json:
    """Read the model's answer, a text or one call, with as little work as possible."""
    stream: Any = await sdk.post(
        "/chat/completions", cast_to=object, content=to_json(request), stream=True, stream_cls=AsyncStream[object]
    )
    deltas = [choice["delta"] async for chunk in stream for choice in chunk["choices"]]
    parts = [part for delta in deltas for part in delta.get("tool_calls", [])]
    if not parts:
        return {"role": "assistant", "content": "".join(delta.get("content") or "" for delta in deltas)}
    parts[0]["function"]["arguments"] = "".join(part["function"]["arguments"] for part in parts)
    return {"role": "assistant", "tool_calls": parts[:1]}


async def bare_trial(sdk: AsyncOpenAI, trial: BareTrial) -> None:
    async def answer(tool: str, arguments: Json) -> ToolResult:
        return ToolResult(text=event.text)

    messages = list(trial.first_request["messages"])
    request = trial.first_request | {"messages": messages}
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(trial.image)
        async with connect(make_server("floor", mcp_tools(trial.sandbox), answer)) as client:
            await client.list_tools()
            for event, values, heard in trial.turns:
                messages += [await bare_message(sdk, request), heard]
                if event.tool and values is not None:
                    await client.call_tool(event.tool, event.arguments)
                    with Transaction(database, trial.sandbox.tables) as work, suppress(Refusal):
                        trial.sandbox.tools[event.tool].function(Db(work, trial.task.now, trial.task.setting), **values)
                        work.commit()


def bare_start() -> float:
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", "import mcp.server, sqlmodel"], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began


async def measure(name: str, tasks: list[Task], scripts: Scripts, share: int | None, trials: int, rounds: int) -> bool:
    """Print the costs. A trial should cost at most 1/`share` of starting a bare process, if that is given."""
    with instant_model(scripts) as url:
        options: Options = {
            "model": "vllm/instant",
            "base_url": url,
            "trials": trials,
            "limit": 1,
            "max_steps": 2 * LIVE_STEPS,
        }
        plan = apply_options(default_plan(), None, options)
        _, first = await ours(plan.model_copy(update={"trials": 1}), tasks)
        assert all(trial.stop_reason == "done" for trial in first)
        by_id = {task.id: task for task in tasks}
        same_work = [bare(plan, by_id[trial.task], trial) for trial in first]
        await floor(plan, same_work)
        taken = []
        for work in same_work * rounds:  # Task by task, since a shared machine's speed drifts from minute to minute.
            seconds, finished = await ours(plan, [work.task])
            assert [trial.usage["agent"].requests for trial in finished] == [len(work.turns)] * trials
            taken.append((seconds / trials, await floor(plan, [work] * trials) / trials, bare_start()))
    requests = mean(len(work.turns) for work in same_work)
    calls = mean(sum(values is not None for _, values, _ in work.turns) for work in same_work)
    our_cost, floor_cost, start = map(mean, zip(*taken, strict=True))
    ratio = our_cost / floor_cost
    print(f"{name}: {len(taken) * trials} trials of {calls:.1f} calls and {requests:.1f} requests")
    print(f"  CPU a trial   {1000 * our_cost:6.1f} ms")
    print(f"  The floor     {1000 * floor_cost:6.1f} ms   {ratio:.2f} times it (target: {MAX_TIMES_THE_FLOOR})")
    if share is None:
        return bool(ratio <= MAX_TIMES_THE_FLOOR)
    part = start / our_cost
    print(f"  A bare start  {1000 * start:6.1f} ms   1/{part:.1f} of it (target: 1/{share})")
    return bool(ratio <= MAX_TIMES_THE_FLOOR and part >= share)


def with_more_reading(task: Task) -> list[Step]:
    """Return a live task's solution with its reads repeated at random places, until it is as long as a model's trial."""
    random = Random(task.id)
    steps = list(task.solution.steps)
    reads = [step for step in steps if step.tool and not step.writes]
    while len(steps) < LIVE_STEPS:
        steps.insert(random.randrange(len(steps) - 1), random.choice(reads))
    return steps


async def main(count: int, trials: int, rounds: int) -> bool:
    tasks = [load_task(task_id) for task_id in task_ids(limit=count)]
    whole = {task.opening: task.solution.steps for task in tasks}
    # Seven calls and a hang-up. These users have nothing more to say, so that it ends the conversation.
    single = [task.model_copy(update={"brief": Brief(opening=task.brief.opening)}) for task in tasks]
    short = {task.opening: [step for step in task.solution.steps if step.tool][:7] for task in tasks}
    live = [load_task(task_id) for task_id in task_ids(suite="live", levels=[5], limit=min(count, 4))]
    long = {task.opening: with_more_reading(task) for task in live}
    return all(
        [
            await measure("Whole solutions", tasks, whole, 10, trials, rounds),
            await measure("ThinkingBox's size", single, short, 20, trials, rounds),
            await measure("Live tasks at level 5", live, long, None, 1, rounds),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in {"--tasks": 10, "--trials": 20, "--rounds": 1}.items():
        parser.add_argument(flag, type=int, default=default)
    collect_rarely()  # As `eval` does. The floor gains from it too.
    sys.exit(0 if asyncio.run(main(*vars(parser.parse_args()).values())) else 1)
