"""An async agent that blocks the event loop runs down its own clock, and nobody else's."""

import asyncio
import time
from itertools import count

import anyio
import pytest

import thinkingbox
from tests.support.attempts import Plain, kiosk_task
from thinkingbox.domain.sandbox.instance import SandboxInstance


@pytest.fixture
def block(monkeypatch):
    """Stands for a blocking call of that many seconds, by moving the clock on."""
    skipped, monotonic = [], time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(skipped))
    return skipped.append


async def solve(session):
    for step in Plain().steps:
        await (session.say(step.say) if step.say else session.call(step.tool, step.arguments))


def evaluate(agent):
    return thinkingbox.evaluate(agent, tasks=kiosk_task().id, domains="kiosk", trials=4, timeout=1000)


def test_trials_do_not_time_out_for_the_blocking_of_others_and_the_run_names_the_cause(block):
    everyone = asyncio.Barrier(4)

    async def agent(session):
        await everyone.wait()
        block(600)
        await solve(session)

    summary = evaluate(agent)
    assert summary.passed == 4
    assert len(summary.warnings) == 1 and "blocks the event loop" in summary.warnings[0]


def test_blocking_in_a_task_that_the_agent_starts_is_on_its_own_clock(block):
    everyone, turns = asyncio.Barrier(4), count()

    async def slow_tool():
        block(2000)

    async def agent(session):
        await everyone.wait()
        if next(turns) == 0:
            async with anyio.create_task_group() as group:
                group.start_soon(slow_tool)
                group.start_soon(anyio.sleep, 0.01)
        await solve(session)

    assert evaluate(agent).stop_reasons == {"done": 3, "timeout": 1}


def test_a_slow_tool_is_on_nobodys_clock(block, monkeypatch):
    call = SandboxInstance.call
    monkeypatch.setattr(SandboxInstance, "call", lambda *arguments: block(600) or call(*arguments))
    summary = evaluate(solve)
    assert (summary.passed, summary.warnings) == (4, [])
