"""Lays two attempts at one task side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.grading.call_matching import ComparableCall, acts_in, acts_of


@dataclass(frozen=True)
class Beside:
    """The events of each side that belong on one line: a call, or the talk and policy searches between two calls."""

    left: range
    right: range
    differs: bool
    """One side makes a call that the other does not, or changes something outside any call.

    Talk and searches never count, since no two are worded alike.
    """
    writes: bool


def reference_events(task: Task) -> list[Event]:
    """A solution holds the agent's actions alone."""
    return [
        Event(
            actor="agent",
            kind="call",
            tool=step.tool,
            arguments=step.arguments,
            error=step.error,
            side="user" if task.setting.is_users(step) else "agent",
        )
        if step.tool
        else Event(actor="agent", kind="message", text=step.say or "")
        for step in task.solution.steps
    ]


def aligned(task: Task, left: Sequence[Event], right: Sequence[Event] | None) -> list[Beside]:
    """With no `right`, beside `reference_events`."""
    shapes = task.setting.shapes
    theirs = acts_of(task.solution, shapes) if right is None else acts_in(right, shapes)
    ends, done, lines = (len(left), len(task.solution.steps if right is None else right)), [0, 0], []

    def add(until: Sequence[int], differs: bool = False, writes: bool = False) -> None:
        if list(until) != done:
            lines.append(Beside(range(done[0], until[0]), range(done[1], until[1]), differs, writes))
        done[:] = until

    for a, b in _paired(acts_in(left, shapes), theirs):
        add([a.place if a else done[0], b.place if b else done[1]])
        writes = any(act and act.writes for act in (a, b))
        add([done[0] + bool(a), done[1] + bool(b)], not (a and b and _same(a, b)), writes)
    outside = [
        [effect for event in side if event.kind == "end" for effect in event.effects] for side in (left, right or ())
    ]
    changed_otherwise = outside[0] != outside[1]
    add(ends, differs=changed_otherwise, writes=changed_otherwise)
    return lines


def _same(a: ComparableCall, b: ComparableCall) -> bool:
    return a.took_effect == b.took_effect and a.is_like(b)


def _paired(
    left: Sequence[ComparableCall], right: Sequence[ComparableCall]
) -> Iterator[tuple[ComparableCall | None, ComparableCall | None]]:
    """The pairing, in order, with the most calls that are alike, and after that the most of one tool.

    `difflib` needs items that can be hashed, and calls that are alike need not be equal.
    """
    worth = [[4 if _same(a, b) else int(a.tool == b.tool) for b in right] for a in left]
    best = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + worth[i][j])
    i = j = 0
    while i < len(left) or j < len(right):
        if i < len(left) and j < len(right) and worth[i][j] and best[i][j] == best[i + 1][j + 1] + worth[i][j]:
            yield left[i], right[j]
            i, j = i + 1, j + 1
        elif i < len(left) and best[i][j] == best[i + 1][j]:
            yield left[i], None
            i += 1
        else:
            yield None, right[j]
            j += 1
