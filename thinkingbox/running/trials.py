"""Runs one trial."""

import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from thinkingbox.agents.choosing import Agent, Kit, open_agent
from thinkingbox.agents.function import Function
from thinkingbox.episode import Episode
from thinkingbox.errors import InputError
from thinkingbox.isolation.choosing import open_isolation
from thinkingbox.judging import judge
from thinkingbox.models.interface import Tab
from thinkingbox.models.model import Model
from thinkingbox.observing import observed
from thinkingbox.processes import allow_many_files
from thinkingbox.records.data import storable
from thinkingbox.records.events import Event, StopReason
from thinkingbox.records.packing import PackedTrial
from thinkingbox.records.run import Plan
from thinkingbox.records.store import RunStore
from thinkingbox.records.task import Task
from thinkingbox.records.trial import Trial
from thinkingbox.running.assignment import levels_for
from thinkingbox.serving.backend import OpenBackend
from thinkingbox.sources import reopen
from thinkingbox.users.directed import model_user
from thinkingbox.users.personas import persona_for


class Job(NamedTuple):
    task: str
    trial: int
    attempt: int = 1

    def errored(self, detail: str, events: list[Event] | None = None, reason: StopReason = "harness_error") -> Trial:
        ending = Event(actor="harness", kind="end", text=storable(detail), stop_reason=reason)
        return Trial(outcome="error", stop_reason=reason, events=[*(events or []), ending], **self._asdict())


Runner = Callable[[Job], Awaitable[PackedTrial]]
"""Raises only `InputError`, which stops the whole run."""
Pool = Callable[[], Awaitable[Sequence[Runner]]]
"""Gives the runners that can take a job now, and waits until there is one."""


@dataclass(kw_only=True)
class TrialTab(Tab):
    """An attempt's line to the driver, which so knows what was spent and done even if the attempt is lost."""

    note_provisional: Callable[[PackedTrial | None], object]
    """Takes what to store if the attempt is cut short, or None to withdraw that."""


OpenTab = Callable[[Job], TrialTab]


@dataclass(frozen=True)
class Cast:
    agent: Agent
    user: Model | None
    judge: Model | None
    backend: OpenBackend


async def run_trial(task: Task, job: Job, cast: Cast, plan: Plan, tab: TrialTab) -> Trial:
    began, kit = time.monotonic(), Kit(Random(f"{plan.seed}/{job.task}/{job.trial}"), tab)
    persona = plan.persona and persona_for(plan.persona, job.task, job.trial)
    user = model_user(task, plan.control, cast.user, persona, tab) if cast.user and persona else None
    episode = Episode(
        task,
        limits=plan.limits,
        backend=cast.backend,
        user=user,
        system_prompt=plan.system_prompt,
        control=plan.control,
    )
    try:
        async with episode:
            await cast.agent(episode, kit)
            verdict = await episode.finish()
        seconds = round(time.monotonic() - began, 3)
        if cast.judge:
            answers = [await judge(cast.judge, rubric, episode.events, tab) for rubric in verdict.rubrics]
            verdict = verdict.judged(answers)
            for answer in (answer for answer in answers if answer.required and answer.met is None):
                if verdict.outcome == "pass":  # It may yet be a failure.
                    return job.errored(answer.reason, episode.events, "provider_error")
    except InputError:
        raise
    except Exception:
        return job.errored(traceback.format_exc(), episode.events)
    facts = {"seconds": seconds, "persona": persona, "warnings": sorted(tab.warnings), "output": kit.output}
    return observed(task, episode.events, verdict, **facts, **job._asdict())


@asynccontextmanager
async def open_runner(
    plan: Plan,
    domains: Collection[str],
    task_of: Callable[[str], Awaitable[Task]],
    open_tab: OpenTab,
    function: Function | None = None,
) -> AsyncIterator[Runner]:
    """Runs trials in this process."""
    allow_many_files()
    reopen(plan)
    async with AsyncExitStack() as stack:
        backend = stack.enter_context(open_isolation(plan.isolation, domains))
        sides = {
            role: await stack.enter_async_context(Model(spec, role, plan.max_retries))
            for role, spec in plan.models.items()
            if role != "agent"
        }
        arms = {arm.agent.model_dump_json(): arm for arm in plan.by_arm}
        agents = {spec: await stack.enter_async_context(open_agent(arm, function)) for spec, arm in arms.items()}

        async def run(job: Job) -> PackedTrial:
            arm = plan.under(levels_for(plan, job.task, job.trial))
            cast = Cast(agents[arm.agent.model_dump_json()], sides.get("user"), sides.get("judge"), backend)
            return PackedTrial.of(await run_trial(await task_of(job.task), job, cast, arm, open_tab(job)))

        yield run


@asynccontextmanager
async def stored_runner(folder: Path, open_tab: OpenTab, function: Function | None = None) -> AsyncIterator[Runner]:
    """With the plan and tasks of a store, which it only reads."""
    with RunStore.open(folder, thorough=False) as store:
        read = lru_cache(maxsize=8)(store.task)

        async def task_of(task_id: str) -> Task:
            return read(task_id)

        async with open_runner(store.plan, store.domains(), task_of, open_tab, function) as run:
            yield run
