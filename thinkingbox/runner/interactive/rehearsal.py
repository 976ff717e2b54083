"""Runs a custom agent once on a task that has no right answer yet, to see what it does. Nothing is stored."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.text_files import load_env_file
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import unpack
from thinkingbox.base.records.task import Task
from thinkingbox.runner.execute.job import Job, TrialUsageMeter
from thinkingbox.runner.execute.trial import open_runner
from thinkingbox.runner.options import AgentOption, Options
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.runner.plan.participants import apply_participant_options
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import plan_fields


@contextmanager
def open_rehearsal(suite: Suite, agent: AgentOption, options: Options) -> Iterator[Callable[[Task], list[Event]]]:
    """Yield a function that runs the agent on a task, as `eval` would, and returns the episode's events."""
    load_env_file()
    with redirect_stdout(sys.stderr):  # What the agent prints is no part of the command's result.
        plan = apply_participant_options(default_plan().model_copy(update=plan_fields(suite)), agent, options)
    if not plan.agent.is_custom:
        raise InputError(f"{plan.agent.name} only follows a task's steps. Name your own agent, as file.py:function.")

    with asyncio.Runner() as loop:  # An async agent's clients must stay on one loop.

        def rehearse(task: Task) -> list[Event]:
            with redirect_stdout(sys.stderr):
                return loop.run(_run_once(plan, suite, task))

        yield rehearse


async def _run_once(plan: Plan, suite: Suite, task: Task) -> list[Event]:
    async def task_of(_: str) -> Task:
        return suite.attach(task)

    def open_meter(_: Job) -> TrialUsageMeter:
        return TrialUsageMeter(note_provisional=lambda _: None)

    async with open_runner(plan, suite, [task.domain], task_of, open_meter) as run:
        trial = await run(Job(task.id, trial=1))
    return [Event.model_validate(event) for event in unpack(trial.events)]
