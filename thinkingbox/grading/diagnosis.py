"""Finds the rules whose misreading would leave the same state as a failed trial did."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect, Shape, graded_effects, state_digest
from thinkingbox.base.records.trial import Diagnosis
from thinkingbox.grading.evidence import Evidence


def diagnose(evidence: Evidence) -> Diagnosis:
    """Find the rules whose misreading leaves this state: exactly, or apart from paperwork such as tickets."""
    task = evidence.task
    shapes = task.setting.shapes
    outline = state_digest(evidence.effects, shapes)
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
    return sum(shapes[effect.table].paperwork for effect in graded_effects(effects, shapes))
