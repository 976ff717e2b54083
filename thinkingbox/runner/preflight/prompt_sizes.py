"""Plays the reference solutions of a plan's tasks, to learn how large their prompts grow."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.records.dual_control import offered_tools
from thinkingbox.base.records.events import Event, ToolSpec
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import Task
from thinkingbox.base.terminal.progress import with_progress
from thinkingbox.base.token_estimates import TokenLength, episode_tokens
from thinkingbox.domain.generation.training_ids import TRAINING_ID
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.task_length import play_solution

_SAMPLE_SIZE = 10
"""The number of tasks that an estimate is based on."""
_MAX_SURVEYED = 1000
_MAX_SURVEYED_EXTERNAL = 30
"""The limit is lower for an external server, which each task starts or resets."""


@dataclass(frozen=True)
class PlayedSolution:
    """A task's reference solution as it was played, with a search of the policy for each deciding rule."""

    task: Task
    tools: list[ToolSpec]
    events: list[Event]

    def instructions(self, plan: Plan) -> str:
        return self.task.instructions_with(plan.system_prompt, plan.control, hints=plan.hints)

    def agent_tools(self, plan: Plan) -> list[ToolSpec]:
        return offered_tools(self.tools, self.task.setting.user_tools, plan.control)

    def tokens(self, plan: Plan) -> int:
        """Return about how many tokens the agent's last prompt has."""
        return episode_tokens(self.instructions(plan), self.agent_tools(plan), self.events).total


@dataclass(frozen=True)
class Survey:
    """The played solutions that the checks and the estimate use."""

    sample: list[PlayedSolution]
    """A sample that is spread evenly over the plan's tasks, from the shortest to the longest where that is known."""
    longest: list[PlayedSolution]
    """The solution with the longest prompt for each distinct set of tools, longest first."""
    tasks: int
    """How many tasks those are known to be the longest of."""


def transcript_text(events: Iterable[Event]) -> str:
    lines = []
    for event in events:
        call = f" {event.tool}({json.dumps(event.arguments, ensure_ascii=False)})" if event.tool else ""
        lines.append(f"{event.actor}{call}: {event.text}")
    return "\n".join(lines)


def _evenly_spaced(ids: Sequence[str], most: int) -> list[str]:
    """Return the middle id of each of `most` equal parts, or every id if there are no more than that."""
    return list(dict.fromkeys(ids[len(ids) * (2 * place + 1) // (2 * most)] for place in range(most)))


def listed_lengths(ids: Sequence[str], suite: Suite) -> dict[str, TokenLength]:
    """Return the length of every task if the suite can tell them all without building any, and otherwise of none."""
    lengths = {}
    for task_id in ids:
        length = suite.listed_tokens(task_id)
        if length is None:
            return {}
        lengths[task_id] = length
    return lengths


def relative_costs(ids: Sequence[str], suite: Suite) -> dict[str, float]:
    """Return a number for each task that is about proportional to its cost. Tasks of unknown length count alike.

    The number of requests follows the completion's length, and the mean request holds the prompt and half of the rest.
    """
    lengths = listed_lengths(ids, suite)
    costs = {task_id: size.completion * (size.prompt + size.completion / 2) for task_id, size in lengths.items()}
    return costs or dict.fromkeys(ids, 1.0)


def survey_prompts(plan: Plan, suite: Suite, workers: int, *, thorough: bool) -> Survey:
    """Play the solutions of a sample of the tasks, and with `thorough` also of those that may be the longest."""
    costs = relative_costs(plan.tasks, suite)
    sampled = _evenly_spaced(sorted(plan.tasks, key=costs.__getitem__), _SAMPLE_SIZE)
    chosen = set(sampled)
    lengths = listed_lengths(plan.tasks, suite) if thorough else {}
    if lengths:
        chosen.update(_longest_of_each_domain(lengths, suite))
    elif thorough:
        chosen.update(_spread_over_domains(plan, suite))
    ids = [task_id for task_id in plan.tasks if task_id in chosen]
    sample: list[PlayedSolution] = []
    longest: dict[str, tuple[int, PlayedSolution]] = {}
    for task in with_progress("Measuring tasks", suite.load_tasks(ids, plan.fresh, workers), len(ids)):
        solution = PlayedSolution(task, *run_sync(play_solution(task)))
        if task.id in sampled:
            sample.append(solution)
        tool_set = digest([tool.plain() for tool in (*solution.tools, *task.setting.user_tools)])
        tokens = solution.tokens(plan)
        if tool_set not in longest or tokens > longest[tool_set][0]:
            longest[tool_set] = tokens, solution
    ranked = sorted(longest.values(), key=lambda pair: -pair[0])
    # A twin or a training task is only about as long as the public task whose length is listed.
    knows_all = bool(lengths) and plan.fresh is None and not TRAINING_ID.fullmatch(ids[0])
    return Survey(sample, [solution for _, solution in ranked], len(plan.tasks) if knows_all else len(ids))


def _longest_of_each_domain(lengths: Mapping[str, TokenLength], suite: Suite) -> list[str]:
    longest = {}
    for task_id in sorted(lengths, key=lambda task_id: lengths[task_id].total):
        draw = suite.draw(task_id)
        longest[draw.slot.domain_name if draw else None] = task_id
    return list(longest.values())


def _spread_over_domains(plan: Plan, suite: Suite) -> set[str]:
    """Return all the tasks if that is cheap, and otherwise a spread that leaves out no domain."""
    is_external = suite.runs_own_code and suite.load_task(plan.tasks[0], plan.fresh).setting.is_external
    chosen = set(_evenly_spaced(plan.tasks, _MAX_SURVEYED_EXTERNAL if is_external else _MAX_SURVEYED))
    if suite.runs_own_code:
        selected = set(plan.tasks)
        one_of_each_domain = {task.domain_name: task.id for task in suite.list_tasks() if task.id in selected}
        chosen.update(one_of_each_domain.values())
    return chosen
