"""Runs a task's checks on what happened, and says which misread rules would give the same state."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from thinkingbox import plugins
from thinkingbox.records.effects import Effect, graded, net
from thinkingbox.records.events import OUR_FAULTS, Event, StopReason
from thinkingbox.records.task import Task
from thinkingbox.records.trial import STATE_KINDS, Diagnosis, Finding, Verdict


@dataclass(frozen=True)
class Evidence:
    """What a check reads. A check is a function of this and its own parameters that returns findings."""

    task: Task
    events: Sequence[Event]
    effects: Sequence[Effect]
    """What the episode changed, in sum."""
    expected: Sequence[Effect]


def grade(task: Task, events: Sequence[Event], stop_reason: StopReason) -> Verdict:
    if stop_reason in OUR_FAULTS:
        return Verdict(outcome="error", stop_reason=stop_reason)
    effects = net(effect for event in events for effect in event.effects)
    evidence = Evidence(task, events, effects, task.solution.effects)
    findings: list[Finding] = [
        finding for check in task.checks for finding in plugins.load("check", check.name)(evidence, **check.parameters)
    ]
    return Verdict(
        outcome="fail" if findings or stop_reason != "done" else "pass",
        stop_reason=stop_reason,
        findings=findings,
        diagnosis=_diagnose(evidence) if any(finding.kind in STATE_KINDS for finding in findings) else None,
    )


def _diagnose(evidence: Evidence) -> Diagnosis:
    shapes = evidence.task.setting.shapes
    compare = plugins.load("check", "state")

    def matches(expected: Sequence[Effect], counts: Callable[[Effect], bool]) -> bool:
        ours, theirs = (graded(filter(counts, side), shapes) for side in (expected, evidence.effects))
        if Counter(effect.table for effect in ours) != Counter(effect.table for effect in theirs):
            return False
        return not compare(replace(evidence, expected=ours, effects=theirs))

    def matching_rules(counts: Callable[[Effect], bool]) -> list[str]:
        flips = evidence.task.solution.flips
        return list(dict.fromkeys(rule for flip in flips if matches(flip.effects, counts) for rule in flip.rules))

    def is_work(effect: Effect) -> bool:
        return not shapes[effect.table].paperwork

    if rules := matching_rules(lambda _: True):
        return Diagnosis(match="exact", rules=rules)
    # An agent that did nothing at all would otherwise match every flip that ends in a refusal.
    if evidence.effects and not matches(evidence.expected, is_work) and (rules := matching_rules(is_work)):
        return Diagnosis(match="partial", rules=rules)
    return Diagnosis(match="unexplained")
