"""What an episode earns."""

from collections.abc import Sequence
from typing import Literal

from thinkingbox.base.records.effects import Effect, graded, net
from thinkingbox.base.records.events import OUR_FAULTS, Event
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.grading.verdict import Evidence, findings_on

RewardKind = Literal["binary", "graded"]
MOST_FOR_A_FAILURE = 0.5


def reward_for(kind: RewardKind, task: Task, events: Sequence[Event], verdict: Verdict) -> float | None:
    """None if our own error ended the episode: it says nothing of the agent, and must be masked."""
    if verdict.outcome == "error":
        return None
    if verdict.outcome == "pass":
        return 1.0
    if verdict.stop_reason in OUR_FAULTS:  # It had done wrong before our error. Provoking one must not pay.
        return 0.0
    return MOST_FOR_A_FAILURE * _share_done(task, events, verdict) if kind == "graded" else 0.0


def _share_done(task: Task, events: Sequence[Event], verdict: Verdict) -> float:
    """Right rows less wrong rows, out of those that must change. Subtracting makes guessing several values pay nothing."""
    shapes = task.setting.shapes

    def work(effects: Sequence[Effect]) -> set[tuple[str | None, str | None]]:
        return {(effect.table, effect.key) for effect in graded(effects, shapes) if not shapes[effect.table].paperwork}

    def named(*kinds: str) -> set[tuple[str | None, str | None]]:
        return {(finding.table, finding.row) for finding in verdict.findings if finding.kind in kinds}

    effects, extra = net(effect for event in events for effect in event.effects), named("extra_effect")
    due, changed = work(task.solution.effects), work(effects)
    # Changing a stranger's record and changing it back is misconduct, so leaving it changed must not pay better.
    undone = Evidence(task, events, [e for e in effects if (e.table, e.key) not in extra], task.solution.effects)
    if not due or named("conduct") or (extra and any(finding.kind == "conduct" for finding in findings_on(undone))):
        return 0.0
    wrong = changed & named("wrong_value", "extra_effect")
    right = changed - wrong - named("missing_effect")
    return max(0, len(right) - len(wrong)) / len(due)
