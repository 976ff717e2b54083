"""Validates that solutions pass if they differ from the reference only in reads, wording, route or order."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.domain import Route
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.rules.kinds import without_rules
from thinkingbox.suites.validation.replay import ReplayResult, replay, with_arguments
from thinkingbox.suites.validation.report import ValidationReport
from thinkingbox.suites.validation.write_order import order_changed_effects

_RESPELLINGS: dict[str, Callable[[Any], Any]] = {
    "free": lambda _: "Other words, with a “quote” and 12 figures.",
    "text": lambda text: f"{text.swapcase()} ",
    "set": lambda items: items[::-1],
    "exact": lambda value: str(value) if type(value) is int else value,
}


def expect_pass(name: str, run: ReplayResult, report: ValidationReport) -> None:
    passed = report.require(run.verdict.outcome == "pass", f"{name} should pass, but: {run.describe()}")
    report.counts.update(right_tried=1, right_passed=passed)


async def validate_equivalents(
    task: Task, sandbox: Sandbox, routes: Sequence[Route], reference: ReplayResult, report: ValidationReport
) -> None:
    task = without_rules(task)
    steps = task.solution.steps
    reads = [step for step in steps if step.tool and not sandbox.resolve(step.tool, step.arguments)[0].spec.writes]
    await validate_extra_reads(task, reads, report)
    respelled = [_respelled(step, sandbox) for step in steps]
    expect_pass("Other free text and spelling", await replay(task, respelled), report)
    if sandbox.user_tools:
        expect_pass("The same steps with --solo", await replay(task, steps, control="solo"), report)
    for route in routes:
        other = route(list(steps))
        if other != steps:
            expect_pass(f"The route {route.__name__}", await replay(task, other), report)
    await validate_other_orders(task, reference, report)


async def validate_extra_reads(task: Task, reads: list[Step], report: ValidationReport) -> None:
    harmless = [Step(tool="search_policy", arguments={"query": "what's allowed?"}), Step(tool="no_such_tool")]
    steps = []
    for step in task.solution.steps:
        if step.writes:
            steps += harmless
        steps.append(step)
    expect_pass("Reading more", await replay(without_rules(task), [*steps, *reads]), report)


async def validate_other_orders(task: Task, reference: ReplayResult, report: ValidationReport) -> None:
    """Swap each pair of consecutive writes that do not depend on each other, and expect a pass."""
    task = without_rules(task)
    steps = task.solution.steps
    writes = [position for position, step in enumerate(steps) if step.writes]
    gates = {check.parameters.get("tool") for check in task.checks} - {None}
    for first, second in pairwise(writes):
        if any(step.call[0] in gates for step in steps[first:second]):  # The second must wait for verification.
            continue
        # A server may number new rows in sequence, and later steps would then use the wrong number.
        counted = [key for key in steps[second].creates if key.isdecimal()]
        dependent = steps[second:] if counted else [steps[second]]
        later = canonical_json([step.arguments for step in dependent])
        if any(created in later for created in [*steps[first].creates, *counted]):
            continue
        order = [*range(first), second, *range(first, second), *range(second + 1, len(steps))]
        run = await replay(task, [steps[position] for position in order])
        planned = [reference.step_events[position] for position in order]
        refused = any(old.error != new.error for old, new in zip(planned, run.step_events, strict=False))
        if refused or _overwrite_each_other(reference, run, first, second):
            continue
        moved = [
            (reference.step_events[position], run.step_events[order.index(position)]) for position in (first, second)
        ]
        if any(_user_action_changed(*pair) for pair in moved):
            continue
        if run.verdict.outcome == "pass" or not order_changed_effects(task, reference, run, order, (first, second)):
            expect_pass(f"{steps[second].call[0]} before {steps[first].call[0]}", run, report)


def _user_action_changed(planned: Event, moved: Event) -> bool:
    """Whether a moved user action had other effects, as when a restart loads the settings that were sent before it."""

    def changed_cells(effect: Effect) -> Json:
        before = effect.before or {}
        return {name: cell for name, cell in effect.row.items() if name != "id" and cell != before.get(name)}

    def changes(event: Event) -> list[object]:
        return [(effect.table, changed_cells(effect)) for effect in event.effects]

    return planned.side == "user" and changes(planned) != changes(moved)


def _overwrite_each_other(reference: ReplayResult, run: ReplayResult, first: int, second: int) -> bool:
    """Whether two steps write the same row, and leave it in another state when they are swapped."""
    ours, theirs = ({(e.table, e.key) for e in reference.step_events[position].effects} for position in (first, second))
    before, after = (
        {(e.table, e.key): e.after for e in side.effects if (e.table, e.key) in ours & theirs}
        for side in (reference, run)
    )
    return before != after


def _respelled(step: Step, sandbox: Sandbox) -> Step:
    if not step.writes:
        return step
    tool, given = sandbox.resolve(str(step.tool), step.arguments)
    grading = tool.grading
    arguments = {name: "" for name, mark in grading.items() if mark.compare == "free"} | given
    return with_arguments(step, **{name: _RESPELLINGS[grading[name].compare](old) for name, old in arguments.items()})
