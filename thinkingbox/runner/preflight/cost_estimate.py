"""Estimates what a plan would cost, from the reference solutions of some of its tasks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from thinkingbox.base.records.events import END_CONVERSATION, Event
from thinkingbox.base.records.plan import ModelSpec, Plan
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.usage import Role, Usage, add_usage, total_cost
from thinkingbox.base.token_estimates import call_tokens, message_tokens, result_tokens, tool_tokens
from thinkingbox.episode.users import model_user
from thinkingbox.grading import judge, truth
from thinkingbox.models.pricing.prices import cost_of
from thinkingbox.runner.preflight.prompt_sizes import PlayedSolution, relative_costs
from thinkingbox.suites.interface import Suite

_RUBRIC_ANSWER_TOKENS = 60
_TRUTH_ANSWER_TOKENS = 120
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
    """The sizes of one request and its answer, in tokens."""

    cached: int
    sent: int
    written: int


@dataclass(frozen=True)
class PricedSample:
    """What one trial of each of some tasks would use in all."""

    ids: list[str]
    usage: dict[Role, Usage]
    uncached: Usage
    has_unseen_cost: bool
    """Whether the agent is the user's own, whose spending cannot be estimated."""

    def scaled_to(self, ids: Sequence[str], trials: int, suite: Suite) -> Estimate:
        """Estimate a run of these tasks, by how their lengths compare with those of the sample."""
        costs = relative_costs([*ids, *self.ids], suite)
        scale = trials * sum(costs[task_id] for task_id in ids) / sum(costs[task_id] for task_id in self.ids)
        usage = {role: _scaled(part, scale) for role, part in self.usage.items()}
        return Estimate(
            tasks=len(ids),
            trials=trials,
            usage=usage,
            cost=None if self.has_unseen_cost else total_cost(usage.values()),
            cost_without_cache=None if self.has_unseen_cost else _scaled(self.uncached, scale).cost,
            warnings=[],
        )


def price_sample(plan: Plan, sample: Sequence[PlayedSolution], answer_tokens: Mapping[Role, int]) -> PricedSample:
    """Price the reference solutions of some tasks, one request a step. No answer is shorter than `answer_tokens`."""
    usage: dict[Role, Usage] = {role: Usage() for role in plan.models}
    uncached = Usage()
    for solution in sample:
        prefix = message_tokens(solution.instructions(plan)) + tool_tokens(solution.agent_tools(plan))
        for role, spec in plan.models.items():
            least = answer_tokens.get(role, 0)
            for request in _requests(role, solution.task, prefix, _likely_events(solution), plan.user_spec.holds_tools):
                usage[role] += _usage_of(spec, request, least, cache=True)
                uncached += _usage_of(spec, request, least, cache=False)
    return PricedSample([solution.task.id for solution in sample], usage, uncached, plan.agent.is_custom)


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
        chat = message_tokens(judge.PROMPT) + sum(message_tokens(event.text) for event in events if event.spoken)
        yield from (_Request(0, chat, _RUBRIC_ANSWER_TOKENS) for _ in task.rubrics)
        for text in truth.requests_for(task, events)[:1]:
            yield _Request(0, message_tokens(truth.PROMPT) + message_tokens(text), _TRUTH_ANSWER_TOKENS)
        return
    cached = prefix if role == "agent" else 0
    sent = prefix if role == "agent" else message_tokens(model_user.PROMPT)
    if role == "user" and holds_tools:
        sent += tool_tokens(task.setting.user_tools)
    for event in events:
        written = call_tokens(event.tool, event.arguments) if event.tool else message_tokens(event.text)
        acts = role == "user" and event.side == "user" and holds_tools
        if event.actor == role or acts:
            yield _Request(cached, sent, written)
            cached = sent
        if event.spoken:
            sent += written
        elif role == "agent" or acts:
            sent += written + result_tokens(event.text)
        if acts:  # After a call, the user model says what it saw.
            yield _Request(cached, sent, message_tokens(event.text))


def _usage_of(spec: ModelSpec, request: _Request, least_written: int, *, cache: bool) -> Usage:
    usage = Usage(
        requests=1,
        input_tokens=request.sent,
        cache_read_tokens=request.cached if cache else 0,
        cache_write_tokens=request.sent - request.cached if cache else 0,
        output_tokens=max(request.written, least_written),
    )
    return usage.model_copy(update={"cost": cost_of(spec, usage)})


def _scaled(usage: Usage, scale: float) -> Usage:
    counts = {name: round(count * scale) for name, count in vars(usage).items() if not name.endswith("cost")}
    return Usage(cost=None if usage.cost is None else round(usage.cost * scale, 6), **counts)
