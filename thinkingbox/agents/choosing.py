"""From the names that a user types to an agent that can run."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from random import Random

from thinkingbox.agents.baselines import BASELINES
from thinkingbox.agents.loop import run_model
from thinkingbox.agents.replay import play_steps
from thinkingbox.episode import Episode
from thinkingbox.errors import InputError, unknown
from thinkingbox.models.providers import model_settings, open_model
from thinkingbox.records.run import AgentSpec

Agent = Callable[[Episode, Random], Awaitable[object]]
"""Drives an episode. The generator is seeded by the run, the task and the trial."""

DEFAULT_BASELINE = "careless"


def agent_spec(model: str | None, agent: str | None, base_url: str | None) -> AgentSpec:
    if model is not None and agent is not None:
        raise InputError("Give --model or --agent, not both.")
    if model is not None:
        if model in BASELINES:
            raise InputError(f"{model!r} is a baseline, not a model. Did you mean --agent {model}?")
        return AgentSpec(kind="model", name=model, settings=model_settings(model, base_url))
    if base_url is not None:
        raise InputError("--base-url needs a model: add -m openai-compatible/NAME.")
    if agent is not None and agent not in BASELINES:
        raise InputError(unknown("agent", agent, BASELINES))
    return AgentSpec(kind="baseline", name=agent or DEFAULT_BASELINE)


@asynccontextmanager
async def open_agent(spec: AgentSpec, max_retries: int, timeout: float | None) -> AsyncIterator[Agent]:
    if spec.kind == "baseline":
        script = BASELINES[spec.name]
        yield lambda episode, random: play_steps(episode, script(episode.task, random))
    else:
        async with open_model(spec.name, spec.settings, max_retries, timeout) as model:
            yield lambda episode, _: run_model(episode, model)
