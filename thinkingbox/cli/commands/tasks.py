"""`thinkingbox tasks`."""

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
    """List the tasks.

    Examples:
      thinkingbox tasks --domain retail -n 10
      thinkingbox tasks --suite train -n 1000 --jsonl --solutions
    """
    from thinkingbox.base.processes import available_cores
    from thinkingbox.suites.loading import open_suite

    ids = select_task_ids(patterns, suite, domains, levels, limit, seed, fresh)
    built = open_suite(suite).load_tasks(ids, fresh, workers or available_cores())
    if jsonl:
        for task in built:
            print_json(_describe_task(task, solutions), indent=None)
        return
    rows = [
        [task.id, task.workflow, task.solution.outcome if solutions else truncate_to_width(task.opening, 70)]
        for task in built
    ]
    print_result(
        *format_table([["task", "workflow", "expected outcome" if solutions else "the user's opening"], *rows], "<<<")
    )


def _describe_task(task: "Task", with_solution: bool) -> dict[str, Any]:
    described = {
        "id": task.id,
        "domain": task.domain,
        "workflow": task.workflow,
        "level": task.level,
        "tags": task.tags,
        "held_out": task.held_out,
        "opening": task.opening,
        "start_rows": sum(map(len, task.start.values())),
        "hash": task.hash,
    }
    if not with_solution:
        return described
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
    return described | {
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
