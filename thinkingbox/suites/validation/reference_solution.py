"""Validates that the reference solution passes through real MCP, and uses nothing that an agent could not know."""

from thinkingbox.base.records.task import Task
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.in_memory import open_in_memory
from thinkingbox.suites.validation.replay import ReplayResult, replay
from thinkingbox.suites.validation.report import ValidationReport


async def validate_reference(task: Task, sandbox: Sandbox, report: ValidationReport) -> ReplayResult | None:
    run = await replay_reference(task, report)
    if not run:
        return None
    _validate_facts_were_said(task, run, report)
    _validate_arguments_were_seen(task, sandbox, run, report)
    written = {name for rule in sandbox.rules.values() for name in rule.figures}
    for name in sorted(set(task.solution.figures) - written):
        report.problems.append(f"The procedure uses the policy parameter {name}, which no rule states.")
    return run


async def replay_reference(task: Task, report: ValidationReport) -> ReplayResult | None:
    """Replay the reference solution. Return None if it does not pass, or ends before its last step."""
    steps = task.solution.steps
    run = await replay(task, steps, open_in_memory)
    report.warnings |= run.warnings
    if not report.require(run.verdict.outcome == "pass", f"The reference does not pass: {run.describe()}"):
        return None
    if not report.require(
        len(run.step_events) == len(steps), f"The chat ends before the last step. {run.events[-1].text}"
    ):
        return None
    for step, event in zip(steps, run.step_events, strict=True):
        problem = f"{step.call[0]} did not go as planned: {event.text[:200]}"
        if task.setting.is_external and step.tool and not event.error and reads_as_failure(event.text):
            report.require(step.error or step.writes, f"{problem} If that is meant, add `error: true`.")
        else:
            report.require(step.error == event.error, problem)
    return run


def seen_before(step: int, task: Task, run: ReplayResult) -> str:
    """Return all the text that an agent could have read before this step, in lower case."""
    earlier = [event.text for event in run.events[: _before(run, step)] if event.actor == "user" or event.tool]
    return " ".join([*earlier, task.setting.role, *(rule.text for rule in task.setting.policy)]).casefold()


def _before(run: ReplayResult, step: int) -> int:
    """Return the number of events before this step."""
    if step >= len(run.step_events):
        return len(run.events)
    return next(position for position, event in enumerate(run.events) if event is run.step_events[step])


def _validate_facts_were_said(task: Task, run: ReplayResult, report: ValidationReport) -> None:
    for heard in task.solution.heard:
        said = [event.text for event in run.events[: _before(run, heard.step)] if event.actor == "user"]
        report.require(any(heard.quote in text for text in said), f"The fact {heard.fact} is used before it is said.")


def _validate_arguments_were_seen(task: Task, sandbox: Sandbox, run: ReplayResult, report: ValidationReport) -> None:
    """Require that each id, name and code was read or heard before it is used, since it cannot be computed."""
    for number, step in enumerate(task.solution.steps):
        if step.tool is None:
            continue
        seen = seen_before(number, task, run)
        tool = sandbox.resolve(step.tool, step.arguments)[0]
        for name, value in step.call[1].items():
            schema = tool.spec.input_schema["properties"][name]
            if tool.grading[name].compare == "free" or {"enum", "format"} & schema.get("items", schema).keys():
                continue
            hint = " If it is the agent's own wording, give the argument the type FreeText." if step.writes else ""
            items = value if isinstance(value, list) else [value]
            for text in items:
                if isinstance(text, str):
                    problem = f"{step.call[0]} is given {name}={text!r}, which nobody said.{hint}"
                    report.require(text.casefold() in seen, problem)
