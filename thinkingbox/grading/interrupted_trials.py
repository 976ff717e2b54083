"""Finds what an agent had already done wrong in an episode that was cut short.

A harness error makes a trial an error, which is tried again. That must not give a second chance to an agent that had
already failed: wrong attempts run longer and make odder calls, so they meet more errors than right ones do.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from thinkingbox.base.records.effects import Effect, Shape, map_texts
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Finding
from thinkingbox.grading.call_matching import ComparableCall, calls_in_events, calls_in_solution, unmatched_calls
from thinkingbox.grading.quantities import read_quantity, written_like


def stray_effects(task: Task, events: Sequence[Event]) -> list[Effect]:
    """Return the changes made by calls that the reference solution does not make, and those made outside any call."""
    shapes = task.setting.shapes
    writes = [call for call in calls_in_events(events, shapes) if call.writes]
    made, wanted = (_with_times_in_utc(calls, task) for calls in (writes, calls_in_solution(task.solution, shapes)))
    strays = [events[call.place] for call in unmatched_calls(made, wanted)]
    endings = [event for event in events if event.kind == "end"]
    effects = [effect for event in (*strays, *endings) if event.side == "agent" for effect in event.effects]
    # The user's updates are left out, since troubleshooting may turn a switch on and off again.
    by_user = [effect for event in strays if event.side == "user" for effect in event.effects]
    return effects + [effect for effect in by_user if effect.action != "update"]


def wrong_writes(task: Task, events: Sequence[Event], findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings on an unfinished state that the agent caused. The others are work that was still to be done.

    The reference solution may pass through values that it does not end with, so only what a stray call wrote counts.
    """
    suspects = [finding for finding in findings if finding.kind in ("wrong_value", "extra_effect")]
    if not suspects:
        return []
    shapes = task.setting.shapes
    strays = stray_effects(task, events)
    return [finding for finding in suspects if any(_caused(finding, effect, shapes[effect.table]) for effect in strays)]


def _with_times_in_utc(calls: Sequence[ComparableCall], task: Task) -> list[ComparableCall]:
    """Give each moment one spelling, since an agent may leave out its seconds or its zone."""

    def in_utc(text: str) -> str:
        moment = read_quantity(text, task.now.tzinfo)
        with suppress(OverflowError):
            if moment and moment.kind == "datetime":
                return str(written_like("2000-01-01T00:00:00Z", moment.position))
        return text

    return [replace(call, arguments=map_texts(call.arguments, in_utc)) for call in calls]


def _caused(finding: Finding, effect: Effect, shape: Shape) -> bool:
    if effect.table != finding.table:
        return False
    if finding.field is None:  # Of two equal new rows, either may be named as the extra one.
        return effect.action != "update"
    if shape.paperwork or effect.key != finding.row:  # A ticket may be opened first and put right at the end.
        return False
    if effect.before and effect.after:
        return finding.field in shape.changed(effect.before, effect.after)
    return finding.actual is not None  # An empty field of a new row may yet be filled in.
