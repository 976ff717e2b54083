"""An episode that opens many tickets for one customer, with its grading.

The task expects all the tickets, so each has to be paired with an expected row, and the agent gets the last one wrong.
Tools are called directly, since MCP would add a constant cost to each call and so flatter the ratio.
"""

import asyncio
from contextlib import closing
from pathlib import Path

from benchmarks.speed import Comparison, cpu_seconds, interleaved
from thinkingbox import Episode, Task, load_task
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Solution
from thinkingbox.base.records.task import Check
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.episode.backends.interface import open_direct

TITLE = "An episode with 2,000 inserts under one row, against 200"
GOAL = 11


def _tickets(task: Task, count: int) -> list[Json]:
    ticket = {"requester_id": task.rows["customer"][0]["id"], "category": "billing", "status": "open"}
    return [ticket | {"priority": ("normal", "high")[number % 2]} for number in range(count)]


def _expecting(task: Task, count: int) -> Task:
    with closing(SandboxInstance.of(task)) as instance:
        for ticket in _tickets(task, count):
            instance.invoke("create_ticket", ticket)
        return task.replaced(solution=Solution(steps=[], effects=instance.take_effects()), checks=[Check(name="state")])


async def _play(task: Task) -> None:
    *right, last = _tickets(task, len(task.solution.effects))
    async with Episode(task, limits=Limits(max_steps=10_000), backend=open_direct) as episode:
        for ticket in (*right, last | {"status": "solved"}):
            await episode.call("create_ticket", ticket)
        verdict = await episode.finish()
    assert [finding.field for finding in verdict.findings] == ["status"], verdict


def measure(scratch: Path) -> Comparison:
    task = load_task("retail-001")
    many, few = _expecting(task, 2_000), _expecting(task, 200)

    def seconds(task: Task, times: int) -> float:
        return sum(cpu_seconds(lambda: asyncio.run(_play(task))) for _ in range(times)) / times

    seconds(few, 1)  # Importing is not what is measured.
    return interleaved(lambda: seconds(many, 1), lambda: seconds(few, 10))
