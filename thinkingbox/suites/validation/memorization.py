"""Validates that memorizing a public task does not help with its private twin."""

from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.reference_solution import steps_with_terms
from thinkingbox.suites.validation.replay import replay
from thinkingbox.suites.validation.report import ValidationReport


async def validate_twin(twin: Task, public: Task, slot: Slot, report: ValidationReport) -> None:
    """Require that the public task's solution fails its twin, which must come straight from `build_unstored`."""
    remembered = await replay(twin, public.solution.steps)
    report.require(remembered.verdict.outcome == "fail", "The public task's solution passes its twin.")
    report.counts.update(twins=1, public_solution_passes=remembered.verdict.outcome == "pass")
    if not slot.level:  # Many tasks depend on no policy parameter, so this is measured and not required.
        stale = await replay(twin, steps_with_terms(slot, twin, slot.domain.sandbox.terms))
        report.counts.update(public_figures_fail=stale.verdict.outcome == "fail")
