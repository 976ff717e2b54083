"""Runs one attempt at a trial, and opens the agents, models and backend that a process needs for that."""

import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

from thinkingbox.agents.factory import Agent, AgentContext, open_agent
from thinkingbox.agents.function_agent import AgentFunction
from thinkingbox.agents.self_report import SelfReport
from thinkingbox.base.errors import InputError
from thinkingbox.base.processes import raise_open_file_limit
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.served_models import normalize_responders
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial, Verdict
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.episode.backends.interface import OpenBackend
from thinkingbox.episode.backends.isolated.modes import open_isolation
from thinkingbox.episode.clocks import shielded_from_lag
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.server_queue import watching_queue
from thinkingbox.episode.users.factory import make_user
from thinkingbox.episode.users.personas import persona_for
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.grading.judging import judge_verdict
from thinkingbox.grading.verdict import grade
from thinkingbox.models.model import Model
from thinkingbox.runner.execute.hidden_from_agent import AnswerFiles
from thinkingbox.runner.execute.job import Job, OpenMeter, Runner, TrialUsageMeter, harness_error_event
from thinkingbox.runner.execute.progress import QUEUED
from thinkingbox.runner.execute.provisional_results import CUT_SHORT, AttemptWatch
from thinkingbox.runner.experiment.assignment import levels_for
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import attach_suite


@dataclass(frozen=True)
class Participants:
    """The agent, models and backend of one attempt."""

    agent: Agent
    user: Model | None
    judge: Model | None
    backend: OpenBackend


async def run_trial(task: Task, job: Job, participants: Participants, plan: Plan, meter: TrialUsageMeter) -> Trial:
    """Run and grade one attempt. Any exception but `InputError` is recorded as a harness error."""
    began = time.monotonic()
    user_spec = plan.user_spec
    persona = persona_for(user_spec.persona, job.task, job.trial) if user_spec.persona else None
    user = make_user(user_spec, task, participants.user, persona, meter, lambda: episode.events)
    facts: dict[str, Any] = {"persona": persona, **job._asdict()}
    levels = levels_for(plan, job.task, job.trial)
    arm = plan.for_levels(levels)

    def record_provisional(events: Sequence[Event] | None) -> None:
        if events is None:
            meter.note_provisional(None)
            return
        facts["trace_url"] = reports.trace_url
        answered_by = normalize_responders(meter.responders)
        attempt = _cut_short(task, events, CUT_SHORT, lost=True, levels=levels, answered_by=answered_by, **facts)
        meter.note_provisional(PackedTrial.of(attempt, task))

    def show_queueing(is_queued: bool) -> None:
        meter.status = QUEUED if is_queued else ""

    episode: Episode = Episode(
        task,
        limits=plan.limits,
        backend=participants.backend,
        user=user,
        system_prompt=arm.system_prompt,
        control=user_spec.control,
        hints=plan.hints,
        # A baseline does the same in every attempt, so it gains nothing from a second chance.
        after_call=None if arm.agent.kind == "baseline" else AttemptWatch(task, record_provisional).after_call,
    )
    meter.count_steps = lambda: episode.steps
    reports = SelfReport(episode, meter, arm.agent.price)
    context = AgentContext(Random(f"{plan.seed}/{job.task}/{job.trial}"), meter, reports)
    if arm.agent.is_custom:
        facts["trial_id"] = reports.trial_id
    verdict = None
    try:
        with watching_queue(show_queueing) as queue:
            async with episode:
                try:
                    with shielded_from_lag(episode):
                        await participants.agent(episode, context)
                finally:  # The trace is most wanted after an error.
                    facts["trace_url"] = reports.trace_url
                verdict = await episode.finish()
        facts["seconds"] = round(time.monotonic() - began - queue.seconds, 3)
        if participants.judge:
            if verdict.outcome == "fail":  # A run that is stopped while it waits for the judge must not lose a failure.
                failed = build_trial(task, episode.events, verdict, levels=levels, **facts)
                meter.note_provisional(PackedTrial.of(failed, task))
            prompt = plan.conventions.judge_prompt
            verdict = await judge_verdict(participants.judge, task, episode.events, verdict, meter, prompt)
    except InputError:
        raise
    except Exception:
        if verdict is None or verdict.outcome != "fail":  # An error while cleaning up does not undo a failure.
            detail = traceback.format_exc()
            return _cut_short(task, episode.events, detail, answered_by=normalize_responders(meter.responders), **facts)
    facts |= {
        "warnings": sorted(meter.warnings | episode.warnings),
        "answered_by": normalize_responders(meter.responders),
    }
    return build_trial(task, episode.events, verdict, output=context.output, **facts)


def _cut_short(task: Task, events: Sequence[Event], detail: str, /, **facts: Any) -> Trial:
    """Return an attempt that a harness error has ended. Its outcome is an error, unless the agent had already failed."""
    events = [*events, harness_error_event(detail)]
    try:
        verdict = grade(task, events, "harness_error")
    except Exception:  # A broken check may be the cause of the error.
        verdict = Verdict(outcome="error", stop_reason="harness_error")
    return build_trial(task, events, verdict, **facts)


@asynccontextmanager
async def open_runner(
    plan: Plan,
    suite: Suite,
    domains: Collection[str],
    task_of: Callable[[str], Awaitable[Task]],
    open_meter: OpenMeter,
    function: AgentFunction | None = None,
) -> AsyncIterator[Runner]:
    """Open a runner that runs the plan's trials in this process."""
    raise_open_file_limit()
    async with AsyncExitStack() as stack:
        backend = stack.enter_context(open_isolation(plan.isolation, suite, domains))
        models = {
            role: await stack.enter_async_context(Model(spec, role, plan.max_retries))
            for role, spec in plan.models.items()
            if role != "agent"
        }
        arms = {arm.agent.model_dump_json(): arm for arm in plan.arm_plans}
        answers = AnswerFiles(plan, suite, domains).places
        agents = {
            spec: await stack.enter_async_context(open_agent(arm, answers, function)) for spec, arm in arms.items()
        }

        async def run(job: Job) -> PackedTrial:
            arm = plan.for_levels(levels_for(plan, job.task, job.trial))
            participants = Participants(
                agents[arm.agent.model_dump_json()], models.get("user"), models.get("judge"), backend
            )
            task = await task_of(job.task)
            return PackedTrial.of(await run_trial(task, job, participants, plan, open_meter(job)), task)

        yield run


@asynccontextmanager
async def open_stored_runner(
    folder: Path, open_meter: OpenMeter, function: AgentFunction | None = None
) -> AsyncIterator[Runner]:
    """Open a runner for the plan and tasks of a stored run, which it only reads."""
    with RunStore.open(folder, thorough=False) as store:
        read = lru_cache(maxsize=8)(store.task)

        async def task_of(task_id: str) -> Task:
            return read(task_id)

        async with open_runner(store.plan, attach_suite(store), store.domains(), task_of, open_meter, function) as run:
            yield run
