"""Runs one trial."""

import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random

from thinkingbox.agents.choosing import Agent, open_agent
from thinkingbox.episode import Episode
from thinkingbox.errors import InputError
from thinkingbox.records.data import storable
from thinkingbox.records.events import Event
from thinkingbox.records.run import Plan
from thinkingbox.records.store import RunStore
from thinkingbox.records.task import Task
from thinkingbox.records.trial import Trial
from thinkingbox.serving.memory import in_memory


@dataclass(frozen=True)
class Job:
    task: str
    trial: int
    attempt: int = 1

    def errored(self, detail: str, events: list[Event] | None = None) -> Trial:
        ending = Event(actor="harness", kind="end", text=storable(detail), stop_reason="harness_error")
        return Trial(outcome="error", stop_reason="harness_error", events=[*(events or []), ending], **vars(self))


Runner = Callable[[Job], Awaitable[Trial]]
"""Raises only `InputError`, which stops the whole run."""


async def run_trial(task: Task, job: Job, agent: Agent, plan: Plan) -> Trial:
    began, episode = time.monotonic(), Episode(task, limits=plan.limits, backend=in_memory)
    try:
        async with episode:
            await agent(episode, Random(f"{plan.seed}/{job.task}/{job.trial}"))
            verdict = await episode.finish()
    except InputError:
        raise
    except Exception:
        return job.errored(traceback.format_exc(), episode.events)
    return Trial(seconds=round(time.monotonic() - began, 3), events=episode.events, **vars(verdict), **vars(job))


@asynccontextmanager
async def local_runner(folder: Path, max_retries: int) -> AsyncIterator[Runner]:
    """Runs trials in this process. It only reads the store."""
    with RunStore.open(folder) as store:
        plan, task_of = store.plan, lru_cache(maxsize=8)(store.task)
        async with open_agent(plan.agent, max_retries, plan.limits.timeout) as agent:
            yield lambda job: run_trial(task_of(job.task), job, agent, plan)
