"""Opens the agent that a plan names, whatever its kind, as a function that drives an episode."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from thinkingbox.agents.baselines import BASELINES
from thinkingbox.agents.confinement.availability import why_not_confinable
from thinkingbox.agents.function_agent import AgentFunction, load_function, run_function
from thinkingbox.agents.model_agent import run_model
from thinkingbox.agents.scripted_steps import play_steps
from thinkingbox.agents.self_report import SelfReport
from thinkingbox.agents.versioning.agent_code import AgentCode, code_of_command, code_of_function
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Plan
from thinkingbox.episode.episode import Episode
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model


@dataclass(frozen=True)
class AgentContext:
    """What an agent is given for one attempt, in addition to the episode."""

    random: Random
    """A generator that is seeded by the run, the task and the trial."""
    meter: UsageMeter
    reports: SelfReport
    """Takes what a custom agent says about its own trial."""
    output: dict[str, str] = field(default_factory=dict)
    """The stdout and stderr of a command or an image, which the agent fills in."""


Agent = Callable[[Episode, AgentContext], Awaitable[object]]


@asynccontextmanager
async def open_agent(
    plan: Plan, hidden_paths: Callable[[], Sequence[Path]], function: AgentFunction | None = None
) -> AsyncIterator[Agent]:
    """Yield the plan's agent, and release its clients, gateway or containers afterwards.

    `hidden_paths` returns the files and folders that a confined command must not read. `function` is the agent itself,
    if it was passed as an object and so has no name to import.
    """
    spec = plan.agent
    if spec.kind == "model":
        async with Model(spec, "agent", plan.max_retries, plan.limits.timeout) as model:
            yield lambda episode, context: run_model(episode, model, context.meter)
    elif spec.kind == "function":
        found = function or load_function(spec.name, spec.directory or ".")
        code = code_of_function(found, spec.name, spec.directory)
        yield _guarded_against_edits(
            code, spec, lambda episode, context: run_function(episode, found, context.meter, context.reports)
        )
    elif spec.kind == "command":
        from thinkingbox.agents.command_agent import run_command
        from thinkingbox.agents.confinement.launcher import Confinement
        from thinkingbox.episode.mcp.http_gateway import open_gateway

        async def run(episode: Episode, context: AgentContext) -> None:
            context.output.update(
                await run_command(episode, spec, confinement, gateway, context.meter, context.reports)
            )

        confinement = None
        if spec.confined:
            if why_not := why_not_confinable(has_seed=plan.fresh is not None):
                raise InputError(f"The run's command must be confined, and cannot be here: {why_not}.")
            confinement = Confinement(hidden_paths, plan.fresh)
        async with AsyncExitStack() as stack:
            if confinement:
                stack.callback(confinement.close)
            gateway = await stack.enter_async_context(open_gateway())
            yield _guarded_against_edits(code_of_command(spec.name, spec.directory or "."), spec, run)
    elif spec.kind == "image":
        from thinkingbox.agents.container_agent import open_image

        async def run_image(episode: Episode, context: AgentContext) -> None:
            context.output.update(await image.run(episode, context.meter, context.reports))

        async with open_image(spec) as image:
            yield run_image
    else:
        script = BASELINES[spec.name]
        yield lambda episode, context: play_steps(episode, script(episode.task, context.random))


def _guarded_against_edits(code: AgentCode, spec: AgentSpec, agent: Agent) -> Agent:
    """Wrap an agent so that an edit to its code stops the run.

    A trial that was in flight during the edit may have run either version, so it is not kept.
    """

    async def run(episode: Episode, context: AgentContext) -> None:
        code.require_unchanged(spec.version)
        await agent(episode, context)
        code.require_unchanged(spec.version)

    return run
