"""Proof 5: solutions that differ only in ways that do not matter all pass."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import canonical
from thinkingbox.base.records.task import Step, Task
from thinkingbox.domain.generation.domain import Route
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.validation.proof import Proof, Replay, replay, with_arguments
from thinkingbox.suites.validation.write_order import order_changed_the_work

_RESPELLINGS: dict[str, Callable[[Any], Any]] = {
    "free": lambda _: "Other words, with a “quote” and 12 figures.",
    "text": lambda text: f"{text.swapcase()} ",
    "set": lambda items: items[::-1],
    "exact": lambda value: str(value) if type(value) is int else value,
}


def expect_pass(name: str, run: Replay, proof: Proof) -> None:
    passed = proof.require(run.verdict.outcome == "pass", f"{name} should pass, but: {run.describe()}")
    proof.counts.update(right_tried=1, right_passed=passed)


async def prove_equivalents(
    task: Task, sandbox: Sandbox, routes: Sequence[Route], reference: Replay, proof: Proof
) -> None:
    steps = task.solution.steps
    reads = [step for step in steps if step.tool and not sandbox.resolve(step.tool, step.arguments)[0].spec.writes]
    await prove_more_reads(task, reads, proof)
    respelled = [_respelled(step, sandbox) for step in steps]
    expect_pass("Other free text and spelling", await replay(task, respelled), proof)
    if sandbox.user_tools:
        expect_pass("The same steps with --solo", await replay(task, steps, control="solo"), proof)
    for route in routes:
        if (other := route(list(steps))) != steps:
            expect_pass(f"The route {route.__name__}", await replay(task, other), proof)
    await prove_other_orders(task, reference, proof)


async def prove_more_reads(task: Task, reads: list[Step], proof: Proof) -> None:
    harmless = [Step(tool="search_policy", arguments={"query": "what's allowed?"}), Step(tool="no_such_tool")]
    steps = [new for step in task.solution.steps for new in [*harmless * step.writes, step]]
    expect_pass("Reading more", await replay(task, [*steps, *reads]), proof)


async def prove_other_orders(task: Task, reference: Replay, proof: Proof) -> None:
    steps = task.solution.steps
    writes = [position for position, step in enumerate(steps) if step.writes]
    gates = {check.parameters.get("tool") for check in task.checks} - {None}
    for first, second in pairwise(writes):
        if any(step.call[0] in gates for step in steps[first:second]):  # The second must wait for verification.
            continue
        # A server may count its new rows. Later steps could not follow a number that has changed.
        counted = [key for key in steps[second].creates if key.isdecimal()]
        later = canonical([step.arguments for step in steps[second : None if counted else second + 1]])
        if any(created in later for created in [*steps[first].creates, *counted]):
            continue
        order = [*range(first), second, *range(first, second), *range(second + 1, len(steps))]
        run = await replay(task, [steps[position] for position in order])
        planned = [reference.taken[position] for position in order]
        refused = any(old.error != new.error for old, new in zip(planned, run.taken, strict=False))
        if refused or _overwrite_each_other(reference, run, first, second):
            continue
        moved = [(reference.taken[position], run.taken[order.index(position)]) for position in (first, second)]
        if any(_user_met_another_state(*pair) for pair in moved):
            continue
        if run.verdict.outcome == "pass" or not order_changed_the_work(task, reference, run, order, (first, second)):
            expect_pass(f"{steps[second].call[0]} before {steps[first].call[0]}", run, proof)


def _user_met_another_state(planned: Event, moved: Event) -> bool:
    """What an action of the user's does may follow from earlier work, as a restart loads the settings sent before it."""

    def changes(event: Event) -> list[object]:
        return [
            (
                e.table,
                {name: cell for name, cell in e.row.items() if name != "id" and cell != (e.before or {}).get(name)},
            )
            for e in event.effects
        ]

    return planned.side == "user" and changes(planned) != changes(moved)


def _overwrite_each_other(reference: Replay, run: Replay, first: int, second: int) -> bool:
    ours, theirs = ({(e.table, e.key) for e in reference.taken[position].effects} for position in (first, second))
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
