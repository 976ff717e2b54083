"""Tries each model once, so that a wrong key or name shows in seconds, and estimates what a plan would cost."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thinkingbox import judging
from thinkingbox.agents.replay import play_steps
from thinkingbox.episode import Episode
from thinkingbox.errors import InputError
from thinkingbox.models.interface import Stopped, Tab
from thinkingbox.models.model import Model
from thinkingbox.models.prices import cost_of
from thinkingbox.records.data import Record
from thinkingbox.records.events import Event
from thinkingbox.records.run import ModelSpec, Plan
from thinkingbox.records.store import RunStore
from thinkingbox.records.task import Task
from thinkingbox.records.usage import Role, Usage, add_usage, total_cost
from thinkingbox.running.ledger import Ledger, OutOfBudget
from thinkingbox.serving.backend import direct
from thinkingbox.users import simulated
from thinkingbox.users.directed import model_user

_CHARACTERS_A_TOKEN = 3.5
"""Of JSON and prose mixed."""


async def probe(plan: Plan, roles: Sequence[Role], task: Task, tab: Tab) -> dict[Role, Stopped]:
    """Send each model what a trial would send first. Raises `InputError`, and returns the troubles that may pass."""
    troubles = {}
    for role in roles:
        async with Model(plan.models[role], role, plan.max_retries, plan.limits.timeout) as model:
            try:
                await _first_request(model, plan, task, tab)
            except Stopped as stopped:
                if stopped.reason == "context_overflow":
                    raise InputError(f"{model.spec.name} has no room for even the first request ({stopped}).") from None
                troubles[role] = stopped
    return troubles


async def probe_within_budget(store: RunStore, plan: Plan, roles: Sequence[Role], task: Task) -> None:
    """Probe for a run. The requests are held to the plan's budget, and counted in the store."""
    ledger = Ledger(store, plan)

    async def work() -> None:
        with ledger.side_tab() as tab:
            await probe(plan, roles, task, tab)

    try:
        await ledger.watch_over(work())
    except OutOfBudget as shortfall:
        raise InputError(f"The budget is too small. {shortfall} Raise --budget, or lower --max-tokens.") from None


async def _first_request(model: Model, plan: Plan, task: Task, tab: Tab) -> None:
    async with Episode(task, backend=direct, system_prompt=plan.system_prompt, control=plan.control) as episode:
        if model.role == "judge":
            await judging.ask(model, "Does the agent greet the user?", episode.events, tab)
        elif model.role == "user":
            user = model_user(task, plan.control, model, "baseline", tab)
            user.volunteer()
            await user.reply("Hello. How can I help?", episode.act)
        else:
            chat = model.start(episode.instructions, await episode.tools(), tab)
            chat.add_user(task.opening)
            await chat.next_turn()


class Estimate(Record):
    """What `eval --dry-run --json` prints. Costs are US dollars, and None where unknown."""

    format: int = 1
    tasks: int
    trials: int
    usage: dict[Role, Usage]
    """For the whole run, if the provider's cache is always hit."""
    cost: float | None
    cost_without_cache: float | None
    warnings: list[str]


@dataclass(frozen=True)
class _Request:
    """Sizes in characters."""

    cached: int
    sent: int
    written: int


async def estimate(plan: Plan, sample: Sequence[Task], probed: Tab) -> Estimate:
    """Price the reference solutions of some tasks, one request a step. Each answer is as long as the probe's at least."""
    usage: dict[Role, Usage] = {role: Usage() for role in plan.models}
    uncached: list[Usage] = []
    for task in sample:
        prefix, events = await _rehearse(task, plan)
        for role, spec in plan.models.items():
            seen = probed.usage.get(role, Usage())
            for request in _requests(role, task, prefix, events, plan.control == "user"):
                least = seen.output_tokens // max(1, seen.requests)
                usage[role] += _priced(spec, request, least, cache=True)
                uncached.append(_priced(spec, request, least, cache=False))
    scale, unknown = len(plan.tasks) * plan.trials / len(sample), plan.agent.is_foreign
    usage = {role: _scaled(part, scale) for role, part in usage.items()}
    return Estimate(
        tasks=len(plan.tasks),
        trials=plan.trials,
        usage=usage,
        cost=None if unknown else total_cost(usage.values()),
        cost_without_cache=None if unknown else _scaled(sum(uncached, Usage()), scale).cost,
        warnings=sorted(probed.warnings),
    )


def mean_of(arms: Sequence[Estimate], budget: float | None) -> Estimate:
    """Each is for the whole run, as if it had no other arm."""
    total: dict[Role, Usage] = {}
    for arm in arms:
        add_usage(total, arm.usage)

    def mean(costs: list[float | None]) -> float | None:
        return None if None in costs else sum(filter(None, costs)) / len(costs)

    cost, warnings = mean([arm.cost for arm in arms]), {warning for arm in arms for warning in arm.warnings}
    if budget is not None and (cost or 0) > budget:
        warnings.add(f"The budget of ${budget:g} is below this estimate, so the run would stop early.")
    figures = {
        "usage": {role: _scaled(part, 1 / len(arms)) for role, part in total.items()},
        "cost": cost,
        "cost_without_cache": mean([arm.cost_without_cache for arm in arms]),
        "warnings": sorted(warnings),
    }
    return arms[0].model_copy(update=figures)


async def _rehearse(task: Task, plan: Plan) -> tuple[int, list[Event]]:
    """The size of the instructions and tools, and the events of the solution with a search for each deciding rule."""
    async with Episode(task, backend=direct, system_prompt=plan.system_prompt) as episode:
        for rule in task.solution.deciding_rules:
            await episode.call("search_policy", {"query": task.setting.rules[rule].title})
        await play_steps(episode, task.solution.steps)
        await episode.call("end_conversation")
        return len(episode.instructions) + len(
            json.dumps([tool.plain() for tool in await episode.tools()])
        ), episode.events


def _requests(role: Role, task: Task, prefix: int, events: list[Event], holds_tools: bool) -> Iterator[_Request]:
    if role == "judge":
        chat = len(judging.PROMPT) + sum(len(event.text) for event in events if event.spoken)
        yield from (_Request(0, chat, 200) for _ in task.rubrics)
        return
    cached, sent = (prefix, prefix) if role == "agent" else (0, len(simulated.PROMPT))
    if role == "user" and holds_tools:
        sent += sum(len(json.dumps(tool.plain())) for tool in task.setting.user_tools)
    for event in events:
        call = len(json.dumps([event.tool, event.arguments]))
        acts = role == "user" and event.side == "user" and holds_tools
        if event.actor == role or acts:
            yield _Request(cached, sent, call if event.tool else len(event.text))
            cached = sent
        sent += len(event.text) if event.spoken else (call + len(event.text)) * (role == "agent" or acts)
        if acts:  # It then says what it saw.
            yield _Request(cached, sent, len(event.text))


def _priced(spec: ModelSpec, request: _Request, least_written: int, *, cache: bool) -> Usage:
    cached, sent, written = (round(size / _CHARACTERS_A_TOKEN) for size in vars(request).values())
    usage = Usage(
        requests=1,
        input_tokens=sent,
        cache_read_tokens=cached * cache,
        cache_write_tokens=(sent - cached) * cache,
        output_tokens=max(written, least_written),
    )
    return usage.model_copy(update={"cost": cost_of(spec, usage)})


def _scaled(usage: Usage, scale: float) -> Usage:
    counts = {name: round(count * scale) for name, count in vars(usage).items() if not name.endswith("cost")}
    return Usage(cost=usage.cost and round(usage.cost * scale, 6), **counts)
