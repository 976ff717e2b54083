"""Plays the reference solutions of a plan's tasks, to learn how large their prompts grow."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.records.dual_control import offered_tools
from thinkingbox.base.records.events import Event, ToolSpec
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import Task
from thinkingbox.base.terminal.progress import with_progress
from thinkingbox.models.token_limits.prompt_size import TOKENS_PER_ROUGH_TOKEN, rough_tokens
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
        tools = json.dumps([tool.plain() for tool in self.agent_tools(plan)], ensure_ascii=False)
        return round(
            rough_tokens(self.instructions(plan) + tools + transcript_text(self.events)) * TOKENS_PER_ROUGH_TOKEN
        )


@dataclass(frozen=True)
class Survey:
    """The played solutions that the checks and the estimate use."""

    sample: list[PlayedSolution]
    """A sample that is spread evenly over the plan's tasks."""
    longest: list[PlayedSolution]
    """The solution with the longest prompt for each distinct set of tools, longest first."""
    tasks: int
    """How many tasks were played to find those."""


def transcript_text(events: Iterable[Event]) -> str:
    lines = []
    for event in events:
        call = f" {event.tool}({json.dumps(event.arguments, ensure_ascii=False)})" if event.tool else ""
        lines.append(f"{event.actor}{call}: {event.text}")
    return "\n".join(lines)


def _evenly_spaced(ids: Sequence[str], most: int) -> list[str]:
    return list(dict.fromkeys(ids[len(ids) * place // most] for place in range(most)))


def survey_prompts(plan: Plan, suite: Suite, workers: int, *, thorough: bool) -> Survey:
    """Play the solutions of a sample of the tasks, and with `thorough` those of the other tasks too."""
    sampled = _evenly_spaced(plan.tasks, _SAMPLE_SIZE)
    ids = _tasks_to_survey(plan, suite) if thorough else sampled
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
    return Survey(sample, [solution for _, solution in ranked], len(ids))


def _tasks_to_survey(plan: Plan, suite: Suite) -> list[str]:
    """Return all the tasks if that is cheap, and otherwise a spread that leaves out no domain."""
    is_external = suite.runs_own_code and suite.load_task(plan.tasks[0], plan.fresh).setting.is_external
    chosen = {
        *_evenly_spaced(plan.tasks, _SAMPLE_SIZE),
        *_evenly_spaced(plan.tasks, _MAX_SURVEYED_EXTERNAL if is_external else _MAX_SURVEYED),
    }
    if suite.runs_own_code:
        selected = set(plan.tasks)
        one_of_each_domain = {task.domain_name: task.id for task in suite.list_tasks() if task.id in selected}
        chosen.update(one_of_each_domain.values())
    return [task_id for task_id in plan.tasks if task_id in chosen]
