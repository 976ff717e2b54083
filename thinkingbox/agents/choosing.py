"""From a plan's agent to something that can drive an episode."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from thinkingbox.agents.baselines import BASELINES
from thinkingbox.agents.confinement import Confinement, why_not_confinable
from thinkingbox.agents.function import Function, load_function, run_function
from thinkingbox.agents.identity import Identity, identity_of_command, identity_of_function
from thinkingbox.agents.loop import run_model
from thinkingbox.agents.replay import play_steps
from thinkingbox.episode import Episode
from thinkingbox.errors import InputError
from thinkingbox.models.interface import Tab
from thinkingbox.models.model import Model
from thinkingbox.records.run import AgentSpec, Plan


@dataclass(frozen=True)
class Kit:
    """What an agent has for one attempt, beside the episode."""

    random: Random
    """Seeded by the run, the task and the trial."""
    tab: Tab
    output: dict[str, str] = field(default_factory=dict)


Agent = Callable[[Episode, Kit], Awaitable[object]]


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
            yield lambda episode, kit: run_model(episode, model, kit.tab)
    elif spec.kind == "function":
        found = function or load_function(spec.name, spec.directory or ".")
        identity = identity_of_function(found, spec.name, spec.directory)
        yield _held_to(identity, spec, lambda episode, kit: run_function(episode, found, kit.tab))
    elif spec.kind == "command":
        from thinkingbox.agents.command import run_command
        from thinkingbox.serving.http import open_gateway

        async def run(episode: Episode, kit: Kit) -> None:
            kit.output.update(await run_command(episode, spec, confinement, gateway, kit.tab))

        confinement = None
        if spec.confined:
            if why_not := why_not_confinable(has_seed=plan.fresh is not None):
                raise InputError(f"The run's command must be confined, and cannot be here: {why_not}.")
            confinement = Confinement(answers, plan.fresh)
        async with open_gateway() as gateway:
            yield _held_to(identity_of_command(spec.name, spec.directory or "."), spec, run)
    elif spec.kind == "image":
        from thinkingbox.agents.image import open_image

        async def run_image(episode: Episode, kit: Kit) -> None:
            kit.output.update(await image.run(episode, kit.tab))

        async with open_image(spec) as image:
            yield run_image
    else:
        script = BASELINES[spec.name]
        yield lambda episode, kit: play_steps(episode, script(episode.task, kit.random))


def _held_to(identity: Identity, spec: AgentSpec, agent: Agent) -> Agent:
    """An edit stops the run. A trial that was in flight may have met either version, so it is not kept."""

    async def run(episode: Episode, kit: Kit) -> None:
        identity.require_unchanged(spec.version)
        await agent(episode, kit)
        identity.require_unchanged(spec.version)

    return run
