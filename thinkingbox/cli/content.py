"""The verbs `domains`, `tasks` and `show`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal import output
from thinkingbox.cli.options import AsJson, Domains, Fresh, Limit, Patterns, Seed, Suite, SuiteOfTask, Workers, select

if TYPE_CHECKING:
    from thinkingbox.base.records.events import ToolSpec
    from thinkingbox.base.records.task import Task
    from thinkingbox.domain.generation.domain import Domain


def domains(
    names: Annotated[list[str] | None, Argument(metavar="DOMAIN", show_default=False)] = None,
    policy: Annotated[bool, Option("--policy", help="Print the policy, with its figures filled in.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the domains."""
    from thinkingbox.suites.installed.catalog import all_domains, domain_named

    chosen = [domain_named(name) for name in names] if names else all_domains()
    described = [_describe_domain(domain, policy) for domain in chosen]
    if as_json:
        output.show_json(described)
    elif policy:
        for domain in described:
            section = None
            output.show(f"# {domain['name']}")
            for rule in domain["policy"]:
                heading = [f"\n## {rule['section']}"] * (rule["section"] != section)
                output.show(*heading, f"\n### {rule['id']} {rule['title']}\n\n{rule['text']}")
                section = rule["section"]
    else:
        sized = ["workflows", "tools", "user_tools", "tables", "rules"]
        heading = ["domain", "suite", "tasks", *(name.replace("_", " ") for name in sized), "policy words"]
        rows = [
            [d["name"], d["suite"] or "", d["tasks"], *(len(d[name]) for name in sized), d["policy_words"]]
            for d in described
        ]
        output.show(*output.table([heading, *rows], "<<>>>>>>>"))


def _describe_domain(domain: "Domain", with_policy: bool) -> dict[str, Any]:
    from thinkingbox.base.text import word_count
    from thinkingbox.domain.generation.manifest import home_of, manifest_of

    sandbox, suite = domain.sandbox, home_of([domain.name])
    setting = sandbox.setting(sandbox.terms, {})
    return {
        "name": domain.name,
        "suite": suite if domain.name in manifest_of(suite).domains else None,
        "language": sandbox.language,
        "tasks": len(domain.slots),
        "workflows": [scenario.workflow for scenario in domain.scenarios],
        "held_out": [scenario.workflow for scenario in domain.held_out],
        "tables": list(setting.shapes),
        "user_tables": sorted(sandbox.user_table_names),
        "rules": list(setting.rules),
        "policy_words": sum(word_count(f"{rule.title} {rule.text}") for rule in setting.policy),
        "tools": list(map(_describe_tool, sandbox.specs)),
        "user_tools": [_describe_tool(tool.spec) for tool in sandbox.user_tools.values()],
        **({"policy": [rule.plain() for rule in setting.policy]} if with_policy else {}),
    }


def _describe_tool(spec: "ToolSpec") -> dict[str, Any]:
    return {"name": spec.name, "description": spec.description, "writes": spec.writes, "inputSchema": spec.input_schema}


def tasks(
    patterns: Patterns = None,
    suite: Suite = "core",
    domains: Domains = None,
    limit: Limit = None,
    fresh: Fresh = None,
    seed: Seed = 0,
    jsonl: Annotated[bool, Option("--jsonl", help="Print one JSON object a line.")] = False,
    solutions: Annotated[bool, Option("--solutions", help="Include the answers.")] = False,
    workers: Workers = None,
) -> None:
    """List the tasks."""
    from thinkingbox.base.processes import cores
    from thinkingbox.suites.loading import open_suite

    built = open_suite(suite).load_tasks(
        select(patterns, suite, domains, limit, seed, fresh), fresh, workers or cores()
    )
    if jsonl:
        for task in built:
            output.show_json(_describe_task(task, solutions), indent=None)
        return
    rows = [
        [task.id, task.workflow, task.solution.outcome if solutions else output.clipped(task.opening, 70)]
        for task in built
    ]
    output.show(*output.table([["task", "workflow", "outcome" if solutions else "opening"], *rows], "<<<"))


def _describe_task(task: "Task", with_solution: bool) -> dict[str, Any]:
    described = {
        "id": task.id,
        "domain": task.domain,
        "workflow": task.workflow,
        "tags": task.tags,
        "held_out": task.held_out,
        "opening": task.opening,
        "start_rows": sum(map(len, task.start.values())),
        "hash": task.hash,
    }
    if not with_solution:
        return described
    solution = task.solution
    steps = [
        {"say": step.say} if step.tool is None else step.model_dump(include={"tool", "arguments", "writes", "error"})
        for step in solution.steps
    ]
    answer = {"steps": steps, "deciding_rules": solution.deciding_rules, "outcome": solution.outcome}
    return described | {
        "variant": task.variant,
        "rubrics": [rubric.plain() for rubric in task.rubrics],
        "solution": answer,
    }


def new(
    folder: Annotated[Path, Argument(metavar="NAME", help="A new or empty folder.", show_default=False)],
) -> None:
    """Write a small, complete domain, to change into your own."""
    from thinkingbox.suites.folder.scaffold import scaffold

    files = scaffold(folder)
    suite = shlex.quote(f"./{folder}" if str(folder).startswith(("-", "~")) else str(folder))
    output.show(
        f"Wrote {', '.join(files)} in {folder}.",
        f"To prove its tasks sound: thinkingbox validate --suite {suite}",
        f"To run them:              thinkingbox eval --suite {suite}",
    )


def show(
    task_id: Annotated[str, Argument(metavar="TASK", help="A task's id.")],
    run: Annotated[Path | None, Option(help="Show a trial of the task from this run.")] = None,
    trial: Annotated[int | None, Option(min=1, help="Which trial.", show_default="the first that did not pass")] = None,
    suite: SuiteOfTask = "core",
    fresh: Fresh = None,
    full: Annotated[bool, Option("--full", help="Do not shorten tool results or reasoning.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a task with its answer, or one trial's transcript and findings."""
    from thinkingbox.base.store.run_store import RunStore, holds_run
    from thinkingbox.cli.task_text import task_lines, trial_lines

    if run is None:
        if holds_run(Path(task_id)):
            raise InputError(f"{task_id} is a run. Name a task too: thinkingbox show TASK --run {task_id}")
        if trial is not None:
            raise InputError("--trial needs --run.")
        from thinkingbox.suites.loading import load_task

        task = load_task(task_id, fresh=fresh, suite=suite)
        return output.show_json(task.plain()) if as_json else output.show(*task_lines(task))
    with RunStore.open(run) as store:
        task_id = store.plan.positions.get(task_id, task_id)
        task, trials = store.task(task_id), list(store.trials(task_id, events=True))
    wanted = [found for found in trials if trial in (None, found.trial)]
    if not wanted:
        missing = f"trial {trial}" if trial else "trial"
        raise InputError(f"{run} has no {missing} of {task_id}; it has {output.counted(len(trials), 'trial')}.")
    chosen = min(wanted, key=lambda found: found.outcome == "pass")
    return (
        output.show_json(chosen.model_dump(mode="json")) if as_json else output.show(*trial_lines(chosen, task, full))
    )
