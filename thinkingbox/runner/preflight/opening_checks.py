"""A run's opening checks, which find a wrong key, a missing tool parser or a small window before trials are wasted.

They refuse only a set-up that cannot work. A doubt is a warning, and an outage is left to the trials' own retries.
"""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from thinkingbox.agents.setup_advice import suggesting_as_served
from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import InputError, SetupError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.usage import Role
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import print_note
from thinkingbox.episode.backends.interface import open_direct
from thinkingbox.episode.episode import Episode
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.models.token_limits.context_window import PromptCut, larger_window_advice
from thinkingbox.runner.budget.ledger import Ledger, OutOfBudget
from thinkingbox.runner.preflight.probes.first_request import explaining_refusal
from thinkingbox.runner.preflight.probes.probe import Probe
from thinkingbox.runner.preflight.probes.roles import ask_judge, ask_user_model, no_room_error
from thinkingbox.runner.preflight.probes.tool_use import check_tool_use
from thinkingbox.runner.preflight.prompt_sizes import PlayedSolution, survey_prompts
from thinkingbox.suites.interface import Suite

_QUICK_TO_BUILD = 10
"""With more tasks than this to build, the first trial may be too far off to be the first check of a key."""
_WORTH_CHECKING = 200
"""With this many trials, the tool parser and the context window are checked first, however few the tasks are."""


def check_models(store: RunStore, suite: Suite, unbuilt: list[str]) -> None:
    """Check the run's models before the `unbuilt` tasks are built, unless the first trial would do so soon enough."""
    plan = store.plan
    is_large = len(unbuilt) > _QUICK_TO_BUILD or len(unbuilt) * plan.trials >= _WORTH_CHECKING
    arms = {arm.agent.model_dump_json(): arm for arm in plan.arm_plans if "agent" in arm.models}
    if arms and (is_large or plan.arms):
        sample = survey_prompts(plan, suite, 1, thorough=False).sample if is_large else None
        for arm in arms.values():
            check_roles(store, arm, ["agent"], suite.load_task(unbuilt[0], plan.fresh), sample)
    # Few tasks have rubrics, so a wrong judge might not show for hours.
    others: list[Role] = [role for role in plan.models if role == "judge" or (role == "user" and is_large)]
    if others:
        check_roles(store, plan, others, suite.load_task(unbuilt[0], plan.fresh))


def check_roles(
    store: RunStore, plan: Plan, roles: list[Role], task: Task, sample: Sequence[PlayedSolution] | None = None
) -> None:
    """Probe the models of these roles with one task, within the run's budget."""
    run_sync(run_within_budget(store, plan, partial(probe_roles, plan, roles, task, sample=sample)))


async def probe_roles(
    plan: Plan, roles: Sequence[Role], task: Task, meter: UsageMeter, *, sample: Sequence[PlayedSolution] | None = None
) -> None:
    """Send each role's model what a trial would send first, and raise `InputError` if it cannot work.

    With a `sample` of the tasks, the agent's tool parser and context window are checked too, unless `--as-served` is given.
    """
    for role in roles:
        checks = Probe(plan, role, meter)
        async with checks.model() as model:
            with suppress(ChatStopped):
                has_called = await _first_request(checks, model, task)
                if role == "agent" and sample and not model.spec.as_served:
                    with suggesting_as_served():
                        if not has_called:
                            await check_tool_use(checks, model)
                        await _check_window(checks, model, sample)
        for doubt in checks.unproved:
            print_note(f"warning: {checks.name}: {doubt}")


async def run_within_budget(store: RunStore, plan: Plan, work: Callable[[UsageMeter], Awaitable[object]]) -> None:
    """Make requests that belong to no trial. They are held to the plan's budget, and counted in the store."""
    ledger = Ledger(store, plan)

    async def with_meter() -> None:
        with ledger.side_meter() as meter:
            await work(meter)

    try:
        await ledger.run_watched(with_meter())
    except OutOfBudget as shortfall:
        raise InputError(f"The budget is too small. {shortfall} Raise --budget, or lower --max-tokens.") from None


async def _first_request(checks: Probe, model: Model, task: Task) -> bool:
    """Send the role's first request, and return whether the agent answered with a tool call."""
    plan = checks.plan
    try:
        async with explaining_refusal(checks, has_tools=checks.role == "agent"):
            if checks.role == "judge":
                await ask_judge(checks, model)
            elif checks.role == "user":
                await ask_user_model(checks, model, task)
            else:
                async with Episode(
                    task, backend=open_direct, system_prompt=plan.system_prompt, control=plan.control, hints=plan.hints
                ) as episode:
                    chat = model.start(episode.instructions, await episode.tools(), checks.meter)
                chat.add_user(task.opening)
                return bool((await chat.next_turn()).calls)
    except ChatStopped as stopped:
        if stopped.reason == "context_overflow":
            raise no_room_error(model, stopped) from None
        raise
    return False


async def _check_window(checks: Probe, model: Model, sample: Sequence[PlayedSolution]) -> None:
    """Refuse a context window that holds none of the sample's solutions. One that holds some may be the model's real limit."""
    sizes = [solution.tokens(checks.plan) for solution in sample]
    shortest = min(sizes)
    longest = max(sizes)
    try:
        if await model.window.fits(longest, checks.meter) is not False:
            return
        consequence = "Trials that reach its end will fail"
    except PromptCut:
        consequence = "Its server cuts a longer prompt, which stops the run or fails the trial"
    remedy = larger_window_advice(model.spec, longest)
    if await model.window.fits(shortest, checks.meter) is False:
        raise SetupError(
            f"{checks.name} has no room for a prompt of {shortest:,} tokens, and the solutions of these tasks take from "
            f"about that to {longest:,} or more. Its trials would fail for that alone. {remedy}"
        )
    print_note(
        f"warning: The context window of {checks.name} is below the {longest:,} tokens that some solutions take. "
        f"{consequence}. {remedy}"
    )
