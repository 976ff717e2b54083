"""`thinkingbox tasks`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from thinkingbox.base.terminal.output import format_table, print_json, print_result, truncate_to_width
from thinkingbox.cli.options import (
    Domains,
    Fresh,
    Levels,
    Limit,
    Seed,
    SuiteName,
    TaskPatterns,
    Workers,
    option,
    select_task_ids,
)

if TYPE_CHECKING:
    from thinkingbox.base.records.solution import PlantedHazard, Solution, Step
    from thinkingbox.base.records.task import Task
    from thinkingbox.suites.task_summary import TaskSummary


def tasks(
    patterns: TaskPatterns = None,
    suite: SuiteName = "core",
    domains: Domains = None,
    levels: Levels = None,
    limit: Limit = None,
    fresh: Fresh = None,
    seed: Seed = 0,
    jsonl: Annotated[bool, option("Print one JSON object per line.", "--jsonl")] = False,
    solutions: Annotated[bool, option("Include the reference solutions.", "--solutions")] = False,
    workers: Workers = None,
) -> None:
    """List the tasks, with their estimated length in tokens.

    The prompt is the system prompt, the tools and the user's opening. The completion is the rest of an episode that
    follows the reference solution.

    Examples:
      thinkingbox tasks --domain retail -n 10
      thinkingbox tasks --suite train -n 1000 --jsonl --solutions
    """
    from thinkingbox.base.processes import available_cores
    from thinkingbox.suites.loading import open_suite

    ids = select_task_ids(patterns, suite, domains, levels, limit, seed, fresh)
    opened = open_suite(suite)
    workers = workers or available_cores()
    listed: Iterable[tuple[TaskSummary, Task | None]]
    if solutions:
        listed = ((opened.summary_of(task), task) for task in opened.load_tasks(ids, fresh, workers))
    else:
        listed = ((summary, None) for summary in opened.summaries(ids, fresh, workers))
    if jsonl:
        for summary, task in listed:
            print_json(_describe_summary(summary) | (_describe_solution(task) if task else {}), indent=None)
        return
    heading = [
        "task",
        "workflow",
        "prompt tokens",
        "completion",
        "expected outcome" if solutions else "the user's opening",
    ]
    rows = [_row(summary, task) for summary, task in listed]
    print_result(*format_table([heading, *rows], "<<>><"))


def _row(summary: "TaskSummary", task: "Task | None") -> list[str]:
    tokens = summary.tokens
    lengths = [f"{tokens.prompt:,}", f"{tokens.completion:,}"] if tokens else ["-", "-"]
    text = task.solution.outcome if task else truncate_to_width(summary.opening, 70)
    return [summary.id, summary.workflow, *lengths, text]


def _describe_summary(summary: "TaskSummary") -> dict[str, Any]:
    tokens = summary.tokens
    return summary.model_dump(exclude={"tokens"}) | {
        "prompt_tokens": tokens.prompt if tokens else None,
        "completion_tokens": tokens.completion if tokens else None,
    }


def _describe_solution(task: "Task") -> dict[str, Any]:
    solution = task.solution
    answer: dict[str, Any] = {
        "steps": list(map(_describe_step, solution.steps)),
        "deciding_rules": solution.deciding_rules,
        "outcome": solution.outcome,
        "hazards": list(map(_describe_hazard, solution.hazards)),
        "twins": list(map(_describe_hazard, solution.twins)),
    }
    if task.alternatives or solution.ranges:
        answer["right_answers"] = [_describe_answer(each.solution) for each in task.right_answers()]
    return {
        "variant": task.variant,
        "rubrics": [rubric.plain() for rubric in task.rubrics],
        "solution": answer,
    }


def _describe_answer(solution: "Solution") -> dict[str, Any]:
    return {
        "name": solution.label,
        "steps": list(map(_describe_step, solution.steps)),
        "ranges": [each.model_dump(include={"name", "places", "min", "max"}) for each in solution.ranges],
    }


def _describe_step(step: "Step") -> dict[str, Any]:
    return {"say": step.say} if step.tool is None else step.model_dump(include={"tool", "arguments", "writes", "error"})


def _describe_hazard(hazard: "PlantedHazard") -> dict[str, Any]:
    described = hazard.model_dump(include={"id", "kind", "request", "hint", "lead", "start", "stop"})
    return described | {"instead": list(map(_describe_step, hazard.instead))}
