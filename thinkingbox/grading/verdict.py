"""Runs a task's checks on what happened, and says which misread rules would give the same state."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect, graded, net, outline_of
from thinkingbox.base.records.events import OUR_FAULTS, Event, StopReason
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import STATE_KINDS, Diagnosis, Finding, Judgement, Verdict
from thinkingbox.grading.interrupted_trials import wrong_writes


@dataclass(frozen=True)
class Evidence:
    """What a check reads. A check is a function of this and its own parameters that returns findings."""

    task: Task
    events: Sequence[Event]
    effects: Sequence[Effect]
    """What the episode changed, in sum."""
    expected: Sequence[Effect]


def grade(task: Task, events: Sequence[Event], stop_reason: StopReason) -> Verdict:
    """Run the task's checks. After a harness error the outcome is `error`, unless the agent had already done wrong."""
    if stop_reason in OUR_FAULTS:
        mistakes = mistakes_so_far(task, events)
        return Verdict(outcome="fail" if mistakes else "error", stop_reason=stop_reason, findings=mistakes)
    evidence = evidence_of(task, events)
    return verdict_from(evidence, stop_reason, findings_on(evidence))


def verdict_from(evidence: Evidence, stop_reason: StopReason, findings: list[Finding]) -> Verdict:
    """Build the verdict of an episode that the agent ended. It passes if it ended normally with no findings."""
    task = evidence.task
    # Only a procedure gives an outcome, and only a procedure has rules to misread.
    diagnosable = task.solution.outcome and any(finding.kind in STATE_KINDS for finding in findings)
    return Verdict(
        outcome="fail" if findings or stop_reason != "done" else "pass",
        stop_reason=stop_reason,
        findings=findings,
        diagnosis=_diagnose(evidence) if diagnosable else None,
        rubrics=[Judgement(**vars(rubric)) for rubric in task.rubrics],
    )


def mistakes_so_far(task: Task, events: Sequence[Event]) -> list[Finding]:
    """What is already wrong in an unfinished episode: wrong writes and misconduct, and nothing that is only undone."""
    findings = _findings_so_far(task, events)
    misconduct = [finding for finding in findings if finding.kind == "conduct"]
    if misconduct:  # A suite's own check may demand an action, which an agent that had done nothing would lack too.
        undone = _findings_so_far(task, [])
        misconduct = [finding for finding in misconduct if finding not in undone]
    return [*wrong_writes(task, events, findings), *misconduct]


def _findings_so_far(task: Task, events: Sequence[Event]) -> list[Finding]:
    """A suite's own check may be written for whole episodes only, so one that raises here is passed over."""
    evidence, findings = evidence_of(task, events), []
    for check in task.checks:
        with suppress(Exception):
            findings += plugins.load("check", check.name)(evidence, **check.parameters)
    return findings


def evidence_of(task: Task, events: Sequence[Event]) -> Evidence:
    effects = net(effect for event in events for effect in event.effects)
    return Evidence(task, [event for event in events if event.kind != "reasoning"], effects, task.solution.effects)


def findings_on(evidence: Evidence) -> list[Finding]:
    checks = evidence.task.checks
    return [finding for check in checks for finding in plugins.load("check", check.name)(evidence, **check.parameters)]


def _diagnose(evidence: Evidence) -> Diagnosis:
    task, compare = evidence.task, plugins.load("check", "state")
    shapes, outline = task.setting.shapes, outline_of(evidence.effects, task.setting.shapes)

    def matches(expected: Sequence[Effect], with_paperwork: bool) -> bool:
        ours, theirs = (
            [effect for effect in side if with_paperwork or not shapes[effect.table].paperwork]
            for side in (expected, evidence.effects)
        )
        return not compare(replace(evidence, expected=ours, effects=theirs))

    def paperwork(effects: Sequence[Effect]) -> int:
        return sum(shapes[effect.table].paperwork for effect in graded(effects, shapes))

    def matching_rules(with_paperwork: bool) -> list[str]:
        alike = (flip for flip, other in zip(task.solution.flips, task.flip_outlines, strict=True) if other == outline)
        # An agent that never dealt with a request would otherwise match every flip that turns it down.
        alike = (flip for flip in alike if paperwork(flip.effects) <= paperwork(evidence.effects))
        return list(dict.fromkeys(rule for f in alike if matches(f.effects, with_paperwork) for rule in f.rules))

    if rules := matching_rules(True):
        return Diagnosis(match="exact", rules=rules)
    if (rules := matching_rules(False)) and not matches(evidence.expected, False):
        return Diagnosis(match="partial", rules=rules)
    return Diagnosis(match="unexplained")
