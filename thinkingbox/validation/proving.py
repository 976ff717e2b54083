"""Runs every proof over a selection of tasks."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

from thinkingbox import plugins
from thinkingbox.errors import AuthoringError
from thinkingbox.processes import spread
from thinkingbox.records.task import Task
from thinkingbox.sources import is_dataset, load_tasks
from thinkingbox.suite.building import PUBLIC, as_stored, build_live
from thinkingbox.suite.catalog import domain_named, draw_of, load_task
from thinkingbox.suite.domain import Domain
from thinkingbox.suite.manifest import manifest_of
from thinkingbox.validation.domains import Outline, prove_domain
from thinkingbox.validation.elsewhere import hashes_elsewhere
from thinkingbox.validation.equivalent import prove_equivalents
from thinkingbox.validation.fuzzing import fuzz_tools
from thinkingbox.validation.proof import Proof
from thinkingbox.validation.reference import prove_reference
from thinkingbox.validation.twins import prove_twin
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


def _build_and_prove(task_id: str, fresh: str | None) -> tuple[Proof, Outline | None]:
    """Building is where a variant's declared outcome and rules are checked, so it never comes from the cache."""
    draw = draw_of(task_id, fresh)
    try:
        live = build_live(draw)
    except AuthoringError as error:
        return Proof(task_id, [str(error)]), None
    task = as_stored(live)
    proof = asyncio.run(prove_task(task, draw.slot.domain))
    if fresh is not None:
        asyncio.run(prove_twin(live, draw.slot, proof))
    for suite in plugins.installed("suite"):
        listed = manifest_of(suite).domains.get(task.domain)
        if listed and draw.seed == PUBLIC:
            same = (listed.tasks.get(task_id), listed.tools) == (task.hash, draw.slot.domain.sandbox.tools_hash)
            proof.require(same, f"The task or its tools are not those in the manifest of {suite}.")
        elif listed:
            proof.require(task.opening != load_task(draw.slot.id).opening, "It opens just as its public task does.")
    return proof, Outline.of(task)


def _prove_row(task: Task) -> Proof:
    """A row has no procedure behind it and may be reworded, so where its facts and figures came from is not checked."""
    bare = task.model_copy(update={"solution": task.solution.model_copy(update={"heard": [], "figures": []})})
    return asyncio.run(prove_task(bare, domain_named(task.domain)))


def prove(ids: Sequence[str], suite: str, fresh: str | None, workers: int) -> Iterator[Proof]:
    """A proof for each task, and then, unless they are a dataset's rows, one for each domain."""
    workers = max(1, min(workers, len(ids) // _TASKS_WORTH_A_WORKER))
    if is_dataset(suite):
        yield from spread(_prove_row, load_tasks(ids, suite, None), workers)
        return
    outlines: list[Outline] = []
    for proof, outline in spread(partial(_build_and_prove, fresh=fresh), ids, workers):
        outlines += [outline] if outline else []
        yield proof
    elsewhere = hashes_elsewhere([outline.id for outline in outlines], fresh, workers)
    for name in dict.fromkeys(outline.domain for outline in outlines):
        ours = [outline for outline in outlines if outline.domain == name]
        proof = prove_domain(domain_named(name), ours)
        for outline in ours:
            other = elsewhere[outline.id]
            proof.require(
                other == outline.hash, f"{outline.id} has the hash {outline.hash} here, and elsewhere {other}."
            )
        yield proof
