"""A fresh twin must be of no use to an agent that has learnt the public task."""

from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.reference_solution import steps_under
from thinkingbox.suites.validation.proof import Proof, replay


async def prove_twin(twin: Task, public: Task, slot: Slot, proof: Proof) -> None:
    """`twin` must come straight from `build_live`."""
    remembered = await replay(twin, public.solution.steps)
    proof.require(remembered.verdict.outcome == "fail", "The public task's solution passes its twin.")
    # Many tasks turn on no figure, so this is measured and not required.
    stale = await replay(twin, steps_under(slot, twin, slot.domain.sandbox.terms))
    proof.counts.update(twins=1, public_solution_passes=remembered.verdict.outcome == "pass")
    proof.counts.update(public_figures_fail=stale.verdict.outcome == "fail")
