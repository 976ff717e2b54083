"""Estimates what a plan would cost, from the reference solutions of some of its tasks."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from thinkingbox.base.records.events import END_CONVERSATION, Event
from thinkingbox.base.records.plan import ModelSpec, Plan
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.usage import Role, Usage, add_usage, total_cost
from thinkingbox.episode.users import model_user
from thinkingbox.grading import judge, truth
from thinkingbox.models.pricing.prices import cost_of
from thinkingbox.runner.preflight.prompt_sizes import PlayedSolution

_CHARACTERS_A_TOKEN = 3.5
"""The average for a mix of JSON and prose."""
_READS_PER_LIVE_READ = 3
"""An agent does not know where a live task's hazards are, so it reads this many times as much as the reference."""


class Estimate(Record):
    """What a run would use. Costs are US dollars, and None where unknown."""

    format: int = 1
    tasks: int
    trials: int
    usage: dict[Role, Usage]
    """The usage of the whole run, if the provider's cache is always hit."""
    cost: float | None
    cost_without_cache: float | None
    warnings: list[str]


@dataclass(frozen=True)
class _Request:
    """The sizes of one request and its answer, in characters."""

    cached: int
    sent: int
    written: int


def estimate(plan: Plan, sample: Sequence[PlayedSolution], answer_tokens: Mapping[Role, int]) -> Estimate:
    """Price the reference solutions of some tasks, one request a step. No answer is shorter than `answer_tokens`."""
    usage: dict[Role, Usage] = {role: Usage() for role in plan.models}
    uncached: list[Usage] = []
    for solution in sample:
        prefix = len(solution.instructions(plan)) + len(json.dumps([tool.plain() for tool in solution.tools]))
        for role, spec in plan.models.items():
            least = answer_tokens.get(role, 0)
            for request in _requests(role, solution.task, prefix, _likely_events(solution), plan.user_spec.holds_tools):
                usage[role] += _usage_of(spec, request, least, cache=True)
                uncached.append(_usage_of(spec, request, least, cache=False))
    scale = len(plan.tasks) * plan.trials / len(sample)
    unknown = plan.agent.is_custom
    usage = {role: _scaled(part, scale) for role, part in usage.items()}
    return Estimate(
        tasks=len(plan.tasks),
        trials=plan.trials,
        usage=usage,
        cost=None if unknown else total_cost(usage.values()),
        cost_without_cache=None if unknown else _scaled(sum(uncached, Usage()), scale).cost,
        warnings=[],
    )


def mean_of_arms(arms: Sequence[Estimate], budget: float | None) -> Estimate:
    """Average the estimates of an experiment's arms, each of which was made as if that arm had every trial."""
    total: dict[Role, Usage] = {}
    for arm in arms:
        add_usage(total, arm.usage)

    def mean(costs: list[float | None]) -> float | None:
        return None if None in costs else sum(filter(None, costs)) / len(costs)

    cost = mean([arm.cost for arm in arms])
    warnings = []
    if budget is not None and (cost or 0) > budget:
        warnings.append(f"The budget of ${budget:g} is below this estimate, so the run would stop early.")
    means = {
        "usage": {role: _scaled(part, 1 / len(arms)) for role, part in total.items()},
        "cost": cost,
        "cost_without_cache": mean([arm.cost_without_cache for arm in arms]),
        "warnings": warnings,
    }
    return arms[0].model_copy(update=means)


def _likely_events(solution: PlayedSolution) -> list[Event]:
    """Return the events to price: the reference solution's, with more reading if the task is live."""
    if solution.task.level is None:
        return solution.events
    reading_tools = {tool.name for tool in solution.tools if not tool.writes} - {END_CONVERSATION}
    events = []
    for event in solution.events:
        events += [event] * (_READS_PER_LIVE_READ if event.tool in reading_tools else 1)
    return events


def _requests(role: Role, task: Task, prefix: int, events: list[Event], holds_tools: bool) -> Iterator[_Request]:
    """Yield the requests that a role's model would get during these events. `prefix` is the size of the agent's prompt."""
    if role == "judge":
        chat = len(judge.PROMPT) + sum(len(event.text) for event in events if event.spoken)
        yield from (_Request(0, chat, 200) for _ in task.rubrics)
        yield from (_Request(0, len(truth.PROMPT) + len(text), 400) for text in truth.requests_for(task, events)[:1])
        return
    cached = prefix if role == "agent" else 0
    sent = prefix if role == "agent" else len(model_user.PROMPT)
    if role == "user" and holds_tools:
        sent += sum(len(json.dumps(tool.plain())) for tool in task.setting.user_tools)
    for event in events:
        call = len(json.dumps([event.tool, event.arguments]))
        acts = role == "user" and event.side == "user" and holds_tools
        if event.actor == role or acts:
            yield _Request(cached, sent, call if event.tool else len(event.text))
            cached = sent
        if event.spoken:
            sent += len(event.text)
        elif role == "agent" or acts:
            sent += call + len(event.text)
        if acts:  # After a call, the user model says what it saw.
            yield _Request(cached, sent, len(event.text))


def _usage_of(spec: ModelSpec, request: _Request, least_written: int, *, cache: bool) -> Usage:
    cached, sent, written = (round(size / _CHARACTERS_A_TOKEN) for size in vars(request).values())
    usage = Usage(
        requests=1,
        input_tokens=sent,
        cache_read_tokens=cached if cache else 0,
        cache_write_tokens=sent - cached if cache else 0,
        output_tokens=max(written, least_written),
    )
    return usage.model_copy(update={"cost": cost_of(spec, usage)})


def _scaled(usage: Usage, scale: float) -> Usage:
    counts = {name: round(count * scale) for name, count in vars(usage).items() if not name.endswith("cost")}
    return Usage(cost=None if usage.cost is None else round(usage.cost * scale, 6), **counts)
