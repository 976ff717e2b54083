"""Builds a trial's record, with the signals that summarize its transcript."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from thinkingbox.base.records.behaviour_signals import Signals
from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.events import END_CONVERSATION, Event
from thinkingbox.base.records.task import FIRST_SAID, Task
from thinkingbox.base.records.trial import Trial, Verdict
from thinkingbox.grading.answered import as_answered
from thinkingbox.grading.call_matching import ComparableCall, calls_in_events, calls_in_solution, unmatched_calls


def build_trial(task: Task, events: list[Event], verdict: Verdict, /, **facts: Any) -> Trial:
    """Build the record of a trial.

    `facts` are its fields that the events and the verdict do not hold, such as its number.
    """
    slips = dict(Counter(event.slip for event in events if event.slip))
    signals = _signals(as_answered(task, verdict, events), events, verdict)
    return Trial(**{"task": task.id, **facts, **vars(verdict), "events": events, "slips": slips, "signals": signals})


def _signals(task: Task, events: Sequence[Event], verdict: Verdict) -> Signals:
    shapes = task.setting.shapes
    calls = [event for event in events if event.is_step and event.tool not in (None, END_CONVERSATION)]
    by_user = [e for e in events if e.side == "user" and (e.actor == "user" or e.tool == ASK_USER)]
    made = calls_in_events(events, shapes)
    wanted = calls_in_solution(task.solution, shapes)
    missed = unmatched_calls(wanted, made)
    last_call_of = {call.tool: call for call in made if events[call.place].actor == "agent"}
    needed = missed
    if task.level is not None:  # Many routes are right, so a call was needed only if it writes and work is left undone.
        left_undone = any(finding.kind == "missing_effect" for finding in verdict.findings)
        needed = [call for call in missed if call.writes and left_undone]
    gave_up = any(call.tool in last_call_of and not last_call_of[call.tool].took_effect for call in needed)
    ended_on_invented_tool = bool(needed and calls) and calls[-1].slip == "invented_tool"
    return Signals(
        steps=sum(event.is_step for event in events),
        user_steps=len(by_user) if task.setting.user_tools else None,
        wrote=any(event.effects for event in events),
        tool_errors=sum(call.error for call in calls),
        ended_on_error=bool(calls) and calls[-1].error,
        stuck=not verdict.state_correct and (gave_up or ended_on_invented_tool),
        matched=sum(call.took_effect for call in wanted) - len(missed),
        missed=len(missed),
        followed_correction=_followed_correction(task, wanted, made, verdict),
    )


def _followed_correction(
    task: Task, wanted: list[ComparableCall], made: list[ComparableCall], verdict: Verdict
) -> bool | None:
    """Return whether the agent acted on the user's correction, or None if there was none or the writes do not show it.

    The writes are compared with the reference solution's, and with those of an agent that keeps to what was said first.
    """
    if task.brief.correction is None:
        return None
    if verdict.state_correct:
        return True
    ignoring = [
        calls_in_solution(flip, task.setting.shapes) for flip in task.solution.flips if flip.taken == [FIRST_SAID]
    ]
    writes = [call for call in made if call.writes]
    if not ignoring or not writes:
        return None

    def distance(calls: list[ComparableCall]) -> int:
        their_writes = [call for call in calls if call.writes]
        return len(unmatched_calls(their_writes, writes)) + len(unmatched_calls(writes, their_writes))

    right = distance(wanted)
    wrong = min(map(distance, ignoring))
    return None if right == wrong else right < wrong
