"""From a plan's agent to something that can drive an episode."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from thinkingbox.agents.baselines import BASELINES
from thinkingbox.agents.confinement.launcher import Confinement, why_not_confinable
from thinkingbox.agents.function_agent import Function, load_function, run_function
from thinkingbox.agents.model_agent import run_model
from thinkingbox.agents.replay import play_steps
from thinkingbox.agents.versioning.digest import Identity, identity_of_command, identity_of_function
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Plan
from thinkingbox.episode.episode import Episode
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model


@dataclass(frozen=True)
class AgentContext:
    """What an agent has for one attempt, beside the episode."""

    random: Random
    """Seeded by the run, the task and the trial."""
    meter: UsageMeter
    output: dict[str, str] = field(default_factory=dict)


Agent = Callable[[Episode, AgentContext], Awaitable[object]]


@asynccontextmanager
async def open_agent(
    plan: Plan, answers: Callable[[], Sequence[Path]], function: Function | None = None
) -> AsyncIterator[Agent]:
    """`answers` gives the places to hide from a command.

    `function` is the agent itself, where it was passed as an object and has no name to be found by.
    """
    spec = plan.agent
    if spec.kind == "model":
        async with Model(spec, "agent", plan.max_retries, plan.limits.timeout) as model:
            yield lambda episode, context: run_model(episode, model, context.meter)
    elif spec.kind == "function":
        found = function or load_function(spec.name, spec.directory or ".")
        identity = identity_of_function(found, spec.name, spec.directory)
        yield _held_to(identity, spec, lambda episode, context: run_function(episode, found, context.meter))
    elif spec.kind == "command":
        from thinkingbox.agents.command_agent import run_command
        from thinkingbox.episode.mcp.http_gateway import open_gateway

        async def run(episode: Episode, context: AgentContext) -> None:
            context.output.update(await run_command(episode, spec, confinement, gateway, context.meter))

        confinement = None
        if spec.confined:
            if why_not := why_not_confinable(has_seed=plan.fresh is not None):
                raise InputError(f"The run's command must be confined, and cannot be here: {why_not}.")
            confinement = Confinement(answers, plan.fresh)
        async with open_gateway() as gateway:
            yield _held_to(identity_of_command(spec.name, spec.directory or "."), spec, run)
    elif spec.kind == "image":
        from thinkingbox.agents.image_agent import open_image

        async def run_image(episode: Episode, context: AgentContext) -> None:
            context.output.update(await image.run(episode, context.meter))

        async with open_image(spec) as image:
            yield run_image
    else:
        script = BASELINES[spec.name]
        yield lambda episode, context: play_steps(episode, script(episode.task, context.random))


def _held_to(identity: Identity, spec: AgentSpec, agent: Agent) -> Agent:
    """An edit stops the run. A trial that was in flight may have met either version, so it is not kept."""

    async def run(episode: Episode, context: AgentContext) -> None:
        identity.require_unchanged(spec.version)
        await agent(episode, context)
        identity.require_unchanged(spec.version)

    return run
