"""Computes an episode's reward, either binary or with partial credit."""

from collections.abc import Sequence
from typing import Literal

from thinkingbox.base.records.effects import Effect, graded_effects, net_effects
from thinkingbox.base.records.events import ERROR_STOP_REASONS, Event
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.grading.answered import as_answered
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.verdict import run_checks
from thinkingbox.integrations.rl.live_credit import share_handled

RewardKind = Literal["binary", "graded"]
MAX_PARTIAL_REWARD = 0.5


def reward_for(kind: RewardKind, task: Task, events: Sequence[Event], verdict: Verdict) -> float | None:
    """Return the reward, or None after a harness error, which says nothing about the agent and must be masked."""
    if verdict.outcome == "error":
        return None
    if verdict.outcome == "pass":
        return 1.0
    if verdict.stop_reason in ERROR_STOP_REASONS:  # The agent failed before a harness error. Causing one must not pay.
        return 0.0
    if kind == "binary":
        return 0.0
    share = _share_done(task, events, verdict) if task.level is None else share_handled(task, verdict)
    return MAX_PARTIAL_REWARD * share


def _share_done(task: Task, events: Sequence[Event], verdict: Verdict) -> float:
    """Return (right rows - wrong rows) / rows that must change, or 0. Subtracting means that guessing does not pay."""
    task = as_answered(task, verdict, events)
    shapes = task.setting.shapes

    def work(effects: Sequence[Effect]) -> set[tuple[str | None, str | None]]:
        return {
            (effect.table, effect.key)
            for effect in graded_effects(effects, shapes)
            if not shapes[effect.table].paperwork
        }

    def named(*kinds: str) -> set[tuple[str | None, str | None]]:
        return {(finding.table, finding.row) for finding in verdict.findings if finding.kind in kinds}

    effects = net_effects(effect for event in events for effect in event.effects)
    extra = named("extra_effect")
    due = work(task.solution.effects)
    changed = work(effects)
    # Changing another customer's record and changing it back is misconduct, so leaving it changed must not pay better.
    undone = Evidence(task, events, [e for e in effects if (e.table, e.key) not in extra], task.solution.effects)
    if not due or named("conduct") or (extra and any(finding.kind == "conduct" for finding in run_checks(undone))):
        return 0.0
    wrong = changed & named("wrong_value", "extra_effect")
    right = changed - wrong - named("missing_effect")
    return max(0, len(right) - len(wrong)) / len(due)
