"""Runs a task's checks on what happened, and finds which flipped rules would give the same state."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect, Shape, graded, net, outline_of
from thinkingbox.base.records.events import OUR_FAULTS, Event, StopReason
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import STATE_KINDS, Diagnosis, Finding, Judgement, Verdict
from thinkingbox.grading.interrupted_trials import wrong_writes


@dataclass(frozen=True)
class Evidence:
    """What a check reads. A check is a function that takes this and its own parameters, and returns findings."""

    task: Task
    events: Sequence[Event]
    effects: Sequence[Effect]
    """The net changes that the episode made."""
    expected: Sequence[Effect]
    """The net changes that the reference solution makes."""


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
    """Return what is already wrong in an unfinished episode: wrong writes and misconduct, but no work left undone."""
    findings = _findings_so_far(task, events)
    misconduct = [finding for finding in findings if finding.kind == "conduct"]
    if misconduct:  # A suite's own check may demand an action, which an agent that had done nothing would lack too.
        undone = _findings_so_far(task, [])
        misconduct = [finding for finding in misconduct if finding not in undone]
    return [*wrong_writes(task, events, findings), *misconduct]


def _findings_so_far(task: Task, events: Sequence[Event]) -> list[Finding]:
    """Run the checks on an unfinished episode. A check may be written for whole episodes only, so one that raises is skipped."""
    evidence = evidence_of(task, events)
    findings = []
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
    """Find the rules whose misreading leaves this state: exactly, or apart from paperwork such as tickets."""
    task = evidence.task
    shapes = task.setting.shapes
    outline = outline_of(evidence.effects, shapes)
    paperwork = _count_paperwork(evidence.effects, shapes)
    # An agent that never dealt with a request would match every flip that turns it down, so paperwork is counted.
    flips = [
        flip
        for flip, flip_outline in zip(task.solution.flips, task.flip_outlines, strict=True)
        if flip_outline == outline and _count_paperwork(flip.effects, shapes) <= paperwork
    ]

    def matching_rules(*, with_paperwork: bool) -> list[str]:
        matching = [flip for flip in flips if _is_same_state(evidence, flip.effects, with_paperwork=with_paperwork)]
        return list(dict.fromkeys(rule for flip in matching for rule in flip.rules))

    if rules := matching_rules(with_paperwork=True):
        return Diagnosis(match="exact", rules=rules)
    rules = matching_rules(with_paperwork=False)
    if rules and not _is_same_state(evidence, evidence.expected, with_paperwork=False):
        return Diagnosis(match="partial", rules=rules)
    return Diagnosis(match="unexplained")


def _is_same_state(evidence: Evidence, expected: Sequence[Effect], *, with_paperwork: bool) -> bool:
    """Tell whether the state check would accept the episode's changes if these were the expected ones."""
    shapes = evidence.task.setting.shapes
    actual = evidence.effects
    if not with_paperwork:
        expected = [effect for effect in expected if not shapes[effect.table].paperwork]
        actual = [effect for effect in actual if not shapes[effect.table].paperwork]
    return not plugins.load("check", "state")(replace(evidence, expected=expected, effects=actual))


def _count_paperwork(effects: Sequence[Effect], shapes: Mapping[str, Shape]) -> int:
    return sum(shapes[effect.table].paperwork for effect in graded(effects, shapes))
