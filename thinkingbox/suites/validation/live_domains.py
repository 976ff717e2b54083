"""Validates a live domain as a whole: its tasks use every kind of hazard, and training keeps a fifth of them back."""

from collections.abc import Sequence

from thinkingbox.domain.live.domain import LiveDomain
from thinkingbox.suites.validation.domains import TaskOutline
from thinkingbox.suites.validation.report import ValidationReport

_KINDS_FOR_EACH_HELD_OUT = 5


def validate_live_domain(domain: LiveDomain, outlines: Sequence[TaskOutline]) -> ValidationReport:
    report = ValidationReport(domain.name)
    kinds = {unit.kind for unit in domain.hazards}
    held_out = {unit.kind for unit in domain.hazards if unit.held_out}
    wanted = round(len(kinds) / _KINDS_FOR_EACH_HELD_OUT)
    report.require(
        len(held_out) == wanted, f"{len(held_out)} of {len(kinds)} kinds of hazard are held out. A fifth is {wanted}."
    )
    for outline in outlines:
        if outline.id not in domain.slots and outline.hazards & held_out:
            report.problems.append(f"The training task {outline.id} has {min(outline.hazards & held_out)}.")
    if domain.slots.keys() <= {outline.id for outline in outlines}:
        for kind in sorted(kinds.difference(*(outline.hazards for outline in outlines))):
            report.problems.append(f"No task has the hazard {kind}.")
    return report
