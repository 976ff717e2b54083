"""Proof 5: solutions that differ only in ways that do not matter all pass."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from thinkingbox.records.data import canonical
from thinkingbox.records.task import Step, Task
from thinkingbox.suite.domain import Domain
from thinkingbox.validation.proof import Proof, Replay, replay, with_arguments

_RESPELLINGS: dict[str, Callable[[Any], Any]] = {
    "free": lambda _: "Other words, with a “quote” and 12 figures.",
    "text": lambda text: f"{text.swapcase()} ",
    "set": lambda items: items[::-1],
    "exact": lambda value: str(value) if type(value) is int else value,
}


async def prove_equivalents(task: Task, domain: Domain, reference: Replay, proof: Proof) -> None:
    def expect_pass(name: str, run: Replay) -> None:
        passed = proof.require(run.verdict.outcome == "pass", f"{name} should pass, but: {run.describe()}")
        proof.counts.update(right_tried=1, right_passed=passed)

    steps = task.solution.steps
    expect_pass("Reading more", await replay(task, _with_extra_reads(steps, domain)))
    expect_pass("Other free text and spelling", await replay(task, [_respelled(step, domain) for step in steps]))
    for route in domain.routes:
        if (other := route(list(steps))) != steps:
            expect_pass(f"The route {route.__name__}", await replay(task, other))
    writes = [position for position, step in enumerate(steps) if step.writes]
    for first, second in pairwise(writes):
        if any(created in canonical(steps[second].arguments) for created in steps[first].creates):
            continue
        order = [*range(first), second, *range(first, second), *range(second + 1, len(steps))]
        run = await replay(task, [steps[position] for position in order])
        refused = any(steps[position].error != event.error for position, event in zip(order, run.taken, strict=False))
        if not refused and not _overwrite_each_other(reference, run, first, second):
            expect_pass(f"{steps[second].tool} before {steps[first].tool}", run)


def _overwrite_each_other(reference: Replay, run: Replay, first: int, second: int) -> bool:
    ours, theirs = ({(e.table, e.key) for e in reference.taken[position].effects} for position in (first, second))
    before, after = (
        {(e.table, e.key): e.after for e in side.effects if (e.table, e.key) in ours & theirs}
        for side in (reference, run)
    )
    return before != after


def _with_extra_reads(steps: list[Step], domain: Domain) -> list[Step]:
    tools = domain.sandbox.tools
    reads = [step for step in steps if step.tool and not tools[step.tool].spec.writes]
    harmless = [Step(tool="search_policy", arguments={"query": "what's allowed?"}), Step(tool="no_such_tool")]
    return [*(new for step in steps for new in [*harmless * step.writes, step]), *reads]


def _respelled(step: Step, domain: Domain) -> Step:
    if not step.writes:
        return step
    grading = domain.sandbox.tools[str(step.tool)].grading
    arguments = {name: "" for name, mark in grading.items() if mark.compare == "free"} | step.arguments
    return with_arguments(step, **{name: _RESPELLINGS[grading[name].compare](old) for name, old in arguments.items()})
