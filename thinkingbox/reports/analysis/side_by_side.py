"""Aligns two trials of one task call by call, for the side-by-side page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.grading.call_matching import ComparableCall, calls_in_events, calls_in_solution


@dataclass(frozen=True)
class AlignedRow:
    """The indices of the events that share a row: a call, or the messages and policy searches between two calls."""

    left: range
    right: range
    differs: bool
    """Whether one side makes a call that the other does not, or changes something outside any call.

    Messages and searches never count, because no two are worded alike.
    """
    writes: bool
    is_call: bool


def reference_events(task: Task) -> list[Event]:
    """Return the reference solution as events. It holds only the agent's actions."""
    events = []
    for step in task.solution.steps:
        if step.tool:
            side: Literal["agent", "user"] = "user" if task.setting.is_users(step) else "agent"
            events.append(
                Event(actor="agent", kind="call", tool=step.tool, arguments=step.arguments, error=step.error, side=side)
            )
        else:
            events.append(Event(actor="agent", kind="message", text=step.say or ""))
    return events


def align_events(
    task: Task, left: Sequence[Event], right: Sequence[Event] | None, right_task: Task | None = None
) -> list[AlignedRow]:
    """Align two transcripts. If `right` is None, align `left` with `reference_events`.

    `right_task` is the task as another run holds it, if `right` comes from that run.
    """
    shapes = task.setting.shapes
    if right is None:
        right_calls = calls_in_solution(task.solution, shapes)
    else:
        right_calls = calls_in_events(right, (right_task or task).setting.shapes)
    rows = []
    left_start = right_start = 0

    def add_row(
        left_end: int, right_end: int, differs: bool = False, writes: bool = False, is_call: bool = False
    ) -> None:
        nonlocal left_start, right_start
        if (left_end, right_end) != (left_start, right_start):
            rows.append(
                AlignedRow(range(left_start, left_end), range(right_start, right_end), differs, writes, is_call)
            )
        left_start, right_start = left_end, right_end

    for a, b in _pair_calls(calls_in_events(left, shapes), right_calls):
        add_row(a.place if a else left_start, b.place if b else right_start)  # The messages before the call.
        same = a is not None and b is not None and _same_call(a, b)
        writes = any(call and call.writes for call in (a, b))
        add_row(a.place + 1 if a else left_start, b.place + 1 if b else right_start, not same, writes, is_call=True)
    differs = _effects_outside_calls(left) != _effects_outside_calls(right or ())
    add_row(len(left), len(task.solution.steps if right is None else right), differs, writes=differs)
    return rows


def _effects_outside_calls(events: Sequence[Event]) -> list[Effect]:
    return [effect for event in events if event.kind == "end" for effect in event.effects]


def _same_call(a: ComparableCall, b: ComparableCall) -> bool:
    return a.took_effect == b.took_effect and a.is_like(b)


def _pair_calls(
    left: Sequence[ComparableCall], right: Sequence[ComparableCall]
) -> Iterator[tuple[ComparableCall | None, ComparableCall | None]]:
    """Pair the calls in order, with as many matching calls as possible, and then as many calls to the same tool.

    `difflib` cannot do this: it needs hashable items, and matching calls need not be equal.
    """
    worth = [[4 if _same_call(a, b) else int(a.tool == b.tool) for b in right] for a in left]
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
