"""Runs a live sandbox on the few rows that a test has planted."""

from contextlib import closing

from thinkingbox import Brief, Line, Task, Terms
from thinkingbox.base.records.live import Outcomes
from thinkingbox.base.records.solution import Solution
from thinkingbox.domain.live.final_state import final_rows
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.live import Future


def _task_of(sandbox, world):
    return Task(
        id=f"{sandbox.name}-test",
        workflow="test",
        variant="test",
        tags=[],
        held_out=False,
        setting=sandbox.setting(Terms(), {}),
        now=world.now,
        rows=world.rows(),
        brief=Brief(opening=Line(text="Hello.")),
        checks=[],
        solution=Solution(steps=[], effects=[]),
    )


def opened(sandbox, world):
    return closing(SandboxInstance.of(_task_of(sandbox, world), sandbox))


def incidents_after(sandbox, world, *calls):
    """Make these calls, run the business on, and return the kind, row and day of each incident."""
    with opened(sandbox, world) as instance:
        assert not any(instance.call(*call).error for call in calls)
        rows = final_rows(_task_of(sandbox, world), Outcomes(), instance.take_effects(), sandbox, whole=True)
    future = Future(rows, world.today, sandbox.simulation.days, Terms())
    sandbox.simulation.run(future)
    return [(each.kind, each.row, each.day) for each in future.incidents.values()]
