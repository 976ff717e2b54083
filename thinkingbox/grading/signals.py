"""Makes a trial's record from its events and its verdict."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.events import HANG_UP, Event
from thinkingbox.base.records.signals import Signals
from thinkingbox.base.records.task import FIRST_SAID, Task
from thinkingbox.base.records.trial import Trial, Verdict
from thinkingbox.grading.call_matching import ComparableCall, acts_in, acts_of, unmatched


def observed(task: Task, events: list[Event], verdict: Verdict, /, **facts: Any) -> Trial:
    """`facts` are the fields of a trial that its events do not hold, such as its number."""
    slips = dict(Counter(event.slip for event in events if event.slip))
    signals = _signals(task, events, verdict)
    return Trial(**{"task": task.id, **facts, **vars(verdict), "events": events, "slips": slips, "signals": signals})


def _signals(task: Task, events: Sequence[Event], verdict: Verdict) -> Signals:
    shapes = task.setting.shapes
    calls = [event for event in events if event.is_step and event.tool not in (None, HANG_UP)]
    by_user = [e for e in events if e.side == "user" and (e.actor == "user" or e.tool == ASK_USER)]
    made, wanted = acts_in(events, shapes), acts_of(task.solution, shapes)
    missed = unmatched(wanted, made)
    last_of = {act.tool: act for act in made if events[act.place].actor == "agent"}
    gave_up = any(act.tool in last_of and not last_of[act.tool].took_effect for act in missed)
    return Signals(
        steps=sum(event.is_step for event in events),
        user_steps=len(by_user) if task.setting.user_tools else None,
        wrote=any(event.effects for event in events),
        tool_errors=sum(call.error for call in calls),
        ended_on_error=bool(calls) and calls[-1].error,
        stuck=not verdict.state_correct and (gave_up or (bool(missed and calls) and calls[-1].slip == "invented_tool")),
        matched=sum(act.took_effect for act in wanted) - len(missed),
        missed=len(missed),
        followed_correction=_followed(task, wanted, made, verdict),
    )


def _followed(task: Task, wanted: list[ComparableCall], made: list[ComparableCall], verdict: Verdict) -> bool | None:
    """By whether the writes are nearer to the reference's, or to those of an agent that keeps to what was said first."""
    if task.brief.correction is None:
        return None
    if verdict.state_correct:
        return True
    deaf = [acts_of(flip, task.setting.shapes) for flip in task.solution.flips if flip.taken == [FIRST_SAID]]
    if not deaf or not (writes := [act for act in made if act.writes]):
        return None

    def distance(acts: list[ComparableCall]) -> int:
        theirs = [act for act in acts if act.writes]
        return len(unmatched(theirs, writes)) + len(unmatched(writes, theirs))

    right, wrong = distance(wanted), min(map(distance, deaf))
    return None if right == wrong else right < wrong
