"""Runs every proof over a selection of tasks."""

import asyncio
from collections.abc import Iterator, Sequence

from thinkingbox.errors import AuthoringError
from thinkingbox.processes import spread
from thinkingbox.records.task import Task
from thinkingbox.suite.building import build
from thinkingbox.suite.catalog import domain_named, slot_of
from thinkingbox.suite.domain import Domain
from thinkingbox.validation.domains import Outline, prove_domain
from thinkingbox.validation.elsewhere import hashes_elsewhere
from thinkingbox.validation.equivalent import prove_equivalents
from thinkingbox.validation.fuzzing import fuzz_tools
from thinkingbox.validation.proof import Proof
from thinkingbox.validation.reference import prove_reference
from thinkingbox.validation.wrong import WrongSolutions

_TASKS_WORTH_A_WORKER = 4
_FUZZED_CALLS_PER_TOOL = 3


async def prove_task(task: Task, domain: Domain) -> Proof:
    proof = Proof(task.id)
    if reference := await prove_reference(task, domain.sandbox, proof):
        await WrongSolutions(task, domain.sandbox, reference, proof).prove()
        await prove_equivalents(task, domain, reference, proof)
    fuzz_tools(task, proof, _FUZZED_CALLS_PER_TOOL)
    return proof


def _build_and_prove(task_id: str) -> tuple[Proof, Outline | None]:
    """Building is where a variant's declared outcome and rules are checked, so it never comes from the cache."""
    slot = slot_of(task_id)
    try:
        task = build(slot)
    except AuthoringError as error:
        return Proof(task_id, [str(error)]), None
    return asyncio.run(prove_task(task, slot.domain)), Outline.of(task)


def prove(ids: Sequence[str], workers: int) -> Iterator[Proof]:
    """A proof for each task, then one for each domain."""
    workers = max(1, min(workers, len(ids) // _TASKS_WORTH_A_WORKER))
    outlines: list[Outline] = []
    for proof, outline in spread(_build_and_prove, ids, workers):
        outlines += [outline] if outline else []
        yield proof
    elsewhere = hashes_elsewhere([outline.id for outline in outlines], workers)
    for name in dict.fromkeys(outline.domain for outline in outlines):
        ours = [outline for outline in outlines if outline.domain == name]
        proof = prove_domain(domain_named(name), ours)
        for outline in ours:
            other = elsewhere[outline.id]
            proof.require(
                other == outline.hash, f"{outline.id} has the hash {outline.hash} here, and elsewhere {other}."
            )
        yield proof
